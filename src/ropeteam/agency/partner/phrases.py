"""Cutting what people and models write into sentences and short phrases."""

import re

from ropeteam.values.words import stems

_VAGUE = frozenset(stems("one thing idea option choice something anything else other more some really very"))
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\b[A-Z][rs]\.)(?<!^\d\.)\s+|\s*\n\s*")
_PHRASE_END = re.compile(
    r"[;:!?()\"“”]|[.,](?!\d)|\s[-–—]+\s|—|\b(?:because|since|but|though|although|so|which|as it|as they"
    r"|as that|instead|rather than|over(?! \d)|than|please|then|if|myself|personally|after all|anyway"
    r"|and (?:that's|that is|i|we|it|you))\b",
    re.IGNORECASE,
)


def plainly(text: str) -> str:
    """With straight apostrophes, which is how cues are written."""
    return text.replace("’", "'").replace("‘", "'").strip()


def sentences(text: str) -> list[str]:
    return [" ".join(each.split()) for each in _SENTENCE_END.split(plainly(text)) if each.strip()]


def phrase(text: str, most_words: int = 12) -> str:
    """The words up to the first pause. Empty if they are too many, or name nothing."""
    words = _PHRASE_END.split(text.strip(" \"“”'*`:"), maxsplit=1)[0].strip(" '*`").split()
    return " ".join(words) if len(words) <= most_words and key_words(" ".join(words)) else ""


def key_words(text: str) -> set[str]:
    return set(stems(text)) - _VAGUE


def names(text: str, thing: str) -> bool:
    """Whether a text has all the words of a thing."""
    wanted = key_words(thing)
    return bool(wanted) and wanted <= key_words(text)


def is_same(one: str, other: str) -> bool:
    """ "Oak" is the same as "solid oak", but not as "an oak top on steel legs"."""
    first, second = key_words(one), key_words(other)
    return bool(first and second) and (first <= second or second <= first) and len(first ^ second) <= 1


def in_running_text(words: str) -> str:
    """Without a capital that only the start of a sentence gave them. "The Cozy Cup" keeps it."""
    return words[0].lower() + words[1:] if re.match(r"(?:A|An|The|Some) [a-z]", words) else words


def topic_name(text: str) -> str:
    """A topic's words, fit to follow "the". People also write whole questions on the board."""
    name = re.sub(r"^(?:the|our|a|an) ", "", text, flags=re.IGNORECASE)
    if len(name.split()) > 3 or name.endswith("?"):
        return f"question “{text}”"
    return name.lower() if name[1:].islower() else name


def shortened(text: str, most_words: int | None) -> str:
    """As many whole sentences as fit, and at least one."""
    if most_words is None or len(text.split()) <= most_words:
        return text
    kept: list[str] = []
    for sentence in sentences(text):
        if kept and len(" ".join([*kept, sentence]).split()) > most_words:
            break
        kept.append(sentence)
    return " ".join(kept)
