"""The `study` commands, from a new design to its report."""

import gc
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.app import App
from ropeteam.cli.terminal import BAD_INPUT, DONE, terminal
from ropeteam.text.words import counted
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.study.study import Study
    from ropeteam.web.address import Address

app = App(name="study", help="Run a randomised study, from its design to its report.", no_args_is_help=True)

Out = Annotated[Path, Option(metavar="FOLDER", help="Where to write.")]
Simulated = Annotated[bool, Option("--simulated", help="Read the last simulation, and not the real data.")]


@app.command()
def new(
    folder: o.StudyFolder,
    template: Annotated[str, Option(metavar="NAME", help="plan-then-execute, reliance, agency or group.")],
) -> None:
    """Write a study that is ready to launch, for you to change."""
    import shlex
    import subprocess

    from ropeteam.study.design_file import DESIGN_FILE, new_study

    new_study(folder, template)
    terminal.result({"folder": str(folder), "design": str(folder / DESIGN_FILE), "template": template})
    terminal.say(f"The design is in {folder / DESIGN_FILE}. Change what you like, then:")
    quoted = subprocess.list2cmdline([folder]) if sys.platform == "win32" else shlex.quote(str(folder))
    for command in ("check {}", "simulate {} --participants 40", "serve {}"):
        terminal.say(f"  ropeteam study {command.format(quoted)}")


@app.command()
def check(folder: o.StudyFolder) -> int:
    """Name the line of each mistake in the design. It exits 2 if there are any."""
    from ropeteam.study.amendments import pending_changes
    from ropeteam.study.design import conditions_of
    from ropeteam.study.design_file import FaultyDesign, load_design

    try:
        loaded = load_design(folder)
    except FaultyDesign as error:
        terminal.aside(str(error), "red")
        terminal.result({"error": str(error), "mistakes": _as_fields(error.mistakes)})
        return BAD_INPUT
    conditions, changes = list(conditions_of(loaded.design)), pending_changes(loaded)
    about = {"hash": loaded.digest, "conditions": conditions, "amends": changes}
    terminal.result({"mistakes": [], "warnings": _as_fields(loaded.warnings), **about})
    terminal.say(f"No mistakes in “{loaded.design.title}”. Its hash is {loaded.digest[:12]}.", "green")
    terminal.say(f"Conditions: {', '.join(conditions)}")
    terminal.say(f"Stages: {', '.join(stage.name for stage in loaded.design.stages)}")
    _show_warnings(folder, loaded.warnings)
    if changes:
        terminal.say("Participants have come. The next one makes these changes an amendment:", "yellow")
        terminal.say("\n".join(f"  {change}" for change in changes))
    return DONE


@app.command()
def serve(
    folder: o.StudyFolder,
    host: o.Host = "127.0.0.1",
    port: o.Port = 8000,
    public_url: o.PublicUrl = None,
    trusted_proxy: o.TrustedProxies = None,
    metrics_port: o.MetricsPort = None,
    model: o.ModelSpec = None,
) -> None:
    """Serve the study to participants. You get its dashboard and previews."""
    from ropeteam.cli.server_setup import running_as_a_service
    from ropeteam.models.spec import stored_spec
    from ropeteam.room.access import sign_in_owner
    from ropeteam.study.study import Study
    from ropeteam.web.study.server import StudyServer

    o.require_owner()
    opened = Study(folder)
    with running_as_a_service("study serve", opened.database, metrics_port, opened.id):
        live = stored_spec(model or opened.design.model)
        server = StudyServer(
            opened, live, host=host, port=port, public_url=public_url, trusted_proxies=trusted_proxy or ()
        )
        _tell_links(server.address, sign_in_owner(opened.database, study=opened.id), opened)
        gc.freeze()  # What is loaded stays, so collections needn't search it.
        server.serve_forever()


def _tell_links(address: "Address", token: str, study: "Study") -> None:
    from ropeteam.study.enrolment import PROLIFIC_IDS

    link, sign_in = f"{address.url}/study/", address.link(token)
    prolific = f"{link}?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_IDS)
    links = {"url": address.url, "participants": link, "prolific": prolific, "sign_in": sign_in}
    terminal.result({**links, "token": token, "warnings": _as_fields(study.warnings)})
    if terminal.as_json:
        return  # The words would go to stderr, where the log is, and they hold the token.
    for words, url in (
        ("Your dashboard and previews. Keep this link to yourself:", sign_in),
        ("For participants:", link),
        ("For Prolific:", prolific),
    ):
        terminal.say(words, "bold")
        terminal.say(f"  {url}\n")
    terminal.say("Ctrl-C stops the server. Changes to the design take effect at the next start.", "dim")
    _show_warnings(study.folder, study.warnings)


@app.command()
def simulate(
    folder: o.StudyFolder,
    participants: Annotated[int, Option(metavar="N", help="How many arrive.")],
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same data.")] = 0,
    dropout: Annotated[float, Option(metavar="SHARE", help="The share who leave along the way.")] = 0.0,
    traits: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="[LEVEL:]TRAIT=CHANCE",
            help="skill, trust or attention, for everyone or for one level or condition. Can be repeated.",
        ),
    ] = None,
) -> None:
    """Try the study on simulated participants, and estimate power. It needs no language model."""
    from rich.console import Console
    from rich.progress import Progress

    from ropeteam.cli.study_render import show_power
    from ropeteam.study import simulation
    from ropeteam.study.analysis.planned import power_of
    from ropeteam.study.analysis.study_source import of_study
    from ropeteam.study.dashboard import overview_of
    from ropeteam.study.records import collected, why_cut_short

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Simulating", total=participants)
        study = simulation.simulate(
            folder,
            participants,
            seed=seed,
            dropout=dropout,
            traits=traits or (),
            on_progress=lambda arrived: progress.update(bar, completed=arrived),
        )
    records = collected(study, time.time())
    overview = overview_of(study.design, records)
    power = power_of(of_study(study, records), seed)
    terminal.result({"simulated": True, **overview.model_dump(mode="json"), "power": power})
    statuses = ", ".join(f"{count} {status}" for status, count in overview.statuses.items())
    terminal.say(f"{counted(overview.arrived, 'simulated participant')}: {statuses}.", "bold")
    for name, counts in overview.conditions.items():
        groups = f", in {counted(counts['groups'], 'group')}" if "groups" in counts else ""
        terminal.say(f"  {name}: {counts['finished']} finished{groups}")
    if overview.cut_short:
        stopped = f"The teammate was stopped in {counted(overview.cut_short, 'trial')}"
        cause = why_cut_short(study, records) or ""
        terminal.say(f"{stopped}, which spoils the figures below. {cause}", "yellow")
    show_power(power)
    terminal.say("`study export` and `study analyse` read this data only with --simulated.", "dim")


@app.command()
def export(
    folder: o.StudyFolder,
    out: Out,
    simulated: Simulated = False,
    overwrite: o.Overwrite = False,
) -> None:
    """Write tidy tables, the events and a codebook. The key and bonus files go in DIR/private."""
    from ropeteam.study import export as exporting
    from ropeteam.study.prolific import unlisted
    from ropeteam.study.records import collected, records_of
    from ropeteam.study.study import Study

    o.require_owner()
    study = Study(folder, simulated=simulated)
    records = collected(study, time.time())
    written = exporting.export(study, records, out, overwrite=overwrite)
    files = {name: str(path) for name, path in written.items()}
    terminal.result({"simulated": simulated, "participants": len(records), "files": files})
    whose = counted(len(records), "simulated participant" if simulated else "participant")
    terminal.say(f"The data of {whose} is in {out}.")
    private = "".join(f"\n  {path}" for name, path in files.items() if name.startswith(("key", "bonus")))
    terminal.say(f"Keep these apart, as they hold Prolific's ids. Pay each bonus file once:{private}")
    for name, rest in unlisted(study, records_of(study, time.time())).items():
        if rest < 0:
            terminal.aside(f"A file lists {-rest:.2f} more for {name} than is due now.", "yellow")


@app.command()
def prolific(
    folder: o.StudyFolder,
    export: Annotated[Path, Argument(metavar="FILE", help="The demographic data of one Prolific study.")],
) -> None:
    """Mark returned, rejected and timed-out submissions, from Prolific's export."""
    from ropeteam.study.prolific import mark_submissions
    from ropeteam.study.study import Study

    o.require_owner()
    marked = mark_submissions(Study(folder), export)
    terminal.result(marked._asdict())
    counts = (f"{count} {status.replace('_', ' ')}" for status, count in marked.statuses.items())
    terminal.say(f"Marked: {', '.join(counts)}.")
    if marked.unmatched:
        terminal.say(f"No data here is from {counted(marked.unmatched, 'submission')}.")


@app.command()
def analyse(
    data: Annotated[
        Path,
        Argument(
            metavar="DIR|TABLE",
            help="A study's folder, an export, or a table (participant, condition, numbers).",
        ),
    ],
    out: Out,
    simulated: Simulated = False,
    measures: Annotated[
        list[str] | None,
        Option("--measure", metavar="COLUMN", help="Explore this, and not every measure. Can be repeated."),
    ] = None,
    factors: Annotated[
        list[str] | None,
        Option("--factor", metavar="COLUMN", help="A table's column that is a factor. Can be repeated."),
    ] = None,
    control: Annotated[
        str | None, Option(metavar="NAME", help="The condition to test the others against.")
    ] = None,
    columns: o.Columns = None,
    encoding: o.Encoding = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Write a report with plots, and its figures as JSON."""
    from ropeteam.cli.study_render import show_figures
    from ropeteam.study.analysis.analyse import figures_of
    from ropeteam.study.analysis.dataset import assembled
    from ropeteam.study.analysis.report import write_report
    from ropeteam.study.analysis.sources import source_at

    if not data.is_file() or data.suffix == ".yaml":
        o.require_owner()
    source = source_at(
        data,
        simulated=simulated,
        measures=measures or (),
        factors=factors or (),
        control=control,
        columns=o.column_names(columns),
        encoding=encoding,
    )
    dataset = assembled(source)
    figures = figures_of(source, dataset, measures=measures or (), control=control)
    page, numbers = write_report(figures, dataset, out, overwrite=overwrite)
    terminal.result(figures)
    show_figures(figures)
    terminal.say(f"The report is {page}, and its figures are in {numbers}.")


@app.command()
def prepare(
    folder: o.StudyFolder,
    model: o.ModelSpec = None,
    again: Annotated[
        list[str] | None,
        Option(metavar="TASK[:LEVEL]", help="Sample this advice anew. Can be repeated."),
    ] = None,
) -> None:
    """Have a model explain the study's advice beforehand. Its log-probabilities are kept too."""
    import asyncio

    from ropeteam.models.spec import load_model
    from ropeteam.study.design_file import FaultyDesign, load_design, unchecked_design
    from ropeteam.study.tasks.advice_task import Written, prepare_advice

    design = unchecked_design(folder)
    stages = [stage for stage in design.task_stages if stage.task == "advice"]
    tables = list(dict.fromkeys(folder / Path(stage.file).expanduser() for stage in stages if stage.file))
    if not tables:
        raise BadInput("No stage has `task: advice` and a `file`, so there is nothing to prepare.")

    def tell(written: Written) -> None:
        terminal.aside(f"{written.name} advises {written.advice.answer or 'at five levels'}", "bold")
        terminal.aside(f"  {written.advice.explanation}")

    new = asyncio.run(prepare_advice(tables, load_model(model or design.model), again or (), tell))
    terminal.result({"written": [each.model_dump(mode="json", exclude={"key"}) for each in new]})
    if any(not each.advice.tokens for each in new):
        terminal.aside("This model gives no log-probabilities. For `highlight`, use another.", "yellow")
    terminal.say(
        f"Wrote {len(new)} of the explanations. Read them, and redo any with --again TASK:LEVEL."
        if new
        else "All the advice has its explanation already."
    )
    try:
        load_design(folder)
    except FaultyDesign as error:
        terminal.aside(f"This is left for you to mend:\n{error}", "yellow")


def _as_fields(remarks: Sequence[tuple[int, str]]) -> list[dict[str, object]]:
    return [{"line": line, "message": message} for line, message in remarks]


def _show_warnings(folder: Path, warnings: Sequence[tuple[int, str]]) -> None:
    from ropeteam.study.design_file import DESIGN_FILE

    for line, message in warnings:
        terminal.say(f"Warning: {folder / DESIGN_FILE}, line {line}: {message}", "yellow")
