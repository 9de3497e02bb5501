"""Where a hosted model lives, and how to speak of it without showing its key."""

import ipaddress
import math
import os
import re
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from ropeteam.models.retries import Outage, may_pass
from ropeteam.values.errors import BadInput, ModelError

Api = Literal["openai", "anthropic", "google", "ollama", "compatible"]

KEYED_PROVIDERS: tuple[Api, ...] = ("openai", "anthropic", "google")
SMALL_BELOW_PARAMETERS = 4e9
DEFAULT_TIMEOUT_SECONDS = 180.0

_KEY_VARIABLES: dict[Api, tuple[str, ...]] = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
    "compatible": ("ROPETEAM_API_KEY",),
}
_ADDRESSES = {
    "openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "google": ("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
}


class Refused(ModelError):
    """The service won't take a request as it is, and may take a plainer one."""

    def __init__(self, error: ModelError, said: str, status: int) -> None:
        super().__init__(str(error))
        self.error = error
        """What to raise if no plainer request is left."""
        self.said = said.lower()
        self.status = status


@dataclass(frozen=True)
class Service:
    api: Api
    url: str
    model: str
    own_key: str | None = field(default=None, repr=False)
    """Of a server that this process has started. Any other key is in the environment."""

    def __str__(self) -> str:
        parts = urlsplit(self.url)
        return f"{self.model} at {parts.scheme}://{parts.netloc.rpartition('@')[2]}".lstrip()

    @property
    def root(self) -> str:
        """Where a server's own API lies, beside the compatible one."""
        return self.url.removesuffix("/v1")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if (key := self.key()) else {}

    def key(self) -> str | None:
        if self.own_key:
            return self.own_key
        variables = _KEY_VARIABLES[self.api]
        for variable in variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise ModelError(f"{variable} holds characters that no key has. Copy the key again.")
                return key
        if self.api in KEYED_PROVIDERS:
            raise ModelError(f"The model {self.api}:{self.model} needs a key. Set {' or '.join(variables)}.")
        return None

    def quoted(self, said: object) -> str:
        """What a server said, short and without the key, which servers like to echo."""
        while isinstance(said, dict) and (
            inner := said.get("error") or said.get("message") or said.get("detail")
        ):
            said = inner
        text = str(said or "")
        if key := self.key():
            text = text.replace(key, "[key]")
        text = "".join(char if char.isprintable() else " " for char in re.sub(r"<[^<>]*>", " ", text[:5000]))
        return " ".join(text.split())[:300].rstrip(".")

    def unreachable(self, error: BaseException) -> Outage:
        while error.__cause__ and str(error.__cause__):
            error = error.__cause__
        return Outage(f"The model {self} can't be reached ({self.quoted(error) or type(error).__name__})")

    def too_long(self) -> ModelError:
        return ModelError(
            f"The model {self} can't read so long a prompt. "
            "Shorten the request, or choose another with --model."
        )

    def refusal(self, status: int, said: object, retry_after: float | None = None) -> ModelError:
        """The error for an HTTP status: an Outage if it may pass."""
        model, detail = f"The model {self}", f"status {status}: {self.quoted(said)}".removesuffix(": ")
        if status in (401, 403):
            variable = _KEY_VARIABLES[self.api][0]
            way_out = f"Check the key in {variable}" if self.key() else f"Set {variable} to its key"
            # A 401's text tends to hold a part of the key. A 403's says what is forbidden.
            return ModelError(
                f"{model} refused access ({'status 401' if status == 401 else detail}). {way_out}."
            )
        if status == 404:
            way_out = (
                f"Run `ollama pull {self.model}`" if self.api == "ollama" else "Check its name and address"
            )
            return ModelError(f"{model} was not found ({detail}). {way_out}.")
        if may_pass(status):
            trouble = "is over its rate limit" if status == 429 else "is failing"
            return Outage(f"{model} {trouble} ({detail})", status, retry_after)
        return ModelError(f"{model} refused the request ({detail}). Try another with --model.")


def key_variable_set(api: Api) -> str | None:
    """The name of the variable that holds this provider's key, if one does."""
    return next((name for name in _KEY_VARIABLES[api] if os.environ.get(name, "").strip()), None)


def url_service(url: str, model: str) -> Service:
    return Service("compatible", url.rstrip("/").removesuffix("/chat/completions"), model)


def provider_service(api: Api, model: str) -> Service:
    if api != "ollama":
        variable, usual = _ADDRESSES[api]
        url = os.environ.get(variable) or usual
    else:
        variable = "OLLAMA_BASE_URL" if os.environ.get("OLLAMA_BASE_URL") else "OLLAMA_HOST"
        url = os.environ.get(variable) or "localhost"
        if "://" not in url:
            url = f"http://{url}" if re.search(r":\d+", url) else f"http://{url}:11434"
        url = url.rstrip("/").removesuffix("/v1") + "/v1"
    if not is_address(url):
        raise BadInput(f"{variable} is not an address such as https://host:port. Correct it or unset it.")
    return Service(api, url, model)


def client_options(url: str, timeout: float) -> dict[str, Any]:
    """For an httpx2 client. A proxy must not see what is meant for this machine."""
    import httpx2

    host = urlsplit(url).hostname or ""
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    return {"timeout": httpx2.Timeout(timeout, connect=min(timeout, 10)), "trust_env": not local}


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return (
            parts.scheme in ("http", "https") and bool(host) and parts.port != 0 and not re.search(r"\s", url)
        )
    except ValueError:
        return False


def named_small(model: str) -> bool:
    """Whether a name such as `llama3.2:1b` or `SmolLM2-360M` gives a small size."""
    size = re.search(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", model.lower())
    if size is None or size[0] == "1m":  # That is a context length.
        return False
    return float(size[1]) * (1e9 if size[2] == "b" else 1e6) < SMALL_BELOW_PARAMETERS


def timeout_seconds() -> float:
    try:
        seconds = float(os.environ.get("ROPETEAM_MODEL_TIMEOUT") or DEFAULT_TIMEOUT_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds < math.inf:
        raise BadInput("ROPETEAM_MODEL_TIMEOUT must be a number of seconds above 0.")
    return seconds
