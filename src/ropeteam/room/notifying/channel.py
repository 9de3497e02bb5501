"""Sending the news of a wait to people, in Slack, Telegram, ntfy, mail or any other service of Apprise."""

import asyncio
import logging
from collections.abc import Sequence

from ropeteam.room.notifying.message import TITLE, message_for
from ropeteam.room.notifying.news import News
from ropeteam.tools.threads import run_function
from ropeteam.values.errors import BadInput


def channels_for(urls: Sequence[str]) -> list["Channel"]:
    return [Channel(url, number) for number, url in enumerate(urls, 1)]


class Channel:
    """One URL, so that trying it again repeats nothing at the others."""

    def __init__(self, url: str, number: int) -> None:
        import apprise

        logging.getLogger("apprise").propagate = False  # Its lines quote parts of the URL.
        # With no images, since each reader's app would fetch them from GitHub.
        asset = apprise.AppriseAsset(
            app_id="Ropeteam", app_desc="Ropeteam", app_url="", image_url_mask="", image_url_logo=""
        )
        if (service := apprise.Apprise.instantiate(url, asset)) is None:
            raise BadInput(
                f"URL {number} of --notify names no service that Apprise can use here, or lacks a part that "
                "its service needs. It is not shown, since it may hold a secret. "
                "`apprise --dry-run -vv -b test URL` says what is wrong."
            )
        self.name = f"{number} ({service.service_name})"
        self._apprise = apprise.Apprise(service, asset)
        self._in_use = asyncio.Lock()  # A service keeps its own pace, and isn't safe in two threads.

    async def send(self, news: News) -> bool:
        if news.is_of_a_study:
            return True  # It waits for a participant, whose words must go nowhere.
        async with self._in_use:
            # Told that the body is text, Apprise escapes it for services that take HTML or Markdown.
            return bool(
                await run_function(lambda: self._apprise.notify(message_for(news), TITLE, body_format="text"))
            )
