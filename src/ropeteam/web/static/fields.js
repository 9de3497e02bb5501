// A form as the body of a command. A field named `a.b` goes inside `a`, and `data-as` says how to read one.

import { draftVersion } from "./drafts.js";
import { imageOf } from "./images.js";

/** A button has no fields, unless its `data-fields` selects some in its card. */
export async function bodyOf(source) {
  const body = JSON.parse(source.dataset.body);
  if (draftVersion(source) !== undefined) body.version = draftVersion(source);
  const selector = source.dataset.fields;
  for (const field of selector ? source.closest(".card").querySelectorAll(selector) : source.querySelectorAll("[name]")) {
    const value = await valueOf(field, body[field.name]);
    if (value === undefined) continue;
    const [, name, key] = field.name.match(/^([^.]*)(?:\.(.*))?$/s);
    body[name] = key === undefined ? value : { ...body[name], [key]: value };
  }
  return body;
}

function valueOf(field, soFar) {
  if (field.dataset.as === "image") return imageOf(field.files[0]);
  if (field.type === "file") return field.files[0]?.text();
  if (field.type === "radio") return field.checked ? field.value : undefined;
  switch (field.dataset.as) {
    case "flag":
      return field.checked;
    case "checked":
    case "unchecked":
      return field.checked === (field.dataset.as === "checked") ? [...soFar, field.value] : soFar;
    case "lines":
      return field.value.split("\n");
    case "number":
      return Number(field.value);
    case "optional":
      return field.value || undefined;
    default:
      return field.value;
  }
}
