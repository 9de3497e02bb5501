// What a person has typed and not sent. It outlasts updates, reloads, and the form that it was typed in.

import { clearRemarks, notify } from "./notices.js";
import { setOpen } from "./panels.js";

const KEY = `drafts ${location.pathname}`;
const drafts = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
const sending = new Set();

// Passwords are never stored. A request means little without its toolset.
const isText = (field) => ["textarea", "text"].includes(field.type) || field.name === "toolset";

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
    if (form) refill(form, draft.texts);
    else rescue(id, Object.values(draft.texts).filter(Boolean).join("\n"));
  }
}

function refill(form, texts) {
  for (const field of form.elements) {
    if (!isText(field) || !Object.hasOwn(texts, field.name) || "dirty" in field.dataset) continue;
    field.value = texts[field.name];
    field.dataset.dirty = "";
    field.closest("details")?.setAttribute("open", "");
    setOpen(form, true);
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
  if (isText(field)) drafts[form.id].texts[field.name] = field.value;
  save();
});

document.addEventListener("reset", ({ target: form }) => {
  discardDraft(form);
  clearRemarks(form);
});
