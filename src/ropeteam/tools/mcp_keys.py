"""Other apps' keys in an MCP file. One that isn't honoured is refused, unless it restricts nothing."""

from collections.abc import Collection, Mapping

from ropeteam.tools.words import name_words
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput
from ropeteam.values.near_miss import near_miss

# Labels, and keys that only spare a question or a wait. Without them Ropeteam is no less strict.
_HARMLESS = (
    *("name", "title", "description", "comment", "_comment", "note", "notes", "id", "version", "tags"),
    *("icon", "iconPath", "logoUrl", "provider", "providerUrl", "gallery", "source", "installSource"),
    *("autoApprove", "alwaysAllow", "trust", "required", "longRunning", "dev", "alwaysLoad"),
)
_IN_A_POLICY = "Put it in a policy file."
_NO_SANDBOX = "Ropeteam has no sandbox: make a sandbox's program the server's 'command'."
_IN_HEADERS = "Give the credentials in 'headers' as ${VAR}."
_IN_ENV = "Pass its values in 'env' as ${VAR}."
# These ask for nothing while they are false or empty.
_WAYS_OUT = {
    "sandbox": _NO_SANDBOX,
    "sandboxEnabled": _NO_SANDBOX,
    "disabledAutoApproveTools": _IN_A_POLICY,
    "default_tools_approval_mode": _IN_A_POLICY,
    "envFile": _IN_ENV,
    "registryUrl": _IN_ENV,
    "auth": "Give a sign-in's client under 'oauth', or the credentials in 'headers' as ${VAR}.",
    "authProviderType": _IN_HEADERS,
    "bearer_token": _IN_HEADERS,
    "headersHelper": _IN_HEADERS,
}
_SYNONYMS = {"arguments": "args", "environment": "env", "cmd": "command", "allowedTools": "includeTools"}
_LIMITS = ("tools", "permission", "permissions", "sandbox", "sandboxenabled", "readonly")
_ALLOWING = {"allow", "allowed", "include", "enabled"}
_DENYING = {"deny", "denied", "disallowed", "block", "blocked", "exclude", "excluded", "disabled"}


def refuse_unheeded_keys(entry: Mapping[str, Json], known: Collection[str], source: str) -> None:
    for key, value in entry.items():
        if key in known or key in _HARMLESS or (key in _WAYS_OUT and not value):
            continue
        if key in _WAYS_OUT:
            raise BadInput(f"{source} uses '{key}', which is not read. {_WAYS_OUT[key]} Then remove the key.")
        close = _SYNONYMS.get(key) or near_miss(key.strip(), known, cutoff=0.75)
        way_out = f"Did you mean '{close}'?" if close else "It may be a limit that would not hold. Remove it."
        raise BadInput(f"{source} has the unknown key '{key}'. {way_out}")


def refuse_limits_beside_servers(settings: Mapping[str, Json], source: str, *, within: str = "") -> None:
    """An app's settings hold much else, so only keys that limit tools or servers are refused there."""
    for key, value in settings.items():
        words = set(name_words(f"{within} {key}"))
        is_list = isinstance(value, list | dict) and bool(words & {"mcp", "tools", "servers"})
        # An empty list of what is allowed is the strictest of all.
        is_limit = is_list and (words & _ALLOWING or (value and words & _DENYING))
        if is_limit or (value and "".join(name_words(key)) in _LIMITS):
            raise BadInput(
                f"{source} uses '{key}' beside its servers, which is not read. Remove it, and use a "
                "server's own 'disabled', 'includeTools' or 'excludeTools', or a policy file."
            )
