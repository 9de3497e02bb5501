"""Work through the published filesystem and git MCP servers."""

import os
import shutil

import pytest

import ropeteam
from benchmarks.file_tasks import carry_out
from benchmarks.real_servers import prepare, problems_with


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


@pytest.mark.parametrize(("task", "most_approvals"), [("typo", 3), ("todo", 6), ("invoices", 3)])
def test_a_strong_models_recorded_replies_get_the_job_done(task, most_approvals, repository, tmp_path):
    """The replies are model-written."""
    (scratch := tmp_path / task).mkdir()
    outcome = carry_out(task, scratch)
    assert (outcome.status, outcome.problems) == ("done", [])
    assert 1 <= outcome.approvals <= most_approvals
