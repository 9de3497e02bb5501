"""A ballot method or an intervention is added in one place, and the pages and the help follow."""

from collections import Counter

from typer.testing import CliRunner

import ropeteam.reliance
from ropeteam.cli.main import app
from ropeteam.group import counting
from ropeteam.reliance.advice import interventions
from tests.room.bank import RENT


def help_of(*command):
    return CliRunner().invoke(app, [*command, "--help"]).stdout


def test_a_new_ballot_method_is_offered_voted_in_and_counted(serve, monkeypatch):
    def first_choices(subject, terms, votes):
        [(winner, _)] = Counter(vote.ranking[0][0] for vote in votes).most_common(1)
        return counting.Count("chosen", (winner,))

    method = counting.BallotMethod("Plurality", "Only first choices count.", "ranking", first_choices)
    monkeypatch.setitem(counting.METHODS, "plurality", method)
    served = serve()
    room = served.open(RENT, planning="review")
    body = {"about": "options", "options": ["Oslo", "Rome"], "method": "plurality"}
    assert served.api.post(f"/api/rooms/{room}/ballots", json=body).status_code == 201
    page = served.api.get(f"/rooms/{room}/ballots").text
    assert "Only first choices count." in page and 'name="ranking.o2"' in page
    served.send(f"rooms/{room}/ballots/b1/votes", ranking=["Rome"])
    served.send(f"rooms/{room}/ballots/b1/close")
    assert "“Rome” was chosen." in served.api.get(f"/rooms/{room}/ballots").text
    assert "plurality" in help_of("ballot", "open")


def test_a_new_intervention_is_offered_exported_and_applied(serve, monkeypatch):
    def terse(question, advice):
        return ropeteam.reliance.Shown(answer=advice.answer, note="No more.")

    monkeypatch.setitem(interventions.INTERVENTIONS, "terse", None)  # So that both are taken out afterwards.
    monkeypatch.setitem(interventions.SUMMARIES, "terse", None)
    interventions.shipped("the answer alone")(terse)
    served = serve()
    room = served.open(RENT, planning="review")
    ropeteam.show(room).advice.ask("Why?", advice=ropeteam.reliance.Advice(answer="So"), intervention="terse")
    page = served.api.get(f"/rooms/{room}/advice").text
    assert "Terse: the answer alone" in page and "No more." in page
    assert ropeteam.reliance.terse is terse and "terse" in ropeteam.reliance.__all__
    assert "terse" in help_of("ask")
