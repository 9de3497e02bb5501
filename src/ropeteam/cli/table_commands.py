"""Commands that work on a user's tables and need no room: `reliance` and `delegate`."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ropeteam import group, reliance
from ropeteam.cli import options as o
from ropeteam.cli.app import App
from ropeteam.cli.terminal import DONE, FAILED, terminal
from ropeteam.values.errors import BadInput

app = App()


@app.command("reliance")
def measure_reliance(
    trials: Annotated[
        str,
        Argument(
            metavar="TRIALS", help="A table (participant, initial, advice, final, truth), or a room's id."
        ),
    ],
    control: Annotated[
        str | None, Option(metavar="NAME", help="The condition to test the others against. Default: control.")
    ] = None,
    agree: Annotated[
        str, Option(metavar="SHARE", help="A first estimate within this share of the advice agrees with it.")
    ] = "0.1",
    padding: Annotated[float, Option(metavar="N", help="A distance to add to that share.")] = 0,
    threshold: Annotated[
        float, Option(metavar="WEIGHT", help="A weight of advice over this is reliance.")
    ] = 0.5,
    kind: Annotated[
        Literal["choice", "number"] | None, Option(help="Whether answers in digits are options or estimates.")
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Save plots in a .png, .svg or .pdf file, or in a folder.")
    ] = None,
    overwrite: o.Overwrite = False,
    seed: Annotated[int, Option(metavar="N", help="The seed of the resampling.")] = 0,
    resamples: Annotated[int, Option(metavar="N", help="For each interval and test. 0 skips them.")] = 2000,
) -> None:
    """Measure how appropriately people relied on advice."""
    from ropeteam.cli.reliance_render import show_report

    rules = reliance.Rules(_share(agree), padding, threshold)
    if not o.is_room_id(trials) or Path(trials).exists():
        read = reliance.read_trials(trials, columns=o.column_names(columns), kind=kind, encoding=encoding)
        report = reliance.measure_reliance(read, control, rules, seed, resamples)
    elif kind or columns:
        raise BadInput("--kind and --columns are for tables. A room knows its own trials.")
    else:
        report = reliance.measure_reliance(_of_room(trials), control, rules, seed, resamples)
    if not terminal.as_json:
        show_report(report)
    terminal.notes(report.notes, "yellow")
    if plot:
        saved = reliance.save_plots(report, plot, overwrite=overwrite)
        terminal.aside(f"Saved {', '.join(map(str, saved))}.")
    terminal.result(report)


def _share(text: str) -> float:
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise BadInput(f"--agree is a share such as 0.1 or 10%, not '{text}'.") from None


def _of_room(room: str) -> "list[reliance.Trial]":
    from ropeteam.cli.room_session import entered, stored
    from ropeteam.room.background import wait_for

    with entered(stored(room)) as handle:
        trials: list[reliance.Trial] = wait_for(handle.advice.trials())
    if not trials:
        raise BadInput(f"Room {room} has no trials. One takes an answer before the advice and one after.")
    return trials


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
    unit: Annotated[
        Literal["hours", "days"] | None,
        Option(help="The schedule's unit, and that of durations with none. Default: the table's, or hours."),
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="SPEC", help="Reads phrases among the skills. Default: the usual one, if at hand."),
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> int:
    """Assign tasks to people by their skills, and schedule them."""
    from ropeteam.cli.delegate_render import show_schedule
    from ropeteam.models.embedder import default_embedder
    from ropeteam.models.spec import LOCAL, default_spec, file_at_hand, load_model
    from ropeteam.text.files import write_files

    spec = model or default_spec()
    first_day = start.date() if start else date.today()
    work = group.read_work(
        file,
        tasks,
        columns=o.column_names(columns),
        workdays=group.Workdays(first_day, unit) if unit else first_day,
        encoding=encoding,
        model=load_model(spec) if model or spec != LOCAL or file_at_hand(LOCAL) else None,
        embedder=default_embedder(),
        on_note=terminal.aside,
    )
    workdays = group.Workdays(first_day, work.unit or unit or "hours")
    if csv and ics and csv.resolve() == ics.resolve():
        raise BadInput(f"--csv and --ics both name {csv}. Give each a file of its own.")
    for option, output in (("--csv", csv), ("--ics", ics)):
        if output:
            o.check_output(output, option, overwrite, inputs=[file, tasks])
    schedule = group.delegate(
        work,
        seconds=seconds,
        min_skill=min_skill,
        priorities=priorities,
        embedder=default_embedder(),
        workdays=workdays,
    )
    files = {csv: group.as_csv(schedule, work.tasks, workdays)} if csv else {}
    if ics:
        files[ics] = group.as_icalendar(schedule, work.tasks, workdays, name=str(file.resolve()))
    write_files(files, overwrite=overwrite)
    terminal.result(schedule.model_dump(mode="json") | {"unit": workdays.unit})
    show_schedule(schedule, work)
    for gap in schedule.gaps:
        terminal.aside(f"Nobody can do '{gap.task}'. {gap.reason}", "red")
    return FAILED if schedule.gaps else DONE
