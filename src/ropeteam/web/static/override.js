// An override's fields follow the tool that is chosen for it.

import { forgetFields, restoreDrafts } from "./drafts.js";
import { remark } from "./notices.js";

document.addEventListener("input", ({ target: select }) => {
  if (select.closest("[data-fields-from]")) forgetFields(select.form, "fields.");
});

document.addEventListener("change", async ({ target: select }) => {
  const chooser = select.closest("[data-fields-from]");
  if (!chooser) return;
  const tool = select.value;
  const fields = chooser.nextElementSibling;
  fields.replaceChildren();
  const response = await fetch(`${chooser.dataset.fieldsFrom}&tool=${encodeURIComponent(tool)}`).catch(() => null);
  const html = response?.ok ? await response.text() : null;
  if (html === null) remark(select.form, "That tool’s form couldn’t be fetched. Choose it again.", "error");
  else if (select.value === tool) fields.innerHTML = html;
  restoreDrafts();
});

document.addEventListener("reset", ({ target: form }) => {
  // Once the tool is back to the proposed one, its fields must be too.
  const select = form.querySelector("[data-fields-from] select");
  if (select && !select.selectedOptions[0]?.defaultSelected) {
    setTimeout(() => select.dispatchEvent(new Event("change", { bubbles: true })));
  }
});
