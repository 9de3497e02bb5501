"""The manual's tutorial, command by command."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "studies.md"


def test_the_tutorial_leads_from_a_new_study_to_a_report(tmp_path):
    [commands] = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    with (tmp_path / "simulated-data" / "participants.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12 and {row["condition"] for row in rows} == {"AP-AE", "AP-UE", "UP-AE", "UP-UE"}
    report = (tmp_path / "simulated-report" / "report.html").read_text()
    assert "simulated" in report.lower() and "UP-UE" in report
