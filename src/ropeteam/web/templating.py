"""Rendering templates. Whatever people, models and tools wrote stays text."""

import asyncio
import json
import re
import time
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import HTMLResponse

from ropeteam.group.counting import METHODS
from ropeteam.group.delegation.cells import days_as_text
from ropeteam.reliance.advice.interventions import SUMMARIES
from ropeteam.room.advice.rules import DEFAULT_INTERVENTION
from ropeteam.room.rules.step_changes import details_as_text, types_of
from ropeteam.room.views import card
from ropeteam.room.views.wording import COVERAGE, is_made_up, origin_words, purpose_of
from ropeteam.text.results import as_text, structured
from ropeteam.text.speakers import OWNER
from ropeteam.text.words import capital, counted, printable
from ropeteam.values.base import Json
from ropeteam.web.assets import STATIC

_MOST_COLUMNS = 12

# Changes to the renderer's own tags. A tag in the text has been escaped by then.
_RETAGGING = {
    "<a href=": '<a rel="noopener noreferrer nofollow" target="_blank" href=',
    "<h[1-6]>": "<p><strong>",  # A reply must not pose as a part of the page.
    "</h[1-6]>": "</strong></p>",
    "<table>": '<div class="scroll" tabindex="0" role="group" aria-label="Table"><table>',
    "</table>": "</table></div>",
    '(<t[hd]) style="text-align:': r'\1 class="align-',  # The security policy allows no inline style.
}

_owner_name = ContextVar[str | None]("owner_name", default=None)
"""For `ui.name`, since an imported macro sees none of its page's values."""

_markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "lheading"])
_markdown.validateLink = lambda url: url.lower().startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]


async def render(template: str, **values: Any) -> str:
    return await asyncio.to_thread(lambda: rendered(template, **values))


async def page(template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(await render(template, **values))


def rendered(template: str, **values: Any) -> str:
    _owner_name.set(values.pop("owner_name", None))
    return _environment.get_template(template).render(values)


def compile_templates() -> None:
    """It takes a moment, which the first visit to each page would otherwise wait for."""
    for template in _environment.list_templates():
        _environment.get_template(template)


def _as_html(text: str) -> Markup:
    html = _markdown.render(printable(text))
    for tag, ours in _RETAGGING.items():
        html = re.sub(tag, ours, html)
    return Markup(html)


@lru_cache(maxsize=1_000)
def _as_prose(text: str) -> Markup:
    """A study's own text, which was wrapped in an editor, and which everyone is shown."""
    return Markup(str(_as_html(text)).replace("<br>\n", " "))


def _label(name: object) -> str:
    """Both card_number and cardNumber read as "Card number"."""
    words = str(name).replace("_", " ")
    if re.fullmatch(r"[a-z]{2,}([A-Z][a-z]+)+", words):
        words = re.sub("(?=[A-Z])", " ", words).lower()
    return capital(words)


def _columns_of(value: Json) -> list[str]:
    """The headings under which a list of records reads as a table. Anything else has no headings."""
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        return []
    columns = list(dict.fromkeys(key for row in value if isinstance(row, dict) for key in row))
    return columns if len(columns) <= _MOST_COLUMNS else []


def _choices_of(schema: dict[str, Any]) -> list[str]:
    options = [each for each in (schema, *schema.get("anyOf", ())) if isinstance(each, dict)]
    listed = [as_text(value) for option in options for value in option.get("enum", ()) if value is not None]
    return listed or (["true", "false"] if types_of(schema) == {"boolean"} else [])


def _moment(at: float | str | datetime) -> datetime:
    if isinstance(at, str):
        return datetime.fromisoformat(at)
    return at if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("ropeteam.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: printable(value) if type(value) is str else value,
)
_environment.globals |= {
    "STATIC": STATIC,
    "is_update": False,
    "in_study": False,
    "now": time.time,
    "owner_name": _owner_name.get,
    "card": card,
    "COVERAGE": COVERAGE,
    "BALLOT_METHODS": METHODS,
    "INTERVENTIONS": SUMMARIES,
    "DEFAULT_INTERVENTION": DEFAULT_INTERVENTION,
}
_environment.filters |= {
    "as_text": as_text,
    "called": lambda member: (member == OWNER and _owner_name.get()) or member,
    "capital": capital,
    "choices": _choices_of,
    "columns": _columns_of,
    "counted": counted,
    "days_as_text": days_as_text,
    "details_as_text": details_as_text,
    "json": lambda value, indent=None: json.dumps(value, indent=indent, ensure_ascii=False),
    "label": _label,
    "markdown": _as_html,
    "moment": _moment,
    "origin_words": origin_words,
    "is_made_up": is_made_up,
    "record_words": card.record_words,
    "value_text": card.value_text,
    "as_fields": lambda arguments: {name: as_text(value) for name, value in arguments.items()},
    "prose": _as_prose,
    "purpose": purpose_of,
    "structured": structured,
    "types": types_of,
}
