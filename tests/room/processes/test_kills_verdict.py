import pytest

from benchmarks.crashes.verdict import judged


@pytest.mark.sqlite_only
def test_the_kills_benchmark_sees_each_kind_of_harm():
    story = """launched -, asked payee0, acknowledged payee0, received payee0, paid payee0, killed -,
        launched -, server 1, killed -, launched -, asked payee0, acknowledged payee0, paid payee0,
        asked payee5, acknowledged payee5, paid payee5"""
    verdict = judged([tuple(mark.split()) for mark in story.split(",")])
    assert verdict["landed"] == {"paid": 1, "launched": 1}
    harms = ("made twice or more", "lost, so asked again", "rejected payments made", "never made")
    assert [verdict["counts"][harm] for harm in harms] == [1, 1, 1, 19]
