"""The page of a participant's screen."""

import asyncio
import hashlib
import secrets
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from ropeteam.store.participants import Participant
from ropeteam.study import enrolment
from ropeteam.study.conductor import Place
from ropeteam.study.design import Lobby
from ropeteam.study.questionnaire import Item
from ropeteam.study.trial_rooms import Backstage
from ropeteam.web.study.gate import PREFIX
from ropeteam.web.study.site import StudySite
from ropeteam.web.templating import render, rendered

_REDIRECT_WITHIN_SECONDS = 60
"""Someone who opens the link again later may want to withdraw, so they are not sent on."""
_KEY = secrets.token_bytes(16)


def mark_of(place: Place) -> str:
    """It differs once the page would. It is keyed, as a count of sealed events might tell the condition."""
    participant, seq = place.participant, place.room and place.room.seq
    # The room may have moved on since the rest of the place was worked out, so `seq` doesn't vouch for that.
    now = (participant.id, participant.position, seq, place.in_lobby, place.may_go_on, place.ends_at)
    return hashlib.blake2b(repr((now, place.is_slow)).encode(), key=_KEY, digest_size=8).hexdigest()


async def screen_page(site: StudySite, place: Place, *, is_update: bool = False) -> str:
    participant, screen, room, sitting = place.participant, place.screen, place.room, place.sitting
    design = site.study.design_of(participant)
    values: dict[str, Any] = {"title_of_study": design.title, "participant": participant, "screen": screen}
    if screen is None:
        return await render("study/end.html", **values, **await _ending(site, participant))
    passed, trial = place.screens[: participant.position], screen.trial
    stages_passed = next(number for number, stage in enumerate(design.stages) if stage is screen.stage)
    values |= {
        "is_update": is_update,
        "progress": (stages_passed + (trial.place / trial.of if trial else 0)) / len(design.stages),
        "instructions": [each.stage for each in passed if each.stage.kind == "instructions"],
        "may_go_on": place.may_go_on,
        "is_slow": place.is_slow,
        "sent": {"position": participant.position} | ({"tried": place.tried} if place.tried else {}),
        "in_lobby": place.in_lobby,
        "is_live": room is not None or isinstance(screen.stage, Lobby),
        # A lobby's count can return to an earlier one, so a stream that reconnects mustn't go by its mark.
        "mark": mark_of(place) if room else "",
        "items": _fields_of(screen.items),
    }
    if not (trial and room and sitting):
        return rendered("study/screen.html", **values)  # It takes less than handing it to a thread would.
    is_researcher = participant.is_preview and not await asyncio.to_thread(
        enrolment.is_from_prolific, site.study, participant
    )
    values |= {
        "is_researcher": is_researcher,
        "ends_at": place.ends_at,
        "pages": f"{PREFIX}/rooms/{room.id}",
        "api": f"{PREFIX}/api/rooms/{room.id}",
        "may_decide": screen.is_in_room,
        "is_owner": False,
        "activity": site.host.activity(room.id),
        "warm_up": site.warm_up,
    }

    def with_the_room() -> str:
        scene = room.for_member(participant.name).scene()
        shown = trial.kind.shown(Backstage(room).state, sitting, screen.phase)
        return rendered("study/screen.html", **values, **shown, scene=scene, view=scene.view)

    return await asyncio.to_thread(with_the_room)


@lru_cache(maxsize=1_000)
def _fields_of(items: tuple[Item, ...]) -> Markup:
    return Markup(rendered("study/questions.html", items=items))


async def _ending(site: StudySite, participant: Participant) -> dict[str, Any]:
    prolific = site.study.design.prolific  # A corrected code is also for those who began before it.
    code = None if participant.is_preview else prolific.codes.get(participant.status)  # type: ignore[call-overload]
    is_recruited = await asyncio.to_thread(enrolment.is_from_prolific, site.study, participant)
    return {
        "code": code,
        "link": f"{prolific.url}?{urlencode({'cc': code})}" if code and is_recruited else None,
        "redirects": site.conductor.clock() - participant.moved_at < _REDIRECT_WITHIN_SECONDS,
    }
