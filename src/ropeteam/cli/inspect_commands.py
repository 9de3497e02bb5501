"""Commands that only look."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, FAILED, plain, plain_table, terminal
from ropeteam.text.words import counted

if TYPE_CHECKING:
    from ropeteam.oversight.runs import JudgedCall

_TOOL_FIELDS = {
    "name", "effect", "effect_basis", "description", "parameters", "requires", "secrets", "has_inverse",
}  # fmt: skip

_STYLES = {"run": "green", "ask": "yellow", "refuse": "red"}


def rooms(
    search: Annotated[str, Option(metavar="WORDS", help="Only rooms whose request has these words.")] = "",
) -> None:
    """List the rooms, newest first."""
    from ropeteam.room.listing import list_rooms

    listed = list_rooms(o.member_token(), search)
    terminal.result({"rooms": [each.model_dump(include={"room", "status"}) for each in listed]})
    lines = [f"{each.room}  {each.status:<10}  {' '.join(each.request.split())[:80]}" for each in listed]
    terminal.show("\n".join(lines) or ("No room matches." if search else "No rooms yet. Try: ropeteam demo"))


def show(
    room: o.RoomId,
    history: Annotated[bool, Option("--history", help="Print every event: who did what, and when.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print it as a Markdown document.")] = False,
    save_plan: Annotated[Path | None, Option(metavar="FILE", help="Save the plan, to run it again.")] = None,
    overwrite: o.Overwrite = False,
) -> int:
    """Print a room. Nothing is run."""
    from ropeteam.cli import render
    from ropeteam.cli.room_session import conclude, recount, stored
    from ropeteam.room.background import wait_for
    from ropeteam.room.views.export import as_markdown

    handle = wait_for(stored(room))
    view = handle.view
    if save_plan:
        from ropeteam.planning.plan_file import write_plan_file

        write_plan_file(handle.saved_plan(), save_plan, overwrite=overwrite)
        terminal.aside(f"Saved the plan to {save_plan}.")
    if markdown:
        document = as_markdown(handle.scene())
        terminal.result({"room": view.room, "markdown": document})
        terminal.show(document, end="")
        return DONE
    if history:
        events = handle.history()
        terminal.result({"room": view.room, "events": events})
        for event in events:
            terminal.show(render.event_line(event))
        return DONE
    if not terminal.as_json:
        recount(handle)
    return conclude(view, with_answer=False)


def tools(world: o.World = None, mcp: o.McpFiles = None, tools: o.ToolFiles = None) -> None:
    """List tools with their effects."""
    specs = ropeteam.list_tools(tools or (), world=world, mcp=mcp or ())
    terminal.result({"tools": [spec.model_dump(mode="json", include=_TOOL_FIELDS) for spec in specs]})
    table = plain_table("Tool", "Effect", "What it does")
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    for spec in specs:
        effect = spec.effect + (" (inferred)" if spec.effect_basis == "inferred" else "")
        table.add_row(plain(spec.name, "cyan"), effect, plain(spec.description.strip().split("\n")[0][:160]))
    terminal.show(table)


def check(
    plan: Annotated[Path, Argument(metavar="PLAN", help="A plan file, in JSON or YAML.")],
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    model: o.ModelSpec = None,
) -> int:
    """Find a plan's flaws. It loads a model only if given one. Exits 1 if there are any."""
    from ropeteam.room.background import wait_for
    from ropeteam.room.checking import check_plan

    findings, skipped = wait_for(check_plan(plan, tools or (), world, mcp or (), model))
    terminal.result({"findings": findings, "skipped": skipped})
    for each in findings:
        fix = f"\n  Fix: {each.fix}" if each.fix else ""
        terminal.show(f"Step '{each.step}' ({each.kind}): {each.message}{fix}")
    if not findings:
        terminal.show("No findings.")
    for name in skipped:
        terminal.aside(f"Not checked, since it takes a request and --model: {name}.", "yellow")
    return FAILED if findings else DONE


def review(
    runs: Annotated[Path, Argument(metavar="RUNS", help="One recorded run as JSON, or many as JSON Lines.")],
    policy: o.PolicyFile = None,
    model: o.ModelSpec = None,
) -> int:
    """Judge any agent's recorded calls, and send none. Exits 1 if there is a finding."""
    from ropeteam.room.background import wait_for
    from ropeteam.room.checking import review_runs

    has_findings = wait_for(_report_runs(review_runs(runs, policy, model)))
    if model is None:
        terminal.aside("Only code checked these. With --model, a model reviews them too.", "yellow")
    return FAILED if has_findings else DONE


async def _report_runs(runs: AsyncIterator[list["JudgedCall"]]) -> bool:
    """Each run as soon as it is judged. True if any has a finding, or a review that failed."""
    judged = []
    async for calls in runs:
        judged.append(calls)
        _show_run(len(judged), calls)
    flagged = sum(any(call.findings for call in calls) for calls in judged)
    stopped = sum(any(call.verdict != "run" for call in calls) for calls in judged)
    terminal.result({"runs": [{"calls": calls} for calls in judged]})
    total = counted(len(judged), "run")
    terminal.show(f"Of {total}, {flagged:,} had a finding, and {stopped:,} would ask or be refused.", "bold")
    failed = sum(call.review == "failed" for calls in judged for call in calls)
    if failed:
        terminal.aside(f"The model failed to review {counted(failed, 'call')}.", "yellow")
    return bool(flagged or failed)


def _show_run(number: int, calls: list["JudgedCall"]) -> None:
    terminal.show(f"Run {number}", "bold")
    for place, call in enumerate(calls, 1):
        terminal.show(plain(f"{place:>3}. {call.tool} ") + plain(call.verdict, _STYLES[call.verdict]))
        for finding in call.findings:
            terminal.show(f"     ! {finding.message} ({finding.kind})", "yellow")
        found = {finding.message for finding in call.findings}
        if call.verdict != "run" and (rest := [each for each in call.reasons if each not in found]):
            terminal.show(f"     {' '.join(rest)}", "dim")
        if call.review in ("not_run", "failed"):
            terminal.show("     The model gave no review.", "dim")
