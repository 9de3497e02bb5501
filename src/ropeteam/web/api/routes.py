"""All parts of the API, in the order in which its reference lists them."""

from ropeteam.web.api import (
    advice,
    ballots,
    discussion,
    facilitation,
    history,
    lessons,
    people,
    permissions,
    plans,
    rooms,
    settings,
    team,
)

API_ROUTERS = [
    part.router
    for part in (
        *(rooms, plans, history, settings, people, permissions),
        *(advice, discussion, facilitation, team, ballots, lessons),
    )
]
