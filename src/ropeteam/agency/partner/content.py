"""What the model supplies to a move: a topic, an option, a reason, a compromise or an answer.

Each reply is checked, and one that doesn't fit comes back empty. A small model is asked in few tokens.
"""

import re
from collections.abc import Sequence

from ropeteam.agency.partner.beliefs import Belief, beliefs_in
from ropeteam.agency.partner.halfway import halfway
from ropeteam.agency.partner.mistakes import is_allowed, with_sums_right
from ropeteam.agency.partner.phrases import is_same, key_words, names, phrase, sentences
from ropeteam.agency.partner.prompts import briefing, dialogue, finished, transcript
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.partner.trimming import choice_in, is_fresh, reason_in
from ropeteam.values.asking import chat
from ropeteam.values.model import Model, Prompt, Reply
from ropeteam.values.words import capital, listed

CLAIMS_A_DEED = re.compile(
    r"\bI(?:'ve| have|'ll| will)?(?: just| already| now)? (?:book(?:ed)?|order(?:ed)?|sen[dt]|bought|buy"
    r"|paid|pay|reserved?|emailed|called|scheduled|purchased?)\b|\bas an AI\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:but|however|although|unfortunately|depends|not (?:a |the )?(?:good|best|ideal))\b|[{}\[\]<>]", re.I
)
_AGAINST_A_RIVAL = "{option} is better than {rival} because"
_REASON_OPENINGS = (
    "{option} is a good choice because",
    "On the practical side, {option} works well because",
    "People like {option} because",
)
_TOPICS = (
    "List the three main things to decide, in one or two words each.",
    *("Plan a picnic", "place, food, date"),
    *("Design a desk lamp", "material, shape, colour"),
)
_TOPIC = (
    "Name the kind of thing that is being chosen, in one or two words.",
    *("I'd like it in blue.", "colour"),
    *("What should we eat?", "food"),
    *("How about the beach?", "place"),
)


class Content:
    def __init__(self, model: Model, talk: Talk) -> None:
        self._model, self._talk = model, talk
        self.limits: list[Belief] = [
            *talk.beliefs,
            *talk.unspoken,
            *(each for text in talk.lessons for each in beliefs_in(text)),
        ]

    def allows(self, option: str) -> bool:
        return is_allowed(option, self.limits)

    async def agenda(self) -> list[str]:
        reply = await self._by_example("topics", _TOPICS, self._talk.subject, 14)
        topics = (
            phrase(re.sub(r"^(?:and |the |\W|\d)+", "", each.lower()), 3)
            for each in re.split(r"[,\n]", reply)
        )
        return list(dict.fromkeys(filter(None, topics)))[:3]

    async def topic(self, words: str) -> str:
        return phrase((await self._by_example("topic", _TOPIC, words, 5)).lower(), 3).removeprefix("the ")

    async def option(
        self, topic: str, unlike: Sequence[str], among: Sequence[str] = (), asked: str = ""
    ) -> str:
        """One of `among`, if there are any."""
        if len(among) == 1:
            return among[0]
        which = (
            f"Choose the {topic}: {listed(list(among), 'or')}." if among else f"Suggest one specific {topic}."
        )
        other = f" Not {listed(list(unlike[-3:]), 'or')}." if unlike and not among else ""
        question = f"{asked} {which}{other} Answer with just your choice, in a few words.".strip()
        openings = (f"For the {topic}, I would choose", f"A different idea for the {topic} is")
        for opening in openings[::-1] if other else openings:
            reply = await self._ask("option", topic, question, opening, 10)
            option = choice_in(reply)
            if among:
                return next(
                    (each for each in among if names(reply.text, each) or is_same(option, each)), among[0]
                )
            if self._is_new(option, unlike) and not key_words(option) <= key_words(topic):
                return option
        return ""

    async def compromise(self, topic: str, own: str, theirs: str) -> str:
        question = (
            f"For the {topic}, I want {theirs} and you want {own}. "
            "Name one compromise that has something of both, in a few words."
        )
        opening = f"To combine {own} and {theirs}, we could go for"
        option = halfway(own, theirs) or choice_in(
            await self._ask("compromise", topic, question, opening, 16)
        )
        is_neither = not any(key_words(option) <= key_words(each) for each in (own, theirs))
        return option if is_neither and self.allows(option) and " or " not in option else ""

    async def reason(self, topic: str, option: str, given: Sequence[str] = (), rival: str = "") -> str:
        """A clause to follow "because", unlike those already given."""
        question = f"Give one short reason why {option} is good for the {topic}."
        question += f" Don't repeat that {given[-1]}." if given and not self._model.small else ""
        question += "" if self._model.small else ' Answer with just a clause that can follow "because".'
        openings = [_AGAINST_A_RIVAL] if rival and len(given) < 2 else []
        for opening in [*openings, *_REASON_OPENINGS[len(given) :]][:2]:
            reply = await self._ask(
                "reason", option, question, capital(opening.format(option=option, rival=rival)), 20
            )
            reason = reason_in(reply)
            if len(reason.split()) >= 3 and is_fresh(reason, given) and not _DOUBT.search(reason):
                return with_sums_right(reason)
        return ""

    async def answer(self, task: str = "") -> str:
        """A reply in the model's own words, or a piece of writing that it has taken on."""
        talk, small = self._talk, self._model.small
        manner = "Do it now, briefly." if task else "Reply in one or two short, friendly sentences."
        system = (
            f"{briefing(talk, small, with_board=True)}\n{manner} You can't act in the world from this chat."
        )
        messages = chat(system, f"Please {task}.") if task and small else dialogue(system, talk, small)
        most = (120 if task else 50) if small else 1_000
        reply = await self._model.generate(Prompt(purpose="reply", messages=messages, max_tokens=most))
        text = finished(reply)
        for sentence in filter(CLAIMS_A_DEED.search, sentences(text)):
            text = text.replace(sentence, "")
        return with_sums_right(text).strip()

    def _is_new(self, option: str, unlike: Sequence[str]) -> bool:
        return bool(option) and self.allows(option) and not any(is_same(option, each) for each in unlike)

    async def _ask(self, purpose: str, subject: str, question: str, opening: str, most: int) -> Reply:
        small = self._model.small
        context = "" if small else f"{transcript(self._talk)}\n\n"
        messages = chat(briefing(self._talk, small, with_board=not small), context + question)
        prompt = Prompt(purpose=purpose, subject=subject, messages=messages)
        return await self._model.generate(
            prompt.model_copy(update={"prefill": opening, "max_tokens": most} if small else {})
        )

    async def _by_example(self, purpose: str, examples: Sequence[str], case: str, most: int) -> str:
        small = self._model.small
        messages = chat(*examples, case[: 300 if small else 4_000])
        reply = await self._model.generate(
            Prompt(
                purpose=purpose, messages=messages, fixed=tuple(examples), max_tokens=most if small else 512
            )
        )
        return reply.text.strip()
