"""Reading a page's commands, and filling in their fields by chance."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Mapping
from html import unescape
from typing import NamedTuple

_COMMAND = re.compile(
    r'<(form|button) id="([^"]+)"[^>]* data-send="(\w+) ([^"]+)" data-body="([^"]*)"([^>]*)>(.*?)</\1>',
    re.DOTALL,
)
_RADIO = re.compile(r'<input (?=[^>]*type="radio")(?=[^>]*name="([^"]+)")(?=[^>]*value="([^"]*)")')
_TEXT = re.compile(r'<(input(?! type="radio")|textarea) name="([^"]+)"')
_SELECT = re.compile(r'<select name="([^"]+)"')


class Command(NamedTuple):
    id: str
    method: str
    path: str
    body: str
    reloads: bool
    html: str


def commands_on(html: str) -> list[Command]:
    return [
        Command(id, method, unescape(path), unescape(body), 'data-then="reload"' in more, inside)
        for _, id, method, path, body, more, inside in _COMMAND.findall(html)
    ]


def choices_in(html: str) -> dict[str, list[str]]:
    choices = defaultdict(list)
    for name, value in _RADIO.findall(html):
        choices[unescape(name)].append(unescape(value))
    return choices


def filled(command: Command, right: Mapping[str, str], chance: random.Random) -> dict:
    """The command's body, as web/static/fields.js makes it. `right` has the answers to the checks."""
    fields = {name: chance.choice(values) for name, values in choices_in(command.html).items()}
    for tag, name in _TEXT.findall(command.html):
        number = str(chance.randint(100, 1_500))
        fields[name] = number if tag == "input" else f"These are simulated words, number {number}."
    places = _SELECT.findall(command.html)
    fields |= {name: str(place) for place, name in enumerate(chance.sample(places, len(places)), 1)}
    for text, answer in right.items():
        if (at := command.html.find(text)) >= 0:
            fields[_RADIO.search(command.html, at)[1]] = answer
    body = json.loads(command.body)
    for field, value in fields.items():
        name, _, key = field.partition(".")
        body[name] = {**body.get(name, {}), key: value} if key else value
    return body
