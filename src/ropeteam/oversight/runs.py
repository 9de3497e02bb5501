"""Recorded runs of any agent, judged call by call. Nothing is sent."""

import re
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from ropeteam.oversight.action_checks import Card, check_action
from ropeteam.oversight.history import History
from ropeteam.oversight.origins import origins_of
from ropeteam.oversight.policy import Policy, Then, Verdict
from ropeteam.oversight.risk import Circumstances, judge
from ropeteam.text.documents import parse_json, read_text, unfenced, validated
from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.text.parameters import argument_problems
from ropeteam.text.results import as_text, structured
from ropeteam.tools.effects import judge_effect
from ropeteam.tools.secrets import is_secret_name, secret_parameters, texts_under
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.errors import BadInput, Unscripted
from ropeteam.values.finding import ActionFinding, Review
from ropeteam.values.model import Model
from ropeteam.values.origin import Correction, Evidence, Origin, StepResult
from ropeteam.values.settings import Settings
from ropeteam.values.tool import Effect, ToolSpec, tools_named

MAX_CALLS = 2_000
# A log keeps only an error's text.
_BROKEN_OFF = re.compile(
    r"(?i)timed?[ _-]?out|connection|deadline|internal (?:server )?error|\b50[024]\b|-32603"
)


class RecordedTool(BaseModel):
    """As MCP lists it. Other fields are ignored, here and below, so a log needs no trimming."""

    name: str = Field(min_length=1)
    description: str | None = None
    schema_: dict[str, Any] = Field(
        default_factory=dict, validation_alias=AliasChoices("inputSchema", "input_schema", "parameters")
    )
    annotations: dict[str, Any] | None = None
    effect: Effect | None = None

    def spec(self) -> ToolSpec:
        hints, server = self.annotations or {}, self.name.rpartition(".")[0]
        effect, basis = judge_effect(
            self.name.removeprefix(f"{server}."),
            self.description or "",
            self.schema_,
            read_only=hints.get("readOnlyHint"),
            destructive=hints.get("destructiveHint"),
            trusted=False,
        )
        return ToolSpec(
            name=self.name,
            description=self.description or "",
            parameters=self.schema_,
            effect=self.effect or effect,
            effect_basis="declared" if self.effect else basis,
            server=server,
            secrets=secret_parameters(self.schema_),
        )


class RecordedCall(BaseModel):
    tool: str
    arguments: Arguments = Field(default_factory=dict)
    result: Json = None
    is_error: bool = Field(default=False, validation_alias=AliasChoices("is_error", "isError"))

    @property
    def has_failed(self) -> bool:
        value = structured(self.result)
        if isinstance(value, dict):
            return self.is_error or bool(value.get("error") or value.get("isError"))
        return self.is_error or (isinstance(value, str) and value[:6].lower() in ("error:", "error "))


class Run(BaseModel):
    request: str
    today: date = Field(default_factory=date.today)
    tools: list[RecordedTool] = Field(default_factory=list)
    calls: list[RecordedCall] = Field(max_length=MAX_CALLS)


class JudgedCall(Frozen):
    tool: str
    verdict: Then
    findings: tuple[ActionFinding, ...]
    reasons: tuple[str, ...]
    review: Review | None = Field(default=None, exclude_if=lambda review: review is None)


class Moment(NamedTuple):
    """One call, with what was known before it."""

    card: Card
    origins: dict[str, Origin]
    findings: list[ActionFinding]


def read_runs(path: Path) -> list[Run]:
    """One run as JSON, or many as JSON Lines or a JSON list."""
    text, source = unfenced(read_text(path, "file of runs")), f"The file of runs {path}"
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise BadInput(f"{source} is empty.")
    if len(lines) > 1 and lines[0][1].strip().startswith("{") and lines[0][1].strip().endswith("}"):
        places = [(f"Line {number} of {path}", line) for number, line in lines]
        return [validated(Run, parse_json(line, place), place) for place, line in places]
    if isinstance(data := parse_json(text, source), list):
        return [validated(Run, each, f"Run {number} of {path}") for number, each in enumerate(data, 1)]
    return [validated(Run, data, source)]


def tools_of(run: Run) -> list[ToolSpec]:
    """A tool that the run doesn't list goes by its name, and one with no schema by its calls."""
    recorded = list(run.tools)
    named = [each.spec() for each in recorded]
    sent = defaultdict[str, dict[str, Any]](dict)
    for call in run.calls:
        if not tools_named(call.tool, named):
            recorded.append(RecordedTool(name=call.tool))
            named.append(recorded[-1].spec())
        shapes = {name: {"type": "boolean"} if type(e) is bool else {} for name, e in call.arguments.items()}
        sent[tools_named(call.tool, named)[0].name] |= shapes
    return [
        tool
        if tool.parameters.keys() - {"type"}
        else each.model_copy(update={"schema_": {"properties": sent[tool.name]}}).spec()
        for each, tool in zip(recorded, named, strict=True)
    ]


def masker_of(run: Run) -> Masker:
    names = {name for tool in tools_of(run) for name in tool.secrets}
    held: Json = [[each.arguments, structured(each.result)] for each in run.calls]
    found = texts_under(lambda name: name in names or is_secret_name(name), held)
    return Masker([*secrets_in_text(run.request, names), *found])


def _masked(run: Run, masker: Masker) -> Run:
    calls = []
    for call in run.calls:
        arguments, result = masker.value(call.arguments, keeps_keys=True), masker.value(call.result)
        calls.append(call.model_copy(update={"arguments": arguments, "result": result}))
    return run.model_copy(update={"request": masker.text(run.request), "calls": calls})


def replay(run: Run) -> tuple[list[Moment], History]:
    """Each call with the findings of code, and at the end all that was known."""
    tools, evidence = tools_of(run), Evidence(request=run.request, today=run.today)
    moments, masker = [], masker_of(run)
    for number, call in enumerate(run.calls, 1):
        tool, arguments = tools_named(call.tool, tools)[0], call.arguments
        origins = origins_of(tool, arguments, evidence)
        card = Card(tool, [arguments], History(evidence, tools, masker=masker), is_open=True)
        moments.append(Moment(card, origins, [] if tool.effect == "read" else _findings(card, origins)))
        made = {"step": f"call {number}", "tool": tool.name, "arguments": arguments}
        if call.has_failed:
            error = Correction.model_validate({**made, "kind": "error", "text": as_text(call.result)})
            evidence = evidence.model_copy(update={"corrections": (*evidence.corrections, error)})
        else:
            result = StepResult.model_validate({**made, "value": call.result})
            evidence = evidence.model_copy(update={"results": (*evidence.results, result)})
    return moments, History(evidence, tools)


def _findings(card: Card, origins: dict[str, Origin]) -> list[ActionFinding]:
    tool, arguments, errors = card.tool, card.calls[0], card.history.evidence.corrections
    findings = check_action(card, arguments, origins)
    if problems := argument_problems(tool, arguments):
        findings.append(ActionFinding(kind="bad_value", message=f"It doesn't fit the tool: {problems[0]}."))
    if any((e.tool, e.arguments) == (tool.name, arguments) and _BROKEN_OFF.search(e.text) for e in errors):
        message = "The same call broke off before, and may have happened."
        findings.append(ActionFinding(kind="duplicate_effect", message=message))
    return findings


async def review_run(run: Run, policy: Policy, model: Model | None) -> list[JudgedCall]:
    """As `adaptive` would judge it. Raises ModelError if the model can't be reached."""
    masker, judged = masker_of(run), list[JudgedCall]()
    moments, _ = replay(run)
    shown, ending = replay(_masked(run, masker)) if model else (moments, None)
    effects = [each for each in shown if each.card.tool.effect != "read"]
    for call, moment, masked in zip(run.calls, moments, shown, strict=True):
        findings, review = moment.findings, None
        if model and moment.card.tool.effect != "read" and not findings:
            findings, review = await _reviewed(masked.card, ending if masked is effects[-1] else None, model)
        verdict = verdict_on(moment._replace(findings=findings), policy, review)
        told = tuple(ActionFinding(kind=each.kind, message=masker.text(each.message)) for each in findings)
        reasons = tuple(map(masker.text, verdict.reasons))
        judged.append(
            JudgedCall(tool=call.tool, verdict=verdict.then, findings=told, reasons=reasons, review=review)
        )
    return judged


def verdict_on(moment: Moment, policy: Policy, review: Review | None = None) -> Verdict:
    call = Circumstances(
        tool=moment.card.tool,
        arguments=moment.card.calls[0],
        origins=moment.origins,
        findings=tuple(moment.findings),
        review=review,
        has_seen_results=bool(moment.card.history.found or moment.card.history.evidence.corrections),
    )
    return judge(call, policy, Settings())


async def _reviewed(card: Card, ending: History | None, model: Model) -> tuple[list[ActionFinding], Review]:
    from ropeteam.asking.question import Unanswered
    from ropeteam.oversight.reviewer import review_card, review_ending

    try:
        findings = (await review_card(card, model)).findings()
        if ending and not findings:
            findings = (await review_ending(ending, model)).findings()
    except (Unscripted, Unanswered) as error:
        return [], "not_run" if isinstance(error, Unscripted) else "failed"
    return findings, "done"
