"""Sending requests that schemathesis made up, and judging the answers."""

import json
import re
import time
from collections import Counter, defaultdict
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import schemathesis
from hypothesis.errors import Unsatisfiable
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from benchmarks.fuzzing.faults import SLOW_SECONDS
from benchmarks.fuzzing.odd_values import drawn

_CHECKS = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
_WAIT_SECONDS = 60


class Request(NamedTuple):
    operation: str
    """As in `POST /api/rooms/{room}/undo`."""
    ids: dict[str, str]
    body: Any = None
    query: dict[str, Any] | None = None


class Client:
    def __init__(self, document, chance, oddities, faults, *, cases):
        """`cases` is how many requests schemathesis makes up for each operation that is asked for."""
        schema = schemathesis.openapi.from_dict(document, config=schemathesis.Config())
        self.operations = {each.ok().label: each.ok() for each in schema.get_all_operations()}
        self.chance, self.faults, self._oddities, self._most_cases = chance, faults, oddities, cases
        self.statuses, self.scripted = defaultdict(Counter), defaultdict(Counter)
        """By operation: for generated requests, and for those sent as written."""
        self.last, self.last_status = None, None
        self.slow = []
        """The client's and the server's CPU together, which may go on loading a library or on the solver."""
        self._cases = {}

    def like(self, meant, known):
        """A generated request. It takes some values from the one that was meant, and some from known ids."""
        chance, case = self.chance, self.chance.choice(self._cases_of(meant.operation))
        query = dict(case.query or {})
        query = _blend(query, meant.query, chance) if chance.random() < 0.3 or meant.query else {}
        ids = {
            name: self._id(meant.ids.get(name), made, known) for name, made in case.path_parameters.items()
        }
        body = case.body if isinstance(case.body, dict | list | str | int | float) else None
        if isinstance(body, dict) and meant.body is not None and chance.random() < 0.9:
            body = _blend(body, meant.body, chance)
        if isinstance(body, dict) and known and chance.random() < 0.2:
            texts = [name for name, value in body.items() if isinstance(value, str)]
            body = body | {name: chance.choice(known) for name in chance.sample(texts, min(len(texts), 1))}
        if body is not None and chance.random() < 0.6:
            body = self._oddities.changed(body, chance)
        if query and chance.random() < 0.4:
            query[name] = self._oddities.like(query[name := chance.choice(list(query))], chance)
        return Request(meant.operation, ids, body, query)

    def send(self, http, request, *, is_generated=False):
        """The response's JSON or text if it succeeded, and else None."""
        method, template = request.operation.split()
        operation, query = self.operations[request.operation], dict(request.query or {})
        if any(parameter.name == "wait" for parameter in operation.query):
            query.setdefault("wait", _WAIT_SECONDS)
        path = re.sub(r"\{(\w+)\}", lambda name: _quoted(request.ids[name[1]]), template)
        url = f"{path}?{urlencode(query, errors='surrogatepass')}"[:30_000]
        content = None if request.body is None else json.dumps(request.body)
        self.last = request
        began = time.process_time()
        response = self._response(http, method, url, content)
        if is_generated and (seconds := time.process_time() - began) > SLOW_SECONDS:
            self.slow.append(f"{seconds:.1f} s: {request!a:.300}")
        self.last_status = response.status_code
        (self.statuses if is_generated else self.scripted)[request.operation][response.status_code] += 1
        is_json = response.headers.get("content-type", "").startswith("application/json")
        if response.status_code >= 500:
            self.faults.add(
                f"{response.status_code} from {request.operation}", (response.text[:200], request)
            )
        elif not _is_stream(response):
            self._check(operation, response, request)
        if response.is_error:
            return None
        return response.json() if is_json else "" if _is_stream(response) else response.text

    def _response(self, http, method, url, content):
        with http.stream(
            method, url, content=content, headers={"Content-Type": "application/json"}
        ) as response:
            if _is_stream(response):
                next((line for line in response.iter_lines() if line.startswith(("data:", ":"))), None)
            else:
                response.read()
        return response

    def _check(self, operation, response, request):
        try:
            operation.Case(path_parameters=dict.fromkeys(request.ids, "id")).validate_response(
                response, _CHECKS
            )
        except FailureGroup as group:
            failure = group.exceptions[0]
            self.faults.add(f"{failure.title}: {request.operation}", (failure.message[:300], request))

    def _cases_of(self, label):
        if label not in self._cases:
            seed, operation = self.chance.getrandbits(32), self.operations[label]
            self._cases[label] = drawn(operation.as_strategy(), self._most_cases, seed)
            try:
                broken = operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)
                self._cases[label] += (
                    drawn(broken, self._most_cases // 4, seed) if self._most_cases > 3 else []
                )
            except (Unsatisfiable, schemathesis.errors.SchemathesisError):
                pass  # It takes nothing that could be wrong.
        return self._cases[label]

    def _id(self, meant, made, known):
        chance = self.chance
        if meant is not None and chance.random() < 0.9:
            return meant
        if known and chance.random() < (0.4 if meant else 0.85):
            return chance.choice(known)
        return chance.choice([str(made), self._oddities.text(chance, meant or "")[:2000]])

    def summary(self):
        totals = sum(self.statuses.values(), Counter())
        passed = {label for label, counts in self.statuses.items() if min(counts) < 400}
        shut = {label for label, counts in self.statuses.items() if counts.keys() <= {401, 403, 404}}
        missed = sorted(self.operations.keys() - passed - shut)
        return (
            f"{totals.total():,} generated requests and {sum(map(Counter.total, self.scripted.values())):,} "
            f"scripted ones. Statuses of the generated: {dict(sorted(totals.items()))}\n"
            f"{len(passed)} of {len(self.operations)} operations accepted a generated request, "
            f"and {len(shut)} were shut to the sender. The rest: {missed}"
        )


def _blend(made, meant, chance):
    """Mostly as meant, since rules turn away nearly all that is wholly made up."""
    share = chance.choice([0, 0.15, 0.4])
    return {
        **(meant or {}),
        **{name: value for name, value in made.items() if chance.random() < share},
    } or made


def _is_stream(response):
    return response.headers.get("content-type", "").startswith("text/event-stream")


def _quoted(part):
    """An id of nothing or of dots would be another route's path."""
    return quote(part if part.strip(".") else f"_{part}", safe="", errors="surrogatepass")
