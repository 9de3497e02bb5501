"""The scorer that asks a language model what each turn does."""

import asyncio
import json
from collections.abc import Mapping, Sequence

from ropeteam.agency.cues import own_words
from ropeteam.agency.disputes import STANCES, Act, Dispute, Reading
from ropeteam.agency.fast import FastScorer, Heard
from ropeteam.agency.scores import TurnScore
from ropeteam.asking.question import prompts_of, record
from ropeteam.asking.replies import chat, json_in, odds_of, with_retry
from ropeteam.values.board import Turn
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Embedder, Model, Prompt, profile_of

_EARLIER_TURNS = 8
_LONG, _SHORT = 2000, 400

# Each option is one token, so that a small model's odds for it can be read.
_OPTIONS = {
    "wish": ("own", "option", "pick", "none"),
    "reason": ("yes", "no"),
    "reply": ("against", "agree", "change", "none"),
}
_ACTS_OF: dict[str, tuple[Act, ...]] = {
    "wish": ("offers", "prefers"),
    "reason": ("reasons",),
    "reply": STANCES,
}


_FIELDS = {
    name: field
    for question, options in _OPTIONS.items()
    for name, field in (
        (question, {"type": "string", "enum": list(options)}),
        (f"{question}_words", {"type": "string"}),
    )
}

_PROMPTS = prompts_of("ropeteam.agency")
_AT_ONCE = 4
_YES_NO = {"true": "yes", "false": "no"}


def _exchange(earlier: Sequence[Turn], turn: Turn) -> str:
    lines = [
        f"{'B' if each.speaker == turn.speaker else 'A'}: {_cut(each.text, _SHORT)}"
        for each in (*earlier, turn)
    ]
    return "\n".join(lines)


def _transcript(earlier: Sequence[Turn], turn: Turn) -> str:
    shown = {
        "earlier": [{"speaker": each.speaker[:80], "text": _cut(each.text, _SHORT)} for each in earlier],
        "turn": {"speaker": turn.speaker[:80], "text": _cut(turn.text, _LONG)},
    }
    return json.dumps(shown, ensure_ascii=False)


def _cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


class Judge:
    """The model reads each turn. Topics, and who was challenged how often, are kept as by the fast scorer."""

    def __init__(self, model: Model, embedder: Embedder | None = None) -> None:
        self._model, self._fast = model, FastScorer(embedder)

    async def score(self, turns: Sequence[Turn], topics: Sequence[str] | None = None) -> list[TurnScore]:
        heard = await asyncio.to_thread(lambda: list(self._fast.hear(turns, topics)))
        turns = [turn.model_copy(update={"text": own_words(turn.text)}) for turn in turns]
        # A small model is asked a turn at a time, so that each question finds the last one in its cache.
        step = 1 if profile_of(self._model).wants_examples else _AT_ONCE
        readings: list[Reading] = []
        for start in range(0, len(turns), step):
            places = range(start, min(start + step, len(turns)))
            readings += await asyncio.gather(*(self._read(turns, place, heard[place]) for place in places))
        disputes = {topic: Dispute(topic) for topic in {each.score.topic for each in heard}}
        return [
            disputes[each.score.topic].hear(each.said.turn, reading)
            for each, reading in zip(heard, readings, strict=True)
        ]

    async def _read(self, turns: Sequence[Turn], place: int, heard: Heard) -> Reading:
        if not heard.said.sentences:
            return heard.reading
        quotes: dict[str, str] = {}
        if profile_of(self._model).wants_examples:
            shares = await self._ask_narrowly(turns[max(0, place - 1) : place], turns[place])
        else:
            earlier = turns[max(0, place - _EARLIER_TURNS) : place]
            shares, quotes = await self._ask_at_once(earlier, turns[place])
        words = dict(heard.reading.words)
        for question, quote in quotes.items():
            words |= dict.fromkeys(_ACTS_OF[question], quote)
        return Reading(_odds(shares), words)

    async def _ask_narrowly(self, earlier: Sequence[Turn], turn: Turn) -> dict[str, dict[str, float]]:
        """One word for each question, with its odds. Each answer is written into the next question."""
        shares, answered = {}, ""
        fixed = (_PROMPTS["short_rules"], *_PROMPTS["examples"])
        messages = chat(*fixed, _exchange(earlier, turn))
        for question, options in _OPTIONS.items():
            prompt = Prompt(
                purpose="agency",
                subject=question,
                messages=messages,
                fixed=fixed,
                prefill=f"{answered}{question}:",
            )
            shares[question] = dict(zip(options, await odds_of(options, prompt, self._model), strict=True))
            if len(set(shares[question].values())) == 1:
                raise self._failure(turn)
            answered += f"{question}: {max(options, key=shares[question].__getitem__)}\n"
        return shares

    async def _ask_at_once(
        self, earlier: Sequence[Turn], turn: Turn
    ) -> tuple[dict[str, dict[str, float]], dict[str, str]]:
        """The answers, and those of their quotes that really are in the turn."""
        messages = chat(_PROMPTS["rules"], _transcript(earlier, turn))
        prompt = Prompt(
            purpose="agency",
            messages=messages,
            fixed=(_PROMPTS["rules"],),
            json_schema=record(**_FIELDS),
            max_tokens=400,
        )
        for _ in range(2):
            reply = await self._model.generate(prompt)
            found = json_in(reply.text)
            given = (
                {key: str(value).strip() for key, value in found.items()} if isinstance(found, dict) else {}
            )
            answers = {
                question: _YES_NO.get(word := given.get(question, "").lower(), word) for question in _OPTIONS
            }
            if all(answers[question] in options for question, options in _OPTIONS.items()):
                quotes = {question: given.get(f"{question}_words", "") for question in answers}
                shares = {question: {answer: 1.0} for question, answer in answers.items()}
                return shares, {key: quote for key, quote in quotes.items() if quote and quote in turn.text}
            prompt = with_retry(prompt, reply.text, f"Reply with JSON, using only: {json.dumps(_OPTIONS)}")
        raise self._failure(turn)

    def _failure(self, turn: Turn) -> ModelError:
        return ModelError(
            f"The model {self._model.name} gave no usable judgement of the turn '{turn.text[:60]}'. "
            "Try another model, or the fast scorer."
        )


def _odds(shares: Mapping[str, Mapping[str, float]]) -> dict[Act, float]:
    wish, reason, reply = (shares[question] for question in _OPTIONS)
    prefers = wish.get("own", 0.0)
    stances = dict(
        zip(STANCES, (reply.get(word, 0.0) for word in ("against", "agree", "change")), strict=True)
    )
    return {
        "offers": prefers + wish.get("option", 0.0) + wish.get("pick", 0.0),
        "prefers": prefers,
        "sides": max(prefers + wish.get("pick", 0.0), sum(stances.values())),
        "reasons": reason.get("yes", 0.0),
        **stances,
    }
