"""Commands that work on a user's tables and need no room: `agency`, `reliance` and `delegate`."""

from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import FAILED, command_terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.reliance.measures.trials import Trial


app = typer.Typer()
agency = typer.Typer(help="Measure who leads in conversations.", no_args_is_help=True)
app.add_typer(agency, name="agency")

Labelled = Annotated[
    Path, Argument(metavar="LABELLED", help="A turns table with a column of levels for one or more features.")
]
ScorerName = Annotated[
    str | None,
    Option("--scorer", metavar="NAME", help="fast (the default), judge, or a file from `agency train`."),
]


@agency.command()
def score(
    turns: Annotated[
        Path,
        Argument(metavar="TURNS", help="A table (speaker, text), WebVTT or SRT captions, or Slack's export."),
    ],
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Draw who led, and when.")] = None,
    each_turn: Annotated[
        bool, Option("--turns", help="Print every turn, with the words that show it.")
    ] = False,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
    as_json: o.AsJson = False,
) -> None:
    """Score the agency of each turn, speaker and topic."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import agency_work

        agency_work.score(terminal, turns, scorer, model, report, each_turn, columns, encoding, overwrite)


@agency.command()
def train(
    labelled: Labelled,
    out: Annotated[Path, Option(metavar="FILE.json", help="Where to save the scorer.")] = Path(
        "agency-scorer.json"
    ),
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
    as_json: o.AsJson = False,
) -> None:
    """Fit the fast scorer to your labels. It is tested on conversations that it has not seen."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import agency_work

        agency_work.train(terminal, labelled, out, columns, encoding, overwrite)


@agency.command()
def evaluate(
    labelled: Labelled,
    scorer: ScorerName = None,
    model: o.ModelSpec = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    as_json: o.AsJson = False,
) -> None:
    """Compare a scorer with your labels. It gives accuracy and macro-F1, beside the majority class."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli import agency_work

        agency_work.evaluate(terminal, labelled, scorer, model, columns, encoding)


@app.command()
def reliance(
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
    as_json: o.AsJson = False,
) -> None:
    """Measure how appropriately people relied on advice."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.reliance_render import show_report
        from ropeteam.reliance.measures.measures import measure_reliance
        from ropeteam.reliance.measures.outcomes import Rules
        from ropeteam.reliance.measures.trials_table import read_trials
        from ropeteam.tables import parse_columns

        rules = Rules(_share(agree), padding, threshold)
        is_room = o.is_room_id(trials) and not Path(trials).exists()
        if is_room and (kind or columns):
            raise BadInput("--kind and --columns are for tables. A room knows its own trials.")
        named = parse_columns(columns)
        read = (
            _of_room(trials) if is_room else read_trials(trials, columns=named, kind=kind, encoding=encoding)
        )
        report = measure_reliance(read, control, rules, seed, resamples)
        if not as_json:
            show_report(report, terminal)
        for note in report.notes:
            terminal.aside(note, "yellow")
        if plot:
            from ropeteam.reliance.measures.plots import save_plots

            saved = save_plots(report, plot, overwrite=overwrite)
            terminal.aside(f"Saved {', '.join(map(str, saved))}.")
        terminal.result(report.model_dump(mode="json"))


def _share(text: str) -> float:
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise BadInput(f"--agree is a share such as 0.1 or 10%, not '{text}'.") from None


def _of_room(room: str) -> "list[Trial]":
    from ropeteam.cli.visit import stored
    from ropeteam.room.background import wait_for

    handle = wait_for(stored(room))
    try:
        trials: list[Trial] = wait_for(handle.advice.trials())
    finally:
        wait_for(handle.close())
    if not trials:
        raise BadInput(
            f"Room {room} has no trials. One takes an answer before the advice and an answer after."
        )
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
    as_json: o.AsJson = False,
) -> None:
    """Assign tasks to people by their skills, and schedule them."""
    with command_terminal(as_json) as terminal:
        from ropeteam import group
        from ropeteam.cli.delegate_render import show_schedule
        from ropeteam.cli.outputs import check_output
        from ropeteam.models.embedder import default_embedder
        from ropeteam.models.spec import LOCAL, default_spec, file_at_hand, load_model
        from ropeteam.tables import parse_columns
        from ropeteam.text.files import write_files

        spec = model or default_spec()
        first_day = start.date() if start else date.today()
        work = group.read_work(
            file,
            tasks,
            columns=parse_columns(columns),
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
                check_output(output, option, overwrite, inputs=[file, tasks])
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
        if not as_json:
            show_schedule(schedule, work, terminal)
        for gap in schedule.gaps:
            terminal.aside(f"Nobody can do '{gap.task}'. {gap.reason}", "red")
        if schedule.gaps:
            raise typer.Exit(FAILED)
