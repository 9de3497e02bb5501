"""What all requests to one server share."""

from typing import Annotated, cast

from fastapi import Depends, Request

from ropeteam.room.hosting.host import CONCURRENCY, host_for
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.warm_up import WarmUp
from ropeteam.store.database import Database
from ropeteam.web.address import Address
from ropeteam.web.pulse import Pulse


class Site:
    def __init__(
        self, offer: Offer, address: Address, database: Database, concurrency: int = CONCURRENCY
    ) -> None:
        self.offer, self.address, self.database = offer, address, database
        self.warm_up = WarmUp.if_local(offer.model(None))
        self.pulse = Pulse(self.database, lambda: self.warm_up.progress)
        self.host = host_for(self.database, offer, on_activity=self.pulse.beat, concurrency=concurrency)


async def _site(request: Request) -> Site:
    return cast(Site, request.app.state.site)


ThisSite = Annotated[Site, Depends(_site)]
