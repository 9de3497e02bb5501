"""All parts of the API, in the order in which its reference lists them."""

from ropeteam.web.api import handles, lessons, people, plans, rooms, settings

API_ROUTERS = [
    *(rooms.router, rooms.commands, plans.router, settings.router, people.router, people.commands),
    *(
        handles.advice,
        handles.discussion,
        handles.facilitation,
        handles.team,
        handles.ballots,
        lessons.router,
    ),
]
