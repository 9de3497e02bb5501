"""Files from the Hugging Face hub. A broken download goes on later, and errors are put in plain words."""

import errno
import hashlib
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ropeteam.values.errors import ModelError

if TYPE_CHECKING:
    from huggingface_hub import HfFileMetadata


_SMALL_BYTES = 10 * 1024 * 1024
"""Up to this size a file arrives as one chunk, and its tag may be git's hash rather than a checksum."""


class MissingFromHub(ModelError):
    """The repository exists, and the file is not in it."""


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
    with _plain_errors(repo, name), exclusive(cache / ".locks" / folder / "ropeteam.lock", repo):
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


def hub_listing(repo: str) -> list[str]:
    from huggingface_hub import HfApi, constants

    with _plain_errors(repo, "the list of files"):
        about = HfApi().model_info(repo, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    return sorted(file.rfilename for file in about.siblings or ())


@contextmanager
def exclusive(lock_file: Path, what: str) -> Iterator[None]:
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


def disk_error(error: OSError, folder: Path | str, variable: str) -> ModelError:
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
            raise disk_error(error, constants.HF_HUB_CACHE, "HF_HOME") from None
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
