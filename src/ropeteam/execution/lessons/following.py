"""Making a filled call follow people's lessons. Code does it, since a small model ignores a wish."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.limits import Limit
from ropeteam.execution.lessons.stated import Stated
from ropeteam.execution.lessons.taught_rows import Choice, allows, choices_in, fitting_rows
from ropeteam.execution.lessons.wishes import MONEY, Wish, wishes_of
from ropeteam.values.base import Arguments, Json
from ropeteam.values.lesson import Lesson
from ropeteam.values.matching import meaning_of, same_value
from ropeteam.values.origin import Origin
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text
from ropeteam.values.times import find_times
from ropeteam.values.words import stems


class Following:
    """One call's arguments, as the lessons in the blank's evidence change them."""

    def __init__(self, blank: Blank, arguments: Arguments, origins: dict[str, Origin]) -> None:
        self.blank, self.arguments, self.origins = blank, dict(arguments), dict(origins)
        self.stated = Stated(blank)
        self.broken: dict[str, Lesson] = {}
        """The arguments that go against a lesson: people asked for them, or nothing better was found."""
        self.shaped: dict[str, Lesson] = {}
        self._given = {p.name for p in blank.parameters.values() if self.stated.gives(p, arguments)}
        self._settled: set[str] = set()

    def follow(self, *, with_preferences: bool) -> None:
        """`with_preferences` also picks among rows that break no lesson, which a strong model does better."""
        for lesson in reversed(self.blank.evidence.lessons):
            for wish in wishes_of(lesson, self.blank.tool, self.blank.evidence.today):
                self.grant(wish, lesson)
        for choice in list(choices_in(self.arguments, self.blank)):
            self._choose(choice, with_preferences)
        lessons = {each.id: each for each in self.blank.evidence.lessons}
        self.shaped |= {
            name: lessons[each.lesson] for name, each in self.origins.items() if each.lesson in lessons
        }

    def is_free(self, name: str, lesson: Lesson) -> bool:
        return name not in self._given or (name not in self.blank.fixed and self.stated.yields_to(lesson))

    def grant(self, wish: Wish, lesson: Lesson) -> None:
        parameter, name = wish.parameter, wish.parameter.name
        is_list = parameter.is_list
        if name in self._settled and not is_list:
            return  # A weightier lesson has had its say.
        now = self.arguments.get(name, parameter.shape.get("default"))
        wanted = self._wanted(wish, now)
        if not (wish.is_ban or wish.limit):
            self._settled.add(name)
        if wanted == now or same_value(wanted, now, self.blank.evidence.today):
            origin = self.origins.get(name)
            if name in self._settled and origin and name not in self._given and origin.source == "nowhere":
                self.origins[name] = Origin(source="lesson", lesson=lesson.id)
            return
        adds = is_list and not wish.is_ban and now and name not in self.blank.fixed
        is_free = self.is_free(name, lesson)
        if wanted is None and not parameter.required and name in self.arguments and is_free:
            del self.arguments[name]
            self.origins.pop(name, None)
            self.shaped[name] = lesson
        elif wanted is not None and (adds or is_free) and self._fits(name, wanted, wish):
            self.change(name, wanted, lesson, is_partly=bool(adds))
        elif wish.is_ban or (name in self.arguments and (wish.limit or not is_free)):
            self.broken[name] = lesson

    def change(self, name: str, value: Json, lesson: Lesson, *, is_partly: bool = False) -> None:
        """A value that is only partly the lesson's is no more trusted than its other part."""
        before = self.origins.get(name)
        self.arguments[name], self.shaped[name] = value, lesson
        if is_partly and before and before.source in ("result", "nowhere"):
            self.origins[name] = Origin(source=before.source, step=before.step, lesson=lesson.id)
        else:
            self.origins[name] = Origin(source="lesson", lesson=lesson.id)

    def _fits(self, name: str, value: Json, wish: Wish) -> bool:
        # Neither what a tool returned, such as a free slot, nor a sum to pay can be bent to a limit.
        origin = self.origins.get(name)
        is_sum = wish.limit and MONEY & set(stems(name)) and not _is_bound_for(wish.parameter, wish.limit)
        is_fact = is_sum or (wish.limit and origin and origin.source == "result")
        # Moving a start without its end would make nonsense, so a person is asked.
        is_span = wish.limit and wish.limit.is_time and sum(map(self._is_clock, self.arguments)) > 1
        errors = (each for each in self.blank.corrections if each.kind == "error")
        was_refused = any(
            each.arguments.get(name) == value and as_text(value) in each.text for each in errors
        )
        return not (is_fact or is_span or was_refused or self.blank.problems({name: value}))

    def _is_clock(self, name: str) -> bool:
        value = self.arguments.get(name)
        return isinstance(value, str) and bool(
            meaning_of(value, self.blank.evidence.today) and any(find_times(value))
        )

    def _wanted(self, wish: Wish, now: Json) -> Json:
        """The value that the wish would have in place of `now`. None where it only wants it gone."""
        parameter, today = wish.parameter, self.blank.evidence.today
        if wish.limit:
            is_sized = not wish.limit.is_time or self._is_clock(parameter.name)
            if now is None and _is_bound_for(parameter, wish.limit):
                return _at_limit(wish.limit, 0)
            return _at_limit(wish.limit, now) if is_sized and not wish.limit.allows(now) else now
        if parameter.is_list:
            items = now if isinstance(now, list) else []
            others = [each for each in items if not same_value(each, wish.value, today)]
            if wish.is_ban:
                return now if others == items else others or None
            return now if others != items else [*items, wish.value]
        if not wish.is_ban:
            return wish.value
        if not same_value(now, wish.value, today):
            return now
        left = [each for each in parameter.shape.get("enum", ()) if each not in (now, None)]
        return left[0] if len(left) == 1 else None

    def _choose(self, choice: Choice, with_preferences: bool) -> None:
        blank, lessons = self.blank, self.blank.evidence.lessons
        allowed = [row for row in choice.rows if all(allows(each, row, blank) for each in lessons)]
        broken = [each for each in lessons if not allows(each, choice.row, blank)]
        is_fixed = choice.name in blank.fixed or blank.item is not None
        is_given = is_fixed or self.stated.names_row(choice.row, choice.rows)
        if broken and (is_fixed or not allowed or (is_given and not self.stated.yields_to(broken[-1]))):
            self.broken[choice.name] = broken[-1]
            return
        if is_given and not broken:
            return
        best, fitting = fitting_rows(allowed, blank), fitting_rows(choice.rows, blank)
        by = broken or [each for each in lessons if not all(allows(each, row, blank) for row in fitting)]
        for lesson in reversed(lessons):
            preferred = fitting_rows(allowed, blank, lesson)
            if len(preferred) < len(best):
                best, by = preferred, by or [lesson]
                break
        if by and (choice.row in best or broken or with_preferences):
            self._take(choice, choice.row if choice.row in best else best[0], by[-1])

    def _take(self, choice: Choice, row: Arguments, lesson: Lesson) -> None:
        """All that the call took from the old row comes from the new one."""
        for name, value in self.arguments.items():
            origin = self.origins.get(name)
            keys = (
                [choice.key] if name == choice.name else [key for key in row if choice.row.get(key) == value]
            )
            if keys and (name == choice.name or (origin and origin.source == "result")):
                self.arguments[name] = row[keys[0]]
                self.origins[name] = Origin(source="result", step=choice.step, lesson=lesson.id)
                self.broken.pop(name, None)


def _is_bound_for(parameter: Parameter, limit: Limit) -> bool:
    """Whether the parameter is itself such a limit, as `max_price` is."""
    side = "max" if limit.is_upper else "min"
    is_bound = re.match(rf"{side}(?:imum)?(?:_|[A-Z])", parameter.name)
    return bool(is_bound) and not limit.is_time


def _at_limit(limit: Limit, now: Json) -> Json:
    if not limit.is_time:
        return int(limit.value) if limit.value == int(limit.value) else limit.value
    text, (hour, minute) = as_text(now), divmod(int(limit.value), 60)
    clock = next(find_times(text))
    old = text[clock.start : clock.end]
    new = f"{hour:02}:{minute:02}" + (":00" if old.count(":") > 1 else "")
    if re.search(r"(?i)[ap]\.?m", old):
        new = f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}"
    return text[: clock.start] + new + text[clock.end :]
