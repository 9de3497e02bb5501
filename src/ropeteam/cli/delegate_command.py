"""Sharing out the work in a file."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.outputs import check_output
from ropeteam.cli.terminal import FAILED, command_terminal
from ropeteam.values.errors import BadInput

app = typer.Typer()


@app.command()
def delegate(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="A delegation file, a team table, or a workbook with both tables."),
    ],
    tasks: Annotated[
        Path | None, Argument(metavar="[TASKS]", help="The tasks table for a team table.")
    ] = None,
    seconds: Annotated[float, Option(metavar="N", help="The longest that the search may take.")] = 5,
    min_skill: Annotated[
        float, Option(metavar="LEVEL", help="The level, of 1, from which a person qualifies.")
    ] = 0.3,
    priorities: Annotated[
        str, Option(metavar="ORDER", help="What matters first, second and third.")
    ] = "finish,fit,load",
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write the assignments as CSV.")] = None,
    ics: Annotated[Path | None, Option(metavar="FILE", help="Write the assignments as iCalendar.")] = None,
    start: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], metavar="DATE", help="The first day, by default today.")
    ] = None,
    unit: Annotated[Literal["hours", "days"], Option(help="What durations mean on the calendar.")] = "hours",
    columns: o.Columns = None,
    as_json: o.AsJson = False,
) -> None:
    """Assign tasks to people by their skills, and schedule them."""
    with command_terminal(as_json) as terminal:
        from ropeteam import group
        from ropeteam.cli.timeline import show_schedule
        from ropeteam.models.embedder import default_embedder
        from ropeteam.tables import parse_columns

        workdays = group.Workdays(start.date() if start else date.today(), unit)
        work = group.read_work(
            file, tasks, columns=parse_columns(columns), workdays=workdays, on_note=terminal.aside
        )
        for option, output in (("--csv", csv), ("--ics", ics)):
            if output:
                check_output(output, option, inputs=[file, tasks])
        schedule = group.delegate(
            work, seconds=seconds, min_skill=min_skill, priorities=priorities, embedder=default_embedder()
        )
        if csv:
            _write(csv, group.as_csv(schedule, work.tasks, workdays))
        if ics:
            _write(ics, group.as_icalendar(schedule, work.tasks, workdays, name=str(file.resolve())))
        terminal.result(schedule.model_dump(mode="json"))
        if not as_json:
            show_schedule(schedule, work, terminal)
        for gap in schedule.gaps:
            terminal.aside(f"Nobody can do '{gap.task}'. {gap.reason}", "red")
        if schedule.gaps:
            raise typer.Exit(FAILED)


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"{path} can't be written: {error.strerror}.") from None
