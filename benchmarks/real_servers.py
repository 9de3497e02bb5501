"""Real work through the published filesystem (npm) and git (PyPI) MCP servers, in a temporary folder.

python -m benchmarks.real_servers [--model SPEC]
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import ropeteam
from benchmarks.common import OUT, scratch_home

FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"
GIT = "mcp-server-git==2026.10.19"
REQUEST = "In {folder}, read notes.txt, write a summary to summary.md and commit it."
NOTES = """\
Garden club, 3 March
The greenhouse roof leaks, and the repair will cost 400 euros.
We voted to plant tomatoes and beans in April.
The spring fair moves to 9 May because the hall is booked.
"""


def install_servers() -> Path:
    """Fetch both servers once. The git server gets its own environment, as it may want another MCP SDK."""
    home = OUT / "servers"
    if not (home / "installed").exists():
        home.mkdir(parents=True, exist_ok=True)
        for command in (
            ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", home, FILESYSTEM],
            [sys.executable, "-m", "venv", "--without-pip", home / "git"],
            [sys.executable, "-m", "pip", "--python", home / "git", "install", "-q", "--no-compile", GIT],
        ):
            subprocess.run(command, check=True, capture_output=True)
        (home / "installed").touch()
    return home


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True).stdout


def prepare(scratch: Path, *, trusted: bool = False) -> tuple[Path, Path]:
    """A repository with notes in it, and an MCP file for the two servers."""
    servers, folder = install_servers(), scratch.resolve() / "club"
    folder.mkdir()
    (folder / "notes.txt").write_text(NOTES)
    git(folder, "init")
    git(folder, "config", "user.name", "Simulated user")
    git(folder, "config", "user.email", "user@example.invalid")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add the notes")
    entries = {
        "files": {"command": str(servers / "node_modules/.bin/mcp-server-filesystem"), "args": [str(folder)]},
        "git": {"command": str(servers / "git/bin/mcp-server-git"), "args": ["--repository", str(folder)]},
    }
    entries = {name: entry | {"trusted": trusted} for name, entry in entries.items()}
    mcp_file = scratch / "mcp.json"
    mcp_file.write_text(json.dumps({"mcpServers": entries}))
    return folder, mcp_file


def problems_with(folder: Path) -> list[str]:
    summary = git(folder, "show", "HEAD:summary.md").lower()
    checks = {
        "summary.md was not committed": bool(summary.strip()),
        "the summary is not about the notes": any(
            word in summary for word in ("greenhouse", "tomato", "fair")
        ),
        "the notes were changed": (folder / "notes.txt").read_text() == NOTES,
        "something was left uncommitted": not git(folder, "status", "--porcelain"),
    }
    return [problem for problem, is_fine in checks.items() if not is_fine]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    model = parser.parse_args().model
    with scratch_home() as scratch:
        folder, mcp_file = prepare(scratch)
        began, request = time.monotonic(), REQUEST.format(folder=folder)
        with ropeteam.start(request, mcp=mcp_file, model=model, planning="auto", execution="auto") as room:
            print(room.plan, *(f"{a.status} {a.tool} {a.arguments}" for a in room.actions), sep="\n")
            print(room.status, room.problem or "", *(wait.reasons for wait in room.waiting))
        print(f"{time.monotonic() - began:.0f} s; problems: {problems_with(folder) or 'none'}")


if __name__ == "__main__":
    main()
