"""Posting the news of a wait to another service, signed as Standard Webhooks specifies."""

import asyncio
import json
from base64 import b64decode
from collections.abc import Sequence
from datetime import UTC, datetime

import httpx2
import standardwebhooks

from ropeteam.room.notifying.notifier import News
from ropeteam.values.errors import BadInput

_TIMEOUT_SECONDS = 10
_PREFIX = "whsec_"
_KEY_BYTES = range(24, 65)


class Webhook:
    name = "webhook"

    def __init__(self, url: str, secrets: Sequence[str] = ()) -> None:
        """Each secret signs each post, so that a receiver can move to a new one with no gap."""
        self._url = url
        self._signers = [standardwebhooks.Webhook(_key_of(each)) for each in secrets]

    async def send(self, news: News) -> bool:
        # Only ids and our own words: a program can read the rest with a token.
        body = json.dumps(
            {
                "event": "waiting",
                "room": news.view.room,
                "url": news.room_url,
                "waiting": [{"id": wait.id, "kind": wait.kind} for wait in news.view.waiting],
                "text": f"A Ropeteam room is waiting for a decision: {news.room_url}",
            }
        )
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": news.id,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if self._signers:
            headers["webhook-signature"] = " ".join(each.sign(news.id, now, body) for each in self._signers)
        async with await asyncio.to_thread(httpx2.AsyncClient, timeout=_TIMEOUT_SECONDS) as client:
            try:
                return (await client.post(self._url, content=body, headers=headers)).is_success
            except (httpx2.HTTPError, httpx2.InvalidURL):
                return False


def _key_of(secret: str) -> bytes:
    """The library would skip characters that aren't base64, and sign with whatever is left."""
    text = secret.removeprefix(_PREFIX).rstrip("=")
    try:
        key = b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) not in _KEY_BYTES:
        raise BadInput(
            f"--webhook-secret takes {_PREFIX} and then 24 to 64 random bytes in base64. "
            f'Make one with: echo "{_PREFIX}$(openssl rand -base64 32)"'
        )
    return key
