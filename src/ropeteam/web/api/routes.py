"""All parts of the API, in the order in which its reference lists them."""

from ropeteam.web.api import lessons, parts, people, plans, rooms, settings

API_ROUTERS = [
    *(rooms.router, rooms.commands, plans.router, settings.router, people.router, people.commands),
    *(parts.advice, parts.discussion, parts.facilitation, parts.team, parts.ballots, lessons.router),
]
