"""`ropeteam doctor` finds each fault, names its way out, and changes nothing."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

import ropeteam
from ropeteam import ScriptedModel
from ropeteam.checkup import check_database
from ropeteam.cli.main import app
from ropeteam.room.access import shared_database
from ropeteam.store.database import Database
from ropeteam.store.migrations import upgrade
from tests.models.servers import Provider, dead_address, failure, serving
from tests.room.bank import RENT, Bank
from tests.web.serving import bank_file

SECRET = "planted-secret"


@pytest.fixture(autouse=True)
def no_embedder(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("ROPETEAM_CACHE", str(tmp_path / "cache"))


def by_name(checks):
    return {check.name: f"{check.status}: {check.message}" for check in checks}


def doctor(*options):
    done = CliRunner().invoke(app, ["doctor", *map(str, options)], catch_exceptions=False)
    assert SECRET not in done.output
    return done


def a_room():
    ropeteam.start(tools=Bank().tools, plan=[RENT], planning="auto", execution="review").close()
    shared_database().close()


def test_a_new_install_is_well_and_nothing_is_made_or_fetched(tmp_path):
    done = doctor("--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["ok"]) == (0, True)
    assert [each["name"] for each in report["checks"] if each["status"] == "warning"] == [
        "file",
        "embeddings",
    ]
    assert list(tmp_path.iterdir()) == []


def test_every_check_runs_though_others_fail(tmp_path, monkeypatch):
    servers = json.loads(bank_file(tmp_path).read_text())["mcpServers"]
    leak = "import os, sys; sys.exit('bad key ' + os.environ['API_KEY'])"
    leaky = {"command": sys.executable, "args": ["-c", leak], "env": {"API_KEY": SECRET}}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"leaky": leaky, **servers}}))
    (tmp_path / "tools.py").write_text("import nowhere")
    (tmp_path / "policy.toml").write_text("[[rule]]\nthen = 'perhaps'")
    monkeypatch.chdir(tmp_path)
    with dead_address() as nobody:
        monkeypatch.setenv("ROPETEAM_DB", nobody.replace("http://", f"postgresql://ana:{SECRET}@") + "/rooms")
        done = doctor(
            "--mcp=mcp.json", "--tools=tools.py", "--world=moon", "--policy=policy.toml", "--model=openai:big"
        )
    assert done.exit_code == 1
    for line in (
        "failed  connection: The database postgresql://ana@127.0.0.1",
        "failed  tools.py: The tools file",
        "failed  moon: ",
        "failed  leaky: ",
        "ok      bank: The MCP server lists 6 tools.",
        "failed  policy: ",
        "failed  reply: The model openai:big needs a key. Set OPENAI_API_KEY.",
    ):
        assert line in done.stdout


def test_a_rule_that_matches_no_tool_fails(tmp_path):
    (tmp_path / "policy.toml").write_text("[[rule]]\ntool = 'frezee_card'\nthen = 'refuse'")
    done = doctor("--world=cards", "--policy", tmp_path / "policy.toml")
    assert done.exit_code == 1 and "failed  policy: Rule 1" in done.stdout


def test_a_hosted_model_is_really_asked(monkeypatch):
    monkeypatch.setenv("ROPETEAM_API_KEY", SECRET)
    provider = Provider()
    provider.replies = ["Hello.", failure(401, f"{SECRET} is wrong")]
    with serving(provider) as url:
        shown = doctor("--model", url).stdout
        assert "ok      reply: It replied" in shown
        assert "ok      context: Its context is taken as 16,384 tokens" in shown
        assert "Check the key in ROPETEAM_API_KEY" in doctor("--model", url).stdout


def test_a_providers_key_is_pointed_out_and_not_used(monkeypatch):
    provider = Provider()
    with serving(provider) as url:
        monkeypatch.setenv("GEMINI_API_KEY", SECRET)
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", url)
        found = {each["name"]: each["message"] for each in json.loads(doctor("--json").stdout)["checks"]}
        assert not provider.posts + provider.gets
        assert "GEMINI_API_KEY" not in doctor("--model", url).stdout
    assert found["google"].startswith("GEMINI_API_KEY is set, and not used.")
    assert "--model google:gemini-" in found["google"]
    assert "SmolLM" in found["choice"]
    assert not {"openai", "anthropic"} & found.keys()


def test_a_local_model_names_the_library_that_it_lacks(monkeypatch):
    class NoGomp:
        def find_spec(self, name, *_):
            if name == "xllamacpp":
                raise ImportError("libgomp.so.1: cannot open shared object file")

    monkeypatch.delitem(sys.modules, "xllamacpp", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoGomp(), *sys.meta_path])
    found = by_name(ropeteam.doctor().checks)
    assert found["llama.cpp"].startswith("failed: The local model needs libgomp.so.1. Install it")
    assert found["file"].startswith("warning: It is not downloaded")


def test_the_library_checks_functions_and_a_model_object():
    tools, model = Bank().tools, ScriptedModel(checkup=["Hello.", KeyError(SECRET)])
    assert ropeteam.doctor(tools=tools, model=model).ok
    found = by_name(ropeteam.doctor(tools=tools, world="cards", model=model).checks)
    assert found["together"].startswith("failed: Two tools are named 'get_debt'")
    assert found["reply"].startswith("failed: The check broke off with KeyError. ")


@pytest.mark.parametrize(
    ("damage", "name", "words"),
    [
        ("DELETE FROM events WHERE seq = 2", "integrity", "Events are missing in 1 room"),
        ("UPDATE events SET payload = '{' WHERE seq = 2", "integrity", "can't be read in 1 room"),
        ("UPDATE events SET version = 2 WHERE seq = 2", "integrity", "can't be read in 1 room"),
        ("UPDATE events SET at = 'noon'", "integrity", "Move it aside"),
        ("DELETE FROM rooms", "integrity", "Move it aside"),
        ("DROP TABLE lessons", "format", "no such table: lessons"),
        ("UPDATE alembic_version SET version_num = '9999'", "connection", "Upgrade Ropeteam"),
        (
            "PRAGMA writable_schema=ON; DELETE FROM sqlite_master WHERE name LIKE 'ix_%'",
            "integrity",
            "damaged",
        ),
    ],
)
def test_damage_is_found(home, damage, name, words):
    a_room()
    assert {check.status for check in check_database()} == {"ok"}
    with closing(sqlite3.connect(home / "ropeteam.db")) as file:
        file.executescript(damage)
    verdict = by_name(check_database())[name]
    assert verdict.startswith("failed")
    assert words in verdict


def test_an_older_format_is_left_as_it_is(home):
    home.mkdir()
    with closing(Database(home / "ropeteam.db", migrate=False)) as old, old.writing() as connection:
        upgrade(connection, "0001")
    before = (home / "ropeteam.db").read_bytes()
    assert by_name(check_database())["format"].startswith("warning: It is in format 0001")
    assert (home / "ropeteam.db").read_bytes() == before


def test_each_studys_own_file_is_checked(home):
    Database(home / "studies/well.db").close()
    with closing(Database(home / "studies/old.db", migrate=False)) as old, old.writing() as connection:
        upgrade(connection, "0001")
    for name in ("torn.db", "well.simulated.db"):
        (home / "studies" / name).write_bytes((home / "studies/well.db").read_bytes()[:5000])
    studies = {each.name: each.status for each in check_database() if each.name.startswith("study")}
    assert studies == {"study old": "warning", "study torn": "failed", "study well": "ok"}


def test_postgresql_is_checked_for_rights_and_workers(postgres_url, monkeypatch):
    a_room()
    found = by_name(check_database())
    assert found["writing"] == "ok: It can be written."
    assert found["integrity"] == "ok: No event is missing or damaged in 1 room."
    assert found["workers"].startswith("warning: 0 live workers, and 0 jobs waiting. Start")
    monkeypatch.setenv("ROPETEAM_DB", f"{postgres_url}?options=-cdefault_transaction_read_only%3Don")
    assert "It is read-only" in by_name(check_database())["writing"]
