"""What is made of a table that comes with no design."""

import json

import pytest

from ropeteam import BadInput
from ropeteam.study.analysis.analyse import figures_of
from ropeteam.study.analysis.dataset import assembled
from ropeteam.study.analysis.report import write_report
from ropeteam.study.analysis.sources import crossing_of, source_at
from tests.study.analysis.made_up import figures, trials


def rows(*lines):
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("conditions", "factors"),
    [
        (["hi_risk-x", "hi_risk-y", "low-x", "low-y"], ["hi_risk/low", "x/y"]),
        (["c_a_x", "c_a_y", "c_b_x", "c_b_y", "control"], ["a/b", "x/y"]),
        (["on x on", "on x off", "off x on", "off x off"], ["on/off (1)", "on/off (2)"]),
        (["a-x", "a-y", "b-x"], []),
        (["arm 1", "arm 2", "arm 3", "arm 4"], []),
    ],
)
def test_only_a_full_crossing_is_split(conditions, factors):
    assert list(crossing_of(conditions, {})) == factors


def test_columns_name_the_factors_and_an_arm_stays_outside_them(tmp_path):
    table = trials(dict.fromkeys("abcde", 4))
    table["tone"] = table.condition.map({"a": "warm", "b": "warm", "c": "cold", "d": "cold"})
    table["pace"] = table.condition.map({"a": "fast", "b": "slow", "c": "fast", "d": "slow"})
    tests = figures(tmp_path, table, measures=["y"]).measures["y"].tests
    assert [(each.by, each.n) for each in tests] == [(("tone", "pace"), 16), *[(("condition",), 20)] * 2]


def test_a_named_factor_is_crossed_with_the_condition(tmp_path):
    table = trials({"a": 6, "b": 6}).assign(site=[1, 2] * 6)
    found = figures(tmp_path, table, factors=["Site"], control="b")
    assert list(found.measures) == ["x", "y"]
    assert found.measures["y"].tests[0].effects[2].effect == "Condition × site"
    assert found.measures["y"].tests[0].pairs[0].against == "b"


def test_a_few_groups_with_no_condition_are_the_conditions(tmp_path):
    found = figures(tmp_path, trials({"drug": 5, "placebo": 5}).rename(columns={"condition": "group"}))
    assert (found.unit, list(found.measures["y"].means)) == ("participant", ["drug", "placebo"])
    assert found.measures["y"].tests[0].by == ("Group",)


def test_those_who_did_not_finish_or_are_excluded_count_only_in_the_flow(tmp_path):
    table = rows(
        "id,condition,status,excluded,score,agrees",
        *("1,a,finished,,1,yes", "2,a,Finished,no,3,no", "3,a,dropped,,90,no", "4,a,finished,too_fast,90,no"),
        *("5,,finished,,90,no", ",a,finished,,90,no"),
    )
    found = figures(tmp_path, table, columns={"participant": "id"})
    assert (found.flow.arrived, found.flow.unfinished) == (5, {"dropped": 1})
    assert found.flow.excluded == {"too_fast": 1, "no_condition": 1}
    assert [each.means["a"].mean for each in found.measures.values()] == [2, 0.5]
    assert "no participant" in found.notes[0]


def test_conditions_that_everyone_meets_are_within_subjects(tmp_path):
    table = trials({"all": 5}, within=("pre", "post")).drop(columns="condition")
    found = figures(tmp_path, table, columns={"condition": "time"})
    assert found.factors["condition"].within
    assert found.measures["y"].tests[0].effects[0].df == (1, 4)


def test_each_kind_of_advice_has_its_own_reliance(tmp_path):
    lines = [
        f"{name}{number},{name},{trial}"
        for name, final in (("control", "A"), ("nudge", "B"))
        for number in range(3)
        for trial in (f"choice,A,B,{final},B", "choice,A,B,A,A", "number,10,20,18,30")
    ]
    found = figures(tmp_path, rows("participant,condition,kind,initial,advice,final,truth", *lines))
    assert found.reliance["choice"].conditions["nudge"].against_control["rlr"].difference == 1
    assert found.reliance["number"].overall.woa == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (rows("participant,y", *(f"{n},{n}" for n in range(9)), "9,1O"), {}, "row 11, column 'y': '1O'"),
        (rows("participant,condition,y", *(f"{n // 2},{'ab'[n == 7]},1" for n in range(8))), {}, "row 9"),
        (
            rows("participant,condition,y", "1,a,1", "2,a,1", "3,b,1", "4,b,1", "1,b,1"),
            {},
            "'1' has 'b' after",
        ),
        (rows("participant,condition,group,y", "1,a,g,1", "1,a,h,2"), {}, "must stay in one group"),
        (rows("participant,word", "1,hello"), {}, "no column of numbers"),
        (rows("participant,y", "1,1e200"), {}, "over the limit"),
        (rows("participant,condition,y", *(f"{n},c{n},1" for n in range(65))), {}, "65 conditions"),
        (rows("participant,y", "1,1"), {"measures": ["z"]}, "no column 'z'"),
        (rows("participant,condition,y", "1,a,1"), {"control": "b"}, "no condition or level 'b'"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_its_cause(tmp_path, table, options, message):
    with pytest.raises(BadInput, match=message):
        figures(tmp_path, table, **options)


def unexplained(document):
    if isinstance(document, list):
        return [each for part in document for each in unexplained(part)]
    if not isinstance(document, dict):
        return []
    lacks = any(document.get(name, 0) is None for name in ("p", "mean", "sd", "rho"))
    return [document] * (lacks and not document["reason"]) + unexplained(list(document.values()))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "lines",
    [
        ["1,a,1,2,"],
        ["1,a,1,2,", "2,b,2,,"],
        ["1,a,1,2,dropped"],
        [f"{n},{'ab'[n % 2]},0.1,{n % 2}," for n in range(8)],
        [f"{n // 2},{'ab'[n % 2]},{n % 2},{n // 2}," for n in range(12)],
        [f"{n},{'ab'[n % 2]}-{'xy'[n // 2 % 2]},{n if n % 4 else ''},{n * 1e-30}," for n in range(12)],
        [f"{n // 3},{'ab'[n // 9]},{int(n == 0)},{n}," for n in range(18)],
    ],
    ids=["one", "one each", "nobody", "constant", "within", "an empty cell", "one varies"],
)
def test_tiny_and_constant_data_get_reasons(tmp_path, lines):
    (tmp_path / "t.csv").write_text(rows("participant,condition,x,y,status", *lines))
    source = source_at(tmp_path / "t.csv")
    data = assembled(source)
    page, numbers = write_report(figures_of(source, data), data, tmp_path)
    assert not unexplained(json.loads(numbers.read_text(), parse_constant=pytest.fail))
    assert ">nan" not in page.read_text(encoding="utf-8")
