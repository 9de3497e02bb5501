"""Commands that only look."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, FAILED, Terminal, command_terminal, plain
from ropeteam.text.words import counted

if TYPE_CHECKING:
    from ropeteam.oversight.runs import JudgedCall

_TOOL_FIELDS = {
    "name", "effect", "effect_basis", "description", "parameters", "requires", "secrets", "has_inverse",
}  # fmt: skip

_STYLES = {"run": "green", "ask": "yellow", "refuse": "red"}


def rooms(
    search: Annotated[str, Option(metavar="WORDS", help="Only rooms whose request has these words.")] = "",
    as_json: o.AsJson = False,
) -> None:
    """List the rooms, newest first."""
    with command_terminal(as_json) as terminal:
        from ropeteam.room.listing import list_rooms

        listed = list_rooms(o.member_token(), search)
        terminal.result({"rooms": [each.model_dump(include={"room", "status"}) for each in listed]})
        if not as_json:
            lines = [
                f"{each.room}  {each.status:<10}  {' '.join(each.request.split())[:80]}" for each in listed
            ]
            terminal.say(
                "\n".join(lines) or ("No room matches." if search else "No rooms yet. Try: ropeteam demo")
            )


def show(
    room: o.RoomId,
    history: Annotated[bool, Option("--history", help="Print every event: who did what, and when.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print it as a Markdown document.")] = False,
    save_plan: Annotated[Path | None, Option(metavar="FILE", help="Save the plan, to run it again.")] = None,
    overwrite: o.Overwrite = False,
    as_json: o.AsJson = False,
) -> None:
    """Print a room. Nothing is run."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import render
        from ropeteam.cli.visit import conclude, recount, stored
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
            terminal.say("" if as_json else document, end="")
            return
        if history:
            events = handle.history()
            terminal.result({"room": view.room, "events": events})
            if not as_json:
                for event in events:
                    terminal.say(render.event_line(event))
            return
        if not as_json:
            recount(handle, terminal)
        raise typer.Exit(conclude(view, terminal, with_answer=False))


def tools(
    world: o.World = None, mcp: o.McpFiles = None, tools: o.ToolFiles = None, as_json: o.AsJson = False
) -> None:
    """List tools with their effects."""
    with command_terminal(as_json) as terminal:
        from rich.table import Table

        from ropeteam.library.room import list_tools

        specs = list_tools(tools or (), world=world, mcp=mcp or ())
        terminal.result({"tools": [spec.model_dump(mode="json", include=_TOOL_FIELDS) for spec in specs]})
        if not as_json:
            table = Table(box=None, pad_edge=False)
            for heading in ("Tool", "Effect", "What it does"):
                table.add_column(heading, overflow="fold", no_wrap=heading != "What it does")
            for spec in specs:
                effect = spec.effect + (" (inferred)" if spec.effect_basis == "inferred" else "")
                table.add_row(
                    plain(spec.name, "cyan"), effect, plain(spec.description.strip().split("\n")[0][:160])
                )
            terminal.say(table)


def check(
    plan: Annotated[Path, Argument(metavar="PLAN", help="A plan file, in JSON or YAML.")],
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    model: o.ModelSpec = None,
    as_json: o.AsJson = False,
) -> None:
    """Find a plan's flaws. It loads a model only if given one. Exits 1 if there are any."""
    with command_terminal(as_json) as terminal:
        from ropeteam.room.background import wait_for
        from ropeteam.room.checking import check_plan

        findings, skipped = wait_for(check_plan(plan, tools or (), world, mcp or (), model))
        terminal.result({"findings": [finding.model_dump() for finding in findings], "skipped": skipped})
        if not as_json:
            lines = [
                f"Step '{each.step}' ({each.kind}): {each.message}"
                + (f"\n  Fix: {each.fix}" if each.fix else "")
                for each in findings
            ]
            terminal.say("\n".join(lines) or "No findings.")
        for each in skipped:
            terminal.aside(f"Not checked, since it takes a request and --model: {each}.", "yellow")
        raise typer.Exit(FAILED if findings else DONE)


def review(
    runs: Annotated[Path, Argument(metavar="RUNS", help="One recorded run as JSON, or many as JSON Lines.")],
    policy: o.PolicyFile = None,
    model: o.ModelSpec = None,
    as_json: o.AsJson = False,
) -> None:
    """Judge any agent's recorded calls, and send none. Exits 1 if there is a finding."""
    with command_terminal(as_json) as terminal:
        from ropeteam.room.background import wait_for
        from ropeteam.room.checking import review_runs

        has_findings = wait_for(_report_runs(review_runs(runs, policy, model), terminal))
        if model is None:
            terminal.aside("Only code checked these. With --model, a model reviews them too.", "yellow")
        raise typer.Exit(FAILED if has_findings else DONE)


async def _report_runs(runs: AsyncIterator[list["JudgedCall"]], terminal: Terminal) -> bool:
    """Each run as soon as it is judged. True if any has a finding, or a review that failed."""
    judged = []
    async for calls in runs:
        judged.append(calls)
        if not terminal.as_json:
            _show_run(len(judged), calls, terminal)
    flagged = sum(any(call.findings for call in calls) for calls in judged)
    stopped = sum(any(call.verdict != "run" for call in calls) for calls in judged)
    terminal.result(
        {"runs": [{"calls": [call.model_dump(mode="json") for call in calls]} for calls in judged]}
    )
    if not terminal.as_json:
        total = counted(len(judged), "run")
        terminal.say(
            f"Of {total}, {flagged:,} had a finding, and {stopped:,} would ask or be refused.", "bold"
        )
    failed = sum(call.review == "failed" for calls in judged for call in calls)
    if failed:
        terminal.aside(f"The model failed to review {counted(failed, 'call')}.", "yellow")
    return bool(flagged or failed)


def _show_run(number: int, calls: list["JudgedCall"], terminal: Terminal) -> None:
    terminal.say(f"Run {number}", "bold")
    for place, call in enumerate(calls, 1):
        terminal.say(plain(f"{place:>3}. {call.tool} ") + plain(call.verdict, _STYLES[call.verdict]))
        for finding in call.findings:
            terminal.say(f"     ! {finding.message} ({finding.kind})", "yellow")
        found = {finding.message for finding in call.findings}
        if call.verdict != "run" and (rest := [each for each in call.reasons if each not in found]):
            terminal.say(f"     {' '.join(rest)}", "dim")
        if call.review in ("not_run", "failed"):
            terminal.say("     The model gave no review.", "dim")
