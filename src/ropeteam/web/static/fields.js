// A form as the body of a command. A field named `a.b` goes inside `a`, and `data-as` says how to read one.

import { draftVersion } from "./drafts.js";
import { imageOf } from "./images.js";

export async function bodyOf(form) {
  const body = JSON.parse(form.dataset.body);
  if (draftVersion(form) !== undefined) body.version = draftVersion(form);
  for (const field of form.querySelectorAll("[name]")) {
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
    case "optional":
      return field.value || undefined;
    default:
      return field.value;
  }
}
