// Making an element like a fresh copy from the server, while what a person is doing in it stays.
//
// Children are matched by id, or else by order. `data-keep` leaves an element alone, and `data-local` marks
// what a script added. Only a field's default is merged, which browsers show until someone changes it.

export function merge(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if ("keep" in old.dataset) return;
  mergeAttributes(old, fresh);
  const chosen = old.matches("select[data-dirty]") ? old.value : null;
  mergeChildren(old, fresh);
  if (chosen !== null) old.value = chosen;
}

function isThePersons(element, name) {
  if (name === "hidden") return element.classList.contains("panel");
  return name === "open" || name === "aria-expanded" || name === "aria-busy" || name === "data-dirty";
}

function mergeAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (isThePersons(old, name) || old.getAttribute(name) === value) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// A form's `id` property is shadowed by a field of that name, so read the attribute.
const keyOf = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;

function mergeChildren(old, fresh) {
  const unused = new Map();
  for (const child of old.childNodes) {
    if (child.dataset && "local" in child.dataset) continue;
    if (!unused.has(keyOf(child))) unused.set(keyOf(child), []);
    unused.get(keyOf(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [unused.get(keyOf(child))?.shift(), child]);
  for (const child of [...unused.values()].flat()) child.remove();
  // Moving a field would break off a composed character, so the part with the focus stays and others move.
  let last = null;
  for (const [match, child] of pairs) {
    const node = match ?? child;
    const place = last ? last.nextSibling : old.firstChild;
    if (node !== place && !node.contains(document.activeElement)) old.insertBefore(node, place);
    if (match) merge(match, child);
    last = node;
  }
}
