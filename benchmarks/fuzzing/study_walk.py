"""Taking participants through a study, with generated requests on every screen."""

import random
import re

from benchmarks.fuzzing.api_client import Request
from benchmarks.fuzzing.tours import ANA, TOURS, at
from ropeteam.study import enrolment
from ropeteam.study.design import conditions_of
from ropeteam.study.simulation import Person, read_traits

_STOPS = [stop for tour in TOURS.values() for stop in tour]
_STOPS += [
    at(ANA, "POST …/ballots/{ballot}/votes", {"stance": "abstain"}, ballot="$ballot"),
    at(ANA, "POST …/decisions", {"id": "$wait", "decision": "accept"}),
    at(ANA, "POST …/team/claims/{claim}", {}, claim="c1"),
] * 5  # These suit any study's room.
_BEHIND_THE_GATE = re.compile(r" /study/(?!$|live|api/(next|refuse|withdraw))")


class StudyWalk:
    """A preview may leave any screen, so it meets them all. Others stay until their task is over."""

    def __init__(self, served, client, effort):
        self._served, self._client, self._chance, self._effort = served, client, client.chance, effort
        self._study = served.study
        self._person = Person(read_traits(["attention=1"], self._study.design), random.Random(0), 0)
        self._seats, self._allowed, self._prolific_id = [], {}, "none"

    def preview(self, most_screens):
        browser, condition = self._browser(), list(conditions_of(self._study.design))[-1]
        browser.get(f"/enter/{self._served.token}")
        self._client.send(browser, Request("GET /dashboard/preview", {}, query={"condition": condition}))
        self._walk([browser], most_screens)

    def party(self, most_screens):
        lobby = self._study.design.lobby
        browsers = [self._browser() for _ in range(lobby.size if lobby else 1)]
        for browser in browsers:
            self._prolific_id = f"id{self._chance.getrandbits(32)}"
            ids = {"PROLIFIC_PID": self._prolific_id, "STUDY_ID": "s", "SESSION_ID": "t"}
            arrival = Request("GET /study/", {}, query=ids)
            self._generate(passer_by := self._browser(), arrival)
            self._generate(passer_by, Request("POST /study/api/refuse", {}))
            self._client.send(browser, arrival)
        self._walk(browsers, most_screens)
        self._research()
        self._generate(browsers[0], Request("POST /study/api/withdraw", {}))

    def _research(self):
        """The dashboard, over what the participants left."""
        for label in sorted(self._client.operations, reverse=True):  # Erasing comes last.
            if not label.split()[1].startswith("/study"):
                participant, room = self._chance.choice(self._seats or [("none", "none")])
                ids, known = {"participant": participant}, [each for seat in self._seats for each in seat]
                query = {
                    "condition": next(iter(conditions_of(self._study.design))),
                    "prolific_id": self._prolific_id,
                }
                body = {"room": room, "measure": "plan_quality", "value": 3}
                meant = Request(label, ids, body if label.startswith("POST") else None, query)
                self._generate(self._served.api, meant, known)

    def _walk(self, browsers, most_screens):
        for _ in range(most_screens):
            if not [browser for browser in browsers if self._screen(browser)]:
                break

    def _screen(self, browser):
        """False once they have ended."""
        page = self._client.send(browser, Request("GET /study/", {})) or ""
        participant = enrolment.holder_of(self._study, browser.cookies[f"ropeteam_{self._study.id}"])
        if participant is None or participant.status != "active":
            return False
        screen, position = self._study.screens_of(participant)[participant.position], participant.position
        if screen.is_in_room and (room := re.search(r"/study/(?:api/)?rooms/(\w+)", page)):
            self._seats += [] if participant.is_preview else [(participant.id, room[1])]
            for label in self._let_in(browser, room[1], screen, participant.condition):
                page = self._client.send(browser, Request("GET /study/", {})) or ""
                self._in_room(browser, label, {"room": room[1], "name": participant.name}, page)
        self._generate(browser, Request("GET /study/live", {}, query={"position": position}), times=0.1)
        answers = self._person.answers(screen.items, [])
        onward = Request("POST /study/api/next", {}, {"position": position, "answers": answers})
        if screen.items:
            self._generate(browser, onward, times=0.5)
        self._client.send(browser, onward)
        return True

    def _let_in(self, browser, room, screen, condition):
        """The operations that the gate allows on such a screen, found by trying them all once."""
        if (key := (screen.stage.task, screen.phase, condition)) not in self._allowed:
            self._allowed[key] = []
            for label in self._client.operations:
                if _BEHIND_THE_GATE.search(label):
                    ids = dict.fromkeys(re.findall(r"\{(\w+)\}", label), "none") | {"room": room}
                    self._client.send(browser, Request(label, ids), is_generated=True)
                    self._allowed[key] += [label] * ("{room}" in label and self._client.last_status != 403)
        return self._allowed[key]

    def _in_room(self, browser, label, ids, page):
        """A stop of a tour, with the ids that the page shows."""
        chance = self._chance
        stop = chance.choice([stop for stop in _STOPS if stop.operation == label.replace("/study", "")])
        for name in (*sorted(stop.ids.keys() - ids.keys()), "wait"):
            letter = {"step": "t"}.get(name, name[0])
            shown = sorted(map(int, re.findall(rf"\b{letter}(\d+)\b", page))) or [1]
            ids[name] = f"{letter}{chance.choice(shown) if name == 'step' else shown[-1]}"
        fields = stop.body and {key: ids["wait"] if it == "$wait" else it for key, it in stop.body.items()}
        meant = Request(label, ids, *((None, fields) if label.startswith("GET") else (fields,)))
        self._generate(browser, meant, re.findall(r'value="([^"]{1,40})"', page))
        self._client.send(browser, meant)

    def _generate(self, browser, meant, known=(), times=1):
        for _ in range(int(self._effort * times + self._chance.random())):
            self._client.send(browser, self._client.like(meant, known), is_generated=True)

    def _browser(self):
        browser = self._served.client()
        browser.headers["Origin"] = self._served.url
        return browser
