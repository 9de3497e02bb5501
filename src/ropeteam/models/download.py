"""Getting a GGUF file for a model on the hub, once."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from ropeteam.models.hub import MissingFromHub, cached_file, disk_error, exclusive, hub_file, hub_listing
from ropeteam.text.files import cache_folder
from ropeteam.values.errors import ModelError

DEFAULT_REPO = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_BYTES = 8_200_000_000
"""The disk that it takes to fetch and convert the default model."""

_PREFERRED = ("q4_k_m", "q4_0")
_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


def default_model_file() -> Path:
    """The default model, downloaded and converted at the first call. It blocks, and raises ModelError."""
    return converted_file(DEFAULT_REPO)


def gguf_file(repo: str, name: str) -> Path:
    """A GGUF file on the hub. Of a model in several parts, all are fetched and the first is returned."""
    first, *_ = [hub_file(repo, part) for part in _parts(name)]
    return first


def file_at_hand(repo: str, name: str | None = None) -> Path | None:
    """What `gguf_file`, or without a name `repo_file`, would give, if that needs no network."""
    if name is None and _converted_path(repo).exists():
        return _converted_path(repo)
    name = name or _earlier_choice(repo)
    parts = [cached_file(repo, part) for part in _parts(name)] if name else [None]
    return parts[0] if all(parts) else None


def repo_file(repo: str) -> Path:
    """A repository's one clear choice of GGUF file, or else its safetensors converted."""
    if _converted_path(repo).exists():
        return _converted_path(repo)
    if name := _earlier_choice(repo):
        return gguf_file(repo, name)
    try:
        listing = hub_listing(repo)
    except ModelError:
        # Some mirrors serve files but no listings.
        if _optional_file(repo, "config.json") is None:
            raise
        return converted_file(repo)
    models = [name for name in listing if _is_model(name)]
    if not models:
        return converted_file(repo)
    name = _clear_choice(repo, models)
    file, choice = gguf_file(repo, name), _choice_path(repo)
    try:
        choice.parent.mkdir(parents=True, exist_ok=True)
        choice.write_text(name, encoding="utf-8")
    except OSError as error:
        raise disk_error(error, cache_folder(), "ROPETEAM_CACHE") from None
    return file


def converted_file(repo: str) -> Path:
    """A safetensors model as GGUF. The file appears whole or not at all."""
    target = _converted_path(repo)
    if target.exists():
        return target
    partial = target.with_suffix(".partial")
    try:
        with exclusive(target.with_suffix(".lock"), repo):
            if not target.exists():
                try:
                    _convert(repo, partial)
                    partial.replace(target)
                finally:
                    partial.unlink(missing_ok=True)
    except OSError as error:
        raise disk_error(error, cache_folder(), "ROPETEAM_CACHE") from None
    except (ValueError, LookupError, TypeError) as error:
        cause = f"its files don't give {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"{repo} can't be converted: {cause}. Use a GGUF build of it, as hf:OWNER/REPO/FILE.gguf."
        ) from None
    return target


def _convert(repo: str, target: Path) -> None:
    from ropeteam.models.convert import Description, convert

    size = ": a 6.2 GB download, converted to a 1.9 GB file" if repo == DEFAULT_REPO else ""
    print(f"Preparing {repo}{size}. This happens once.", file=sys.stderr)
    config, tokenizer = _read(repo, "config.json"), _read(repo, "tokenizer.json")
    template = _read(repo, "tokenizer_config.json").get("chat_template")
    if template is None and (file := _optional_file(repo, "chat_template.jinja")):
        template = file.read_text(encoding="utf-8")
    model = Description(repo.partition("/")[2], config, tokenizer, template)
    model.check()
    if whole := _optional_file(repo, "model.safetensors"):
        weights = [whole]
    else:
        shards = set(_read(repo, "model.safetensors.index.json")["weight_map"].values())
        weights = [hub_file(repo, shard) for shard in sorted(shards)]
    convert(model, weights, target)


def _converted_path(repo: str) -> Path:
    return cache_folder() / "models" / f"{repo.replace('/', '--')}-Q4_0.gguf"


def _choice_path(repo: str) -> Path:
    return _converted_path(repo).with_suffix(".choice")


def _earlier_choice(repo: str) -> str | None:
    """Remembered, so that later runs need no network and never switch to another file."""
    name = _choice_path(repo).read_text(encoding="utf-8") if _choice_path(repo).exists() else ""
    return name if name.endswith(".gguf") else None


def _parts(name: str) -> list[str]:
    split = _PART.search(name)
    if split is None:
        return [name]
    stem, count = name[: split.start()], split[2]
    return [f"{stem}-{part:05}-of-{count}.gguf" for part in range(1, max(int(count), 1) + 1)]


def _read(repo: str, name: str) -> Any:
    return json.loads(hub_file(repo, name).read_bytes())


def _optional_file(repo: str, name: str) -> Path | None:
    try:
        return hub_file(repo, name)
    except MissingFromHub:
        return None


def _is_model(name: str) -> bool:
    later_part = (split := _PART.search(name)) and int(split[1]) > 1
    return name.endswith(".gguf") and not later_part and not re.search("mmproj|imatrix", name.lower())


def _clear_choice(repo: str, models: list[str]) -> str:
    for mark in ("", *_PREFERRED):
        fitting = [name for name in models if mark in name.lower()]
        if len(fitting) == 1:
            return fitting[0]
    raise ModelError(
        f"{repo} holds several models: {', '.join(models[:8])}. Name one, as hf:{repo}/{models[0]}."
    )
