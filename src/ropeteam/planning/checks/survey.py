"""What every check needs to know about a plan, worked out once."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cache, cached_property, partial

from ropeteam.planning.checks.acts import Act, act_of, topic_of
from ropeteam.planning.checks.deeds import deeds_of_request
from ropeteam.planning.checks.facts import IDENTIFYING, Fact, facts_in
from ropeteam.planning.checks.similarity import Similarity, agreement
from ropeteam.planning.checks.spared import spared_in
from ropeteam.planning.clauses import split_request
from ropeteam.planning.verbs import MAKING
from ropeteam.values.base import Json
from ropeteam.values.masking import Masker, secrets_in_text
from ropeteam.values.matching import appears_in
from ropeteam.values.model import Embedder
from ropeteam.values.plan import Plan, Step
from ropeteam.values.references import as_text, leaves, steps_used_by
from ropeteam.values.tool import ToolSpec, tools_named

_LONGEST_QUOTE = 80
_FITS_BY_VERB = 0.35
_MOST_ASKS = 200


class Survey:
    def __init__(
        self,
        plan: Plan,
        tools: Sequence[ToolSpec],
        embedder: Embedder | None,
        *,
        today: date,
        said: Sequence[str] = (),
        finished: Collection[str] = (),
    ) -> None:
        self.request, self.steps, self.tools = plan.request, plan.steps, tools
        self.today, self.said, self.finished = today, said, set(finished)
        self.told = "\n".join([plan.request, *said])
        """Everything that people have said."""
        self.place = {step.id: place for place, step in enumerate(plan.steps)}
        self.open = [step for step in plan.steps if step.id not in self.finished]
        self.similarity = Similarity(tools, embedder)
        settings = (act.topic for act in self.similarity.acts.values() if act.verb == "set")
        self.asks = deeds_of_request(plan.request, frozenset().union(*settings))[:_MOST_ASKS]
        self.similarity.prepare([*self.asks, *(step.text for step in plan.steps)])
        self.facts = cache(partial(facts_in, today=today))
        self.best_effect = cache(self._best_effect)
        self._tools = {step.id: self._resolve(step) for step in plan.steps}
        self._served: dict[tuple[str, str], float] = {}
        self.spelled = {step.id: _spelled(step) for step in plan.steps}
        """Each step's words with its condition and fixed values."""
        self.all_spelled = "\n".join(self.spelled.values())
        self.uses = {step.id: steps_used_by(step, self.place) for step in plan.steps}
        self.calls = [(step, tool) for step in plan.steps if (tool := self._tools[step.id])]
        self.open_calls = [(step, tool) for step, tool in self.calls if step.id not in self.finished]

    def tool(self, step: Step) -> ToolSpec | None:
        """The tool that a step names, or for a step that names none the tool that fits it."""
        return self._tools[step.id]

    def act(self, tool: ToolSpec) -> Act:
        return self.similarity.acts[tool.name]

    def changes(self, tool: ToolSpec) -> bool:
        """Whether a tool surely has an effect. Inferred ones err on the strict side, so its verb counts."""
        if tool.effect == "read" or self.act(tool).family == "login":
            return False
        return tool.effect_basis != "inferred" or self.act(tool).changes

    def reads(self, tool: ToolSpec) -> bool:
        return tool.effect == "read" or (tool.effect_basis == "inferred" and self.act(tool).looks)

    def acts(self, step: Step) -> list[Act]:
        """What a step does, by its tool and by each clause of its text."""
        tool = self.tool(step)
        return [*([self.act(tool)] if tool else []), *map(act_of, split_request(step.text))]

    def targets(self, step: Step) -> list[Fact]:
        """The people and files that a step acts on, by its fixed values or else by its text."""
        values = map(as_text, leaves(dict(step.arguments)))
        fixed = [fact for value in values for fact in self.facts(f"as {value}") if fact.text == value]
        return [f for f in fixed if f.kind in IDENTIFYING] or [
            f for f in self.facts(step.text) if f.kind in IDENTIFYING
        ]

    def earlier(self, step: Step) -> Sequence[Step]:
        """The steps that run before this one. A finished step has, wherever it is listed."""
        place = self.place[step.id]
        return [other for at, other in enumerate(self.steps) if at < place or other.id in self.finished]

    def serves(self, step: Step, ask: str) -> float:
        """How well a step serves something that was asked for, on the scale of a tool's fit."""
        if (step.id, ask) not in self._served:
            score = self.similarity.between(step.text, ask) + agreement(act_of(step.text), act_of(ask))
            if tool := self.tool(step):
                fit = self.similarity.fit(ask, tool)
                score = (2 * max(score, fit) + min(score, fit)) / 3
            shared = topic_of(ask) & topic_of(self.spelled[step.id])
            self._served[step.id, ask] = score + 0.2 * len(shared) / (len(topic_of(ask)) or 1)
        return self._served[step.id, ask]

    @cached_property
    def ask_of(self) -> dict[str, int]:
        """For each step, the place of the ask that it serves best."""
        places = range(len(self.asks))
        return {s.id: max(places, key=lambda at: self.serves(s, self.asks[at])) for s in self.steps if places}

    def own_ask(self, step: Step) -> str:
        """The ask that the step serves best. Empty where the request asks for nothing."""
        return self.asks[self.ask_of[step.id]] if self.asks else ""

    @cached_property
    def wanted_facts(self) -> list[Fact]:
        """The values that people gave, but for those that they said to leave alone."""
        spared = {each.fact for each in spared_in(self.told, self.today)}
        return [fact for fact in self.facts(self.told) if fact not in spared]

    @cached_property
    def parameter_words(self) -> frozenset[str]:
        """The words that the tools label values with."""
        return topic_of(" ".join(name for tool in self.tools for name in tool.properties))

    @cached_property
    def replaces(self) -> bool:
        """Whether the plan removes one thing and makes another like it, which is a way to change it."""
        acts = [self.act(tool) for _, tool in self.calls]
        removed = {word for act in acts if act.family == "remove" for word in act.topic}
        return any(act.topic & removed for act in acts if act.family in MAKING)

    def holds(self, text: str, value: Json) -> bool:
        return appears_in(value, text, self.today)

    def quote(self, text: str) -> str:
        """A text for a message: on one line, short, and with no secret in it."""
        line = " ".join(self._masker.text(text).split())
        return f"“{line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1].rstrip() + '…'}”"

    @cached_property
    def _masker(self) -> Masker:
        names = {name for tool in self.tools for name in tool.secrets}
        fixed = [value for step in self.steps for name, value in step.arguments.items() if name in names]
        texts = [self.told, *(step.words for step in self.steps)]
        spoken = (secret for text in texts for secret in secrets_in_text(text, names))
        return Masker([*map(as_text, leaves(fixed)), *spoken])

    def _best_effect(self, ask: str) -> float:
        """How well the ask is served by the best of the steps that change something."""
        return max((self.serves(step, ask) for step, tool in self.calls if self.changes(tool)), default=0)

    def _resolve(self, step: Step) -> ToolSpec | None:
        if step.tool:
            named = tools_named(step.tool, self.tools)
            return named[0] if len(named) == 1 else None
        if step.kind != "call":
            return None
        # A tool is named for the kind of thing, and a step for the thing: "summary.md" is a file.
        paths = any(fact.kind == "path" for fact in self.facts(step.text))
        phrase = f"{step.text} file" if paths else step.text
        best = self.similarity.best_tool(phrase, _FITS_BY_VERB)
        if best is None:
            return None
        said, own, about = act_of(phrase), self.act(best), topic_of(self.similarity.cards[best.name])
        if said.changes and said.topic and not (best.properties or said.topic & about):
            return None
        if self.similarity.best_tool(phrase):
            return best
        # Too many verbs mean reading for the family alone to say which tool is meant.
        alike = said.changes or said.verb == own.verb or said.topic & about
        return best if alike and agreement(said, own) > 0 else None


def fixed_values(*steps: Step) -> str:
    """The values of the steps' arguments, a line each."""
    return "\n".join(as_text(value) for step in steps for value in step.arguments.values())


def _spelled(step: Step) -> str:
    return "\n".join([step.words, step.when or "", *map(as_text, leaves(dict(step.arguments)))])
