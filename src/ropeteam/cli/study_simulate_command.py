"""The command that tries a study on simulated participants."""

import time
from typing import Annotated

import typer
from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal

app = typer.Typer()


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
    as_json: o.AsJson = False,
) -> None:
    """Try the study on simulated participants, and estimate power. It needs no language model."""
    with command_terminal(as_json) as terminal:
        from rich.console import Console
        from rich.progress import Progress

        from ropeteam.cli.study_render import show_power
        from ropeteam.study import simulation
        from ropeteam.study.analysis.power import power_of
        from ropeteam.study.analysis.study_source import of_study
        from ropeteam.study.overview import overview_of
        from ropeteam.study.records import collected, why_cut_short
        from ropeteam.values.words import counted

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
        terminal.result(
            {"simulated": True, **overview.model_dump(mode="json"), "power": power.model_dump(mode="json")}
        )
        statuses = ", ".join(f"{count} {status}" for status, count in overview.statuses.items())
        terminal.say(f"{counted(overview.arrived, 'simulated participant')}: {statuses}.", "bold")
        for name, counts in overview.conditions.items():
            groups = f", in {counted(counts['groups'], 'group')}" if "groups" in counts else ""
            terminal.say(f"  {name}: {counts['finished']} finished{groups}")
        if overview.cut_short:
            stopped = f"The teammate was stopped in {counted(overview.cut_short, 'trial')}"
            cause = why_cut_short(study, records) or ""
            terminal.say(f"{stopped}, which spoils the figures below. {cause}", "yellow")
        show_power(power, terminal)
        terminal.say("`study export` and `study analyse` read this data only with --simulated.", "dim")
