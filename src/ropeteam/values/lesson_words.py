"""Reading a lesson's words: what it wants and bans, when it holds, and what it is about."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from ropeteam.values.lesson_edges import QUOTATION, Edge, edge_in
from ropeteam.values.numbers import SMALL, numbers_in
from ropeteam.values.words import stems

SHORT_WORDS = 25
ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_LASTING = (
    r"from (?:now|here|today) on(?:wards?)?|going forwards?|in (?:the )?future|(?:next|every|each) time"
    r"|by default|as a rule|in general|at all times|for (?:all )?(?:these|those)\b(?: (?:kinds? of|things))?"
)
BRIEF = re.compile(
    r"(?i)\b(?:short(?:er)?|brief(?:er|ly)?|concise(?:ly)?|succinct|terse|to the point|fewer words"
    r"|(?:too|less|so) (?:long|wordy|verbose|chatty)|wordy|verbose)\b"
)
LENGTHY = re.compile(r"(?i)\b(?:longer(?! than)|more detail(?:s|ed)?|in detail|too (?:short|brief|terse))\b")
MANNER = re.compile(
    r"(?i)\b(?:(?:in)?formal(?:ly)?|casual(?:ly)?|polite(?:ly)?|friendl\w+|tone|jargon|emojis?|bullets?"
    r"|exclamation|apologi\w+|plain (?:english|words|language)|sign(?: |-)off|sign (?:\w+ ){0,3}?(?:as|with)"
    r"|call me|(?:reply|answer|write|speak)(?: \w+){0,2} in (?-i:[A-Z]\w+))\b"
)
VERBS = frozenset(
    stems(
        "book send pay buy sell order set create add move cancel delete save write post "
        "stay spend sit leave start cc bcc include invite assign share call sign reply answer"
    )
)

_NOT = (
    r"never|(?:can)?not|no|(?:do|wo|should|ca)n't|avoid|stop(?= \w+ing)|hate|dislike|instead of|rather than"
    r"|(?:i'm|i am|we're|we are) always (?:busy|unavailable)"
)
UNSUITABLE = re.compile(
    r"(?i)^(?!(?:it|this|that|they|these|those|the|your?)\b)([^,;]+?) "
    r"(?:never|(?<=s )don't) (?:works? for|suits?) (?:me|us)\b"
)
# A rule may give only a value, and leave it to the complaint before it to say of what.
_COMPLAINT = (
    r"(?:(?:you )?(?:forgot|missed|left (?:out|off)|didn't (?:add|include|leave|set))(?: to \w+)?|you didn't"
    r"|where(?:'s| is)|there(?:'s| is) no|no(?= \w+[?!])|(?:(?:that|it)(?:'s| is) the )?wrong"
    r"|(?:the|that|my)(?= \w+(?: \w+)? (?:is|was|are)\b)) (?:(?:the|an?|my|any) )?"
    r"(?P<about>(?-i:[a-z]+(?: [a-z]+)??))(?: again| (?:is|was|are)(?: [a-z]+){1,3})?"
)
_BARE_VALUE = (
    rf"(?:(?:{_LASTING}|always|never|please|just|add|use|leave|give|put|pick|choose|make|set|go with|it|to"
    rf"|should|be|at least|(?:no )?(?:more|less) than),? )+"
    rf"(?:[$€£¥]?\d[\d.,]*(?: (?:dollar|euro|pound|buck)s?)?|{QUOTATION}|(?-i:[A-Z]\w*(?: [A-Z\d]\w*)*))"
    rf"(?:,? (?:{_LASTING}|please))*"
)
_COMPLAINT_THEN_VALUE = re.compile(rf"(?i){_COMPLAINT}[.!?,;]+ (?P<rule>{_BARE_VALUE})[.!]*")
# A name may end in "s" too. After a bare verb it says where, not when: "print on Atlas", "meet on Teams".
_ON_A_NAME = re.compile(
    r"(?i)(?:\b(?:always|never|please|only|don't) |^\W*)\w+(?: (?:it|them|everything|(?:my |our )?\w+s))? "
    r"(?P<on>on) (?:the |my |our )?(?!\w+days\b)(?-i:[A-Z][a-z]+)(?! [a-z]+s\b)\b"
)
_TURN = re.compile(
    rf"(?i)\b(?:(?P<no>{_NOT})|(?P<flip>without)|but|always|only|instead)\b|;|\.\s"
    r"|(?:,|\band)(?= (?:please|use|pick|choose|keep|make|go|take|put|book|pay|send|i)\b)"
)
# The grounds for a rule are no second rule: "never book before 9, I'm not a morning person".
_GROUNDS = re.compile(
    r"(?i)(\b(?:always|never)\b[^,;]+?)(?:,? because|,? since(?= (?:i|we|it|they)\b)|, (?:i'm|i am|we're))"
    r"(?:(?!\b(?:always|never|please|so|but|unless|except)\b)[^,;])*$"
)
_PREFERRED = re.compile(r"(?i)(\bprefer (?!to\b)[^,;]+?) (?:over|to) (?![\d$€£])")
_END = r"(?=[,;.!](?:\s|$)|$| (?:always|never|use|i|don't|please|to|in|at|with|from|before|after|should)\b)"
_SCOPE = re.compile(
    r"(?i)\b(?:(?P<unless>unless|except(?: for| on| when)?)|when(?:ever)?|if|(?<=s )about"
    r"|(?<!ask )(?<!look )(?<!search )(?<!go )(?<!opt )(?<!pay )for"
    rf"|on(?= (?:\w+ )?[a-z]+[^s\W]s\b))\s(?P<words>(?:i )?[^\d,;]+?(?: to [^\d,;]+?)??){_END}"
)
_WORD_LIMIT = re.compile(r"(?i)(?<!\S)(\S+) (word|sentence)s?\b")
_WORDS_IN_A_SENTENCE = 20
_EMPTY = frozenset(stems(" ".join(SMALL))) | frozenset(
    stems(
        "always never ever not no don t d m ll ve s won shouldn avoid stop hate dislike instead rather than "
        "without but only just also again really all any anything anywhere anyone something nothing every "
        "everything each one them they it thing use pick choose take put make keep go get give like want "
        "prefer need must remember sure usually normally generally default possible available option thanks "
        "before after earlier later under over below above less more most least fewer up between within max "
        "maximum min minimum am pm clock noon morning afternoon evening night early late too much bit way "
        "cheapest nearest closest earliest latest fastest best highest lowest rated dollar euro pound "
        "short shorter brief briefer concise long longer word sentence have has there where that"
    )
)

_SAME = {
    word: stems(words)[0]
    for words in (
        "book schedule reserve", "meeting event appointment", "email mail", "cc copy", "flight fly",
        "invite invitee attendee participant",
    )
    for word in stems(words)
}  # fmt: skip


class Clause(NamedTuple):
    text: str
    is_ban: bool
    about: str = ""
    """What its value is for, where only a complaint before it said so."""


@dataclass(frozen=True)
class Reading:
    text: str

    @cached_property
    def _scopes(self) -> list[re.Match[str]]:
        text = _blotted(self._bare)
        places = {each.start("on") for each in _ON_A_NAME.finditer(text)}
        found = (each for each in _SCOPE.finditer(text) if each.start() not in places)
        return [each for each in found if subject_of(self._words_of(each))]

    def _words_of(self, scope: re.Match[str]) -> str:
        return self._bare[slice(*scope.span("words"))]

    @cached_property
    def _complaint(self) -> re.Match[str] | None:
        return _COMPLAINT_THEN_VALUE.fullmatch(self.text.replace("’", "'"))

    @property
    def about(self) -> str:
        """The "tip" of "You forgot the tip! Next time add 3 dollars.", and empty in most lessons."""
        return self._complaint["about"] if self._complaint and subject_of(self._complaint["about"]) else ""

    @cached_property
    def _bare(self) -> str:
        text = self._complaint["rule"] if self._complaint else self.text.replace("’", "'")
        text = re.sub(r"(?i)\bhalf an hour\b", "30 minutes", UNSUITABLE.sub(r"never \1", text))
        text = _GROUNDS.sub(r"\1", text)
        return re.sub(rf"(?i)\b(?:{_LASTING})\b,?", " ", re.sub(r"(?i)\ban hour\b", "1 hour", text))

    @cached_property
    def cases(self) -> frozenset[str]:
        """The stems of "on invoices" or "when emailing Bob". Empty if it holds in any case."""
        return subject_of(" ".join(self._words_of(each) for each in self._scopes if not each["unless"]))

    @cached_property
    def exceptions(self) -> frozenset[str]:
        return subject_of(" ".join(self._words_of(each) for each in self._scopes if each["unless"]))

    @cached_property
    def rule(self) -> str:
        """The lesson without the words that say when it holds."""
        text = self._bare
        for scope in reversed(self._scopes):
            text = text[: scope.start()] + text[scope.end() :]
        return " ".join(text.split()).strip(" ,.!")

    @cached_property
    def subject(self) -> frozenset[str]:
        return subject_of(self.rule)

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """The lesson "pay from checking, not savings" wants one thing and bans another."""
        text = _PREFERRED.sub(r"\1, not ", self.rule)
        found, start, is_ban = [], 0, False
        for turn in _TURN.finditer(_blotted(text)):
            found.append(Clause(text[start : turn.start()].strip(" ,"), is_ban))
            start = turn.end()
            is_ban = not is_ban if turn["flip"] else bool(turn["no"])
        found.append(Clause(text[start:].strip(" ,"), is_ban))
        return tuple(clause._replace(about=self.about) for clause in found if clause.text)

    @cached_property
    def edge(self) -> Edge | None:
        return edge_in(self.rule)

    @cached_property
    def word_limit(self) -> int | None:
        if self.edge or LENGTHY.search(self.rule) or re.search(r"(?i)\bat least\b", self.rule):
            return None
        if (limit := _WORD_LIMIT.search(self.rule)) and (counts := numbers_in(limit[1])):
            return max(int(counts[0]), 1) * (1 if limit[2].lower() == "word" else _WORDS_IN_A_SENTENCE)
        return SHORT_WORDS if BRIEF.search(self.rule) and not numbers_in(self.rule) else None

    @property
    def is_about_length(self) -> bool:
        return not self.edge and bool(self.word_limit or LENGTHY.search(self.rule))

    @property
    def is_style(self) -> bool:
        """Whether it says how to write, rather than what to choose."""
        return self.is_about_length or bool(self.edge or MANNER.search(self.rule))


read = lru_cache(maxsize=512)(Reading)


def beyond_style(text: str) -> frozenset[str]:
    """What a lesson is about, apart from how to write: the "emails" of "keep emails short"."""
    if edge := read(text).edge:
        return subject_of(edge.texts)
    return subject_of(LENGTHY.sub("", BRIEF.sub("", MANNER.sub("", read(text).rule))))


def _blotted(text: str) -> str:
    """Quoted words are a value: "Thanks for reading" sets no case, and "No reply" bans nothing."""
    return re.sub(QUOTATION, lambda quote: "X" * len(quote[0]), text)


def subject_of(text: str) -> frozenset[str]:
    """The stems that name things, without those that any lesson might have."""
    words = (word for word in stems(ADDRESS.sub("", text)) if word.isalpha())
    return frozenset(_SAME.get(word, word) for word in words) - _EMPTY
