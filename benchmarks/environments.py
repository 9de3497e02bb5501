"""Environments for peers whose packages clash with ours."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

from benchmarks.common import OUT


def python_with(requirement: str, *others: str, with_ours: bool = False) -> Path:
    """The Python of an environment that holds `name==version`. The first use installs it.

    `with_ours` puts this environment's packages behind its own, for a peer that imports Ropeteam.
    """
    name = requirement.partition("==")[0]
    folder = OUT / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not any(folder.glob(f"[Ll]ib/**/{name.replace('-', '_')}-*.dist-info")):
        venv.create(folder, with_pip=not with_ours)
        if with_ours:
            behind = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
            next(folder.glob("[Ll]ib/**/site-packages")).joinpath("ours.pth").write_text(behind)
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--no-compile", requirement, *others], check=True
        )
    return python


def python_with_agents() -> Path:
    """The agent frameworks that the gate's recipes are for, and FastMCP, which is pydantic-ai's client."""
    peers = ("openai-agents==0.30.0", "langgraph==1.3.6", "fastmcp-slim[client,server]==4.2.5")
    return python_with(*peers, with_ours=True)
