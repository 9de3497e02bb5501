"""A room's parts as text for the terminal."""

import json
import re
import shlex
import sys
from collections.abc import Sequence

from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from ropeteam.cli.terminal import panel, plain
from ropeteam.room.views.card import (
    actions_of,
    all_clear,
    flaws_of,
    is_checked,
    other_reasons,
    record_words,
    value_text,
    ways_on,
)
from ropeteam.room.views.view import RoomView, ShownFinding, ShownRequest, Talk, Waiting
from ropeteam.room.views.wording import is_made_up, origin_words, purpose_of
from ropeteam.text.results import as_text
from ropeteam.text.words import counted
from ropeteam.values.action import Action
from ropeteam.values.base import Json
from ropeteam.values.plan import Step

_RESULT_CHARS, _RESULT_LINES = 600, 12
_STEP_MARKS = {"done": "✓", "undone": "↩", "skipped": "–", "rejected": "✗", "failed": "✗", "pending": " "}
_MOST_ATTACHMENTS = 10
_ACTION_STYLES = {"done": "green", "failed": "red", "unknown": "yellow"}
_DIFF_STYLES = {"+": "green", "-": "red"}
_EFFECT_STYLES = {"read": "green", "write": "yellow", "irreversible": "red"}
_SPECIAL_ON_WINDOWS = re.compile(r"""\\["\\]|['%$`!“”„]""")
"""What cmd, PowerShell or Git Bash would act on. JSON can spell each by its code."""


def plan_panel(view: RoomView | ShownRequest, wait: Waiting | None = None) -> Panel:
    findings = view.findings if isinstance(view, RoomView) else ()
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for number, step in enumerate(view.plan.steps, 1):
        lines = _step_lines(step)
        lines += [finding_line(each, n) for n, each in enumerate(findings, 1) if each.step == step.id]
        table.add_row(f"{_STEP_MARKS[view.progress[step.id]]} {number}.", Text("\n").join(lines))
    shown = {finding.message for finding in findings}
    why = [plain(reason, "dim") for reason in (wait.reasons if wait else ()) if reason not in shown]
    return panel(f"Plan · {wait.id}" if wait else "Plan", table, *why, is_waiting=bool(wait))


def finding_line(finding: ShownFinding, number: int) -> Text:
    fix = f"\n  Fix {number}: {finding.fix}" if finding.fix else ""
    return plain(f"! {finding.message}", "yellow") + plain(fix, "dim")


def wait_panel(view: RoomView, wait: Waiting) -> Panel:
    if wait.kind == "plan":
        return plan_panel(view, wait)
    if wait.kind == "question":
        title = f"{'Task' if wait.is_task else 'Question'} · {wait.id}"
        return panel(title, *map(plain, wait.reasons), is_waiting=True)
    actions = actions_of(view, wait)
    action = actions[0]
    parts: list[RenderableType] = [plain(purpose_of(action, view.plan), "bold")]
    flaws = flaws_of(view, wait)
    parts += [plain(f"! {each}", "bold red") for each in flaws]
    if not flaws and is_checked(view, wait, action):
        parts.append(plain(all_clear(actions), "dim"))
    for each in actions:
        name = f"\n{each.id} {each.tool} " if wait.others else f"{each.tool} "
        parts += [plain(name, "bold cyan") + plain(each.effect, _EFFECT_STYLES[each.effect])]
        parts += [_argument_table(each)]
        if wait.kind == "action" and each.effect != "read":
            parts += _consequences(each, view)
    parts += [plain("")] if wait.others else []
    if formulas := dict.fromkeys(formula for each in actions for formula in each.formulas):
        parts.append(plain("\n  ".join(["Worked out:", *formulas])))
    if wait.kind != "action":
        parts.append(plain("\n".join(wait.reasons)))
    elif reasons := other_reasons(view, wait):
        parts.append(plain(f"{'Why it waits' if view.caller else 'Why I ask'}: {' '.join(reasons)}"))
    if ways := ways_on(view, wait):
        lines = (
            f"{n}. {f'{each.id}: ' * bool(wait.others)}{way.label}" for n, (each, way) in enumerate(ways, 1)
        )
        parts.append(plain("\n  ".join(["Instead:", *lines])))
    if wait.accepted_by:
        names = ", ".join(map(view.called, wait.accepted_by))
        parts.append(plain(f"Accepted so far by {names}. Others join by `ropeteam invite`."))
    if wait.suggested_scope is not None:
        free = "".join(f" --any {shlex.quote(name)}" for name in wait.suggested_scope)
        tip = f"You keep accepting these. To always allow them: ropeteam allow {view.room} {action.id}{free}"
        parts.append(plain(tip, "dim"))
    named = f"Actions {', '.join(wait.actions)}" if wait.others else f"Action {action.id}"
    title = named if wait.kind == "action" else f"Unknown outcome of {action.id}"
    return panel(f"{title} · {wait.id}", *parts, is_waiting=True, is_flagged=bool(flaws))


def action_lines(action: Action) -> Text:
    values = ", ".join(
        f"{name}={_cut(json.dumps(value, ensure_ascii=False), 120)}"
        + (f" ‹{origin_words(action.origins[name])}›" if name in action.origins else "")
        for name, value in action.arguments.items()
    )
    text = plain(f"{action.id} {action.status} ", _ACTION_STYLES.get(action.status, "dim"))
    text = Text.assemble(text, plain(action.tool, "cyan"), plain(f"({values})"))
    outcome = (
        [] if action.result is None else [f"→ {_cut(as_text(action.readable_result).strip(), _RESULT_CHARS)}"]
    )
    outcome += [
        f"+ {_cut(str(each).strip(), _RESULT_CHARS)}" for each in action.attachments[:_MOST_ATTACHMENTS]
    ]
    outcome += [f"+ {more} more"] if (more := len(action.attachments[_MOST_ATTACHMENTS:])) else []
    for part in (*outcome, *filter(None, [action.note])):
        text += plain("\n   " + part.replace("\n", "\n     "), "dim")
    return text


def talk_lines(talk: Sequence[Talk], view: RoomView) -> Text:
    turns = (turn for each in talk for turn in ((view.called(each.by), each.text), ("teammate", each.reply)))
    return Text("\n").join(
        Text.assemble(plain(f"{name}: ", "bold"), plain(text.replace("\n", "\n  "))) for name, text in turns
    )


def usage_line(view: RoomView) -> str:
    limits = [f"${view.budget.dollars:g}"] if view.budget.dollars else []
    limits += [f"{view.budget.tokens:,} tokens"] if view.budget.tokens else []
    budget = f" The budget is {' and '.join(limits)}." if limits else ""
    return f"{counted(view.usage.calls, 'model call')}: {view.usage}.{budget}"


def event_line(event: dict[str, Json]) -> str:
    details = json.dumps(event["details"], ensure_ascii=False)[:300]
    return f"{event['seq']:>3} {event['at']} {event['actor_name']} {event['type']} {details}"


def way_on(view: RoomView) -> str:
    """The commands that take an unfinished room further."""
    if view.status == "paused":
        option = "--budget DOLLARS" if view.budget.dollars else "--token-budget TOKENS"
        option = "--budget 0" if view.budget.dollars and view.usage.cost is None else option
        more = f" {option}" if view.budget.why_over(view.usage) else ""
        return f"The room is paused, and nothing is lost. Go on with: ropeteam resume {view.room}{more}"
    if view.ballots and view.ballots.holding_plan:
        return f"A ballot decides the plan. See it with: ropeteam ballot show {view.room}"
    if not view.waiting and view.status == "waiting":
        ways = [f"  ropeteam chat --room {view.room}"] if view.purpose == "chat" else []
        ways += [f"  ropeteam ballot show {view.room}"] if view.ballots else []
        lines = [f"Waiting for people. {need}" for need in view.needs] or ["Waiting for people."]
        return "\n".join(
            [*lines, "Go on in the browser, with `ropeteam serve`" + (", or:" if ways else "."), *ways]
        )
    if not view.waiting and view.caller:
        return "Nothing waits for you. The call goes on while the agent waits, or when it asks again."
    if not view.waiting:
        return f"Another process may be at work on the room. Go on with: ropeteam resume {view.room}"
    # An agent may leave dozens of cards, and those of one kind are all decided alike.
    firsts = {(wait.kind, bool(wait.form)): wait for wait in reversed(view.waiting)}.values()
    shown = [wait for wait in view.waiting if wait in firsts or not view.caller]
    lines = [f"  ropeteam decide {view.room} {way}" for wait in shown for way in _decisions(wait)]
    if view.waiting[0].kind == "plan":
        fixable = (f"fix {number}" for number, each in enumerate(view.findings, 1) if each.fix)
        lines.append(f"  ropeteam edit {view.room} {next(fixable, '…')}")
    for wait in view.waiting:
        for action, way in ways_on(view, wait)[:3]:
            if len(text := json.dumps(way.arguments, ensure_ascii=False)) < _RESULT_CHARS:
                lines.append(f"  ropeteam decide {view.room} {action.id} override {arguments_option(text)}")
    if view.purpose == "work" and not view.caller:
        lines.append(f'  ropeteam say {view.room} "…"')
    if others := [wait.id for wait in view.waiting if wait not in shown]:
        lines.append(f"The same goes for {', '.join(others)}.")
    if view.caller and not view.request:
        lines.append(f'To have later calls checked against your request: ropeteam say {view.room} "REQUEST"')
    return "\n".join(["Waiting for a person. Go on with one of:", *lines])


def arguments_option(document: str) -> str:
    """`--arguments` with this JSON, to paste into a shell."""
    if sys.platform != "win32":
        return f"--arguments {shlex.quote(document)}"
    # cmd, PowerShell 5 and PowerShell 7 each need a quote within quotes escaped in another way.
    escaped = _SPECIAL_ON_WINDOWS.sub(lambda found: f"\\u{ord(found[0][-1]):04x}", document)
    return '--arguments "' + escaped.replace('"', "'") + '"'


def _decisions(wait: Waiting) -> list[str]:
    arguments = arguments_option("{…}")
    feedback, override = 'feedback --text "…"', f"override {arguments}"
    if wait.form and len(wait.form.properties) > 1:
        return [f"{wait.id} answer {arguments}", f"{wait.id} reject"]
    if wait.others:
        ways = ["accept", f"accept --leave-out {wait.others[-1]}", "reject", feedback]
        return [*(f"{wait.id} {way}" for way in ways), f"{wait.action} {override}"]
    ways = {
        "plan": ["accept", "reject", feedback, "override --plan FILE"],
        "action": ["accept", "reject", feedback, override],
        "unknown": ['happened [--text "its result"]', "retry"],
        "question": ['answer --text "…"', "reject"],
    }[wait.kind]
    return [f"{wait.id} {way}" for way in ways]


def _step_lines(step: Step) -> list[Text]:
    label = step.tool or ("no tool" if step.kind == "call" else step.kind)
    lines = [Text.assemble(plain(step.text), plain(f"  {label}", "cyan"), plain(f"  #{step.id}", "dim"))]
    lines += [plain(f"if {step.when}", "magenta")] if step.when else []
    lines += [plain(f"for each of {step.for_each}", "magenta")] if step.for_each else []
    for detail in step.details:
        text, inner = (detail, ()) if isinstance(detail, str) else (detail.text, detail.details)
        lines.append(plain(f"- {text}", "dim"))
        lines += [plain(f"  · {line}", "dim") for line in inner]
    for name, value in step.arguments.items():
        origin = f"  ‹{origin_words(step.origins[name])}›" if name in step.origins else ""
        lines.append(plain(f"{name} = {json.dumps(value, ensure_ascii=False)}") + plain(origin, "dim"))
    return lines


def _argument_table(action: Action) -> Table:
    # Values are never cut here: an approval binds what was shown.
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for name, value in action.arguments.items():
        origin = action.origins.get(name)
        style = "yellow" if origin and is_made_up(origin) else "dim"
        table.add_row(
            plain(f"  {name}"),
            plain(value_text(value), "bold"),
            plain(origin_words(origin) if origin else "", style),
        )
        if name in action.records and action.records[name].fields:
            table.add_row("", plain(record_words(action.records[name].fields)), "")
    return table


def _consequences(action: Action, view: RoomView) -> list[Text]:
    if not view.settings.previews:
        return []
    if action.preview is None:
        lines = [plain("There is no preview for this tool.", "dim")]
    elif action.preview.error:
        lines = [plain(f"A rehearsal failed: {action.preview.error}", "red")]
    else:
        basis = ", going by what was read" if action.preview.is_from_reads else ""
        changes = action.preview.changes or ([] if action.preview.diff else ["nothing"])
        lines = [plain("\n  ".join([f"It would change{basis}:", *changes]))]
        lines += [
            plain(f"  {line}", _DIFF_STYLES.get(line[:1], "dim")) for line in action.preview.diff.splitlines()
        ]
    return [*lines, plain("It can be undone." if action.can_undo else "There is no undo for it.", "dim")]


def _cut(text: str, limit: int) -> str:
    shown = "\n".join(text[:limit].split("\n")[:_RESULT_LINES])
    return text if shown == text else f"{shown}… ({len(text):,} characters)"
