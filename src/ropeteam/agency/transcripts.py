"""Conversations, read from a turns table with or without labels, from captions, or from Slack's export."""

import hashlib
import html
import json
import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, groupby, islice, pairwise
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from ropeteam.agency.disputes import STANCES
from ropeteam.agency.scores import FEATURES, LEVELS, OPENING, Feature, Level
from ropeteam.tables import Table, read_table
from ropeteam.tables.header import Layout
from ropeteam.tables.reader import MAX_TABLE_BYTES, opening_of, read_lines
from ropeteam.text.words import label_key
from ropeteam.values.board import Turn
from ropeteam.values.errors import BadInput

_LEVEL_NAMES = {
    name: level
    for level, names in zip(
        LEVELS, (("0", "0.0", "no", "low"), ("1", "1.0", "medium"), ("2", "2.0", "high")), strict=True
    )
    for name in (level, *names)
}
_STANCE_NAMES = {name: name for name in (*STANCES, "none")}
_LAYOUT = Layout(
    aliases={
        "speaker": ("author", "sender", "user", "from", "name"),
        "text": ("message", "utterance", "content"),
    }
)
_NAMELESS = "(no name)"
_UNLABELLED = ("", "-", "na", "n/a", "nan", "null")

Choice = TypeVar("Choice")

_CAPTIONS_OPENING = re.compile(rb"\W*(?:WEBVTT|\d+\s+[\d:,.]+ *-->)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?(?:\s+|(?=>))([^<>]*)>")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_NAMED = re.compile(
    r"(?:>>|-)?\s*(?:\[(?P<marked>[^\[\]]{1,80})\]:?|\((?P<alone>[^()]{1,80})\)$|(?P<plain>[^:?!]{1,80})(?::\s|:$|：))\s*"
)
_PHONE = re.compile(r"\+?[\d*() -]{7,}")
_SOUND = re.compile(r"\[[^\[\]]*\]")

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_USERS = ("users.json", "org_users.json")
_SPOKEN = (None, "thread_broadcast", "file_share", "me_message")
"""The subtypes of message that a person wrote."""

Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True)
class Labels:
    levels: Mapping[Feature, Level]
    """Only the features that are labelled."""
    stance: str = ""


@dataclass(frozen=True)
class Conversation:
    name: str
    turns: tuple[Turn, ...]
    rows: tuple[int, ...]
    """Each turn's place in the table, from 0."""
    topics: tuple[str, ...] | None = None
    labels: tuple[Labels, ...] = ()

    @property
    def is_labelled(self) -> bool:
        return any(labels.levels for labels in self.labels)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([turn.text for turn in self.turns]).encode()).hexdigest()[:12]


def read_conversations(
    path: Path,
    columns: Mapping[str, str] | None = None,
    *,
    labelled: bool = False,
    encoding: str | None = None,
) -> tuple[list[Conversation], list[str]]:
    """The conversations, and notes on what was skipped or assumed. Their rows may be interleaved."""
    path, notes = Path(path).expanduser(), list[str]()
    if not labelled and _is_slack(path):
        return _numbered(_read_slack(path, encoding, notes)), notes
    if not labelled and _is_captions(path):
        return _numbered({path.stem: _read_captions(path, encoding, notes)}), notes
    optional = ["conversation", "topic", *((*FEATURES, "stance") if labelled else ())]
    table = read_table(
        path, "turns table", ["speaker", "text"], optional, columns=columns, encoding=encoding, layout=_LAYOUT
    )
    speakers = table.labels("speaker", required=False)
    texts = [unicodedata.normalize("NFC", text) for text in table.texts("text", required=False)]
    if not any(texts):
        raise BadInput(
            f"Every turn's text in {path} is empty. Name the column that holds it, with --columns."
        )
    if all(text[0] in '"“' and text[-1] in '"”' for text in texts if text):
        texts = [text[1:-1] for text in texts]  # They mark speech here, and quote nobody else.
    topics = table.labels("topic", required=False)
    labels = _labels(table) if labelled else []
    places: dict[str, list[int]] = {}
    for row, name in enumerate(_filled_down(table.labels("conversation", required=False), "1")):
        places.setdefault(name, []).append(row)
    conversations = []
    for name, rows in places.items():
        own_topics = [topics[row] for row in rows]
        conversations.append(
            Conversation(
                name,
                tuple(Turn(speaker=speakers[row] or _NAMELESS, text=texts[row]) for row in rows),
                tuple(rows),
                _filled_down(own_topics, OPENING) if any(own_topics) else None,
                tuple(labels[row] for row in rows) if labelled else (),
            )
        )
    assumed = (
        [] if "conversation" in table else ["With no conversation column, all turns are one conversation."]
    )
    if "" in speakers:
        assumed.append(
            f"Turns with no speaker, first in {table.row(speakers.index(''))}, are by {_NAMELESS}."
        )
    return conversations, [*table.notes, *assumed]


def _numbered(talks: Mapping[str, Sequence[Turn]]) -> list[Conversation]:
    rows = count()
    return [
        Conversation(name, tuple(turns), tuple(islice(rows, len(turns)))) for name, turns in talks.items()
    ]


def _filled_down(cells: list[str], first: str) -> tuple[str, ...]:
    """People write a name once, above the rows that share it."""
    return tuple(first := cell or first for cell in cells)


def _labels(table: Table) -> list[Labels]:
    levels = {
        feature: _choices(table, feature, _LEVEL_NAMES, "none, moderate or strong (or 0, 1 or 2)")
        for feature in FEATURES
    }
    if not any(any(column) for column in levels.values()):
        raise BadInput(
            f"{table.source} has no labels. Fill in at least one of the columns {', '.join(FEATURES)}."
        )
    stances = _choices(table, "stance", _STANCE_NAMES, "objects, agrees, revises or none")
    return [
        Labels({feature: level for feature in FEATURES if (level := levels[feature][row])}, stance or "")
        for row, stance in enumerate(stances)
    ]


def _choices(table: Table, column: str, names: Mapping[str, Choice], allowed: str) -> list[Choice | None]:
    found = []
    for row, cell in enumerate(table.texts(column, required=False)):
        key = label_key(cell)
        if key not in names and key not in _UNLABELLED:
            raise table.error(row, column, f"'{cell[:40]}' is no label. Write {allowed}, or leave it empty.")
        found.append(names.get(key))
    return found


def _is_captions(path: Path) -> bool:
    return path.suffix.lower() in (".vtt", ".srt") or bool(_CAPTIONS_OPENING.match(opening_of(path)))


def _read_captions(path: Path, encoding: str | None, notes: list[str]) -> list[Turn]:
    """A turn is all that one speaker says in a row. A caption with no name goes on from the one before."""
    source = f"The transcript {path}"
    cues = _cues(read_lines(path, "transcript", encoding, notes), source)
    said = _by_voice(cues) if any(map(_VOICE.search, cues)) else _by_name(cues)
    if not any(speaker for speaker, _ in said):
        raise BadInput(f"{source} names no speakers. Start each one's captions with their name, as 'Ana: '.")
    spellings: dict[str, str] = {}
    spoken, speaker = [], _NAMELESS
    for name, text in said:
        speaker = spellings.setdefault(label_key(name), name) if name else speaker
        if words := " ".join(_SOUND.sub("", text).split()):
            spoken.append((speaker, words))
    if not spoken:
        raise BadInput(f"{source} has no spoken words.")
    runs = groupby(spoken, key=lambda each: each[0])
    return [Turn(speaker=name, text=" ".join(words for _, words in run)) for name, run in runs]


def _cues(lines: list[str], source: str) -> list[str]:
    """The library passes over a caption that it can't read, so they are counted here."""
    from webvtt import WebVTT
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    lines = "\n".join(line.strip() for line in lines).strip().split("\n")
    try:
        read = WebVTT.from_buffer(lines, "vtt" if lines[0].startswith("WEBVTT") else "srt").captions
    except (MalformedFileError, MalformedCaptionError, ValueError):
        raise BadInput(
            f"{source} is neither WebVTT nor SRT. It must start with WEBVTT, or with a number over its times."
        ) from None
    timed = sum("-->" in line and line[0].isdigit() and bool(under) for line, under in pairwise(lines))
    if (lost := timed - sum(bool(cue.lines) for cue in read)) > 0:
        raise BadInput(
            f"{source} has captions that can't be read: {lost:,} of {timed:,}. "
            "Check that their times are such as 00:01:05.000 --> 00:01:09.500."
        )
    return [cue.raw_text for cue in read]


def _by_voice(cues: list[str]) -> list[tuple[str, str]]:
    before, *parts = _VOICE.split("\n".join(cues))
    voices = zip(parts[::2], parts[1::2], strict=True)
    return [("", _plain(before)), *((_plain(name) or _NAMELESS, _plain(text)) for name, text in voices)]


def _by_name(cues: list[str]) -> list[tuple[str, str]]:
    """Words before a colon may also be the start of a sentence, as in "One more thing: oak"."""
    lines = [(place, _plain(line)) for cue in cues for place, line in enumerate(cue.split("\n"))]
    found = [_NAMED.match(line) for _, line in lines]
    names = [next(filter(None, each.groups())).strip() if each else "" for each in found]
    is_each_named = all(name for (place, _), name in zip(lines, names, strict=True) if not place)
    opening = Counter(name for (place, _), name in zip(lines, names, strict=True) if not place)
    said = []
    for at, ((place, line), each, name) in enumerate(zip(lines, found, names, strict=True)):
        goes_on = at + 1 < len(lines) and lines[at + 1][0] > 0
        if not each or (not line[each.end() :] and not goes_on):
            is_name = False  # Or a sound, such as [Music].
        elif is_each_named:
            is_like = _looks_like_a_name(name)
            is_name = (
                opening[name] > 1
                or (is_like and line[0] in "->")
                or (not place and (is_like or name.islower()))
            )
        else:
            is_mid_sentence = bool(each["plain"]) and opening[name] < 2 and line[each.end() :][:1].islower()
            is_name = (_looks_like_a_name(name) and not is_mid_sentence) or (
                bool(each["plain"]) and opening[name] > 2 and not place
            )
        said.append((name, line[each.end() :]) if each and is_name else _unnamed(line))
    return said


def _unnamed(line: str) -> tuple[str, str]:
    """Captions mark a new speaker with >> or a dash."""
    return (_NAMELESS, line[2:]) if line.startswith((">>", "- ")) else ("", line)


def _looks_like_a_name(text: str) -> bool:
    """People call in as "Ana Li (she/her)", "Ana Li | Sales", "Ana's iPad" or a phone number."""
    words = re.sub(r"\(.*\)| [-–|] .*", "", text).split()
    is_short = 0 < len(words) <= 5 and text[0].isalpha()
    return (is_short and not (words[0].islower() or words[-1].islower())) or bool(_PHONE.fullmatch(text))


def _plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text)).strip()


class _Profile(BaseModel):
    real_name: str | None = None
    name: str | None = None


class _User(_Profile):
    id: str
    profile: _Profile = _Profile()


class _Message(BaseModel):
    ts: float
    thread_ts: float | None = None
    subtype: str | None = None
    bot_id: str | None = None
    user: str | None = None
    user_profile: _Profile | None = None
    text: str | None = None


def _is_slack(path: Path) -> bool:
    opening = opening_of(path)
    if opening.startswith(b"PK"):
        return path.suffix.lower() == ".zip"
    marks = (rb"^\W*\[\s*\{", rb'"type":\s*"message"', rb'"ts":\s*"\d')
    return path.is_dir() or all(re.search(mark, opening) for mark in marks)


def _read_slack(path: Path, encoding: str | None, notes: list[str]) -> dict[str, list[Turn]]:
    """Each channel's turns, with a thread's replies straight after the message that they answer."""
    names: dict[str, str] = {}
    channels: dict[str, list[_Message]] = defaultdict(list)
    for file, text in _in_zip(path) if zipfile.is_zipfile(path) else _on_disk(path, encoding, notes):
        if file.name in _USERS:
            for user in _records(_User, text, file):
                names[user.id] = user.profile.real_name or user.real_name or user.name or user.id
        else:
            channels[file.parent.name or file.stem] += _records(_Message, text, file)
    spoken = {
        channel: [each for each in messages if each.user and each.subtype in _SPOKEN and not each.bot_id]
        for channel, messages in sorted(channels.items())
    }
    if not any(spoken.values()):
        raise BadInput(f"{path} holds no messages from Slack. Give its export, a table or a transcript.")
    if left_out := sum(map(len, channels.values())) - sum(map(len, spoken.values())):
        notes.append(f"Left out as notices or bots' messages: {left_out:,}.")
    speakers = _speakers([each for messages in spoken.values() for each in messages], names)
    return {
        channel: [
            Turn(speaker=speakers[each.user], text=html.unescape(each.text or ""))
            for each in sorted(messages, key=lambda each: (each.thread_ts or each.ts, each.ts))
        ]
        for channel, messages in spoken.items()
        if messages
    }


def _speakers(messages: list[_Message], listed: dict[str, str]) -> dict[str | None, str]:
    """Two people of one name stay two."""
    profiles = {each.user: each.user_profile for each in messages if each.user_profile}
    names: dict[str | None, str] = {}
    for user in {each.user or "" for each in messages}:
        profile = profiles.get(user, _Profile())
        names[user] = listed.get(user) or profile.real_name or profile.name or user
    counts = Counter(names.values())
    return {user: f"{name} ({user})" if counts[name] > 1 else name for user, name in names.items()}


def _on_disk(path: Path, encoding: str | None, notes: list[str]) -> Iterator[tuple[PurePosixPath, str]]:
    path = path.resolve()
    days = [path] if path.is_file() else sorted((*path.glob("*.json"), *path.glob("*/*.json")))
    days = [day for day in days if day == path or _DAY.fullmatch(day.name)]
    users = {day.parent.parent / name for day in days for name in _USERS if _DAY.fullmatch(day.name)}
    for file in (*filter(Path.is_file, users), *days):
        is_in_channel = _DAY.fullmatch(file.name)
        name = PurePosixPath(file.parent.name if is_in_channel else "", file.name)
        yield name, "\n".join(read_lines(file, "Slack file", encoding, notes))


def _in_zip(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {PurePosixPath(part.filename): part for part in archive.infolist()}
            files = sorted(file for file in parts if file.name in _USERS or _DAY.fullmatch(file.name))
            if sum(parts[file].file_size for file in files) > MAX_TABLE_BYTES:
                raise BadInput(
                    f"{path} unpacks to over the limit of {MAX_TABLE_BYTES:,} bytes. Give one channel."
                )
            for file in files:
                yield file, archive.read(parts[file])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadInput(f"{path} is damaged, or has a password. Download the export again.") from None


def _records(kind: type[Record], text: str | bytes, file: PurePosixPath) -> list[Record]:
    try:
        return TypeAdapter(list[kind]).validate_json(text)  # type: ignore[valid-type]
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"#{part + 1}: " if isinstance(part, int) else f"{part}: " for part in problem["loc"])
        raise BadInput(f"The Slack file {file} is not as Slack writes it: {place}{problem['msg']}.") from None
