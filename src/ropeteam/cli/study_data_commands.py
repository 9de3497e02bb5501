"""The commands that give a study's data, and its report."""

import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal

app = typer.Typer()

Out = Annotated[Path, Option(metavar="FOLDER", help="Where to write.")]
Simulated = Annotated[bool, Option("--simulated", help="Read the last simulation, and not the real data.")]


@app.command()
def export(folder: o.StudyFolder, out: Out, simulated: Simulated = False, as_json: o.AsJson = False) -> None:
    """Write tidy tables, the events and a codebook. The key and the bonus file go in DIR/private."""
    with command_terminal(as_json) as terminal:
        from ropeteam.study import export as exporting
        from ropeteam.study.records import collected
        from ropeteam.study.study import Study

        o.require_owner()
        study = Study(folder, simulated=simulated)
        records = collected(study, time.time())
        files = {name: str(path) for name, path in exporting.export(study, records, out).items()}
        terminal.result({"simulated": simulated, "participants": len(records), "files": files})
        terminal.say(
            f"The data of {len(records)} {'simulated ' if simulated else ''}participants is in {out}."
        )
        terminal.say(
            f"Keep these apart, as they hold Prolific's ids:\n  {files['key.csv']}\n  {files['bonus.csv']}"
        )
