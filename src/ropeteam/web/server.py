"""Listening on a port, and stopping cleanly."""

import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from ropeteam.room.access import shared_database
from ropeteam.room.hosting.offer import Offer
from ropeteam.values.errors import BadInput
from ropeteam.web.address import Address, checked_url
from ropeteam.web.app import create_app
from ropeteam.web.site import Site

_GRACE_SECONDS = 5


class Listener(uvicorn.Server):
    """The port is taken at once, so a link to it can be handed out before serving starts."""

    def __init__(
        self, build: Callable[[Address], FastAPI], *, host: str, port: int, public_url: str | None
    ) -> None:
        public_url = public_url and checked_url(public_url, "--public-url", bare=True)
        self._socket = _listen(host, port)
        self.address = Address(host, self._socket.getsockname()[1], public_url)
        app = build(self.address)
        self.site: Site = app.state.site
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,  # Sign-in links hold tokens.
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    def serve_forever(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self.run(sockets=[self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.site.pulse.stop()  # Open streams would keep the server from ending.
        await super().shutdown(sockets)


class Server(Listener):
    def __init__(
        self, offer: Offer, *, host: str, port: int, public_url: str | None = None, webhook: str | None = None
    ) -> None:
        webhook = webhook and checked_url(webhook, "--webhook")
        super().__init__(
            lambda address: create_app(Site(offer, address, shared_database()), webhook),
            host=host,
            port=port,
            public_url=public_url,
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise BadInput(
            f"Can't listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None
    # Connections inherit this. Without it, each small reply waits for the client's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
