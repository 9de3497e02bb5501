"""One gate: its tools, and a room for each caller, which a later gate with the same terms finds again."""

import asyncio
import hashlib
import math
import re
import time
from collections import Counter
from collections.abc import Sequence
from datetime import date

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.access import shared_database
from ropeteam.room.gate import answers
from ropeteam.room.gate.answers import Answer
from ropeteam.room.gate.events import GateOpened
from ropeteam.room.gate.plans import PLAN_TOOL, Proposal
from ropeteam.room.gate.session import Session, Waiter
from ropeteam.room.handle import Handle
from ropeteam.room.log import Log
from ropeteam.room.notifying.notifier import Receiver, tell
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.store import logs
from ropeteam.store.database import Database
from ropeteam.text.documents import checked, validated
from ropeteam.text.words import near_miss, printable
from ropeteam.tools.toolbox import Toolbox
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput, OverBudget, StoreError, ToolUnavailable
from ropeteam.values.model import Model
from ropeteam.values.settings import Settings
from ropeteam.values.tool import Call, ToolSpec, tools_named

DEFAULT_CALLER = "agent"
HOLD_SECONDS = 45.0
SERVE_URL = "http://127.0.0.1:8000"
IDLE_SECONDS = 60 * 60
"""A caller that comes back after this long gets a new room, unless something waits in its last."""
_WAITING_SECONDS = 7 * 86_400
_MOST_OTHER_ROOMS = 5
_LONGEST_CALLER = 80
_LAST_NEWS_SECONDS = 1.0


class Sessions:
    """Its methods belong to one event loop."""

    def __init__(
        self,
        *,
        tools: opening.Tools = (),
        mcp: opening.Files = (),
        request: str | None = None,
        policy: opening.File | None = None,
        reviewer: str | Model | None = None,
        hold: float = HOLD_SECONDS,
        url: str = SERVE_URL,
        receivers: Sequence[Receiver] = (),
    ) -> None:
        if not 0 <= hold < math.inf:
            raise BadInput(f"The hold is a number of seconds from 0 up, not {hold}.")
        self._sources, functions = opening.gather_tools(tools, None, mcp)
        self._request = opening.as_request(request, None) if request and request.strip() else ""
        self._policy, self._hold, self.url = opening.as_policy(policy), hold, url.rstrip("/")
        self._bench = Workbench(self._sources, functions)
        self._reviewer, self._bench.given_reviewer = opening.as_reviewer(reviewer)
        self._sessions: dict[str, Session] = {}
        self._receivers, self._tellings = receivers, set[asyncio.Task[None]]()
        self._is_closed = False
        self._joining = asyncio.Lock()
        self._named: tuple[tuple[ToolSpec, ...], dict[str, ToolSpec]] = ((), {})

    @property
    def toolbox(self) -> Toolbox:
        return self._bench.toolbox

    @property
    def offered(self) -> dict[str, ToolSpec]:
        """By the agent's names for them: bare where that is unique, and else with the server's in front."""
        if (specs := self.toolbox.specs) is not self._named[0]:
            counts, named = Counter([PLAN_TOOL, *(each.bare_name for each in specs)]), {}
            for each in specs:
                name = each.bare_name
                while counts[name] > 1 or name in named or (name != each.bare_name and name in counts):
                    # Model providers take only these characters.
                    name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', each.server or 'own')}_{name}"
                named[name] = each
            self._named = specs, named
        return self._named[1]

    async def open(self) -> None:
        """Start the servers, and check the policy against their tools. No room opens before a call."""
        await self.toolbox.open()
        self._policy = await asyncio.to_thread(opening.fitted_policy, self._policy, self.toolbox)

    async def call(self, caller: str, name: str, arguments: Json, waiter: Waiter) -> Answer:
        if self._is_closed:
            return answers.refused("The gate is closed.")
        try:
            return await self._answer(caller, name, checked(arguments, "The call"), waiter)
        except NoSuchRoom:
            self._sessions.pop(caller, None)
            note = "A person has deleted the room. A further call opens another."
            return Answer(status="unknown", note=note)
        except (BadInput, ToolUnavailable, OverBudget) as error:
            return answers.refused(str(error))
        except StoreError as error:
            return Answer(status="unknown", note=f"The gate can't tell what became of the call. {error}")

    async def session(self, caller: str) -> Session:
        if caller not in self._sessions:
            async with self._joining:
                if caller not in self._sessions:
                    self._sessions[caller] = await asyncio.to_thread(self._join, caller)
        return self._sessions[caller]

    async def close(self) -> None:
        """Calls in flight get their results logged first, and news gets a moment to go out."""
        self._is_closed = True
        for session in list(self._sessions.values()):
            await session.reviews.close()
        if flights := [flight for session in self._sessions.values() for flight in session.flights]:
            await asyncio.wait(flights)
        await self._bench.close()
        if self._tellings:
            await asyncio.wait(self._tellings, timeout=_LAST_NEWS_SECONDS)

    def _tell(self, room: Handle, waits: set[str]) -> None:
        """It claims no wait in the database, since a server has receivers of its own to tell."""
        if self._receivers:
            self._tellings.add(telling := asyncio.create_task(tell(room, waits, self.url, self._receivers)))
            telling.add_done_callback(self._tellings.discard)

    async def _answer(self, caller: str, name: str, arguments: Json, waiter: Waiter) -> Answer:
        """A call that makes no sense opens no room."""
        if name not in self.offered:
            await self.toolbox.open()  # A server may have added it, or a tool that its plan names.
        if name != PLAN_TOOL:
            call = validated(Call, {"tool": self._full_name(name), "arguments": arguments}, "The call")
            return await (await self.session(caller)).call(call, waiter)
        given = validated(Proposal, arguments, "The plan").steps
        if not given:
            raise BadInput("The plan has no steps. Give each call that you mean to make.")
        steps = tuple(step.model_copy(update={"tool": self._full_name(step.tool)}) for step in given)
        names = {tool.name: name for name, tool in self.offered.items()}
        return await (await self.session(caller)).propose_plan(Proposal(steps=steps), waiter, names)

    def _full_name(self, name: str) -> str:
        found = [self.offered[name]] if name in self.offered else tools_named(name, self.toolbox.specs)
        if len(found) == 1:
            return found[0].name
        close = near_miss(name, self.offered)
        way_out = f"Did you mean '{close}'?" if close else "List the tools again."
        raise BadInput(f"There is no tool named '{name}'. {way_out}")

    def _join(self, caller: str) -> Session:
        database, now = shared_database(), time.time()
        opened = e.RoomOpened(
            request=self._request, today=date.today(), sources=self._sources, policy=self._policy
        )
        terms = _digest(opened.model_dump_json(exclude={"today"}), self._reviewer or "")
        ours = GateOpened(caller=printable(caller)[:_LONGEST_CALLER], terms=terms)
        rooms = _rooms_of(database, ours.caller)
        recent = [
            row.id
            for row, _ in rooms
            if now - row.changed_at
            < (_WAITING_SECONDS if row.status in ("waiting", "paused") else IDLE_SECONDS)
        ]
        last = next((row for row, each in rooms if each == ours), None)
        if last and last.id in recent and last.status != "stopped":
            log = Log(database, last.id)
        else:
            # Two gates that start at once come to the same id, and so share the room.
            log = Log(database, _digest(ours.caller, terms, last.id if last else "")[:10])
            first: list[e.Event] = [ours, e.SettingsChosen(settings=Settings(lessons=False), model=None)]
            first += [e.ReviewerChosen(model=self._reviewer)] if self._reviewer else []
            try:
                log.begin(opened, [*first, e.ToolsListed(tools=self.toolbox.specs)], e.OWNER)
            except StoreError:
                if logs.read(database, log.room) is None:
                    raise
        log.catch_up()
        others = [Log(database, each) for each in recent if each != log.room][:_MOST_OTHER_ROOMS]
        return Session(
            log, self._bench.sharing_tools(), others, hold=self._hold, url=self.url, on_waits=self._tell
        )


def _rooms_of(database: Database, caller: str) -> list[tuple[logs.Opening, GateOpened]]:
    """Newest first."""
    rooms = (
        (row, GateOpened.model_validate_json(row.payload))
        for row in logs.opened_with(database, GateOpened.type)
    )
    return [(row, opened) for row, opened in rooms if opened.caller == caller]


def _digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
