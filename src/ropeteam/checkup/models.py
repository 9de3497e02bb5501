"""Checking that the language model replies and the embedding model runs. Downloads need asking for."""

import asyncio
import time
from pathlib import Path

import psutil

from ropeteam.checkup.report import Check, Checklist, free_bytes, gigabytes
from ropeteam.models import devices, embedder
from ropeteam.models.download import DEFAULT_BYTES
from ropeteam.models.service import KEYED_PROVIDERS, key_variable_set
from ropeteam.models.spec import LOCAL, file_at_hand, is_local, load_model, stored_spec
from ropeteam.tools.threads import run_function
from ropeteam.values.folders import cache_folder
from ropeteam.values.model import Message, Model, Prompt, profile_of
from ropeteam.values.words import counted

_PATIENCE_SECONDS = 120
_MEMORY_PER_FILE_BYTE = 1.5
_GREETING = Prompt(purpose="checkup", messages=(Message(role="user", text="Say hello."),), max_tokens=16)
_FETCH = "That happens at first use, or now with `ropeteam doctor --download`."
_EXAMPLE_MODELS = {"openai": "gpt-6.1-sol", "anthropic": "claude-sonnet-5-5", "google": "gemini-3.8-flash"}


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
        gpus = await run_function(devices.gpus)
        found.ok(f"It runs on {', '.join(gpus) or counted(devices.cores(), 'CPU core')}.")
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
