"""Where the server is reached, and which names it answers to."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from ropeteam.values.errors import BadInput

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_EVERY_INTERFACE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    public_url: str | None = None

    @property
    def url(self) -> str:
        host = "127.0.0.1" if self.host in _EVERY_INTERFACE else self.host
        return (self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}").rstrip("/")

    @property
    def is_exposed(self) -> bool:
        return self.host not in _LOOPBACK_NAMES and not self.url.startswith("https:")

    def link(self, token: str, reached_at: str | None = None) -> str:
        return f"{(self.public_url or reached_at or self.url).rstrip('/')}/enter/{token}"

    def answers_to(self, host_header: str) -> bool:
        """Another name may be a stranger's, pointed at this machine to get past browsers' origin rules."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            if name in (*_LOOPBACK_NAMES, self.host.lower(), urlsplit(self.url).hostname):
                return True
            return self.host in _EVERY_INTERFACE and bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def is_own_origin(self, origin: str, host_header: str) -> bool:
        return origin.lower() in (f"http://{host_header}".lower(), self.url.lower())


def checked_network(network: str, option: str) -> str:
    try:
        return str(ipaddress.ip_network(network, strict=False))
    except ValueError:
        raise BadInput(f"{option} takes an IP address or a network, such as 10.0.0.0/24.") from None


def checked_url(url: str, option: str, *, bare: bool = False) -> str:
    """`bare` allows nothing after the port."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or (bare and url.rstrip("/") != f"{parts.scheme}://{parts.netloc}"):
        raise BadInput(f"{option} takes an http or https URL{' with no path' if bare else ''}.")
    return url
