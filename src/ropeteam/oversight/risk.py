"""Whether a call runs, asks a person or is refused, and why."""

import re
from collections.abc import Mapping

from pydantic import Field

from ropeteam.oversight.permissions import Permission
from ropeteam.oversight.policy import Policy, Verdict
from ropeteam.oversight.strict_values import without_defaults
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.finding import ActionFinding, Finding, Review
from ropeteam.values.origin import Origin
from ropeteam.values.settings import Settings
from ropeteam.values.shapes import Schema
from ropeteam.values.tool import Effect, ToolSpec

SURE_ENOUGH = 0.7

_HOST_AND_PATH = re.compile(r"\s*(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?[/?]", re.IGNORECASE)
_FILE_NAME = re.compile(r"path|file|dir|folder", re.IGNORECASE)
_ADDRESS_NAME = re.compile(
    r"(?:^|[^a-z])(url|uri|link|href|host|hostname|endpoint|domain|webhook|website|webpage|site)s?$"
)
_ADDRESS_FORMATS = ("uri", "iri", "url", "hostname", "ipv4", "ipv6")
_ADDRESS_VALUE = re.compile(r"\s*([a-z][a-z0-9+.-]*://|www\.)\S", re.IGNORECASE)


class Circumstances(Frozen):
    """All that bears on the risk of one call."""

    tool: ToolSpec
    arguments: Arguments
    origins: dict[str, Origin] = Field(default_factory=dict)
    findings: tuple[Finding | ActionFinding, ...] = ()
    """Its own, and those on its step that no person has seen."""
    review: Review | None = None
    reviewed: bool = False
    """Whether a person accepted a plan that showed this tool with exactly these values."""
    permissions: tuple[Permission, ...] = ()
    warnings: tuple[str, ...] = ()
    """What has happened in the room since a person accepted the plan."""
    has_seen_results: bool = True
    """Whether any tool's text could have had a say in what the model wrote."""


def judge(call: Circumstances, policy: Policy, settings: Settings) -> Verdict:
    ruled = policy.verdict(call.tool, call.arguments)
    if ruled and ruled.then == "refuse":
        return ruled
    risks = _risks(call, settings) if settings.execution != "auto" else ()
    if ruled and ruled.then == "ask":
        return ruled.model_copy(update={"reasons": (*ruled.reasons, *risks)})
    if settings.execution == "review":
        return Verdict(then="ask", reasons=("You review every action.", *risks))
    if settings.execution == "auto":
        return ruled or Verdict(then="run", reasons=("Execution is automatic.",))
    if effect_of(call.tool, call.arguments, call.origins) == "read":
        return ruled or Verdict(then="run", reasons=("It only reads.",))
    if covered := _covered(call, ruled):
        return covered
    if risks:
        return Verdict(then="ask", reasons=risks)
    basis = "It can be undone" if call.tool.has_inverse else "Its tool is declared a mere write"
    return Verdict(then="run", reasons=(f"{basis}, and nothing about it looks wrong.",))


def _covered(call: Circumstances, ruled: Verdict | None) -> Verdict | None:
    """Where a person's rule, review or permission lets it run."""
    lifted = {name for name, each in call.origins.items() if each.is_lifted}
    if ruled and not call.findings and not lifted:
        return ruled
    if call.reviewed and not call.findings and not call.warnings:
        return Verdict(then="run", reasons=("You accepted these exact values in the plan.",))
    # To allow the same values from now on is to allow a repeat.
    if all(each.kind == "duplicate_effect" and isinstance(each, ActionFinding) for each in call.findings):
        for each in call.permissions:
            if each.allows(call.tool, call.arguments) and lifted <= each.exactly.keys():
                return Verdict(then="run", reasons=(f"Permission {each.id} allows it: {each}.",))
    return None


def effect_of(tool: ToolSpec, arguments: Arguments, origins: Mapping[str, Origin]) -> Effect:
    """The tool's effect, except that a read from an address that no person gave can carry data away."""
    return "write" if tool.effect == "read" and _foreign_addresses(tool, arguments, origins) else tool.effect


def _risks(call: Circumstances, settings: Settings) -> tuple[str, ...]:
    if call.tool.effect == "read":
        foreign = _foreign_addresses(call.tool, call.arguments, call.origins)
        return tuple(f"It sends data to an address ({name}) that no person gave." for name in foreign)
    risks = ["The reviewer gave no answer."] if call.review == "failed" else []
    if call.tool.effect == "irreversible":
        risks.append("Its tool counts as irreversible." if call.tool.has_inverse else "It is irreversible.")
    if call.tool.effect == "write" and call.tool.effect_basis == "inferred" and not call.tool.has_inverse:
        risks.append("It has no undo, and nobody has declared it harmless.")
    chosen = without_defaults(call.tool, call.arguments)
    doubts = [doubt for name in chosen if (doubt := _doubt(name, call))]
    # Where every action asks anyway, a reason would only be the hint that was turned off.
    is_a_hint = settings.execution == "review"
    if doubts and not (settings.origins and settings.confidence):
        doubts = [] if is_a_hint else ["Some of its values need a check."]
    warnings = () if is_a_hint and not settings.findings else call.warnings
    return (*(finding.message for finding in call.findings), *warnings, *risks, *doubts)


def _doubt(name: str, call: Circumstances) -> str | None:
    origin = call.origins.get(name, Origin(source="nowhere"))
    name, who = f"‘{name}’", "The agent" if origin.is_agents else "The model"
    if origin.formula:
        return f"{name} was worked out as {origin.formula}."
    if origin.made == "chosen" or (origin.made and call.has_seen_results):
        return f"{who} {'wrote' if origin.made == 'written' else 'chose'} {name}."
    if origin.source == "nowhere" and not origin.made:
        return f"No source is known for {name}." if origin.is_agents else f"The model made up {name}."
    if origin.is_lifted:
        return f"{name} comes from text in the result of step '{origin.step}', not from you."
    if origin.source == "lesson" or origin.lesson:
        return f"{name} comes from a lesson, not from this request."
    if origin.confidence is not None and origin.confidence < SURE_ENOUGH:
        return f"The model is only {origin.confidence:.0%} sure of {name}."
    return None


def _foreign_addresses(tool: ToolSpec, arguments: Arguments, origins: Mapping[str, Origin]) -> list[str]:
    # A made-up address counts too: one from a result with data appended no longer matches that result.
    return [
        name
        for name, value in without_defaults(tool, arguments).items()
        if _is_address(name, value, tool.properties.get(name, {}))
        and (name not in origins or origins[name].source not in ("request", "person"))
    ]


def _is_address(name: str, value: Json, schema: Schema) -> bool:
    if isinstance(value, dict):
        is_named = _names_address(name)
        return any(_is_address(name if is_named else key, part, {}) for key, part in value.items())
    if isinstance(value, list):
        return any(_is_address(name, part, schema) for part in value)
    if not isinstance(value, str) or not value:
        return False
    if _names_address(name) or schema.get("format") in _ADDRESS_FORMATS or _ADDRESS_VALUE.match(value):
        return True
    return bool(_HOST_AND_PATH.match(value)) and not _FILE_NAME.search(name)


def _names_address(name: str) -> bool:
    return bool(_ADDRESS_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))
