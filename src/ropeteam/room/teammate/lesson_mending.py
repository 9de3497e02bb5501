"""Where a lesson and a drafted call disagree: the request's values win, and the lesson gets the rest."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ropeteam.asking.question import Unanswered
from ropeteam.lessons.following import value_wished_for
from ropeteam.lessons.verdicts import text_of
from ropeteam.oversight.origins import labelled, trace
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.call_values import Draft, Slot, Values
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.masking import MASK
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import argument_problems, parameters_of
from ropeteam.text.results import as_text
from ropeteam.text.words import spaced
from ropeteam.values.base import Arguments
from ropeteam.values.errors import Unscripted
from ropeteam.values.lesson import Lesson
from ropeteam.values.model import Model, profile_of
from ropeteam.values.origin import Correction, Evidence

Fill = Callable[[Values, Arguments, Evidence], Awaitable[tuple[list[Draft], tuple[str, ...]]]]
"""From the values so far and those that can't change, to the model's calls and their formulas."""


@dataclass(frozen=True)
class Mender:
    state: State
    slot: Slot
    bench: Workbench
    evidence: Evidence
    before: Values
    """What the call had before the model was asked."""
    fill: Fill

    async def with_requested_numbers(self, drafts: list[Draft]) -> list[Draft]:
        """A model may put a lesson's number where the request gave one. Without lessons, it shows where."""
        numbers = {each.name for each in parameters_of(self.slot.tool) if each.kind == "number"}
        taught = {name for draft in drafts for name in numbers & _names_from(draft, "lesson")}
        if not (taught and numbers_in(self.state.request)):
            return drafts
        untaught = list[Draft]()
        with suppress(Unanswered, Unscripted):
            evidence = self.evidence.model_copy(update={"lessons": ()})
            untaught, _ = await self.fill(self.before, self.before.arguments, evidence)
        if len(untaught) != len(drafts):
            return drafts
        return [
            _with_values_of(plain, taught & _names_from(plain, "request"), draft)
            for draft, plain in zip(drafts, untaught, strict=True)
        ]

    async def mended(self, draft: Draft, broken: Sequence[Lesson]) -> tuple[Draft | None, tuple[str, ...]]:
        """One more try at a call that goes against lessons. What people gave stays, as does what it acts on.

        A text from the request, such as a title, may gain words and lose none.
        """
        (arguments, origins), tool = draft.values, self.slot.tool
        staying = {*self.before.arguments}
        staying |= {each.name for each in parameters_of(tool) if each.kind == "identifier"}
        # A short text of an irreversible call may say who is paid.
        kinds = ("prose",) if tool.effect == "irreversible" else ("prose", "text")
        texts = {each.name for each in parameters_of(tool) if each.kind in kinds and not each.is_email}
        growing = (_names_from(draft, "request") & texts) - staying
        staying |= _names_from(draft, "request", "person") - growing
        kept = Values(
            {name: value for name, value in arguments.items() if name in staying | growing},
            {name: origin for name, origin in origins.items() if name in staying | growing},
        )
        fixed = {name: value for name, value in arguments.items() if name in staying}
        if not tool.properties.keys() - fixed.keys():
            return None, ()

        def is_mended(drafts: list[Draft]) -> bool:
            new = drafts[0].arguments if len(drafts) == 1 else arguments
            has_lost_words = any(
                spaced(as_text(arguments[n])) not in spaced(as_text(new.get(n))) for n in growing
            )
            return not (new == arguments or has_lost_words or argument_problems(tool, new))

        drafts, formulas = list[Draft](), tuple[str, ...]()
        if profile_of(model := await self.bench.model(self.state)).wants_narrow_questions:
            # It is shown no results, so it can't choose again among them.
            closed = {*fixed, *_names_from(draft, "result"), *tool.secrets}
            drafts = await self._with_one_change(draft, broken[-1], model, closed, growing)
        if not is_mended(drafts):
            why = text_of("mend", wish="; ".join(each.text for each in broken))
            refusal = Correction(
                kind="rejection", step=self.slot.step.id, tool=tool.name, arguments=arguments, text=why
            )
            evidence = self.evidence.model_copy(update={"corrections": (*self.evidence.corrections, refusal)})
            with suppress(Unanswered, Unscripted):
                drafts, formulas = await self.fill(kept, fixed, evidence)
        if not is_mended(drafts):
            return None, ()
        new = drafts[0].values
        marked = {
            name: origin
            if origin.lesson or arguments.get(name) == new.arguments[name]
            else origin.model_copy(update={"lesson": broken[-1].id})
            for name, origin in new.origins.items()
        }
        return drafts[0]._replace(values=Values(new.arguments, marked)), formulas

    async def _with_one_change(
        self, draft: Draft, lesson: Lesson, model: Model, closed: set[str], growing: set[str]
    ) -> list[Draft]:
        (arguments, origins), tool, mask = draft.values, self.slot.tool, masker_for(self.state).text
        if not (parameters := [each for each in parameters_of(tool) if each.name not in closed]):
            return []
        shown: Arguments = {name: mask(as_text(value)) for name, value in arguments.items()}
        change = await value_wished_for(mask(self.state.request), shown, parameters, lesson, model)
        if change is None or MASK in as_text(change[1]):
            return []
        parameter, value = change
        origin = labelled(trace(value, self.slot.step, self.evidence), parameter, value, tool, self.evidence)
        # A name or an address must stand in someone's words.
        is_free = parameter.name in growing or parameter.kind in ("number", "choice", "flag", "prose")
        if origin.source == "nowhere" and not is_free:
            return []
        changed = Values(arguments | {parameter.name: value}, origins | {parameter.name: origin})
        return [draft._replace(values=changed)]


def _names_from(draft: Draft, *sources: str) -> set[str]:
    return {name for name, origin in draft.values.origins.items() if origin.source in sources}


def _with_values_of(giver: Draft, names: set[str], draft: Draft) -> Draft:
    arguments = draft.arguments | {name: giver.arguments[name] for name in names}
    origins = draft.values.origins | {name: giver.values.origins[name] for name in names}
    return draft._replace(values=Values(arguments, origins))
