"""Getting files from the Hugging Face hub, once. A broken download goes on later."""

import errno
import hashlib
import json
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ropeteam.text.files import cache_folder
from ropeteam.values.errors import ModelError

if TYPE_CHECKING:
    from huggingface_hub import HfFileMetadata

DEFAULT_REPO = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_BYTES = 8_200_000_000
"""The disk that it takes to fetch and convert the default model."""

_PREFERRED = ("q4_k_m", "q4_0")
_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")
_SMALL_BYTES = 10 * 1024 * 1024
"""Up to this size a file arrives as one chunk, and its tag may be git's hash rather than a checksum."""


class MissingFromHub(ModelError):
    """The repository exists, and the file is not in it."""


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
        listing = _hub_listing(repo)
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
        raise _disk_error(error, cache_folder(), "ROPETEAM_CACHE") from None
    return file


def converted_file(repo: str) -> Path:
    """A safetensors model as GGUF. The file appears whole or not at all."""
    target = _converted_path(repo)
    if target.exists():
        return target
    partial = target.with_suffix(".partial")
    try:
        with _exclusive(target.with_suffix(".lock"), repo):
            if not target.exists():
                try:
                    _convert(repo, partial)
                    partial.replace(target)
                finally:
                    partial.unlink(missing_ok=True)
    except OSError as error:
        raise _disk_error(error, cache_folder(), "ROPETEAM_CACHE") from None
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


def cached_file(repo: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repo, name)
    return Path(found) if isinstance(found, str) else None


def hub_file(repo: str, name: str) -> Path:
    """The file in the hub's cache. The network is used only if it is not there yet."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    from ropeteam.models.progress import ProgressBar

    if found := cached_file(repo, name):
        return found
    cache, folder = Path(constants.HF_HUB_CACHE), f"models--{repo.replace('/', '--')}"
    with _plain_errors(repo, name), _exclusive(cache / ".locks" / folder / "ropeteam.lock", repo):
        if found := cached_file(repo, name):
            return found
        # One plain request first: when offline, the download itself retries for half a minute.
        url = hf_hub_url(repo, name)
        about = get_hf_file_metadata(url)
        blobs, size = cache / folder / "blobs", about.size or 0
        for abandoned in blobs.glob(f"{about.etag}.*.incomplete"):
            abandoned.unlink(missing_ok=True)
        blob = blobs / str(about.etag) if _can_resume(about) else None
        require_space(cache, size - (_bytes_at_hand(blob) if blob else 0), "HF_HOME")
        if blob and not blob.exists():
            _resumable_download(url, name, size, blob)
        # Where the blob is there already, this only links it into the cache.
        file = Path(hf_hub_download(repo, name, tqdm_class=ProgressBar))
        if blob and not file.is_symlink():  # Without links, it has made a copy.
            blob.unlink(missing_ok=True)
        return file


def _hub_listing(repo: str) -> list[str]:
    from huggingface_hub import HfApi, constants

    with _plain_errors(repo, "the list of files"):
        about = HfApi().model_info(repo, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    return sorted(file.rfilename for file in about.siblings or ())


@contextmanager
def _exclusive(lock_file: Path, what: str) -> Iterator[None]:
    """One process at a time. The system frees the lock when its holder dies."""
    import filelock

    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(lock_file)
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        print(f"Waiting for another process that is preparing {what}.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def require_space(folder: Path, size: int, variable: str) -> None:
    free = shutil.disk_usage(folder).free
    if size > free:
        raise ModelError(
            f"The model needs {size / 1e9:,.1f} GB in {folder}, and {free / 1e9:,.1f} GB is free. "
            f"Free some space, or set {variable} to a folder on another disk."
        )


def _disk_error(error: OSError, folder: Path | str, variable: str) -> ModelError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ModelError(
            f"The disk that holds {folder} is full. "
            f"Free some space, or set {variable} to a folder on another disk."
        )
    return ModelError(
        f"The model can't be saved in {folder}: {error.strerror or error}. "
        f"Set {variable} to a folder that can be written."
    )


@contextmanager
def _plain_errors(repo: str, name: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import constants, errors

    failed = f"Can't download {name} of {repo}"
    try:
        yield
    except errors.RemoteEntryNotFoundError:
        raise MissingFromHub(
            f"The hub repository {repo} has no file {name}. Check the name at {constants.ENDPOINT}/{repo}."
        ) from None
    except errors.GatedRepoError:
        raise ModelError(f"{failed}: it is gated. Accept its terms on the hub, then set HF_TOKEN.") from None
    except errors.RepositoryNotFoundError:
        raise ModelError(
            f"The hub has no repository {repo}. Check the name, or set HF_TOKEN if it is private."
        ) from None
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        way_out = "Check the name and HF_TOKEN." if status in (401, 403, 404) else "Try again later."
        failure = MissingFromHub if status == 404 else ModelError  # A mirror doesn't say what is missing.
        raise failure(f"{failed}: the hub answered with status {status}. {way_out}") from None
    except errors.OfflineModeIsEnabled:
        raise ModelError(f"{failed} while HF_HUB_OFFLINE is set. Unset it for this first run.") from None
    except (httpx2.HTTPError, errors.LocalEntryNotFoundError, ConnectionError):
        raise ModelError(
            f"{failed}: {constants.ENDPOINT} can't be reached. It is needed only once; "
            "check the network connection and try again. What has arrived is kept."
        ) from None
    except (OSError, RuntimeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise _disk_error(error, constants.HF_HUB_CACHE, "HF_HOME") from None
        # Download links are signed, so they stay out of the message.
        cause = re.sub(r"https?://\S+", "the hub", str(error).partition("\n")[0])[:200]
        raise ModelError(f"{failed}: {cause.rstrip('.')}. Try again.") from None


def _can_resume(about: "HfFileMetadata") -> bool:
    from huggingface_hub import constants

    names_a_file = re.fullmatch(r"[\w-]{1,128}", about.etag or "", re.ASCII)
    return bool(names_a_file) and _SMALL_BYTES < (about.size or 0) <= constants.MAX_HTTP_DOWNLOAD_SIZE


def _partial_file(blob: Path) -> Path:
    """A blob is named by its content's tag, so the parts of two versions are never joined."""
    return blob.with_name(f"{blob.name}-resumable.incomplete")


def _bytes_at_hand(blob: Path) -> int:
    return next((file.stat().st_size for file in (blob, _partial_file(blob)) if file.exists()), 0)


def _resumable_download(url: str, name: str, size: int, blob: Path) -> None:
    """The blob appears only once it has the hub's size and checksum.

    huggingface_hub resumes only within one call: it deletes its partial file after a failure or Ctrl-C.
    """
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    from ropeteam.models.progress import ProgressBar

    partial = _partial_file(blob)
    blob.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with partial.open("ab") as file:
            had = file.tell()
            if had < size:
                http_get(
                    url,
                    file,
                    resume_size=had,
                    headers=build_hf_headers(),
                    expected_size=size,
                    displayed_filename=name,
                    tqdm_class=ProgressBar,
                )
        if _is_sound(partial, size, blob.name):
            partial.replace(blob)
            return
        partial.unlink()
        if not had:  # Otherwise the damage may be in the part that was kept.
            raise ModelError(
                f"{name} arrived damaged: it doesn't match the hub's checksum. "
                "Try again, and check any proxy or mirror (HF_ENDPOINT)."
            )


def _is_sound(file: Path, size: int, tag: str) -> bool:
    if file.stat().st_size != size:
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", tag):  # A mirror may give no checksum.
        return True
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == tag
