from ropeteam.models.scripted import ScriptedModel
from ropeteam.text.results import excerpt, excerpts, was_cut


def test_a_list_is_cut_between_items_and_says_so():
    assert (
        excerpt([{"n": n} for n in range(1000)], 25)
        == '[{"n": 0}, {"n": 1}] [cut: the first 2 of 1,000 items]'
    )


def test_short_values_stay_whole_beside_a_huge_one():
    huge, short = excerpts(["x" * 5000, "short"], 100)
    assert (huge, short) == ("x" * 95 + " [cut: the first 95 of 5,000 characters]", "short")


def test_only_what_overflows_the_model_counts_as_cut():
    assert [was_cut("x" * size, ScriptedModel()) for size in (1000, 1_000_000)] == [False, True]


def test_an_empty_list_is_cut_like_any_text_once_the_limit_is_used_up():
    assert excerpts([[], []], 0) == [" [cut: the first 0 of 2 characters]"] * 2
