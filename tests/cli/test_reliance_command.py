"""`ropeteam reliance`."""

import re
from pathlib import Path

import pytest

import ropeteam
from ropeteam.reliance import Advice, Question

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "trials.csv"
HEADER = "participant,initial,advice,final,truth\n"


@pytest.fixture
def measured(cli, folder):
    def run(text, *options):
        (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("reliance", "t.csv", *options)

    return run


def test_the_example_saved_by_a_european_spreadsheet_measures_the_same(cli, measured):
    clean = cli("reliance", str(EXAMPLE), "--json").json
    assert list(clean["overall"])[:8] == ["pl", "nl", "ps", "ns", "rlr", "rsr", "arr", "woa"]
    assert clean["conditions"]["implicit"]["against_control"]["relative_time"]["p_holm"] < 0.01
    text = EXAMPLE.read_text().replace(",", " ; ").replace(".", ",").replace("participant", "Élève")
    saved = measured(f"Étude\r\n\r\n{text}".encode("cp1252"), "--columns", "participant=élève", "--json").json
    assert (saved["overall"], saved["conditions"]) == (clean["overall"], clean["conditions"])
    assert saved["skipped"] == {"title rows": 1, "empty rows": 1}


def test_kind_settles_digits(measured):
    text = HEADER + "a,1,4,3,4\nb,1,4.0,4,3\n"
    guessed = measured(text, "--json")
    assert (guessed.json["overall"]["pl"], "--kind choice" in guessed.err) == (2, True)
    settled = measured(text, "--kind", "choice", "--json").json
    assert (settled["overall"]["ns"], settled["overall"]["nl"], settled["notes"]) == (1, 1, [])


def test_a_kind_column_lets_one_table_hold_options_and_estimates(measured):
    text = f"kind,{HEADER}choice,a,x,y,y,x\nNumber,a,1,4,3,4\nchoice,a,1,4,3,4\n"
    report = measured(text, "--json").json
    assert [report["overall"][key] for key in ("pl", "nl", "ns")] == [1, 1, 1]
    assert (report["kind"], report["notes"]) == ("mixed", [])
    assert "row 5, column 'final'" in measured(text + "number,a,1,4,y,4\n").err


def test_a_room_is_measured_by_its_id(cli):
    room = ropeteam.start(plan=[{"tool": "list_alarms"}], world="alarms")
    assert "has no trials" in cli("reliance", room.view.room).err
    advice = Advice(answer=200, explanation="Four layers of fifty.")
    asked = room.advice.ask(
        Question.of("How many beans?"), advice=advice, truth=210, answer_first=True, intervention="control"
    )
    room.advice.answer(asked.id, "first", 100)
    room.advice.answer(asked.id, "final", 180)
    control = cli("reliance", room.view.room, "--json").json["conditions"]["control"]
    assert (control["pl"], control["woa"]) == (1, 0.8)


def test_the_rules_can_be_changed(measured):
    text = HEADER + "a,85,100,90,100\n"
    assert measured(text, "--json").json["overall"]["ns"] == 1
    assert measured(text, "--threshold", "0.01", "--json").json["overall"]["pl"] == 1
    assert measured(text, "--agree", "15%", "--json").json["overall"]["agreed"] == 1
    assert measured(text, "--padding", "5", "--json").json["overall"]["agreed"] == 1


def test_a_trial_with_a_gap_is_counted_and_named(measured):
    done = measured(HEADER + "a,x,y,y,y\na,x,y,NA,y\n", "--json")
    assert done.json["skipped"] == {"trials without final": 1}
    assert "column 'final': row 3" in done.err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,100,200,150,180\na,100,2oo,150,180\n", [], "row 3, column 'advice': '2oo' is not a number"),
        ("a,x,y,y,\n", [], "row 2, column 'truth'"),
        ("a,x,y,y,y\n", ["--agree", "10"], "such as 0.1"),
        ("a,x,y,y,y\n", ["--threshold", "nan"], "--threshold"),
        ("a,x,y,y,y\n", ["--seed", "-1"], "--seed"),
        ("a,x,y,y,y\n", ["--control", "c"], "no conditions"),
        ("a,x,y,y,y\n", ["--plot", "plots.doc"], ".png, .svg, .pdf"),
    ],
)
def test_bad_input(measured, rows, options, message):
    done = measured(HEADER + rows, *options, "--json")
    assert (done.code, message in done.json["error"]) == (2, True)


def test_a_conditions_name_stays_text_in_tables_and_plots(measured, folder):
    name = "_[red]$\\x{$\x1b"
    done = measured(EXAMPLE.read_text().replace("implicit", name), "--plot", "all.svg", "--resamples", "100")
    assert "_[red]$\\x{$\\x1b against control, between participants" in done.out
    assert "_[red]$\\x{$\\x1b" in (folder / "all.svg").read_text()


def test_undefined_measures_are_explained_and_a_folder_gets_the_plots_that_have_data(measured, folder):
    done = measured(HEADER + "a,x,y,y,y\n", "--plot", "plots")
    assert "Undefined in Overall: No advice was unhelpful" in done.out
    assert sorted(file.name for file in (folder / "plots").iterdir()) == ["accuracy.png", "reliance.png"]


def test_the_manuals_example_holds():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "reliance.md").read_text(), re.DOTALL)
    assert "assert " in example
    exec(example, {})


def test_estimates_with_units_are_not_taken_for_options_in_silence(measured):
    assert "'10 kg' (row 2)" in measured(HEADER + "a,10 kg,20 kg,19 kg,20 kg\n").err


def test_times_may_be_written_as_on_a_clock(measured):
    text = HEADER.strip() + ",seconds_before,seconds_after\na,A,B,B,B,0:30,00:01:30\nb,A,B,B,B,,0:10\n"
    assert measured(text, "--json").json["overall"]["relative_time"] == 3
    assert "row 4, column 'seconds_before'" in measured(text + "c,A,B,B,B,0:75,0:10\n").err
