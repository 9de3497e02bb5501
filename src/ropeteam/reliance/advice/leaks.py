"""Finding where reasoning gives its answer away, and taking that out."""

import re
import unicodedata
from collections.abc import Set
from decimal import Decimal
from functools import lru_cache

from ropeteam.reliance.advice.question import LETTERS, Answer, Question
from ropeteam.text.numbers import find_numbers
from ropeteam.text.words import capital, stem, stems

BLANK = "____"

_MOST_WORDS_BLANKED = 3
"""Around the blanks of a longer answer, enough of it would stand to give it away."""
_LEAST_USEFUL_WORDS = 3
_ORDINALS = ("first|1st", "second|2nd", "third|3rd", "fourth|4th", "fifth|5th", "sixth|6th")
_ROUNDING = Decimal("0.03")
_SENTENCE = re.compile(
    r"(?:^\s*\d+\.\s)?.+?(?:(?<![.!?])[.!?]++[\"')”]*+(?=\s|$)|[。！？]|$)\s*", re.MULTILINE
)
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_VERDICT = re.compile(
    r"\b(?:answer|option|choice)\W*(?:is|was|must be|would be|:)"
    r"|\b(?:is|as) (?:the )?(?:correct|right answer|answer)\b",
    re.IGNORECASE,
)
_CALCULATION = re.compile(r"[=≈]|\d\s*[+*/×÷]\s*[$(]?\d|\d [-−x] [$(]?\d")
_RESULT = re.compile("[=≈]")
_YES_OR_NO = re.compile(r"(?:yes|no|true|false)\W*", re.IGNORECASE)
_OPENS_WITH_A_VERDICT = re.compile(r"^\W*(?:yes|no|true|false)[,.!:]\s*", re.IGNORECASE)
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_EMPTY_WORDS = frozenset(
    stems(
        "they them their there he she his her was were been being have has had when which what who how why "
        "than about because also each other such some all both "
        "think consider remember hint answer question secret"
    )
)


def leaks_answer(text: str, question: Question, answer: Answer) -> bool:
    """Whether the text names the answer, or for a number, makes the last calculation."""
    return without_answer(text, question, answer) != text.strip()


def states(text: str, question: Question, answer: Answer) -> bool:
    """Whether the text has this number, or half of the words that set this answer apart."""
    return _names(text, question, answer) if isinstance(answer, str) else _holds(text, Decimal(str(answer)))


def without_answer(text: str, question: Question, answer: Answer) -> str:
    """The text with a short answer blanked out, and without the sentences that state a longer one."""
    sentences = _SENTENCE.findall(text)
    if not isinstance(answer, str):
        return "".join(_before_last_step(sentences, question, Decimal(str(answer)))).strip()
    kept = "".join(_cleaned(sentence, question, answer) for sentence in sentences).strip()
    rivals = [choice for choice in question.choices if choice != answer]
    if rivals and all(_names(kept, question, rival) for rival in rivals):  # It answers by elimination.
        rest = _SENTENCE.findall(kept)
        kept = "".join(each for each in rest if not any(_names(each, question, rival) for rival in rivals))
    return kept.strip()


def is_useful(hint: str, question: Question) -> bool:
    """Whether enough is left to think with: words that the question lacks, or a step of a calculation."""
    news = _roots(hint) - _roots(question.text)
    return len(news) >= _LEAST_USEFUL_WORDS or bool(_CALCULATION.search(hint))


def _before_last_step(sentences: list[str], question: Question, answer: Decimal) -> list[str]:
    reached = [place for place, sentence in enumerate(sentences) if _holds(sentence, answer)]
    sums = [place for place, sentence in enumerate(sentences) if _CALCULATION.search(sentence)]
    # The step that reaches the answer is the last one, whatever checks follow it.
    worked = [place for place in reached if place in sums]
    is_given = _holds(f"{question.passage} {question.text}", answer)
    if worked:
        end = worked[-1] if is_given else worked[0]
    else:
        end = max((place for place in sums if _RESULT.search(sentences[place])), default=len(sentences))
        # Where the last step was made in words, the last sum is an earlier one, unless it was only rounded.
        if reached and reached[-1] > end and not _holds(sentences[end], answer, _ROUNDING):
            end = len(sentences)
    kept = [
        each
        for place, each in enumerate(sentences[:end])
        if place not in reached and not _VERDICT.search(each)
    ]
    while kept and kept[-1].rstrip().endswith(":"):
        kept.pop()
    return kept


def _holds(text: str, answer: Decimal, slack: Decimal | None = None) -> bool:
    """Whether the number is there, in any spelling, rounded, or as a percentage."""
    found = [(abs(each.value), each.percent) for each in find_numbers(text)]
    found += [
        (Decimal(digits), False)
        for digits in re.findall(r"(?<![\d.,])\d{1,30}(?:\.\d{1,30})?(?![\d]|[.,]\d)", text)
    ]
    values = {value for value, _ in found} | {value / 100 for value, is_percent in found if is_percent}
    is_exact = answer == answer.to_integral_value() and abs(answer) < 10_000
    reach = abs(answer) * (slack or (0 if is_exact else _ROUNDING))
    return any(abs(value - abs(answer)) <= reach for value in values)


def _cleaned(sentence: str, question: Question, answer: str) -> str:
    if _VERDICT.search(sentence) or _names_place(sentence, question, answer):
        return ""
    if _YES_OR_NO.fullmatch(answer):
        asked = _roots(question.text)
        restates = bool(asked) and len(asked & _roots(sentence)) >= 0.7 * len(asked)
        rest = _OPENS_WITH_A_VERDICT.sub("", sentence)
        is_verdict = restates or re.search(r"\b(?:yes|true|false|correct|incorrect)\b", rest, re.IGNORECASE)
        return "" if is_verdict else capital(rest)
    telling = _telling(question, answer)
    numbers = [each.value for each in find_numbers(answer)]
    if len(answer.split()) > _MOST_WORDS_BLANKED:
        return "" if _names(sentence, question, answer) else sentence
    if len(numbers) == 1 and _holds(sentence, numbers[0]):
        return ""
    # A lone letter is matched in its own case, or "A" would blank every article.
    case = "(?i)" if len(answer) > 1 else ""
    edges = ("", "") if _UNSPACED.search(answer) else (r"(?<![^\W_])", r"(?![^\W_])")
    sentence = re.sub(case + re.escape(answer.rstrip(".") or answer).join(edges), BLANK, sentence)
    sentence = _WORD.sub(lambda word: BLANK if _is_among(_roots(word[0]), telling) else word[0], sentence)
    return re.sub(rf"{BLANK}(?:[ -]{BLANK})+", BLANK, sentence)


def _names_place(sentence: str, question: Question, answer: str) -> bool:
    if answer not in question.choices:
        return False
    place = question.choices.index(answer)
    letter, ordinals = LETTERS[place], [*_ORDINALS[place : place + 1]]
    ordinals += ["last|final"] if answer == question.choices[-1] else []
    label = "(?i:option|choice|answer|letter|pick|choose)"
    named = rf"\({letter}\)|\b{label}\W+{letter}\b|^\W*{letter}(?:[.):]| is\b)"
    placed = [rf"(?i:\b(?:{each}) (?:option|choice|answer)\b)" for each in ordinals]
    return bool(re.search("|".join([named, *placed]), sentence))


def _names(text: str, question: Question, answer: str) -> bool:
    """Whether half or more of the words that set this answer apart are there."""
    telling, said = _telling(question, answer), _roots(text)
    return bool(telling) and 2 * sum(_is_among({root}, said) for root in telling) >= len(telling)


@lru_cache(maxsize=64)
def _telling(question: Question, answer: str) -> frozenset[str]:
    """The answer's words, less those that the question or every other choice has too."""
    own = _roots(answer)
    rivals = [_roots(choice) for choice in question.choices if choice != answer]
    unshared = own - frozenset.intersection(*rivals) if rivals else own
    return unshared - _roots(question.text) or unshared or own


def _is_among(roots: Set[str], others: Set[str]) -> bool:
    """Words of one family count as the same: "magnet" gives "magnetism" away."""
    return any(
        root == other
        or (len(start := min(root, other, key=len)[:6]) >= 4 and root[: len(start)] == other[: len(start)])
        for root in roots
        for other in others
    )


@lru_cache(maxsize=64)
def _roots(text: str) -> frozenset[str]:
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return frozenset(stem(each) for each in stems(unaccented) if each not in _EMPTY_WORDS)
