"""What all requests to one server share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated, cast

from fastapi import Depends, Request

from ropeteam.room.hosting.host import CONCURRENCY, host_for
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.warm_up import WarmUp
from ropeteam.room.notifying.notifier import Notifier, Receiver
from ropeteam.store.database import Database
from ropeteam.web.address import Address
from ropeteam.web.streams import Pulse
from ropeteam.web.templating import compile_templates


class Site:
    def __init__(
        self,
        offer: Offer,
        address: Address,
        database: Database,
        concurrency: int = CONCURRENCY,
        receivers: Sequence[Receiver] = (),
    ) -> None:
        self.offer, self.address, self.database, self._receivers = offer, address, database, receivers
        self.warm_up = WarmUp.if_local(offer.model(None))
        self.pulse = Pulse(self.database, lambda: self.warm_up.progress)
        self.host = host_for(self.database, offer, on_activity=self.pulse.beat, concurrency=concurrency)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """The work that goes on beside the requests."""
        notifier = Notifier(self.database, self.host.room, self.address.url, self._receivers)
        telling = asyncio.create_task(notifier.keep_telling()) if self._receivers else None
        await asyncio.to_thread(compile_templates)
        try:
            await self.host.go_on()
            yield
        finally:
            if telling:
                telling.cancel()
            await self.host.close()


async def _site(request: Request) -> Site:
    return cast(Site, request.app.state.site)


ThisSite = Annotated[Site, Depends(_site)]
