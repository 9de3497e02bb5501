// Reordering steps by Alt and an arrow key, or by dragging their numbers. Their buttons do it too.

import { send } from "./commands.js";

let dragged = null;

document.addEventListener("keydown", (event) => {
  const way = event.altKey && { ArrowUp: ".up", ArrowDown: ".down" }[event.key];
  const button = way && !event.target.closest("form") && event.target.closest(".step")?.querySelector(way);
  if (!button) return;
  event.preventDefault();
  send(button);
});

document.addEventListener("dragstart", (event) => {
  const step = event.target.matches?.(".mark") && event.target.closest(".step");
  dragged = step ? { step, version: Number(step.closest("#plan").dataset.version) } : null;
  if (!step) return;
  event.dataTransfer.setData("text/plain", step.dataset.step);
  event.dataTransfer.setDragImage(step, 20, 20);
});

document.addEventListener("dragover", (event) => {
  const target = dragged && event.target.closest?.(".step");
  if (!target) return;
  event.preventDefault();
  markTarget(target);
});

document.addEventListener("drop", (event) => {
  const target = dragged && event.target.closest?.(".step");
  if (!target) return;
  event.preventDefault();
  if (target === dragged.step) return;
  const movesDown = dragged.step.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
  const before = (movesDown ? target.nextElementSibling : target)?.dataset.step ?? null;
  const move = document.createElement("button");
  move.dataset.send = `POST ${target.closest("#plan").dataset.url}`;
  move.dataset.body = JSON.stringify({ change: "move", step: dragged.step.dataset.step, before, version: dragged.version });
  send(move);
});

document.addEventListener("dragend", () => {
  dragged = null;
  markTarget(null);
});

function markTarget(target) {
  for (const step of document.querySelectorAll(".step")) step.classList.toggle("target", step === target);
}
