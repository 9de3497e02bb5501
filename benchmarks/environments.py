"""Environments for peers whose packages clash with ours."""

import os
import subprocess
import venv
from pathlib import Path

from benchmarks.common import OUT


def python_with(requirement: str, *others: str) -> Path:
    """The Python of an environment that holds `name==version`. The first use installs it."""
    name = requirement.partition("==")[0]
    folder = OUT / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not any(folder.glob(f"[Ll]ib/**/{name}-*.dist-info")):
        venv.create(folder, with_pip=True)
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--no-compile", requirement, *others], check=True
        )
    return python
