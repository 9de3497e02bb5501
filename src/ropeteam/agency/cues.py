"""A turn's own sentences, the turns of phrase in them that bear on agency, and its topic. English only."""

import functools
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

import regex

from ropeteam.text.words import stems

DATA = Path(__file__).with_name("data")
MAX_SENTENCES = 24
_MAX_WORDS = 48
_MAX_CHARS = 8000
_GIST_WORDS = 14
_LITTLE_WORDS = frozenset({"a", "an", "the", "of", "is", "are", "am", "be", "do", "some", "s"})

_SPELLINGS = {
    "im": "i am", "id": "i would", "ill": "i will", "ive": "i have", "lets": "let us", "let's": "let us",
    "can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not", "wont": "will not",
    "dont": "do not", "doesnt": "does not", "isnt": "is not", "didnt": "did not", "thats": "that is",
    "its": "it is", "theres": "there is", "youre": "you are", "u": "you", "ur": "your", "r": "are",
    "cuz": "because", "coz": "because", "cos": "because", "bc": "because", "becuase": "because",
    "becasue": "because", "tho": "though", "okay": "ok", "k": "ok", "alright": "all right",
    "yeah": "yes", "yep": "yes", "yup": "yes", "ya": "yes", "nah": "no", "nope": "no",
    "wanna": "want to", "gonna": "going to", "idk": "i do not know", "dunno": "i do not know",
    "imo": "in my opinion", "favorite": "favourite", "favor": "favour",
}  # fmt: skip
_ENDINGS = {"n't": " not", "'d": " would", "'ll": " will", "'m": " am", "'re": " are", "'ve": " have"}

_I = (
    r"(i|we)( (would|will|do|am|are|have|could|going to|really|still|just|also|much|only|always"
    r"|definitely|strongly|honestly|personally|actually))*"
)
_CUES = {
    name: re.compile(rf"((?<!\w)|(?!\w))({'|'.join(patterns).replace('<I>', _I)})((?!\w)|(?<!\w))")
    for name, patterns in tomllib.loads((DATA / "cues.toml").read_text(encoding="utf-8")).items()
}
CUES = tuple(_CUES)

_BLOCKS = regex.compile(
    r"```.*?(?:```|\Z)"
    r"|^>>>.*"  # In Slack, it quotes all the rest.
    r"|^[ \t]*+(?:>|&gt;)(?![=\d])[^\n]*+"
    r"|^On [^\n]{5,200} wrote:$"
    r"|Traceback \(most recent call last\):(?:\n[ \t][^\n]*+)*+(?:\n[^\n]*+)?"
    r"|^[^\n]*+(?:\n[ \t]++at [\w.$<> ]++\([^\n]*+)++",
    regex.DOTALL | regex.MULTILINE,
)
_SPANS = regex.compile(
    r"`[^`\n]++`"
    r"|\[[^\[\]\n]{0,300}+\]\((?:https?|mailto):[^\s)]{1,2000}+\)"
    r"|<(?:[@#!]|https?:|mailto:)[^<>\n]++>"
    r"|\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)]"
    r"|(?<![^\s:]):(?:[a-z][\w+-]{0,60}+|[+-]1|100):(?!\w)"
    r"|[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}][\ufe0f\u200d]*+"
)
_QUOTED = regex.compile(r'(?<!\w)"[^"\n]++"(?!\w)|“[^“”\n]++”|„[^„“”\n]++[“”]|«[^«»\n]++»')
_LONGEST_NAME = 2
"""In quotation marks, up to this many words name a thing, as in: I want "dark oak"."""


_NO_SUBJECT = frozenset(
    re.findall(
        r"\w+",
        """a about actually after agenda all also am an and another any anyone are as at be because been
        before best better both btw but by can choice could did different discuss do does either else
        everyone few first five for four from get go going good great had has have hear hello here hey
        hi how i idea ideas if in instead interested is it item just kind kindly last least less let
        like lot make many matter matters maybe me mind more most move moving much must my need needs
        next no not now of ok on one only opinion option options or other our out perhaps pick please
        point prefer preference question rather ready really recommend regarding right same second
        separately shall should since so some sort start still suggest sure take talk than thanks that
        the their them then there these they thing things think this those thoughts three to today too
        topic turning two type up us use very view want was way we well were what when where which who
        why will with would yes you your""",
    )
)
_WORD = r"([^\W\d_]{3,24})\b"
_PLACES = [
    re.compile(rf"\b(?={lead} {_WORD}(?: {_WORD}(?= ?[.,?:;!]| (?:i|we|should|is|be)\b|$))?)")
    for lead in (
        r"(?:about|for|on|to|with|regarding|discuss|now|next|is)[,:]? (?:the|our)",
        r"(?:what|which|regarding|about|on to|as for|thing[,:]|next[,:])",
        r"(?:the|our)",
        r"(?:a|an|some)",
    )
]


class Sentence(NamedTuple):
    text: str
    cues: frozenset[str]
    stems: frozenset[str]
    length: int
    """In words."""
    gist: str
    """What is embedded. Each token costs time, so it is the first words, without articles or marks."""


@functools.lru_cache(maxsize=4096)
def sentences_of(text: str) -> tuple[Sentence, ...]:
    """The speaker's own sentences that have a word. Of a very long turn, its start and its end."""
    text = own_words(text)
    if len(text) > _MAX_CHARS:
        text = f"{text[: _MAX_CHARS // 2]}\n{text[-_MAX_CHARS // 2 :]}"
    pieces = [
        piece[0]
        for sentence in re.split(r"(?<=[.!?…])\s+|\n", text)
        for piece in re.finditer(rf"\S+(?:\s+\S+){{0,{_MAX_WORDS - 1}}}", sentence)
        if re.search(r"\w", piece[0])
    ]
    if len(pieces) > MAX_SENTENCES:
        pieces = pieces[: MAX_SENTENCES // 2] + pieces[-MAX_SENTENCES // 2 :]
    return tuple(_sentence(piece) for piece in pieces)


def _spelt_out(text: str) -> str:
    """In lower case, with contractions and chat spellings written in full."""
    text = " ".join(text.lower().replace("’", "'").split())
    text = re.sub(r"[\w']+", lambda word: _SPELLINGS.get(word[0], word[0]), text)
    text = re.sub(r"\b(it|that|there|what|he|she|here|how)'s\b", r"\1 is", text)
    return re.sub(r"(?:n't|'d|'ll|'m|'re|'ve)\b", lambda ending: _ENDINGS[ending[0]], text)


def _sentence(text: str) -> Sentence:
    plain = _spelt_out(text)
    cues = frozenset(name for name, cue in _CUES.items() if cue.search(plain))
    gist = [word for word in re.findall(r"\w+", plain) if word not in _LITTLE_WORDS][:_GIST_WORDS]
    return Sentence(text, cues, frozenset(stems(plain)), len(plain.split()), " ".join(gist))


def own_words(text: str) -> str:
    """Without quotations, code, links, mentions and emoji."""
    spoken = _SPANS.sub(" ", _BLOCKS.sub("", text))
    spoken = _QUOTED.sub(lambda quoted: quoted[0] if len(quoted[0].split()) <= _LONGEST_NAME else " ", spoken)
    return text if spoken == text else regex.sub(r" {2,}+", " ", spoken).strip()


def topic_raised_in(text: str) -> str | None:
    """The word or two that the text seems to be about: `legs`, from "Now, what about the legs?"."""
    sentences = [_spelt_out(each.text) for each in sentences_of(text) if "chats" not in each.cues]
    for sentence in sentences:
        for place in _PLACES:
            for found in place.finditer(sentence):
                if found[1] not in _NO_SUBJECT:
                    return " ".join(word for word in found.groups() if word and word not in _NO_SUBJECT)
    words = (word for sentence in sentences for word in re.findall(rf"\b{_WORD}", sentence))
    return next((word for word in words if word not in _NO_SUBJECT), None)
