"""Work through the published filesystem and git MCP servers."""

import os
import shutil

import pytest

import ropeteam
from benchmarks.real_servers import REQUEST, prepare, problems_with


@pytest.fixture
def repository(tmp_path):
    if not (shutil.which("npm") and shutil.which("git")) and not os.environ.get("ROPETEAM_NO_SKIP"):
        pytest.skip("the published servers need npm and git")
    return prepare(tmp_path)


def test_a_plan_file_copies_and_commits_with_no_model(repository):
    folder, mcp_file = repository
    calls = {
        "read_text_file": {"path": f"{folder}/notes.txt"},
        "write_file": {"path": f"{folder}/summary.md", "content": "{{read_text_file.content}}"},
        "git_add": {"repo_path": str(folder), "files": ["summary.md"]},
        "git.git_commit": {"repo_path": str(folder), "message": "Add a summary"},
    }
    plan = [{"id": tool, "tool": tool, "arguments": arguments} for tool, arguments in calls.items()]
    with ropeteam.start(plan=plan, mcp=mcp_file, model=ropeteam.ScriptedModel(), planning="auto") as room:
        assert [action.status for action in room.actions[:2]] == ["done", "proposed"]
        while room.waiting:
            room.decide("accept")
    assert problems_with(folder) == []


@pytest.mark.local_model
def test_the_local_model_summarises_notes_and_commits(repository):
    folder, mcp_file = repository
    with ropeteam.start(
        REQUEST.format(folder=folder), mcp=mcp_file, planning="auto", execution="auto"
    ) as room:
        assert room.status == "done", room.view
    assert problems_with(folder) == []
