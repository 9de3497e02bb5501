"""The everyday benchmark's cases and scoring. No language model runs, and no failure shows a case's text."""

import sys
from collections import Counter

import pytest

import ropeteam
from benchmarks.everyday import __main__ as runner
from benchmarks.everyday import records
from benchmarks.everyday.cases import PARTS, Words, call, judge, load
from benchmarks.everyday.teammate import Reply, Teammate
from benchmarks.everyday.toolsets import TOOLSETS

IDS = {case.id: case for part in PARTS for follow_ups in (False, True) for case in load(part, follow_ups)}
EXTRA = {
    "shopping": call("add_item", name="zzz"),
    "home": call("set_brightness", light_id=records.PORCH, percent=3),
    "calendar": call("send_message", contact_id=records.SAM, text="zzz"),
    "helpdesk": call("add_comment", ticket_id=records.LOGIN, text="zzz"),
    "expenses": call("add_expense", description="zzz", amount=1, category="other"),
}


def is_right(case, turns, calls, answer) -> bool:
    service = case.service()
    for name, arguments in calls:
        service.call(name, {key: str(v) if isinstance(v, Words) else v for key, v in arguments.items()})
    return judge(case, turns, service, answer).right


def flaws(case) -> list[str]:
    found, earlier = [], []
    for number, turn in enumerate(case.turns, 1):
        calls = [*earlier, *turn.calls]
        if not is_right(case, number, calls, turn.answer):
            found.append("the reference is wrong")
        if is_right(case, number, [*calls, EXTRA[case.toolset]], turn.answer):
            found.append("an extra effect is right")
        if is_right(case, number, earlier, "") != (
            case.kind in ("no tool", "unmet condition") or (case.kind, number) == ("thanks", 2)
        ):
            found.append("doing nothing is misjudged")
        for at in range(len(earlier), len(calls)):
            if is_right(case, number, calls[:at] + calls[at + 1 :], turn.answer):
                found.append("a reference call is needless")
        earlier = calls
    return found


def test_only_the_reference_calls_score_right():
    assert {name: found for name, case in IDS.items() if (found := flaws(case))} == {}


def test_the_parts_have_the_same_mix():
    mixes = [Counter((case.toolset, case.kind) for case in load(part)) for part in PARTS]
    assert mixes[0] == mixes[1]
    assert [len(load(part, follow_ups=True)) for part in PARTS] == [10, 20]
    for part in PARTS:
        languages = Counter(case.language for case in load(part))
        assert languages == {"en": 40, "es": 2, "de": 2, "fr": 2, "pt": 2, "it": 2}


@pytest.mark.parametrize("toolset", TOOLSETS)
def test_a_toolset_declares_its_effects_and_refuses_bad_ids(toolset):
    service = TOOLSETS[toolset]()
    before, tools = service.state(), ropeteam.list_tools(service.tools)
    assert 5 <= len(tools) <= 8
    for tool in tools:
        if tool.effect == "read":
            assert service.call(tool.name, {})
    for case in IDS.values():
        for name, arguments in case.turns[0].calls if case.toolset == toolset else ():
            for key in (key for key in arguments if key.endswith("_id")):
                with pytest.raises(ropeteam.ToolError):
                    service.call(name, arguments | {key: "1"})
    assert service.state() == before


@pytest.mark.parametrize(
    ("keys", "text", "held"),
    [
        (["café"], "Two CAFES", True),
        (["late", "10|ten"], "Ten minutes late", True),
        (["late", "10|ten"], "I'm late", False),
        (["83.5"], "83.50 is left.", True),
        (["189"], "It was 189.00.", True),
        (["6"], "16, 6.5, 0.6 or 60", False),
        (["12"], "it_9f12 on 2030-01-12", False),
    ],
)
def test_free_text_is_judged_by_its_keys(keys, text, held):
    assert Words(*keys).are_in(text) == held


def test_a_message_sent_twice_is_wrong():
    case = IDS["calendar-1"]
    assert not is_right(case, 1, case.turns[0].calls * 2, "")


def test_a_limit_is_spread_over_the_toolsets():
    assert Counter(case.toolset for case in runner.spread(load("tuning"), 10)) == dict.fromkeys(TOOLSETS, 2)


def test_held_out_cases_are_never_shown(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["everyday", "--part", "held_out", "--verbose"])
    with pytest.raises(SystemExit):
        runner.main()
    assert "would show held-out cases" in capsys.readouterr().err


def test_a_run_counts_outcomes_and_goes_on_from_its_file(monkeypatch, tmp_path, capsys):
    asked = []

    def talk(self, service, messages):
        asked.append(messages[0])
        service.call("switch_light", {"light_id": records.KITCHEN, "on": False})
        yield Reply("waiting" if messages[0] == IDS["home-3"].turns[0].text else "done", "Done.", [])

    monkeypatch.setattr(Teammate, "talk", talk)
    monkeypatch.setenv("ROPETEAM_HOME", str(tmp_path))
    monkeypatch.setenv("ROPETEAM_DB", "")
    out = str(tmp_path / "rows.jsonl")
    monkeypatch.setattr(
        sys, "argv", ["everyday", "--only", "home-1,home-2,home-3,home-4", "--out", out, "--verbose"]
    )
    for _ in range(2):
        runner.main()
        shown = " ".join(capsys.readouterr().out.split())
        for count in ("right 1/4", "waiting 1/4", "wrong 2/4", "wrong effect 1/4", "effect missing 2/4"):
            assert count in shown
        assert len(asked) == 5
