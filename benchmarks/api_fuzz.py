"""schemathesis against real servers on loopback: the HTTP API, the pages, and a study of each template.

A fault is a status of 500 or more, an error in the log, an answer that the OpenAPI document doesn't describe,
a room that broke off, or one that a fresh server can't show.
"""

import argparse
import random
import re
from contextlib import ExitStack
from itertools import product

from fastapi import FastAPI, Response
from fastapi.routing import APIRoute, Mount, iter_route_contexts

from benchmarks.fuzzing.api_client import Client, Request
from benchmarks.fuzzing.faults import Faults
from benchmarks.fuzzing.odd_values import Oddities
from benchmarks.fuzzing.room_walk import RoomWalk
from benchmarks.fuzzing.sandbox import Obliging, sandbox, serving
from benchmarks.fuzzing.study_walk import StudyWalk
from benchmarks.fuzzing.tours import TOURS
from ropeteam.study.design_file import TEMPLATES, new_study
from tests.web.serving import InThread
from tests.web.study_serving import ServedStudy

_STUDY_PATH = re.compile(r"/$|/study/|/dashboard|/api/participants/")
_SHOWN = ("/api/rooms/{room}", "/rooms/{room}", "/rooms/{room}/history", "/api/rooms/{room}/history.json")


def fuzz_rooms(seed, tours, *, rounds, effort, cases):
    """The client, with its counts and faults."""
    with serving(InThread(Obliging())) as served:
        client = _client(_document(served), seed, cases)
        walk = RoomWalk(served, client, effort)
        with client.faults.from_the_log(lambda: client.last):
            for number, name in product(range(rounds), tours):
                walk.tour(name, untouched=number / rounds)
    with serving(InThread(Obliging())) as fresh, client.faults.from_the_log(lambda: client.last):
        for room in walk.rooms:
            for path in _SHOWN:
                if client.send(fresh.api, Request(f"GET {path}", {"room": room})) is None:
                    client.faults.add("a room can't be shown any more", client.last)
    return client


def fuzz_studies(seed, folder, templates, *, effort, cases):
    client = None
    for number, template in enumerate(templates):
        new_study(folder / f"study-{number}", template)
        with serving(ServedStudy(folder / f"study-{number}", Obliging())) as served:
            client = client or _client(_of_a_study(_document(served)), seed, cases)
            walk = StudyWalk(served, client, effort)
            with client.faults.from_the_log(lambda client=client: client.last):
                walk.preview(most_screens=30)
                walk.party(most_screens=14)
    return client


def _client(document, seed, cases):
    return Client(document, random.Random(seed), Oddities(seed, 10 * cases), Faults(), cases=cases)


def _document(served):
    """The server's OpenAPI document, with the routes that it leaves out: pages, and those of a study."""
    rest, own = FastAPI(), served.api.get("/openapi.json").json()
    for path, route in _routes(served.server.config.app):
        if path not in own["paths"] and route.methods != {"HEAD"}:
            unjudged = {"response_class": Response, "responses": {"default": {"description": "Anything"}}}
            rest.add_api_route(path, route.endpoint, methods=route.methods, response_model=None, **unjudged)
    more = rest.openapi()
    schemas = more["components"].get("schemas", {}) | own["components"]["schemas"]
    return own | {
        "paths": more["paths"] | own["paths"],
        "components": own["components"] | {"schemas": schemas},
    }


def _routes(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        if isinstance(route.original_route, APIRoute):
            yield prefix + route.path, route
        elif isinstance(route.original_route, Mount) and isinstance(route.app, FastAPI):
            yield from _routes(route.app, route.path)


def _of_a_study(document):
    paths = document["paths"]
    return document | {"paths": {path: paths[path] for path in paths if _STUDY_PATH.match(path)}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=6, help="how often each tour of a room is made")
    parser.add_argument("--studies", type=int, default=1, help="how often each template is gone through")
    parser.add_argument("--cases", type=int, default=16, help="valid requests made up for each operation")
    parser.add_argument("--postgresql", action="store_true", help="start a PostgreSQL server, and use it")
    options = parser.parse_args()
    with ExitStack() as stack:
        database = None
        if options.postgresql:
            from tests.postgres import Cluster

            database = stack.enter_context(Cluster()).new_database()
        folder, size = stack.enter_context(sandbox(database)), {"effort": 4, "cases": options.cases}
        clients = {}
        if options.rounds:
            clients["Rooms"] = fuzz_rooms(options.seed, TOURS, rounds=options.rounds, **size)
        if options.studies:
            clients["Studies"] = fuzz_studies(options.seed, folder, TEMPLATES * options.studies, **size)
    for name, client in clients.items():
        print(f"{name}: {client.summary()}", *client.slow, client.faults, sep="\n")
    raise SystemExit(any(client.faults.counts for client in clients.values()))


if __name__ == "__main__":
    main()
