"""`ropeteam doctor`: whether the database, the tools and the model work here.

Nothing is made or migrated, no tool is called, and downloads need asking for.
"""

import asyncio
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

import psutil
from pydantic import computed_field

from ropeteam.models import embedder, llama
from ropeteam.models.download import DEFAULT_BYTES
from ropeteam.models.service import KEYED_PROVIDERS, key_variable_set
from ropeteam.models.spec import LOCAL, file_at_hand, is_local, load_model, stored_spec
from ropeteam.room import opening
from ropeteam.room.decoding import unreadable_rooms
from ropeteam.room.teammate.workbench import check_policy
from ropeteam.store import counts, rooms
from ropeteam.store.backups import archive
from ropeteam.store.database import Database, database_location
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.text.files import cache_folder, home_folder
from ropeteam.text.words import counted
from ropeteam.tools.functions import FileSource, FunctionSource
from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.tools.threads import run_function
from ropeteam.tools.toolbox import Toolbox
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput, RopeteamError
from ropeteam.values.model import Message, Model, Prompt, profile_of
from ropeteam.values.tool import ToolSource, ToolSpec
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import demo_task
from ropeteam.worlds.world import WorldCopy

Area = Literal["database", "tools", "model"]
Verdict = Literal["ok", "warning", "failed"]

_LITTLE_SPACE_BYTES = 100_000_000
_MEND_ROOMS = (
    "`ropeteam restore` puts a backup's copy beside each, under a new id. "
    "Then `ropeteam delete` the damaged one."
)


_PATIENCE_SECONDS = 120
_MEMORY_PER_FILE_BYTE = 1.5
_GREETING = Prompt(purpose="checkup", messages=(Message(role="user", text="Say hello."),), max_tokens=16)
_FETCH = "That happens at first use, or now with `ropeteam doctor --download`."
_EXAMPLE_MODELS = {"openai": "gpt-6.1-sol", "anthropic": "claude-sonnet-5-5", "google": "gemini-3.8-flash"}


class Check(Frozen):
    area: Area
    name: str
    status: Verdict
    message: str
    """What was found. After a failure, its cause and the way out."""


class Checkup(Frozen):
    checks: tuple[Check, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Whether nothing failed. Warnings don't count."""
        return all(check.status != "failed" for check in self.checks)


class Checklist:
    def __init__(self, area: Area) -> None:
        self.checks: list[Check] = []
        self._area, self._name = area, ""

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """An error inside fails this check, and ends only this block."""
        self._name = name
        try:
            yield
        except RopeteamError as error:
            self.fail(str(error))
        except OSError as error:
            self.fail(f"{error.filename or 'A file'} can't be used: {error.strerror}. Check its permissions.")
        except Exception as error:  # Its text may hold a secret.
            self.fail(f"The check broke off with {type(error).__name__}. Try the same with `ropeteam run`.")

    def ok(self, message: str) -> None:
        self._add("ok", message)

    def warn(self, message: str) -> None:
        self._add("warning", message)

    def fail(self, message: str) -> None:
        self._add("failed", message)

    @property
    def has_failed(self) -> bool:
        """Whether the latest check did."""
        return self.checks[-1].status == "failed"

    def _add(self, status: Verdict, message: str) -> None:
        self.checks.append(Check(area=self._area, name=self._name, status=status, message=message))


def free_bytes(folder: Path, variable: str) -> int:
    """Raises BadInput if the folder can't be made or written. `variable` is the one that moves it."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInput(f"{nearest} is not a folder that this user can write in. Set {variable} to one.")
    return shutil.disk_usage(nearest).free


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def check_database() -> list[Check]:
    found = Checklist("database")
    with found.checking("connection"), closing(Database(database_location(), migrate=False)) as database:
        stored = database.stored_format()
        found.ok(f"{database.name} {'opens' if stored else 'holds nothing yet, and is set up at first use'}.")
        with found.checking("writing"):
            _check_writing(found, database, stored)
        if stored:
            with found.checking("format"):
                _check_format(found, database, stored)
            with found.checking("integrity"):
                _check_integrity(found, database, stored)
        if database.is_postgresql:
            with found.checking("workers"):
                _check_workers(found, database)
    if not os.environ.get("ROPETEAM_DB"):  # With it, studies are in the database above.
        for path in sorted(home_folder().glob("studies/*.db")):
            if not path.stem.endswith(".simulated"):
                found.checks += _check_study(path)
    return found.checks


def _check_study(path: Path) -> list[Check]:
    """One check for each study's own file, or one for each thing that is wrong with it."""
    name, own = f"study {path.stem}", Checklist("database")
    with own.checking(name), closing(Database(path, migrate=False)) as database:
        if stored := database.stored_format():
            counts.try_writing(database)
            _check_format(own, database, stored)
            _check_integrity(own, database, stored)
    return [each for each in own.checks if each.status != "ok"] or own.checks[-1:]


def _check_writing(found: Checklist, database: Database, stored: str | None) -> None:
    if stored:
        counts.try_writing(database)
    if not database.is_postgresql:
        free = free_bytes(database.path.parent, "ROPETEAM_HOME or ROPETEAM_DB")
        if free < _LITTLE_SPACE_BYTES:
            found.warn(f"Its disk has only {free / 1e6:.0f} MB free. Free some space.")
        else:
            found.ok(f"It can be written, and its disk has {gigabytes(free)} free.")
    elif stored == FORMAT_VERSION or counts.may_create_tables(database):
        found.ok("It can be written.")
    else:
        found.fail("This user can't make tables in it. Make the user its owner, on the primary server.")


def _check_format(found: Checklist, database: Database, stored: str) -> None:
    if stored == FORMAT_VERSION:
        counts.read_each_table(database)
        found.ok(f"Format {stored} is this release's.")
    else:
        found.warn(
            f"It is in format {stored}. The next command that uses it brings it to {FORMAT_VERSION}, "
            "which older releases can't open. Keep a copy first with `ropeteam backup`."
        )


def _check_integrity(found: Checklist, database: Database, stored: str) -> None:
    is_sound = archive.is_sound if stored == FORMAT_VERSION else archive.is_file_sound
    if not database.is_postgresql and not is_sound(database):
        found.fail("The file is damaged. Move it aside, and then `ropeteam restore` a backup.")
    elif broken := counts.rooms_missing_events(database):
        found.fail(f"Events are missing in {_some(broken)}. {_MEND_ROOMS}")
    elif broken := unreadable_rooms(database):
        found.fail(
            f"Events can't be read in {_some(broken)}. If a newer Ropeteam wrote them, upgrade. "
            f"Otherwise {_MEND_ROOMS}"
        )
    else:
        found.ok(f"No event is missing or damaged in {counted(rooms.count(database), 'room')}.")


def _some(ids: list[str]) -> str:
    return f"{counted(len(ids), 'room')}, such as {ids[0]}"


def _check_workers(found: Checklist, database: Database) -> None:
    workers, waiting = counts.live_workers(database), counts.jobs_waiting(database)
    state = f"{counted(workers, 'live worker')}, and {counted(waiting, 'job')} waiting."
    if workers:
        found.ok(state)
    else:
        report = found.fail if waiting else found.warn
        report(f"{state} Start `ropeteam worker` or `ropeteam serve`.")


async def check_tools(
    tools: opening.Tools, world: str | None, mcp: opening.Files, policy: opening.File | None
) -> list[Check]:
    found = Checklist("tools")
    given, functions = opening.gather_tools(tools, None, mcp)
    working: list[ToolSource] = []
    listed: list[ToolSpec] = []
    async with AsyncExitStack() as started:

        async def check(source: ToolSource, what: str) -> None:
            started.push_async_callback(source.close)
            specs = await source.open()
            found.ok(f"{what} lists {counted(len(specs), 'tool')}.")
            listed.extend(specs)
            working.append(source)

        if functions:
            with found.checking("functions"):
                await check(FunctionSource(functions), "The program")
        for file in given.python_files:
            with found.checking(Path(file).name):
                await check(FileSource(file), "The file")
        if world or given.is_empty:
            with found.checking(name := world or demo_task().world):
                await check(WorldCopy(find_world(name)), "The simulated world")
        for file in given.mcp_files:
            with found.checking(Path(file).name):
                for server in read_mcp_file(file):
                    with found.checking(server.name):
                        await check(server, "The MCP server")
        if len(working) > 1:
            with found.checking("together"):
                found.ok(f"No names clash among {counted(len(await Toolbox(working).open()), 'tool')}.")
    if policy is not None:
        with found.checking("policy"):
            rules = opening.as_policy(policy)
            # With a source missing, or none chosen yet, a sound rule may match nothing.
            if (world or not given.is_empty) and all(each.status == "ok" for each in found.checks):
                check_policy(rules, listed)
            found.ok(f"{policy} has {counted(len(rules.rule), 'rule')}.")
    return found.checks


async def check_models(given: str | Model | None, *, download: bool) -> list[Check]:
    found = Checklist("model")
    with found.checking("choice"):
        if isinstance(given, str | None):
            spec = stored_spec(given)
            model = load_model(spec)
        else:
            spec, model = None, given
        found.ok(f"The model is {model.name}.")
        can_reply = await _check_local(found, spec, model, download) if spec and is_local(spec) else True
        if can_reply:
            with found.checking("reply"):
                await _check_reply(found, model)
        if spec and not is_local(spec) and not found.has_failed:
            with found.checking("context"):
                _show_context(found, model)
        if spec == LOCAL:
            _offer_providers(found)
    with found.checking("embeddings"):
        if download or embedder.is_downloaded():
            await run_function(embedder.default_embedder().embed, ["Say hello."])
            found.ok(f"{embedder.REPO} runs.")
        else:
            found.warn(
                f"{embedder.REPO}, which chat, groups and long tool lists use, is not downloaded. {_FETCH}"
            )
    return found.checks


def _show_context(found: Checklist, model: Model) -> None:
    profile = profile_of(model)
    found.ok(
        f"Its context is taken as {profile.context_tokens:,} tokens, and its longest reply as "
        f"{profile.output_tokens:,}. If the context is another, set ROPETEAM_MODEL_CONTEXT."
    )


def _offer_providers(found: Checklist) -> None:
    """A key is no consent to send a room's contents away, so this only says how."""
    for api in KEYED_PROVIDERS:
        if variable := key_variable_set(api):
            spec = f"{api}:{_EXAMPLE_MODELS[api]}"
            with found.checking(api):
                found.ok(
                    f"{variable} is set, and not used. For a stronger model, which is paid for and is sent "
                    f"your requests and results, pass `--model {spec}` or set ROPETEAM_MODEL={spec}."
                )


async def _check_local(found: Checklist, spec: str, model: Model, download: bool) -> bool:
    """Whether it can be asked for a reply."""
    with found.checking("llama.cpp"):
        gpus = await run_function(llama.gpus)
        found.ok(f"It runs on {', '.join(gpus) or counted(llama.cores(), 'CPU core')}.")
    can_run, file = not found.has_failed, None
    with found.checking("file"):
        if download:
            await run_function(lambda: model.small)  # Learning its size fetches it.
        if file := file_at_hand(spec):
            found.ok(f"{file} takes {gigabytes(file.stat().st_size)}.")
        else:
            _check_space_to_download(found, spec)
    if file:
        with found.checking("memory"):
            _check_memory(found, file)
    return can_run and file is not None


def _check_space_to_download(found: Checklist, spec: str) -> None:
    from huggingface_hub.constants import HF_HUB_CACHE

    free = min(free_bytes(Path(HF_HUB_CACHE), "HF_HOME"), free_bytes(cache_folder(), "ROPETEAM_CACHE"))
    if spec == LOCAL and free < DEFAULT_BYTES:
        found.fail(
            f"Fetching and converting it takes {gigabytes(DEFAULT_BYTES)}, and {gigabytes(free)} is free. "
            "Free some space, or set HF_HOME and ROPETEAM_CACHE to folders on another disk."
        )
    else:
        needs = f" Fetching and converting it takes {gigabytes(DEFAULT_BYTES)}." if spec == LOCAL else ""
        found.warn(f"It is not downloaded, and {gigabytes(free)} is free.{needs} {_FETCH}")


def _check_memory(found: Checklist, file: Path) -> None:
    needed, free = file.stat().st_size * _MEMORY_PER_FILE_BYTE, psutil.virtual_memory().available
    state = f"It needs about {gigabytes(needed)}, and {gigabytes(free)} is free."
    if needed <= free:
        found.ok(state)
    else:
        found.warn(f"{state} Close other programs, or choose a smaller or hosted model with --model.")


async def _check_reply(found: Checklist, model: Model) -> None:
    began = time.monotonic()
    try:
        reply = await asyncio.wait_for(model.generate(_GREETING), _PATIENCE_SECONDS)
    except TimeoutError:
        found.fail(f"It gave no reply in {_PATIENCE_SECONDS} s. Try again, or choose another with --model.")
        return
    if reply.text.strip():
        found.ok(f"It replied in {time.monotonic() - began:.1f} s.")
    else:
        found.warn("Its reply was empty. Check that it is a chat model.")
