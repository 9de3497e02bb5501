"""Listening on a port, and stopping cleanly."""

import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI

from ropeteam.monitoring.logger import Logger
from ropeteam.room.access import shared_database
from ropeteam.room.hosting.host import CONCURRENCY
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.worker import exit_if_stuck
from ropeteam.room.notifying.channel import channels_for
from ropeteam.room.notifying.notifier import Receiver
from ropeteam.values.errors import BadInput
from ropeteam.web.address import Address, checked_network, checked_url
from ropeteam.web.app import create_app
from ropeteam.web.site import Site

_GRACE_SECONDS = 5
_BACKLOG = 4096
_KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, or they would send on one that we are closing."""

_logger = Logger(__name__)


class Listener(uvicorn.Server):
    """The port is taken at once, so a link to it can be handed out before serving starts."""

    def __init__(
        self,
        build: Callable[[Address], FastAPI],
        *,
        host: str,
        port: int,
        public_url: str | None = None,
        trusted_proxies: Sequence[str] = (),
    ) -> None:
        proxies = [checked_network(proxy, "--trusted-proxy") for proxy in trusted_proxies]
        public_url = public_url and checked_url(public_url, "--public-url", bare=True)
        self._socket = listen(host, port)
        self.address = Address(host, self._socket.getsockname()[1], public_url)
        app = build(self.address)
        self.site: Site = app.state.site
        self._closing = AsyncExitStack()
        config = uvicorn.Config(
            app,
            lifespan="off",  # Uvicorn would turn the errors of `Site.serving` into a traceback and exit 3.
            log_config=None,
            access_log=False,  # Sign-in links hold tokens.
            server_header=False,
            ws="none",
            # psycopg can't run on the loop that Windows has by default.
            loop="asyncio:SelectorEventLoop" if self.site.database.is_postgresql else "auto",
            forwarded_allow_ips=proxies or None,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    def serve_forever(self) -> None:
        with self._socket:
            self.run(sockets=[self._socket])

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """The first signal stops the server cleanly, and a Ctrl-C after it ends the process at once."""
        if not self.should_exit:
            exit_if_stuck()
        elif sig == signal.SIGINT:
            signal.signal(sig, signal.SIG_DFL)
            signal.raise_signal(sig)
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self._closing.enter_async_context(self.site.serving())
        await super().startup(sockets)
        _logger.info("Listening", host=self.address.host, port=self.address.port)
        if self.address.is_exposed:
            _logger.warning("Other machines can reach this server over plain HTTP. Put HTTPS in front of it.")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _logger.info("Stopping")
        self.site.pulse.stop()  # Open streams would keep the server from ending.
        self.site.host.stop()
        async with self._closing:
            await super().shutdown(sockets)


class Server(Listener):
    def __init__(
        self,
        offer: Offer,
        *,
        webhook: str | None = None,
        webhook_secrets: Sequence[str] = (),
        notify: Sequence[str] = (),
        concurrency: int = CONCURRENCY,
        **listening: Any,
    ) -> None:
        receivers = [*channels_for(notify), *_webhook(webhook, webhook_secrets)]
        super().__init__(
            lambda address: create_app(Site(offer, address, shared_database(), concurrency, receivers)),
            **listening,
        )
        if notify and not self.address.public_url:
            _logger.warning("Links in notifications may open only on this machine. Give --public-url.")


def _webhook(url: str | None, secrets: Sequence[str]) -> list[Receiver]:
    if not url:
        if secrets:
            raise BadInput("--webhook-secret signs the posts of --webhook. Give that too, or neither.")
        return []
    from ropeteam.room.notifying.webhook import Webhook

    webhook = Webhook(checked_url(url, "--webhook"), secrets)
    if not secrets:
        _logger.warning("The webhook's posts aren't signed. Set ROPETEAM_WEBHOOK_SECRET.")
    return [webhook]


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_BACKLOG
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise BadInput(
            f"Can't listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None
    # Connections inherit this. Without it, each small reply waits for the client's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
