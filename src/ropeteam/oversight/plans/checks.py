"""The flaws that code can see in a plan. None of these checks reads what words mean."""

import difflib
import re
from collections.abc import Iterator

from ropeteam.oversight.figures import Clash, RequestFigures, figures_in
from ropeteam.oversight.plans import fixes
from ropeteam.oversight.plans.index import IndexedPlan, spelled
from ropeteam.text.matching import appears_in, same_value
from ropeteam.text.parameters import field_for, parameters_of, readers_for
from ropeteam.text.results import ITEM, REFERENCE, leaves, root_of, roots_in
from ropeteam.text.words import listed, spaced
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import ChangeStep, Detail, Step
from ropeteam.values.tool import ToolSpec, required_by, tools_by_name, tools_named

NEEDS_A_MODEL = (
    "a part of the request left out, an effect that nobody asked for, a dropped condition, a wrong tool or "
    "order, and words that say something else than the request"
)
"""What only `review.py` can find."""

_PATH = r"[^\W\d][\w-]*(?:[.\[][\w.\[\]-]+)"


def check_plan(plan: IndexedPlan) -> list[Finding]:
    """In the order of its steps."""
    checks = (_unknown_tools, _two_actions, _duplicates, _prerequisites, _contradictions, _missing_ids)
    findings = [each for check in checks for each in check(plan)]
    return sorted(findings, key=lambda finding: plan.place[finding.step])


def _unknown_tools(plan: IndexedPlan) -> Iterator[Finding]:
    for step in plan.open:
        if not step.tool or plan.tool(step):
            continue
        if tools_named(step.tool, plan.tools):
            yield plan.finding("no_tool", step, f"More than one tool is named {step.tool}.")
            continue
        names = tools_by_name(plan.tools)
        close = difflib.get_close_matches(step.tool, names, n=1, cutoff=0.8)
        message = f"There is no tool named {plan.quote(step.tool)}."
        fix = fixes.with_tool(step, names[close[0]]) if close else None
        yield plan.finding("no_tool", step, message, fix)


def _two_actions(plan: IndexedPlan) -> Iterator[Finding]:
    """Its details give one parameter two values, and a call takes only one."""
    for step, tool in plan.open_calls:
        stated = _stated(step)
        for each in parameters_of(tool) if tool.effect != "read" and not step.for_each else ():
            values = list(dict.fromkeys(value for label, value in stated if label == spaced(each.name)))
            if len(values) > 1 and each.kind not in ("nested", "prose") and not each.is_list:
                given = f"It gives ‘{each.name}’ as {listed([plan.quote(e) for e in values[:3]])}"
                message = f"{given}, but one call of {tool.name} takes only one."
                yield plan.finding("two_actions", step, message, fixes.split(step, plan))
                break


def _stated(step: Step) -> list[tuple[str, str]]:
    """Its details of the form "Label: value"."""
    lines = (line for each in step.details for line in (each.details if isinstance(each, Detail) else [each]))
    parted = (line.partition(": ") for line in lines)
    return [(spaced(label), value.strip()) for label, colon, value in parted if colon]


def _duplicates(plan: IndexedPlan) -> Iterator[Finding]:
    effects = [(step, tool) for step, tool in plan.calls if tool.effect != "read"]
    effects.sort(key=lambda call: call[0].id not in plan.finished)
    for at, (step, tool) in enumerate(effects):
        # Staging, saving or switching again is new work once something else has changed.
        before = effects[:at] if tool.effect == "irreversible" else effects[max(at - 1, 0) : at]
        twins = (other for other, its in before if its is tool and _repeats(step, other, tool, plan))
        if step.id not in plan.finished and (first := next(twins, None)):
            message = f"It repeats {plan.quote(first.text)}, so {tool.name} would take effect twice."
            yield plan.finding("duplicate_effect", step, message, fixes.without_repeat(step, first, plan))


def _repeats(step: Step, first: Step, tool: ToolSpec, plan: IndexedPlan) -> bool:
    if step.for_each != first.for_each or (step.when and first.when and step.when != first.when):
        return False
    both = step.arguments.keys() & first.arguments.keys()
    if not all(same_value(step.arguments[name], first.arguments[name], plan.today) for name in both):
        return False
    if both and step.arguments.keys() == first.arguments.keys() >= set(tool.required or tool.properties):
        return True
    between = plan.steps[plan.place[first.id] + 1 : plan.place[step.id]]
    if step.words == first.words:  # After another look, the same words may be filled differently.
        looks = any((its := plan.tool(other)) and its.effect == "read" for other in between)
        return not step.chooses and (not looks or bool(figures_in(step.words, plan.today)))
    stated = _stated(step)
    names = re.findall(r"(?<= )(?:[A-ZÀ-Þ]|\d)[\w.@-]*\w", step.text)
    is_its_own = any(not appears_in(each, spelled(first), plan.today) for each in names)
    return len(stated) > 1 and set(stated) <= set(_stated(first)) and not is_its_own


def _prerequisites(plan: IndexedPlan) -> Iterator[Finding]:
    offered: set[str] = set()
    for step in plan.open:
        for message, fix in _broken_references(step, plan):
            yield plan.finding("prerequisite", step, message, fix)
        for needed in required_by(tool, plan.tools) if (tool := plan.tool(step)) else ():
            has_run = needed is tool or any(plan.tool(other) is needed for other in plan.earlier(step))
            if has_run or needed.name in offered:  # One missing login is one flaw.
                continue
            offered.add(needed.name)
            late = next((other for other, its in plan.open_calls if its is needed), None)
            lack = "it comes later" if late else "no step calls it"
            message = f"{step.tool} needs {needed.name} to run first, but {lack}."
            fix = (late and fixes.move_ahead(late, step, plan)) or fixes.addition(needed, step, plan)
            yield plan.finding("prerequisite", step, message, fix)


def _contradictions(plan: IndexedPlan) -> Iterator[Finding]:
    asked = RequestFigures(plan.request, plan.today, "\n".join(map(spelled, plan.steps)))
    for step in plan.open if plan.request else ():
        tool = plan.tool(step) or ToolSpec(name="")
        parameters = {each.name: each for each in parameters_of(tool) if each.name not in tool.secrets}
        # A step with its values in place must hold the request's, whatever its words say.
        others = "\n".join(spelled(each) for each in plan.steps if each is not step)
        fixed = "\n".join([others, spelled(step.model_copy(update={"text": "", "details": ()}))])
        has_id = any(
            each.kind == "identifier" and each.name in step.arguments for each in parameters_of(tool)
        )
        own = RequestFigures(plan.request, plan.today, fixed, names_a_record=has_id)
        clashes = (
            (name, own.clash(v, parameters[name])) for name, v in step.fixed.items() if name in parameters
        )
        slips = (own.misscaled(step.fixed.get(name), each) for name, each in parameters.items())
        if slip := next(filter(None, slips), None):
            yield plan.finding("contradiction", step, slip[0])
            continue
        name, clash = next((each for each in clashes if each[1]), (None, None))
        if name and clash:
            message = clash.message(name, plan.quote)
        elif clash := next(filter(None, map(asked.clash, step.words.splitlines())), None):
            message = (
                f"It says {plan.quote(clash.given)}, but the request says {plan.quote(clash.wanted[0])}."
            )
        else:
            continue
        yield plan.finding("contradiction", step, message, _corrected(step, name, clash, plan))


def _corrected(step: Step, name: str | None, clash: Clash, plan: IndexedPlan) -> Fix | None:
    if clash.right is None:
        return None
    wrong = re.compile(rf"(?<![\w.,]){re.escape(clash.given)}(?!\w|[.,]\d)")

    def mended(text: str) -> str:
        return wrong.sub(lambda _: clash.wanted[0], text)

    details = tuple(
        mended(each)
        if isinstance(each, str)
        else Detail(text=mended(each.text), details=tuple(map(mended, each.details)))
        for each in step.details
    )
    arguments = step.arguments | ({name: clash.right} if name else {})
    label = f"Use {plan.quote(clash.wanted[0])}"
    return fixes.change(label, step, text=mended(step.text), details=details, arguments=arguments)


def _missing_ids(plan: IndexedPlan) -> Iterator[Finding]:
    """An id that can't be in the words, which hold no figure, and that no step before it could find."""
    step, tool = next(iter(plan.calls), (None, None))
    if step is None or tool is None or plan.earlier(step) or step.chooses or step.id in plan.finished:
        return
    has_figure = re.search(r"\d", f"{plan.request}\n{step.words}")
    if not has_figure and (lack := lookup_needed(step, tool, plan)):
        message = f"{tool.name} needs ‘{spaced(lack[0])}’, but no step calls {lack[1].name} to look it up."
        yield plan.finding("missing_value", step, message, fixes.addition(lack[1], step, plan))


def lookup_needed(step: Step, tool: ToolSpec, plan: IndexedPlan) -> tuple[str, ToolSpec] | None:
    """A required id that the step leaves open, and the reading tool for it that the plan never calls."""
    called = [its for _, its in plan.calls]
    for each in parameters_of(tool):
        if each.required and each.kind == "identifier" and each.name not in step.arguments:
            reads = [e for e in plan.tools if e.effect == "read" and each.name not in e.required]
            sources = [e for e in reads if field_for(each.name, e.result_fields) == each.name]
            sources = sources or readers_for(each.name, reads)
            if sources and not any(source in called for source in sources):
                return each.name, sources[0]
    return None


def _broken_references(step: Step, plan: IndexedPlan) -> Iterator[tuple[str, Fix]]:
    earlier = [other.id for other in plan.earlier(step)]
    for used in plan.uses[step.id]:
        if used not in earlier:
            late = plan.steps[plan.place[used]]
            source = "its own result" if late is step else f"the result of {plan.quote(late.text)}"
            message = f"It uses {source}, which doesn't exist yet when it runs."
            yield message, fixes.move_ahead(late, step, plan) or _without(used, step, plan)
    for name in _unknown_names(step, plan):
        fix = _without(name, step, plan)
        if close := difflib.get_close_matches(name, earlier, n=1, cutoff=0.75):
            new = fixes.repointed(step, name, close[0], plan.place)
            fix = Fix(label=f"Refer to {close[0]} instead", edits=(ChangeStep(step=step.id, new=new),))
        lack = "the step is not a loop" if name == ITEM else "the plan has no such step"
        yield f"It refers to {plan.quote(name)}, but {lack}.", fix


def _unknown_names(step: Step, plan: IndexedPlan) -> list[str]:
    """A lone word in braces inside longer text may be a template's blank, so it is left alone."""
    texts = [leaf for leaf in leaves([dict(step.arguments), step.when]) if isinstance(leaf, str)]
    paths = [
        found[1]
        for text in texts
        for found in REFERENCE.finditer(text)
        if found[0] == text or found[1] == ITEM or re.fullmatch(_PATH, found[1])
    ]
    if step.for_each:
        paths.append(step.for_each.strip("{} "))
    if formula := re.match(rf"\s*({_PATH})\s*(?:[<>=]|!=|contains |is (?:not )?empty)", step.when or ""):
        paths.append(formula[1])
    known = {*plan.place, *([ITEM] if step.for_each else [])}
    return list(dict.fromkeys(re.split(r"[.\[]", path)[0] for path in paths if not root_of(path, known)))


def _without(name: str, step: Step, plan: IndexedPlan) -> Fix:
    names = {*plan.place, name, ITEM}
    loops_on_it = root_of((step.for_each or "").strip("{} "), names) == name
    gone = {name, ITEM} if loops_on_it else {name}
    arguments = {key: v for key, v in step.arguments.items() if gone.isdisjoint(roots_in(v, names))}
    when = step.when
    if when and fixes.bare_reference(name).search(when):
        # Dropping the condition would run the step whatever the facts, so it is kept, in words.
        when = "it holds that " + re.sub(r"[{}\[\]]|(?<!\d)\.|\.(?!\d)", " ", when)
    for_each = None if loops_on_it else step.for_each
    return fixes.change("Drop the reference", step, arguments=arguments, for_each=for_each, when=when)
