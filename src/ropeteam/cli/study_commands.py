"""The commands that make and check a study."""

from typing import Annotated

import typer
from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli import (
    study_data_commands,
    study_prepare_command,
    study_serve_command,
    study_simulate_command,
)
from ropeteam.cli.study_remarks import as_fields, show_warnings
from ropeteam.cli.terminal import BAD_INPUT, command_terminal

study = typer.Typer(help="Run a randomised study, from its design to its report.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(study, name="study")


@study.command()
def new(
    folder: o.StudyFolder,
    template: Annotated[str, Option(metavar="NAME", help="plan-then-execute, reliance, agency or group.")],
    as_json: o.AsJson = False,
) -> None:
    """Write a study that is ready to launch, for you to change."""
    with command_terminal(as_json) as terminal:
        import shlex

        from ropeteam.study.design_file import DESIGN_FILE
        from ropeteam.study.new import new_study

        new_study(folder, template)
        terminal.result({"folder": str(folder), "design": str(folder / DESIGN_FILE), "template": template})
        terminal.say(f"The design is in {folder / DESIGN_FILE}. Change what you like, then:")
        for command in ("check {}", "simulate {} --participants 40", "serve {}"):
            terminal.say(f"  ropeteam study {command.format(shlex.quote(str(folder)))}")


@study.command()
def check(folder: o.StudyFolder, as_json: o.AsJson = False) -> None:
    """Name the line of each mistake in the design. It exits 2 if there are any."""
    with command_terminal(as_json) as terminal:
        from ropeteam.study.amendments import pending_changes
        from ropeteam.study.conditions import conditions_of
        from ropeteam.study.design_file import FaultyDesign, load_design

        try:
            loaded = load_design(folder)
        except FaultyDesign as error:
            terminal.aside(str(error), "red")
            terminal.result({"error": str(error), "mistakes": as_fields(error.mistakes)})
            raise typer.Exit(BAD_INPUT) from None
        conditions, changes = list(conditions_of(loaded.design)), pending_changes(loaded)
        about = {"hash": loaded.digest, "conditions": conditions, "amends": changes}
        terminal.result({"mistakes": [], "warnings": as_fields(loaded.warnings), **about})
        terminal.say(f"No mistakes in “{loaded.design.title}”. Its hash is {loaded.digest[:12]}.", "green")
        terminal.say(f"Conditions: {', '.join(conditions)}")
        terminal.say(f"Stages: {', '.join(stage.name for stage in loaded.design.stages)}")
        show_warnings(folder, loaded.warnings, terminal)
        if changes:
            terminal.say("Participants have come. The next one makes these changes an amendment:", "yellow")
            terminal.say("\n".join(f"  {change}" for change in changes))


study.add_typer(study_serve_command.app)
study.add_typer(study_simulate_command.app)
study.add_typer(study_data_commands.app)
study.add_typer(study_prepare_command.app)
