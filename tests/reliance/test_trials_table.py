"""Trials as survey tools and spreadsheets save them, for `reliance` and for `study analyse`."""

import pytest

from ropeteam import BadInput
from ropeteam.reliance import measure_reliance, read_trials
from ropeteam.study.analysis.dataset import assembled, flow_of
from ropeteam.study.analysis.sources import source_at

ANSWERS = ("initial", "advice", "final", "truth")


@pytest.fixture
def saved(tmp_path):
    def saved(*lines):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "t.csv"

    return saved


def outcomes(file, **options):
    overall = measure_reliance(read_trials(file, **options), resamples=0).overall
    return overall.pl, overall.nl, overall.ps, overall.ns


def wide(pattern, tags=(1, 2), names=ANSWERS):
    header = ",".join(pattern.format(name, tag) for tag in tags for name in names)
    return f"participant,{header}", "a,x,y,y,y,x,y,y,x", "b,x,y,y,y,x,y,x,y"


@pytest.mark.parametrize(
    "pattern", ["{}{}", "{}_{}", "{1}_{0}", "Q{1} {0}", "{} ({})", "trial{1}.{0}", "{}{} (kg)"]
)
def test_a_row_for_each_participant_is_read_as_its_trials(saved, pattern):
    assert outcomes(saved(*wide(pattern))) == (2, 1, 0, 1)


def test_trials_may_have_names_and_their_columns_other_stems(saved):
    assert outcomes(saved(*wide("{}_{}", ("jar", "cow")))) == (2, 1, 0, 1)
    assert outcomes(saved(*wide("{}{}", ("", ".1")))) == (2, 1, 0, 1)
    file = saved(*wide("{}{}", names=("pre", "advice", "post", "truth")))
    with pytest.raises(BadInput, match="--columns initial=x"):
        outcomes(file)
    assert outcomes(file, columns={"initial": "pre", "final": "post"}) == (2, 1, 0, 1)


def test_no_trial_of_a_wide_table_is_lost_or_made_up(saved):
    header, *rows = wide("{}{}")
    with pytest.raises(BadInput, match="'initial2', and no 'truth'"):
        outcomes(saved(header.replace("truth2", "key2"), *rows))
    with pytest.raises(BadInput, match="row 2, trial 2, column 'final': '4o' is not a number"):
        outcomes(saved(header, "a,10,20,30,40,10,20,4o,40"))
    long = ["participant,initial,advice,final,truth,initial_rt,advice_rt,final_rt,truth_rt", rows[0]]
    assert outcomes(saved(*long)) == (1, 0, 0, 0)


def test_study_analyse_reads_a_wide_table_like_its_long_form(saved):
    header, *rows = wide("{}_{}")
    source = source_at(saved(f"{header},condition,trust", f"{rows[0]},c,4", f"{rows[1]},d,2"))
    assert (flow_of(source).analysed, flow_of(source).trials) == (2, 4)
    assert {name: each.level for name, each in assembled(source).measures.items()} == {"trust": "participant"}


NAMES = "Status,Finished,ResponseId,Progress"
WORDS = "Response Type,Finished,Response ID,Progress,Before?,advice,After?,truth,How much?"
OWN = f"{','.join(ANSWERS)},trust"
IN_WORDS = ["Survey Preview,True", "IP Address,True", "IP Address,False", "Spam,True"]
IN_CODES = ["1,1", "0,1", "0,0", "8,1"]


@pytest.mark.parametrize(
    ("headers", "states"),
    [
        ([f"{NAMES},{OWN}", WORDS, '"{""ImportId"":""status""}"'], IN_WORDS),
        ([f"{NAMES},{OWN}", WORDS], IN_CODES),
        ([f"{NAMES},{OWN}"], IN_WORDS),
        ([f"V1,V2,V3,V4,{OWN}", f"Status,Finished,ResponseID,IPAddress,{OWN}"], IN_CODES),
    ],
)
def test_previews_and_unfinished_responses_are_left_out_and_counted(saved, headers, states):
    file = saved(*headers, *(f"{state},R_{n},{n},x,y,y,y,{n}" for n, state in enumerate(states)))
    assert outcomes(file) == (1, 0, 0, 0)
    assert read_trials(file).skipped.items() >= {("previews", 1), ("unfinished responses", 1)}
    source = source_at(file)
    flow = flow_of(source)
    assert (flow.arrived, flow.finished, flow.unfinished) == (2, 1, {"unfinished": 1})
    assert list(assembled(source).measures) == ["trust"]


@pytest.mark.parametrize(
    ("yes", "no"), [("Y", "N"), ("T", "F"), ("TRUE", "FALSE"), ("Ja", "Nein"), ("1.0", "0.0")]
)
def test_yes_and_no_in_any_usual_spelling(saved, yes, no):
    rows = [f"a,c,{yes},{yes}", f"b,c,{no},{no}", f"c,c,,{yes}", f"d,c,NA,{yes}", f"e,c,RT,{yes}"]
    source = source_at(saved("participant,condition,excluded,agrees", *rows))
    assert flow_of(source).excluded == {"excluded": 1, "RT": 1}
    assert source.people.numbers["agrees"].tolist() == [1, 0, 1, 1, 1]
    assert outcomes(saved(f"participant,{','.join(ANSWERS)}", f"a,{no},yes,{yes},1")) == (1, 0, 0, 0)


def test_na_is_an_option_only_where_it_is_advised_or_true(saved):
    header = f"participant,{','.join(ANSWERS)}"
    assert outcomes(saved(header, "a,EU,NA,NA,NA", "b,NA,EU,NA,EU")) == (1, 0, 0, 1)
    assert outcomes(saved(header, "a,CAT,DOG,DOG,DOG", "b,CAT,DOG,NA,DOG")) == (1, 0, 0, 0)


def test_trials_that_are_marked_as_excluded_are_left_out(tmp_path):
    rows = [f"p{n},A,B,B,B,{mark}" for n, mark in enumerate(["", "no", "too_fast", "dropped", "yes"])]
    (file := tmp_path / "trials.csv").write_text(
        "\n".join(["participant,initial,advice,final,truth,excluded", *rows])
    )
    trials = read_trials(file)
    assert measure_reliance(trials).overall.participants == 2
    assert "Left out as excluded or unfinished: 3 trials." in trials.notes
    file.write_text("participant,initial,advice,final,truth,status\na,A,B,B,B,finished\nb,A,B,B,B,TIMED-OUT")
    assert measure_reliance(read_trials(file)).overall.participants == 1
