"""Reading a JSON schema: what shape a value has, behind references and nullable unions."""

from typing import Any

Schema = dict[str, Any]

COMPOSING = frozenset(("$ref", "allOf", "anyOf", "oneOf", "if"))
"""The keywords with which a schema may keep its properties elsewhere."""

_MAX_HOPS = 10
_UNIONS = ("anyOf", "oneOf")


def referred_to(reference: str, root: Schema) -> Any:
    """The part of the schema that a `$ref` names, or None."""
    target: Any = root
    for escaped in reference.split("/")[1:]:
        key = escaped.replace("~1", "/").replace("~0", "~")
        target = target.get(key) if isinstance(target, dict) else None
    return target


def resolved(part: Any, root: Schema, hops: int = _MAX_HOPS) -> Schema:
    """The part with its own `$ref` and `allOf` merged in. What can't be followed allows anything."""
    if not isinstance(part, dict) or not hops:
        return {}
    bases = list(part.get("allOf") or ())
    if isinstance(reference := part.get("$ref"), str) and reference.startswith("#"):
        bases.append(referred_to(reference, root))
    merged: Schema = {}
    own = {key: value for key, value in part.items() if key not in ("$ref", "allOf")}
    for layer in [*(resolved(base, root, hops - 1) for base in bases), own]:
        merged |= {key: value for key, value in layer.items() if key not in ("properties", "required")}
        if isinstance(layer.get("properties"), dict):
            merged["properties"] = merged.get("properties", {}) | layer["properties"]
        if isinstance(layer.get("required"), list):
            merged["required"] = [*merged.get("required", ()), *layer["required"]]
    return merged


def plain(part: Any, root: Schema) -> Schema:
    """The part resolved, and without the null of a "this or null" union."""
    shape = resolved(part, root)
    for union in _UNIONS:
        options = [resolved(option, root) for option in shape.get(union) or ()]
        if len(real := [option for option in options if option.get("type") != "null"]) == 1:
            shape = real[0] | {key: value for key, value in shape.items() if key != union}
    if isinstance(kinds := shape.get("type"), list) and len(rest := [k for k in kinds if k != "null"]) == 1:
        shape = shape | {"type": rest[0]}
    return shape


def with_all_properties(part: Any, root: Schema, hops: int = _MAX_HOPS) -> Schema:
    """An object's shape with every property that some form of it takes, and what all of them require."""
    shape = resolved(part, root, hops)
    if not shape:
        return shape
    unions = [[with_all_properties(each, root, hops - 1) for each in shape.get(key) or ()] for key in _UNIONS]
    branches = [resolved(shape.get(key), root) for key in ("then", "else")]
    kinds: dict[str, list[Any]] = {}
    for form in (*(form for forms in unions for form in forms), *branches):
        for name, inner in form.get("properties", {}).items():
            if inner not in kinds.setdefault(name, []):
                kinds[name].append(inner)
    others = {name: forms[0] if len(forms) == 1 else {"anyOf": forms} for name, forms in kinds.items()}
    required = list(shape.get("required", ()))
    for first, *rest in filter(None, unions):
        required += [
            name for name in first.get("required", ()) if all(name in f.get("required", ()) for f in rest)
        ]
    own = shape.get("properties", {})
    return shape | {"properties": own | others | own, "required": list(dict.fromkeys(required))}


def field_names(part: Any, root: Schema, depth: int = 3) -> list[str]:
    """The names of all fields in a shape, those of its lists' items included."""
    shape = plain(part, root)
    if not shape or not depth:
        return []
    names = field_names(shape.get("items"), root, depth - 1)
    for name, inner in shape.get("properties", {}).items():
        names += [name, *field_names(inner, root, depth - 1)]
    return list(dict.fromkeys(names))
