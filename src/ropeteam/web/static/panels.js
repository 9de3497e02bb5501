// Panels that a button opens. Of those with the same parent, one is open at a time.

const openerOf = (panel) => document.getElementById(`open-${panel.id}`);

export function setOpen(panel, isOpen) {
  const opener = openerOf(panel);
  if (!opener) return;
  if (!isOpen && panel.contains(document.activeElement)) opener.focus();
  panel.hidden = !isOpen;
  opener.ariaExpanded = String(isOpen);
}

document.addEventListener("click", (event) => {
  const opener = event.target.closest("button[aria-controls]");
  if (!opener) return;
  const panel = document.getElementById(opener.getAttribute("aria-controls"));
  const opens = panel.hidden;
  for (const sibling of panel.parentElement.querySelectorAll(":scope > .panel")) setOpen(sibling, false);
  setOpen(panel, opens);
  if (opens) panel.querySelector("textarea, input, select, button[type=reset]")?.focus();
});

document.addEventListener("keydown", (event) => {
  const panel = event.key === "Escape" && event.target.closest(".panel");
  if (panel) setOpen(panel, false);
});

document.addEventListener("reset", (event) => setOpen(event.target, false));
