"""Noting each participant's request that the server fails, for the dashboard."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ropeteam.study.dashboard import note_fault
from ropeteam.study.responses import Fault
from ropeteam.values.errors import StoreError
from ropeteam.web.study.site import StudySite


class NoteFaults:
    def __init__(self, app: ASGIApp, site: StudySite) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status = 200

        async def send_and_watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_watch)
        except Exception as error:
            await self._note(scope, type(error).__name__)  # Its message may hold someone's words.
            raise
        if status >= 500:
            await self._note(scope, f"Status {status}")

    async def _note(self, scope: Scope, cause: str) -> None:
        site, participant = self._site, scope.get("state", {}).get("participant")
        route = f"{scope['method']} {scope.get('root_path', '')}{getattr(scope.get('route'), 'path', '')}"
        fault = Fault(at=site.conductor.clock(), cause=cause, route=route)
        try:
            if participant and await asyncio.to_thread(note_fault, site.study, participant.id, fault):
                return
        except StoreError:
            pass
        site.faults.append(fault)
