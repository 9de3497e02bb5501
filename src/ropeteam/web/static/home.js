// The home page's examples, and its search as you type.

import { follow } from "./live.js";

const TYPING_PAUSE_MILLISECONDS = 200;
let searching;
let isWorldFromExample = false;

document.addEventListener("click", (event) => {
  const example = event.target.closest("[data-example]");
  if (!example) return;
  const { request, toolset } = document.getElementById("new-room").elements;
  fill(request, example.dataset.example);
  if (toolset) fill(toolset, example.dataset.toolset);
  isWorldFromExample = Boolean(toolset);
  request.focus();
});

// An example's world may not serve the words that replace it. A world that the person chose stays.
document.addEventListener("input", ({ target, isTrusted }) => {
  if (!isWorldFromExample || target.form?.getAttribute("id") !== "new-room") return;
  const { request, toolset } = target.form.elements;
  if (target === toolset) isWorldFromExample = false;
  else if (target === request && isTrusted) fill(toolset, toolset.options[0].value);
});

document.addEventListener("input", ({ target }) => {
  if (target.type !== "search") return;
  clearTimeout(searching);
  searching = setTimeout(() => {
    const query = `?q=${encodeURIComponent(target.value)}`;
    history.replaceState(null, "", target.value ? query : "/");
    follow(`/live${query}`);
  }, TYPING_PAUSE_MILLISECONDS);
});

function fill(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
