"""From what a person types after `--model` to a model."""

# Unlike Path's methods, these functions don't raise for an unknown `~user` or a name that is too long.
# ruff: noqa: PTH110, PTH111

import difflib
import functools
import os
import re
from pathlib import Path
from typing import cast

from ropeteam.models import download
from ropeteam.models.control_tokens import RestoringModel
from ropeteam.models.fair_queue import QueuedModel, calls_at_once
from ropeteam.models.hosted import HostedModel
from ropeteam.models.limits import given_context
from ropeteam.models.llama import LlamaModel, checked_gguf
from ropeteam.models.service import Api, is_address, provider_service, url_service
from ropeteam.models.url_model import UrlModel
from ropeteam.text.documents import parse_toml, read_text
from ropeteam.text.files import home_folder
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model

LOCAL = "local"
PROVIDERS = ("openai", "anthropic", "google", "ollama")
MAX_SPEC_CHARS = 2000

_FORMS = (
    "Use local, the path of a GGUF file, hf:OWNER/REPO/FILE.gguf, an http(s) URL, "
    "or a name after openai:, anthropic:, google: or ollama:."
)
_NAME = r"\w(?:[\w.]|-(?!-)){0,95}(?<![.-])"
_HUB = re.compile(
    rf"(?!.*\.\.)(?P<repo>{_NAME}/{_NAME})(?<!\.git)(?:/(?P<file>[^/\\][^\\]*\.gguf))?", re.ASCII
)
_HUB_LINK = re.compile(
    r"https://(?:huggingface|hf)\.co/([^/]+/[^/]+)/(?:blob|resolve)/main/([^?#]+\.gguf)(?:\?.*)?"
)

_llamas: dict[str, LlamaModel] = {}


def load_model(spec: str | None = None) -> Model:
    """Check the spec and name its model. Nothing is loaded, fetched or contacted until the model is used."""
    spec = stored_spec(spec)
    if is_local(spec):
        return _local_model(spec)
    prefix, _, rest = spec.partition(":")
    given_context()  # A bad value is named now, and not in the middle of a room.
    model: Model
    if prefix == "ollama":
        model = UrlModel(spec, provider_service("ollama", rest))
    elif prefix in PROVIDERS:
        model = HostedModel(provider_service(cast(Api, prefix), rest))
    else:
        url, _, name = spec.partition("#")
        model = UrlModel(spec.removesuffix("#"), url_service(url, name))
    return QueuedModel(RestoringModel(model), spec, calls_at_once())


def is_local(spec: str) -> bool:
    """Whether a stored spec's model runs on this machine."""
    return spec.partition(":")[0] not in ("http", "https", *PROVIDERS)


def begin_loading(spec: str) -> None:
    """Have a stored spec's model load in the background, if local. A failure shows at its first prompt."""
    if is_local(spec):
        _llama(spec).load()


def file_at_hand(spec: str) -> Path | None:
    """The file of a stored, local spec, if it is on disk already. It never uses the network."""
    if spec == LOCAL:
        return download.file_at_hand(download.DEFAULT_REPO)
    if hub := _hub_name(spec):
        return download.file_at_hand(hub["repo"], hub["file"])
    return Path(spec) if os.path.exists(spec) else None


def default_spec() -> str:
    """`ROPETEAM_MODEL`, else `model` in the home folder's config.toml, else the local model."""
    if spec := os.environ.get("ROPETEAM_MODEL", "").strip():
        return spec
    path = home_folder() / "config.toml"
    if not os.path.exists(path):
        return LOCAL
    source = f"The config file {path}"
    config = parse_toml(read_text(path, "config file"), source)
    configured = config.get("model", LOCAL) if isinstance(config, dict) else LOCAL
    if not isinstance(configured, str) or not configured.strip():
        raise BadInput(f'{source} must give the model as text, such as model = "ollama:qwen3".')
    beside = path.parent / configured
    return str(beside) if configured.endswith(".gguf") and os.path.exists(beside) else configured


def stored_spec(spec: str | None = None) -> str:
    """The spec as a room remembers it: it means the same in any folder, and holds no secret."""
    spec = (default_spec() if spec is None else spec).strip()
    if not 0 < len(spec) <= MAX_SPEC_CHARS or not spec.isprintable():
        raise BadInput(f"The model's name must be one line of 1 to {MAX_SPEC_CHARS:,} characters. {_FORMS}")
    if link := _HUB_LINK.fullmatch(spec):
        spec = f"hf:{link[1]}/{link[2]}"
    prefix, colon, rest = spec.partition(":")
    prefix, rest = prefix.lower() if colon else "", rest.strip()
    if spec == LOCAL:
        return spec
    if prefix in ("http", "https"):
        return _checked_url(f"{prefix}:{rest}")
    if prefix in PROVIDERS:
        if not rest or "://" in rest:
            raise BadInput(f"Give a model's name after '{prefix}:', or give a URL with no prefix.")
        return f"{prefix}:{rest}"
    if prefix == "hf":
        if not _HUB.fullmatch(rest) or _is_bare_file(rest):
            raise BadInput("A hub model is named as hf:OWNER/REPO/FILE.gguf or hf:OWNER/REPO.")
        return f"hf:{rest}"
    path = Path(os.path.expanduser(spec))
    if os.path.exists(path):
        return _checked_file(path)
    if _HUB.fullmatch(spec) and not _is_bare_file(spec) and not os.path.exists(path.parts[0]):
        return f"hf:{spec}"
    raise _unknown(spec, prefix)


@functools.cache
def _local_model(spec: str) -> Model:
    return QueuedModel(RestoringModel(_llama(spec)), spec, at_once=1)


def _llama(spec: str) -> LlamaModel:
    """One for each spec, so that a process loads a model once however many rooms and threads ask."""
    if spec == LOCAL:
        name = download.DEFAULT_REPO.partition("/")[2]
        model = LlamaModel(name, download.default_model_file, is_compact=True)
    elif hub := _hub_name(spec):
        repo, file = hub["repo"], hub["file"]
        model = LlamaModel(spec, lambda: download.gguf_file(repo, file) if file else download.repo_file(repo))
    else:
        model = LlamaModel(Path(spec).name, lambda: Path(spec))
    return _llamas.setdefault(spec, model)


def _hub_name(spec: str) -> re.Match[str] | None:
    return _HUB.fullmatch(spec[3:]) if spec.startswith("hf:") else None


def _checked_url(spec: str) -> str:
    # Neither message repeats the URL, which may hold a secret.
    url = spec.partition("#")[0]
    if "@" in url or "?" in url:
        raise BadInput(
            "A model's URL can't hold a user, password or query, since rooms remember it. "
            "Put the key in ROPETEAM_API_KEY."
        )
    if not is_address(url):
        raise BadInput("The model's URL is not valid. Write it as http://HOST:PORT/v1#MODEL.")
    return spec


def _checked_file(path: Path) -> str:
    if not path.is_file():
        raise BadInput(f"The model {path} is not a file. Give the path of a GGUF file.")
    checked_gguf(path, BadInput)
    # Links stay: the parts of a split model find each other by name.
    return str(path.parent.resolve() / path.name)


def _unknown(spec: str, prefix: str) -> BadInput:
    if re.match(r"[\w.-]+:\d+(/|$)", spec):
        return BadInput("A model's address must start with http:// or https://.")
    if re.fullmatch(r"[\w-]{2,}", prefix):
        close = difflib.get_close_matches(prefix.replace("gemini", "google"), PROVIDERS, n=1)
        return BadInput(
            f"'{prefix}:' is no kind of model. " + (f"Did you mean '{close[0]}:'?" if close else _FORMS)
        )
    if spec.lower().endswith(".gguf") or spec.startswith(("/", ".", "~")):
        return BadInput(f"The model file {spec} doesn't exist. Check the path.")
    return BadInput(f"There is no model '{spec.rpartition('@')[2]}'. {_FORMS}")


def _is_bare_file(spec: str) -> bool:
    return spec.count("/") == 1 and spec.endswith(".gguf")
