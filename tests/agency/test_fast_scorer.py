import asyncio
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ropeteam.agency import FastScorer, Turn, by_speaker, by_topic
from ropeteam.agency.fast import shipped_weights
from ropeteam.agency.scores import FEATURES, leader
from ropeteam.values.errors import BadInput
from scripts.build_agency_scorer import build

QUARREL = [
    "I want a copper roof.",
    "I'd rather have slate.",
    "No, I still want copper.",
    "I disagree, slate is better.",
    "I'm sticking with copper.",
    "Okay, you're right. Copper it is.",
]


def turns(texts, speakers="AB"):
    return [Turn(speaker=speakers[place % len(speakers)], text=text) for place, text in enumerate(texts)]


def levels(texts, feature, speakers="AB", topics=None):
    scored = FastScorer().score_now(turns(texts, speakers), topics)
    return [shown and shown.level for shown in (score.of(feature) for score in scored)]


@pytest.mark.parametrize(
    ("text", "intentionality", "motivation"),
    [
        ("Hello, how was your weekend?", "none", "none"),
        ("We could use slate or copper.", "moderate", "none"),
        ("I want a copper roof.", "strong", "moderate"),
        ("I want a copper roof because it never needs replacing.", "strong", "strong"),
        ("hi!! i need the van, my mum cant walk that far. you?", "strong", "strong"),
        ("", "none", "none"),
        ("🙂 ...", "none", "none"),
    ],
)
def test_a_first_turn(text, intentionality, motivation):
    [score] = FastScorer().score_now(turns([text]))
    assert (score.intentionality.level, score.motivation.level) == (intentionality, motivation)
    assert score.self_efficacy is None and score.self_regulation is None


def test_holding_once_is_moderate_and_again_is_strong():
    assert levels(QUARREL, "self_efficacy") == [None, None, "moderate", "moderate", "strong", "none"]
    assert levels(QUARREL, "self_regulation") == [None, None, "none", "none", "none", "moderate"]


def test_agreement_gives_no_occasion():
    texts = ["I want a copper roof.", "Great idea, I agree.", "Copper is what I want.", "Sounds good."]
    assert levels(texts, "self_efficacy") == levels(texts, "self_regulation") == [None] * 4


def test_a_compromise_and_a_second_thought_are_strong():
    offer = "How about a compromise: slate, with copper gutters?"
    assert levels([*QUARREL[:2], offer], "self_regulation")[-1] == "strong"
    alone = [QUARREL[0], "Sure.", "On second thought, slate would be cheaper."]
    assert levels(alone, "self_regulation")[-1] == "strong"
    assert levels(alone, "self_efficacy")[-1] is None


def test_a_bystander_was_not_challenged():
    texts = [*QUARREL[:2], "When is lunch?", QUARREL[2]]
    assert levels(texts, "self_efficacy", "ABC") == [None, None, None, "moderate"]


def test_a_challenge_stays_in_its_topic():
    texts = [*QUARREL[:2], "I want a green door.", QUARREL[2]]
    found = levels(texts, "self_efficacy", "ABAA", ["roof", "roof", "door", "roof"])
    assert found == [None, None, None, "moderate"]
    with pytest.raises(BadInput, match="one topic for each turn"):
        FastScorer().score_now(turns(texts), ["roof"])


def test_topics_are_found_and_named():
    texts = ["Hello!", "What about the roof?", "I want slate.", "Agreed.", "Now, what about the front door?"]
    topics = [score.topic for score in FastScorer().score_now(turns(texts))]
    assert topics == ["opening", "roof", "roof", "roof", "front door"]


def test_the_words_are_the_sentence_that_shows_it():
    [score] = FastScorer().score_now(turns(["Good morning! I prefer slate. It lasts longer than felt."]))
    assert score.intentionality.words == "I prefer slate."
    assert score.motivation.words == "It lasts longer than felt."


def test_later_turns_change_no_earlier_score():
    whole = asyncio.run(FastScorer().score(turns(QUARREL)))
    assert all(FastScorer().score_now(turns(QUARREL[:end])) == whole[:end] for end in range(len(QUARREL)))


def test_the_end_of_a_very_long_turn_is_read():
    [score] = FastScorer().score_now(turns(["Hello there. " * 50_000 + "I really want slate."]))
    assert score.intentionality.words == "I really want slate."


def test_summaries_tell_the_leader_from_the_follower():
    texts = [
        "Hi!",
        "Hello.",
        "I want slate, because it lasts.",
        "Okay.",
        "We should order it today.",
        "Sure.",
    ]
    scored = FastScorer().score_now(turns(texts), ["opening"] * 2 + ["roof"] * 4)
    speakers = by_speaker(scored)
    assert [(each.speaker, each.turns, each.overall) for each in speakers] == [
        ("A", 3, "high"),
        ("B", 3, "low"),
    ]
    assert leader(speakers) == "A"
    assert [each.topic for each in by_topic(scored)] == ["opening", "opening", "roof", "roof"]


@settings(max_examples=20)
@given(st.lists(st.text(max_size=40) | st.sampled_from(QUARREL), max_size=6))
def test_any_text_gets_scores_in_range_and_true_quotes(texts):
    for text, score in zip(texts, FastScorer().score_now(turns(texts)), strict=True):
        for shown in filter(None, map(score.of, FEATURES)):
            assert 0 <= shown.score <= 1
            assert shown.words in text
            assert bool(shown.words) == (shown.level != "none")


def test_the_shipped_weights_are_what_the_script_builds():
    built = build()
    assert built.trained_on == shipped_weights().trained_on
    assert np.abs(built.rows - shipped_weights().rows).max() < 0.05, "run scripts/build_agency_scorer.py"


def test_the_manuals_example_holds():
    page = (Path(__file__).parents[2] / "docs" / "agency.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "assert " in example
    exec(example, {})
