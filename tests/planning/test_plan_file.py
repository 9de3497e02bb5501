import json

import pytest

from ropeteam.planning.plan_file import parse_plan, read_plan, write_plan_file
from ropeteam.values.errors import BadInput

CLEAN = {
    "request": "Café",
    "steps": [{"id": "a", "text": "Pay", "tool": "pay", "arguments": {"at": "07:30"}}],
}
TEXT = json.dumps(CLEAN, indent=1, ensure_ascii=False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plan.json", TEXT.encode("utf-8-sig")),
        ("plan.json", TEXT.replace("\n", "\r\n").encode("utf-16")),
        ("plan.json", f"```json\n{TEXT}\n```\n".encode()),
        ("PLAN.JSON", TEXT.encode("cp1252")),
        ("plan.txt", f"// mine\n{TEXT[:-1]},}}".encode()),
        (
            "plan.yml",
            "request: Café\nsteps:\n- {id: a, text: Pay, tool: pay, arguments: {at: 07:30}}".encode(),
        ),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_plan(tmp_path / name) == parse_plan(CLEAN)


def test_yaml_keeps_what_was_typed(tmp_path):
    path = tmp_path / "plan.yaml"
    path.write_text(
        "steps:\n- tool: t\n  arguments: {a: no, b: 0042, c: 2026-01-02, d: 1.50, e: true, f: 1e3}"
    )
    typed = {"a": "no", "b": "0042", "c": "2026-01-02", "d": 1.5, "e": True, "f": "1e3"}
    assert read_plan(path).steps[0].arguments == typed


@pytest.mark.parametrize("name", ["plan.json", "plan.yaml"])
def test_a_written_plan_reads_back_the_same(tmp_path, name):
    step = {
        "text": "no",
        "tool": "t",
        "arguments": {"n": "12", "x": 1e-7},
        "details": [{"text": "a", "details": ["b"]}],
    }
    plan = parse_plan([{**step, "origins": {"n": {"source": "nowhere"}}, "author": "teammate"}, "Do it?"])
    write_plan_file(plan, tmp_path / name)
    assert read_plan(tmp_path / name) == plan


def test_a_step_may_be_just_its_words():
    plan = parse_plan(["Find the card", "Which account?", "Tell me the balance"])
    assert [step.kind for step in plan.steps] == ["call", "question", "call"]


BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{new}: &{new} [{','.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("steps: []", "has no steps"),
        ("steps:\n- {text: a, tool: t, argumnts: {}}", "steps > #1 > argumnts is not a known key"),
        ("steps:\n- {id: a, text: a}\n- {id: a, text: b}", "2 steps have the id 'a'"),
        ('{"steps": [{"text": "a", "text": "b"}]}', "key 'text' twice"),
        ('{"steps": [{"tool": "t", "arguments": {"n": NaN}}]}', "not a number"),
        ("steps:\n- text: a\n  details: [{text: b, details: [{text: c}]}]", "details"),
        ("steps: [\n", "not valid YAML"),
        ("steps: !!python/object/apply:print [1]", "not valid YAML"),
        ("steps:\n" + "- a\n" * 201, "limit of 200"),
        ("[" * 100_000, "nested deeper"),
        ("x" * 1_000_001, "limit of 1,000,000 bytes"),
        (BOMB, "limit of 200,000 values"),
        (json.dumps([{"text": "Pay", "when": "a" * 20_001}]), "`when` of step 'step1' is over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "plan").write_text(content)
    with pytest.raises(BadInput, match=cause):
        read_plan(tmp_path / "plan")
