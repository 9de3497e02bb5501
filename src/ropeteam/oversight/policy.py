"""Policy files: rules that say which calls run, ask or are refused, and why a rule could never apply."""

import contextlib
import fnmatch
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ropeteam.oversight.policy_patterns import Matches, UnusablePattern, compiled_pattern
from ropeteam.oversight.strict_values import plain_number
from ropeteam.text.documents import parse_toml, read_text, unfenced, validated
from ropeteam.text.results import as_text, leaves
from ropeteam.text.words import near_miss
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.shapes import Schema, resolved
from ropeteam.values.tool import ToolSpec

Then = Literal["run", "ask", "refuse"]

_STRICTNESS: tuple[Then, ...] = ("run", "ask", "refuse")
# Text pasted from a page has no-break spaces there, which TOML refuses.
_BEFORE_A_VALUE = re.compile(r"^[\w \t\xa0=]+", re.MULTILINE)

_MOST_PARTS = 5_000
"""Of one schema, which may refer to itself."""
_PATH_ARGUMENT = re.compile(r"path|file|dir|folder|source|destination")


class Verdict(Frozen):
    then: Then
    reasons: tuple[str, ...] = ()
    approvals: int = 1
    """How many different people must accept, when it asks."""


class Rule(Frozen):
    tool: str = "*"
    """A glob over the tool's full or bare name, in any letter case."""
    argument: str | None = None
    above: float | None = Field(default=None, allow_inf_nan=False)
    matches: str | None = None
    """A regular expression if it has the marks of one, else a glob."""
    then: Then
    approvals: int = Field(default=1, ge=1, le=20)
    optional: bool = Field(default=False, exclude_if=lambda optional: not optional)
    """Whether it may match none of a room's tools."""
    from_inside: bool = Field(default=False, exclude_if=lambda from_inside: not from_inside)
    """Whether the tool's relative paths start inside the folder that `matches` names."""

    @field_validator("tool", "argument", "matches", "then", mode="before")
    @classmethod
    def _trimmed(cls, written: object) -> object:
        if isinstance(written, str) and not written.strip():
            raise ValueError("it is empty; fill it in or leave it out")
        return written.strip() if isinstance(written, str) else written

    @field_validator("tool", "argument", "then", mode="before")
    @classmethod
    def _as_a_name(cls, written: object) -> object:
        """A name with a stray stop or wide letters would match nothing, and the rule would guard nothing."""
        if not isinstance(written, str):
            return written
        return unicodedata.normalize("NFKC", written).strip().rstrip(".").lower()

    @field_validator("above", mode="before")
    @classmethod
    def _one_reading(cls, written: Json) -> Json:
        if isinstance(written, str | bool) and plain_number(written) is None:
            raise ValueError(f"{written!r} is not a plain number; write one such as 1200 or 12.5, unquoted")
        return written

    @model_validator(mode="after")
    def _makes_sense(self, info: ValidationInfo) -> Self:
        if self.argument is None and (self.above is not None or self.matches is not None):
            raise ValueError("`above` and `matches` need an `argument` to look at")
        if self.approvals > 1 and self.then != "ask":
            raise ValueError('`approvals` goes with then = "ask"')
        # JSON is a stored room's, which must open whatever its patterns are.
        if info.mode != "json" and self.matches and Matches(self.matches).is_regex:
            try:
                compiled_pattern(self.matches)
            except UnusablePattern as error:
                raise ValueError(f"`matches` is not a valid regular expression ({error})") from None
        return self

    def covers(self, tool: ToolSpec) -> bool:
        return any(fnmatch.fnmatchcase(name.lower(), self.tool) for name in (tool.name, tool.bare_name))

    def verdict(self, tool: ToolSpec, arguments: Arguments) -> Verdict | None:
        """What this rule says of a call. None where it doesn't apply."""
        if not self.covers(tool):
            return None
        if self.argument is not None:
            defaults = {name: schema.get("default") for name, schema in tool.properties.items()}
            found = list(_values_named(self.argument, {**defaults, **arguments}))
            try:
                hits = [self.hit(leaf) for value in found for leaf in leaves(value)]
            except (TimeoutError, UnusablePattern):
                hits = [None]
            # One value is enough to stop a call, but all must fit to let it run.
            applies = bool(hits) and (all(hits) if self.then == "run" else any(hits))
            if not applies and None in hits:
                reason = f"The policy rule for {self.tool} can't read the value of {self.argument}."
                return Verdict(then="ask", reasons=(reason,), approvals=self.approvals)
            if not applies:
                return None
        return Verdict(then=self.then, reasons=(self._in_words(),), approvals=self.approvals)

    def hit(self, value: Json) -> bool | None:
        """Whether one value passes the rule's tests. None where it can't be read."""
        if self.above is not None:
            number = plain_number(value)
            if number is None:
                return None
            if number <= Decimal(str(self.above)):
                return False
        if value is None or self.matches is None:
            return value is not None
        pattern, text = Matches(self.matches), as_text(value)
        if self.then == "run":
            return pattern.allows(text)
        return pattern.stops(text, from_inside=self.from_inside)

    def starting_from(self, folders: Iterable[str]) -> Self:
        """The rule for a tool whose relative paths may start from any of these folders."""
        if self.then != "run" and self.matches:
            with contextlib.suppress(TimeoutError, UnusablePattern):
                if any(map(Matches(self.matches).holds, folders)):
                    return self.model_copy(update={"from_inside": True})
        return self

    def _in_words(self) -> str:
        tests = [f"is above {self.above:,.15g}"] if self.above is not None else []
        tests += [f"matches {self.matches}"] if self.matches is not None else []
        when = f" when {self.argument} {' and '.join(tests) or 'is given'}" if self.argument else ""
        verb = {"run": "allows", "ask": "asks about", "refuse": "refuses"}[self.then]
        return f"A policy rule {verb} {self.tool}{when}."


class Policy(Frozen):
    rule: tuple[Rule, ...] = Field(default=(), max_length=1000)

    def verdict(self, tool: ToolSpec, arguments: Arguments) -> Verdict | None:
        """What the strictest matching rules say. None where no rule matches."""
        verdicts = [verdict for rule in self.rule if (verdict := rule.verdict(tool, arguments))]
        if not verdicts:
            return None
        then = max((verdict.then for verdict in verdicts), key=_STRICTNESS.index)
        winners = [verdict for verdict in verdicts if verdict.then == then]
        reasons = dict.fromkeys(reason for verdict in winners for reason in verdict.reasons)
        return Verdict(then=then, reasons=tuple(reasons), approvals=max(v.approvals for v in winners))

    def check_against(self, tools: Sequence[ToolSpec], *, look_on_disk: bool = True) -> None:
        """Raises BadInput for a rule that can't apply to these tools, unless it is optional."""
        for number, rule in enumerate(self.rule, 1):
            if not rule.optional and (why := _misfit(rule, tools, look_on_disk=look_on_disk)):
                raise BadInput(
                    f"Rule {number} of the policy matches nothing: {why} "
                    "Correct the rule, or add `optional = true` if it is meant for other tools."
                )


def read_policy(path: Path) -> Policy:
    source = f"The policy file {path}"
    text = unfenced(read_text(path, "policy file"))
    if not text.strip():
        raise BadInput(f"{source} is empty. Add a [[rule]], or leave the policy out.")
    data = parse_toml(_BEFORE_A_VALUE.sub(lambda start: start[0].replace("\xa0", " "), text), source)
    if isinstance(data, dict) and isinstance(data.get("rule"), dict):
        data = {**data, "rule": [data["rule"]]}
    return validated(Policy, data, source)


def _values_named(name: str, value: Json, path: str = "") -> Iterator[Json]:
    """The values under a name or dotted path, at any depth: an amount inside an order still counts."""
    if isinstance(value, list):
        for part in value:
            yield from _values_named(name, part, path)
    elif isinstance(value, dict):
        for key, part in value.items():
            here = f"{path}.{key.lower()}"
            if here.endswith(f".{name}"):
                yield part
            else:
                yield from _values_named(name, part, here)


def _misfit(rule: Rule, tools: Sequence[ToolSpec], *, look_on_disk: bool) -> str | None:
    """Why the rule could never apply, which is likely a slip. None where it may, as far as is known."""
    covered = [tool for tool in tools if rule.covers(tool)]
    if not covered:
        return f"no tool matches '{rule.tool}'.{_hint(near_miss(rule.tool, [tool.name for tool in tools]))}"
    if rule.argument is None:
        return None
    parts = [part for tool in covered for part in _parts(tool.parameters)]
    named = [shape for path, shape in parts if f".{rule.argument}." in f"{path.lower()}."]
    if not named:
        depth = rule.argument.count(".") + 1
        names = dict.fromkeys(".".join(path.split(".")[1:][-depth:]) for path, _ in parts if path)
        may_be_there = any(_takes_any_key(shape) for _, shape in parts)
        close = near_miss(rule.argument, names, cutoff=0.75 if may_be_there else 0.6)
        if close or not may_be_there:
            has_none = f"{covered[0].name} has no" if len(covered) == 1 else "none of its tools has an"
            return f"{has_none} argument '{rule.argument}'.{_hint(close)}"
    if rule.matches is None:
        return None
    if choices := _choices(named):
        with contextlib.suppress(TimeoutError, UnusablePattern):  # Such a rule asks about every value.
            if all(rule.hit(choice) is False for choice in choices):
                texts = list(dict.fromkeys(map(as_text, choices)))
                hint = _hint(near_miss(rule.matches, texts)) or f" They are {', '.join(texts[:10])}."
                return f"'{rule.matches}' fits none of the choices for '{rule.argument}'.{hint}"
        return None
    return _misspelt_path(Matches(rule.matches), rule.argument) if look_on_disk else None


def _hint(close: str | None) -> str:
    return f" Did you mean '{close}'?" if close else ""


def _parts(root: Schema) -> Iterator[tuple[str, Schema]]:
    """Each shape that a value may take, with its dotted path. Lists and unions add nothing to a path."""
    waiting: list[tuple[str, Any, tuple[int, ...]]] = [("", root, ())]
    for path, part, around in waiting:
        shape = resolved(part, root)
        options = [*_listed(shape.get("anyOf")), *_listed(shape.get("oneOf"))]
        items = [*_listed(shape.get("items")), *_listed(shape.get("prefixItems"))]
        fields = shape.get("properties", {})
        if fields or not (options or items):
            yield path, shape
        if around.count(id(part)) < 2 and len(waiting) < _MOST_PARTS:
            inside = (*around, id(part))
            waiting += [(path, each, inside) for each in (*options, *items)]
            waiting += [(f"{path}.{name}", each, inside) for name, each in fields.items()]


def _listed(part: Any) -> list[Any]:
    return part if isinstance(part, list) else [part] if isinstance(part, dict) else []


def _takes_any_key(shape: Schema) -> bool:
    more = shape.get("additionalProperties")
    is_bare = "object" in [shape.get("type"), *_listed(shape.get("type"))] and "properties" not in shape
    return more is not False and (is_bare or more is not None or "patternProperties" in shape)


def _choices(shapes: Sequence[Schema]) -> list[Json]:
    """All the values that the shapes take. Empty unless each has a fixed few."""
    choices: list[Json] = []
    for shape in shapes:
        if "const" in shape or isinstance(shape.get("enum"), list):
            choices += shape.get("enum") or [shape.get("const")]
        elif shape.get("type") in ("boolean", ["boolean", "null"]):
            choices += [True, False]
        elif shape.get("type") != "null":
            return []
    return [choice for choice in choices if choice is not None]


def _misspelt_path(pattern: Matches, argument: str) -> str | None:
    start = pattern.fixed_start
    if not pattern.is_absolute and ("://" in start or not _PATH_ARGUMENT.search(argument)):
        return None
    # A name that a wildcard goes on from is no whole name, and a lone word need not be a file's.
    is_whole = "/" in start and not pattern.is_regex and not set(pattern.written) & set("*?[")
    wanted = Path(start if is_whole else start.rpartition("/")[0])
    folder = Path(wanted.anchor)
    with contextlib.suppress(OSError, ValueError):
        for name in wanted.relative_to(folder).parts:
            if not (folder / name).exists():
                there = {_folded(each.name): each.name for each in folder.iterdir()}
                if _folded(name) not in there:
                    # `2025` beside `2024` is yet to be made.
                    others = [each for each in there if _undated(each) != _undated(_folded(name))]
                    close = near_miss(_folded(name), others, cutoff=0.8)
                    return close and f"there is no '{folder / name}'.{_hint(str(folder / there[close]))}"
                name = there[_folded(name)]
            folder /= name
    return None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _undated(name: str) -> str:
    return re.sub(r"\d", "", name)
