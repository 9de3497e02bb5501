// What a person has typed and not sent. It outlasts updates, reloads, and the form that it was typed in.

import { clearRemarks, notify } from "./notices.js";
import { setOpen } from "./panels.js";

const KEY = `drafts ${location.pathname}`;
const drafts = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
const sending = new Set();

// Passwords are never stored. Choices are, since text can mean something else without them.
const PARTS = { textarea: "texts", text: "texts", "select-one": "choices", radio: "choices" };

function save() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(drafts));
  } catch {
    // With the storage full, a draft still lasts as long as the page.
  }
}

/** The plan's version when typing began, so that a change made meanwhile is told and not overwritten. */
export const draftVersion = (form) => drafts[form.id]?.version;

/** Once a person has been told of a change, their next try applies to the plan as it is then. */
export function forgetVersion(form) {
  delete drafts[form.id]?.version;
  save();
}

/** A person's own change to the plan is no conflict for their other drafts. */
export function advanceVersions(from, to) {
  if (to !== from + 1) return;
  for (const draft of Object.values(drafts)) if (draft.version === from) draft.version = to;
  save();
}

/** Drop what was typed in the fields whose names start so. */
export function forgetFields(form, prefix) {
  for (const part of [drafts[form.id]?.texts, drafts[form.id]?.choices]) {
    for (const name in part) if (name.startsWith(prefix)) delete part[name];
  }
  save();
}

export function setSending(form, isSending) {
  sending[isSending ? "add" : "delete"](form.id);
}

export function discardDraft(form) {
  delete drafts[form.id];
  save();
  for (const field of form.elements) delete field.dataset.dirty;
}

export function restoreDrafts() {
  for (const [id, draft] of Object.entries(drafts)) {
    if (sending.has(id)) continue;
    const form = document.getElementById(id);
    if (form) refill(form, draft);
    else rescue(id, Object.values(draft.texts).filter(Boolean).join("\n"));
  }
}

function refill(form, draft) {
  for (const field of form.elements) {
    const kept = draft[PARTS[field.type]] ?? {};
    if (!Object.hasOwn(kept, field.name) || "dirty" in field.dataset) continue;
    if (field.type === "radio") {
      field.checked = field.value === kept[field.name];
      if (field.checked) field.dataset.dirty = "";
      continue;
    }
    if (field.options && ![...field.options].some(({ value }) => value === kept[field.name])) continue;
    field.value = kept[field.name];
    field.dataset.dirty = "";
    field.closest("details")?.setAttribute("open", "");
    setOpen(field.closest(".panel") ?? form, true);
    field.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

function rescue(id, text) {
  delete drafts[id];
  save();
  if (!text) return;
  const box = notify("The room moved on while you were typing. Your text is kept here.", text);
  if (document.activeElement === document.body) box.focus();
}

document.addEventListener("input", ({ target: field }) => {
  field.dataset.dirty = "";
  const form = field.form;
  if (!form?.dataset.send) return;
  drafts[form.id] ??= { version: JSON.parse(form.dataset.body).version, texts: {} };
  if (field.type in PARTS) (drafts[form.id][PARTS[field.type]] ??= {})[field.name] = field.value;
  save();
});

document.addEventListener("reset", ({ target: form }) => {
  discardDraft(form);
  clearRemarks(form);
});
