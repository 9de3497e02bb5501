"""The lessons that take a small model's help: how to word a text, and what a bare name is the value of."""

import json
import re

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.following import Following
from ropeteam.execution.lessons.wishes import Wish, is_named, names_in, wishes_of
from ropeteam.values.asking import chat
from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import read
from ropeteam.values.model import Model, Prompt
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text
from ropeteam.values.words import first_sentence, stems

_EDITOR = "You rewrite a text as you are told. Keep its facts and add none. Reply with the text alone."
_LABELLER = "You say which field of a form a value belongs in."
_NO_FIELD = "none"
_LONGEST_TEXT = 2000
_SHORT_ALREADY = 12
_SHORTER = 0.6
_BODIES = frozenset(stems("body text content message"))
_EMOJI = re.compile("[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f]")


async def follow_in_words(call: Following, model: Model) -> None:
    blank = call.blank
    has_length = False
    for lesson in reversed(blank.evidence.lessons):
        reading = read(lesson.text)
        if not reading.is_style:
            if not wishes_of(lesson, blank.tool, blank.evidence.today):
                await _place_name(call, lesson, model)
        elif reading.is_about_length and not has_length:
            has_length = True
            await _reword(call, lesson, model)
    # After shortening, which would cut a sign-off.
    for lesson in blank.evidence.lessons:
        if read(lesson.text).is_style and not read(lesson.text).is_about_length:
            await _reword(call, lesson, model)


def credit_styles(call: Following) -> None:
    """A strong model has read the lessons, and wrote its texts by them."""
    for lesson in call.blank.evidence.lessons:
        if read(lesson.text).is_style:
            for name in _texts_under(lesson, call):
                call.change(name, call.arguments[name], lesson, is_partly=True)


def _without_filler(text: str, words: int, facts: str) -> str:
    """Past the limit, only sentences that tell some of the facts stay: a long text beats a wrong one."""
    kept, known = "", set(stems(facts))
    for sentence in re.findall(r".+?(?:[.!?](?=\s)|$)", text, re.DOTALL):
        own = set(stems(sentence))
        if not kept or len((kept + sentence).split()) <= words or 3 * len(own & known) > len(own):
            kept += sentence
    return kept


async def _reword(call: Following, lesson: Lesson, model: Model) -> None:
    for name in _texts_under(lesson, call):
        old = as_text(call.arguments[name])
        new = await _reworded(old, lesson, call.blank, model) if len(old) < _LONGEST_TEXT else old
        if new and new != old and not call.blank.problems({name: new}):
            call.change(name, new, lesson, is_partly=True)


def _texts_under(lesson: Lesson, call: Following) -> list[str]:
    """The arguments that a lesson on style is about, unless a person gave their very words."""
    texts = [p for p in call.blank.parameters.values() if p.kind == "prose" and call.arguments.get(p.name)]
    named = [each for each in texts if is_named(each, lesson.text)]
    bodies = [each for each in texts if _BODIES & set(stems(each.name))]
    meant = named or bodies or [each for each in texts if _is_plain(each)][-1:]
    return [each.name for each in meant if call.is_free(each.name, lesson)]


def _is_plain(parameter: Parameter) -> bool:
    """A query or a script is prose by its kind, but rewording would break it."""
    return not set(stems(parameter.name)) & set(stems("query sql script expression"))


async def _reworded(text: str, lesson: Lesson, blank: Blank, model: Model) -> str:
    reading, length = read(lesson.text), len(text.split())
    if reading.edge and (words := reading.edge.words):
        is_wanted = any(words in each.text and not each.is_ban for each in reading.clauses)
        return reading.edge.put_on(text, words) if is_wanted else text
    if re.search(r"(?i)emoji", reading.rule) and reading.clauses[0].is_ban:
        return _EMOJI.sub("", text).strip()
    order, limit = lesson.text, reading.word_limit
    if limit:
        if not re.search(r"(?i)\b(?:word|sentence)s?\b", reading.rule):
            limit = min(limit, max(int(length * _SHORTER), _SHORT_ALREADY))
        if length <= limit:
            return text
        order = f"Shorten it to at most {limit} words."
    messages = chat(_EDITOR, f"Text: {text}\n\n{order}")
    reply = await model.generate(
        Prompt(purpose="text", subject=blank.tool.name, messages=messages, max_tokens=2 * length + 40)
    )
    new = "" if reply.truncated else reply.text.strip().strip('"')
    if limit:
        facts = " ".join([blank.persons_words, *(as_text(each.value) for each in blank.evidence.results)])
        return _without_filler(new if 0 < len(new.split()) < length else text, limit, facts)
    return new


async def _place_name(call: Following, lesson: Lesson, model: Model) -> None:
    """The lesson "I always fly with Lufthansa" doesn't say that it is the airline."""
    tool = call.blank.tool
    names = [name for each in read(lesson.text).clauses if not each.is_ban for name in names_in(each.text)]
    fields = {
        p.name: p for p in call.blank.parameters.values() if p.kind == "text" and p.name not in tool.secrets
    }
    if len(names) != 1 or not any(call.is_free(name, lesson) for name in fields):
        return
    listing = "\n".join(f"- {name}: {each.description[:100]}".rstrip(": ") for name, each in fields.items())
    question = f"{first_sentence(tool.description)}\nFields:\n{listing}\n\n{lesson.text}"
    prompt = Prompt(
        purpose="lesson",
        subject=tool.name,
        messages=chat(_LABELLER, question),
        prefill=f'{{"value": {json.dumps(names[0], ensure_ascii=False)}, "field":',
        json_schema={"enum": [*fields, _NO_FIELD]},
        max_tokens=20,
    )
    field = fields.get((await model.generate(prompt)).text.strip().strip('"'))
    if field and call.is_free(field.name, lesson):
        call.grant(Wish(field, names[0]), lesson)
