"""Each kind of file that people give Ropeteam: samples of it, and what is done with one."""

import csv
import io
import json
import shutil
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

import typer

import ropeteam
from benchmarks.fuzzing import backups
from benchmarks.fuzzing.file_formats import changed_table, document_bytes, table_bytes
from benchmarks.fuzzing.sandbox import Obliging
from benchmarks.fuzzing.tours import PLAN
from ropeteam.cli.main import app
from ropeteam.oversight.policy import read_policy
from ropeteam.reliance import read_questions
from ropeteam.study.analysis.analyse import figures_of
from ropeteam.study.analysis.dataset import assembled
from ropeteam.study.analysis.sources import source_at
from ropeteam.study.design_file import TEMPLATES
from ropeteam.text.documents import parse_yaml
from ropeteam.tools.mcp_file import read_mcp_file

EXAMPLES = Path(__file__).parents[2] / "examples"
_SMALL_STUDY = """\
id: small
title: Small
stages:
  - {kind: consent, text: Please agree.}
  - %s
  - {kind: debrief, text: Thank you.}
"""


class Reader(NamedTuple):
    make: Callable
    """From the oddities and a source of chance, to a file's ending and its bytes."""
    read: Callable
    """It takes the file, in a folder of its own, and the source of chance."""


def command(chance, *arguments):
    """Runs a command, as JSON or for a terminal. It raises what the command reports."""
    as_json, out, aside = chance.random() < 0.5, io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(aside):
        code = _commands().main([*map(str, arguments), *["--json"] * as_json], standalone_mode=False)
    printed = json.loads(out.getvalue(), parse_constant=_refuse) if as_json else {}
    if code == 2:
        raise ropeteam.BadInput(aside.getvalue())
    assert "error" not in printed, printed["error"]


@cache
def _commands():
    return typer.main.get_command(app)


def _refuse(constant):
    raise AssertionError(f"It printed {constant}, which is not JSON.")


def _tables(*samples):
    def make(oddities, chance):
        rows = list(csv.reader(io.StringIO(chance.choice(samples))))
        for _ in range(chance.choice([1, 1, 1, 2, 4])):
            rows = changed_table(rows, oddities, chance)
        return ".csv", table_bytes(rows, chance)

    return make


def _documents(samples, *forms):
    def make(oddities, chance):
        data, form = chance.choice(samples()), chance.choice(forms)
        for _ in range(chance.choice([1, 1, 1, 2, 4])):
            data = oddities.changed(data, chance)
        return f".{form}", document_bytes(data, form, chance)

    return make


def _example(name, every=1):
    header, *rows = (EXAMPLES / name).read_text(encoding="utf-8").splitlines()
    return "\n".join([header, *rows[::every][:24]])


def _grid(header, row, count=12):
    return "\n".join([header, *map(row, range(count))])


def _reliance(path, chance):
    command(chance, "reliance", path, "--resamples", 100)


def _tally(path, chance):
    method = chance.choice(["majority", "reliability", "approve", "schulze", "score"])
    command(chance, "tally", path, "--method", method)


def _delegate(chance, *files):
    exports = ["--csv", files[0].parent / "out.csv", "--ics", files[0].parent / "out.ics"]
    command(chance, "delegate", *files, "--seconds", 0.05, *exports)


def _with_other_sheet(name):
    def read(path, chance):
        other = Path(shutil.copy(EXAMPLES / "team" / name, path.parent))
        _delegate(chance, *((other, path) if name == "people.csv" else (path, other)))

    return read


def _analyse(path, chance):
    source = source_at(path)
    figures_of(source, assembled(source), measures=(), control=None).model_dump_json()


def _check_and_run(path, chance):
    command(chance, "check", path, "--world", "cards")
    with ropeteam.start(
        plan=path, world="cards", model=Obliging(), planning="auto", execution="auto"
    ) as room:
        for _ in range(4):
            if room.view.waiting:
                is_question = room.view.waiting[0].kind == "question"
                room.decide(*["answer"] if is_question else ["accept"], text="20" * is_question)
        ropeteam.show(room.id).view.model_dump_json()


def _judge(path, chance):
    policy = read_policy(path)
    policy.model_validate_json(policy.model_dump_json())
    for tool in _tools():
        value = chance.choice(
            [600, 1e308, "1,200", "a" * 50 + "!", "a@b.example, " * 50, [1, {"amount": None}]]
        )
        policy.verdict(tool, dict.fromkeys(tool.properties, value))
    policy.check_against(_tools())


@cache
def _tools():
    return ropeteam.list_tools(world="cards")


def _in_a_study(stage):
    def read(path, chance):
        (path.parent / "study.yaml").write_text(_SMALL_STUDY % (stage % path.name))
        command(chance, "study", "check", path.parent)

    return read


@cache
def _templates():
    folder = Path(ropeteam.__file__).parent / "study" / "templates"
    texts = ((folder / name / "study.yaml").read_text(encoding="utf-8") for name in TEMPLATES)
    return [parse_yaml(text.replace("$", ""), "It") for text in texts], list(folder.glob("*/*.[cj]s*"))


def _check_design(path, chance):
    for table in _templates()[1]:
        shutil.copy(table, path.parent)
    command(chance, "study", "check", path.rename(path.parent / "study.yaml").parent)


_RULES = [
    {"tool": "*pay*", "argument": "amount", "above": 500.5, "then": "ask", "approvals": 2},
    {"tool": "*card", "argument": "card_number", "matches": r"^(?:4\d{3}){1,4}[a-z]+$", "then": "run"},
    {"argument": "card_number", "matches": "*@b.example", "then": "refuse"},
]
_SERVERS = {
    "one": {
        "command": "server",
        "args": ["--port", 1],
        "env": {"A": "${UNSET:-a}"},
        "cwd": ".",
        "timeout": 5,
    },
    "two": {"type": "http", "url": "http://127.0.0.1/mcp", "headers": {"A": "b"}, "includeTools": ["x"]},
}
_WORK = {
    "members": [
        {"name": "Ana", "skills": {"design": 0.9}, "away": [[1, 2.5]], "capacity": 9, "wants": ["logo"]},
        {"name": "Ben", "skills": {"python": 0.7, "design": 0.4}, "avoids": ["design"]},
    ],
    "tasks": [
        {"id": "logo", "text": "Draw it", "duration": 3, "needs": {"design": 1}, "pinned": ["Ana"]},
        {"id": "site", "duration": 2.5, "needs": {"python": 1}, "after": ["logo"], "declined": ["Ana"]},
        {"id": "post", "duration": 1, "needs": {"anyone": 1}, "tool": "post"},
    ],
    "tools": {"post": 0.8},
}
_CHOICES = _grid(
    "participant,condition,initial,advice,final,truth,confidence_before,seconds_before",
    lambda n: (
        f"p{n % 4},{['control', 'hint'][n % 2]},{'AB'[n % 3 > 0]},B,{'AB'[n % 5 > 1]},{'AB'[n > 3]},"
        f"{n}%,0:1{n % 9}"
    ),
)
_VOTES = _grid(
    "item,member,answer,rank,score,criterion",
    lambda n: f"Trip,m{n // 3},{['Porto', 'Faro', 'Braga'][n % 3]},{(n + n // 3) % 3 + 1},{n % 5 + 1},cost",
)
_MEASURES = _grid(
    "participant,condition,status,trust,minutes",
    lambda n: f"p{n},{['control', 'hint', 'full'][n % 3]},finished,{n * 7 % 5 + 1},{n * 3 % 11}.5",
)
_QUESTIONS = """\
id,question,choices,answer,advice,wrong_advice,hint,confidence,jar
a,Which is red?,Mars|Venus,Mars,A,B,It is rusty,0.8,
b,How many legs?,,8,"{""answer"": 8, ""confidence"": 0.5}",6,,85%,
c,How many beans?,,187,,,Many are hidden,,4821
d,Who wrote it?,,Shelley,Stoker,,,,"""
_ITEMS = """\
id,text,type,subscale,reversed,optional,choices,answer,anchor_1,anchor_7
a,I trust it.,scale,trust,1,0,,,No,Yes
b,Which one?,choice,,0,0,"[""Left"", ""Right""]",Left,,
c,Was it right?,yes_no,,0,1,,yes,,
d,Anything else?,text,,,1,,,,"""
_TEAM = 'name,skills,wants,hours,away\nAna,design: 0.9,design,9,2027-01-04\nBen,"python (good), testing",,8,'
_MATRIX = "name,design,python,writing,testing\nAna,5,1,3,\nBen,2,4,,5"
_TASKS = "id,task,duration,needs,people,after,pinned\n1,Draw,3,design,1,,Ana\n2,Build,2.5,2 x python,,1,"

READERS = {
    "trials": Reader(_tables(_example("trials.csv", 17), _CHOICES), _reliance),
    "turns": Reader(_tables(_example("turns.csv", 4)), lambda path, c: command(c, "agency", "score", path)),
    "answers": Reader(_tables(_example("answers.csv"), _VOTES, _VOTES), _tally),
    "questions": Reader(
        _tables(_example("questions.csv", 5), _QUESTIONS), lambda path, _: read_questions(path)
    ),
    "team": Reader(_tables(_TEAM, _MATRIX), _with_other_sheet("tasks.csv")),
    "tasks": Reader(_tables(_TASKS, _example("team/tasks.csv")), _with_other_sheet("people.csv")),
    "analysis": Reader(_tables(_MEASURES, _MEASURES, _CHOICES), _analyse),
    "plan": Reader(_documents(lambda: [PLAN], "json", "yaml"), _check_and_run),
    "policy": Reader(_documents(lambda: [{"rule": _RULES}], "toml"), _judge),
    "design": Reader(_documents(lambda: _templates()[0], "yaml"), _check_design),
    "questionnaire": Reader(_tables(_ITEMS), _in_a_study("{kind: questionnaire, file: %s}")),
    "advice tasks": Reader(_tables(_QUESTIONS), _in_a_study("{kind: tasks, task: advice, file: %s}")),
    # Only read: no server is started or contacted.
    "mcp": Reader(
        _documents(lambda: [{"mcpServers": _SERVERS}], "json"), lambda path, _: read_mcp_file(path)
    ),
    "delegation": Reader(_documents(lambda: [_WORK], "json", "yaml"), lambda path, c: _delegate(c, path)),
    "backup": Reader(backups.make, backups.restore),
}
