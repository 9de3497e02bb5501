"""Arguments and options that several commands take, and checks of what was given."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ropeteam.values.errors import BadInput

Mode = Literal["auto", "review", "adaptive"]
"""As in `values/settings.py`, whose import would slow `--help`."""

RoomId = Annotated[str, Argument(metavar="ROOM", help="The room's id.")]
ActionId = Annotated[str, Argument(metavar="ACTION", help="The action's id.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document, and all else to stderr.")]
World = Annotated[
    str | None,
    Option(
        metavar="NAME", help="A simulated world: exchange, cards, repairs, alarms, flights or trips, or all."
    ),
]
McpFiles = Annotated[
    list[Path] | None, Option("--mcp", metavar="FILE", help="A JSON file of MCP servers. Can be repeated.")
]
ToolFiles = Annotated[
    list[Path] | None, Option("--tools", metavar="FILE.py", help="A file of Python tools. Can be repeated.")
]
PolicyFile = Annotated[Path | None, Option(metavar="FILE", help="Rules for what runs, asks or is refused.")]
ModelSpec = Annotated[
    str | None,
    Option(
        "--model",
        metavar="SPEC",
        help="local, a GGUF file, a URL, or a name after hf:, openai:, anthropic:, google: or ollama:.",
    ),
]
Reviewer = Annotated[
    str | None,
    Option(metavar="SPEC", help="A second model to review plans and actions, named as for --model."),
]
Planning = Annotated[Mode | None, Option(help="When you see the plan first. A new room is adaptive.")]
Execution = Annotated[Mode | None, Option(help="When you are asked about an action. A new room is adaptive.")]
Dollars = Annotated[
    float | None,
    Option(
        "--budget", metavar="DOLLARS", help="Pause once the room's model has cost this much. 0 is no limit."
    ),
]
Tokens = Annotated[
    int | None,
    Option(
        "--token-budget", metavar="N", help="Pause once the room has used this many tokens. 0 is no limit."
    ),
]
Host = Annotated[str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every interface.")]
Port = Annotated[
    int, Option(metavar="N", min=0, max=65535, help="The port to listen on. 0 takes any free one.")
]
PublicUrl = Annotated[
    str | None, Option(metavar="URL", help="Where people reach it, if through a proxy or by a name.")
]
TrustedProxies = Annotated[
    list[str] | None,
    Option(
        "--trusted-proxy",
        metavar="ADDRESS",
        help="Whose X-Forwarded-For to believe, if not this machine's. Can be a network, and be repeated.",
    ),
]
Notify = Annotated[
    list[str] | None,
    Option(
        metavar="URL",
        envvar="ROPETEAM_NOTIFY",
        help="An Apprise URL that is told what waits: Slack, Telegram, ntfy or mail. Can be repeated.",
    ),
]
MetricsPort = Annotated[
    int | None,
    Option(metavar="N", min=0, max=65535, help="Give Prometheus metrics on this port of 127.0.0.1."),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--columns",
        metavar="OURS=YOURS,…",
        help="Your table's names for our columns, as pairs with commas between. Can be repeated.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The file's encoding, such as cp1250, if the guess is wrong.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file that Ropeteam didn't write, or that has been changed.")
]
StudyFolder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]


def is_room_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{10}", text))


def member_token() -> str | None:
    return os.environ.get("ROPETEAM_TOKEN") or None


def require_owner() -> None:
    if member_token():
        raise BadInput(
            "Only the owner may do that, and ROPETEAM_TOKEN makes you a member of one room. Unset it."
        )


def column_names(columns: list[str] | None) -> dict[str, str]:
    from ropeteam.tables import parse_columns

    return parse_columns(columns)


def check_output(
    path: Path, option: str, overwrite: bool, endings: Sequence[str] = (), inputs: Sequence[Path | None] = ()
) -> None:
    """Refuse a file that can't be written before the work, and not after it."""
    from ropeteam.text.files import check_target

    if endings and path.suffix.lower() not in endings:
        raise BadInput(f"The name after {option} must end in {', '.join(endings)}, and {path} doesn't.")
    if not path.parent.is_dir():
        raise BadInput(f"{path} can't be written: there is no folder {path.parent}.")
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise BadInput(f"{path} is what this command reads. Give {option} another name.")
    check_target(path, overwrite=overwrite)
