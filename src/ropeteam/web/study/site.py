"""What all requests to a study's server share, and which participant sends one."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ropeteam.models.spec import load_model
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.warm_up import WarmUp
from ropeteam.room.refusals import Outdated
from ropeteam.store.participants import Participant
from ropeteam.study import enrolment, erasure
from ropeteam.study.conductor import Conductor
from ropeteam.study.study import Fault, Study
from ropeteam.study.tasks.kind import kind_of
from ropeteam.study.trial_rooms import CappedModel
from ropeteam.values.model import Model
from ropeteam.web.address import Address
from ropeteam.web.rates import vouch
from ropeteam.web.site import Site
from ropeteam.web.visitors import keep_in_cookie

PREFIX = "/study"
_FAULTS_KEPT = 100


@dataclass(frozen=True, kw_only=True)
class _StudyOffer(Offer):
    study: Study
    live: Model

    def model_object(self, room: str) -> Model:
        return CappedModel(self.live, self.study, room)

    @property
    def own_queue(self) -> str:
        return f"study {self.study.id}"


class StudySite(Site):
    def __init__(self, study: Study, model: str | Model, address: Address) -> None:
        live = load_model(model) if isinstance(model, str) else model
        plain = Offer.of(models=[live])
        offer = _StudyOffer(plain.toolsets, plain.models, only_study=study.id, study=study, live=live)
        super().__init__(offer, address, study.database)
        # Even a hosted model is asked, since a fault that participants find first costs their trials.
        self.warm_up = WarmUp(
            model if isinstance(model, str) and study.design.live_calls else None,
            with_embedder=any(kind_of(stage.task).needs_embedder for stage in study.design.task_stages),
        )
        self.study, self.conductor = study, Conductor(study, self.host)
        self.faults = deque[Fault](maxlen=_FAULTS_KEPT)
        """Those that can't be stored with a participant."""
        self.cookie = f"ropeteam_{study.id}"

    async def participant_of(self, request: Request) -> Participant | None:
        token = request.cookies.get(self.cookie, "")
        participant = (
            await self.database.look_up(lambda: enrolment.holder_of(self.study, token)) if token else None
        )
        if participant:
            vouch(request.scope, participant.id)
            request.state.participant = participant
        return participant

    def send_in(self, token: str) -> Response:
        """To their screen, with the token in a cookie."""
        response = RedirectResponse(f"{PREFIX}/?back", 303)
        keep_in_cookie(response, self, self.cookie, token)
        return response

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        async with super().serving():
            await self._erase_what_is_due()
            self.warm_up.start()
            yield
            await self._erase_what_is_due()

    async def _erase_what_is_due(self) -> None:
        await erasure.erase_previews(self.study, self.host, self.conductor.clock())
        await erasure.erase_due_rooms(self.study, self.host)


async def _study_site(request: Request) -> StudySite:
    return cast(StudySite, request.app.state.site)


ThisStudy = Annotated[StudySite, Depends(_study_site)]


async def _participant(request: Request, site: ThisStudy) -> Participant:
    """A page says whom it was made `for`, since another tab may have brought someone else's cookie since."""
    participant = await site.participant_of(request)
    if participant is None:
        raise HTTPException(401, "Open the study's link to begin or to carry on. The study needs cookies.")
    if request.query_params.get("for", participant.id) != participant.id:
        raise Outdated("Someone else has opened the study in this browser. Open your own link again.")
    return participant


Arrived = Annotated[Participant, Depends(_participant)]
