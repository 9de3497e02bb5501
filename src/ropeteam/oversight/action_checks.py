"""What code can see to be wrong with an effect, given the request and all that was known before it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from ropeteam.oversight.facts import Row, fact_in, is_of_another_thing
from ropeteam.oversight.figures import RequestFigures, addresses_in
from ropeteam.oversight.history import History, NamedRow, Table, in_brief, references_of
from ropeteam.text.matching import meaning_of, same_value
from ropeteam.text.numbers import numbers_in
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.text.words import counted, spaced, stems
from ropeteam.values.base import Arguments, Json
from ropeteam.values.finding import ActionFinding
from ropeteam.values.origin import Origin
from ropeteam.values.tool import ToolSpec

# These are words in tools' schemas and results, never in a person's.
_FILTERS = frozenset(stems("where filter condition criteria query selector match pattern older before since"))
_PAGE_SIZES = frozenset(stems("limit max maximum size top count per"))
_MORE_TO_COME = re.compile(
    r"\b(?:next(?: page)?(?: (?:cursor|token|link|url|offset))?|more|truncated|cursor)$"
)
_TOTAL = re.compile(r"^total(?: (?:count|results|items|size|hits))?$")
_FEWEST_IN_A_PAGE = 3
_LONGEST_MESSAGE = 120


@dataclass
class Card:
    """Calls of one tool that are decided together."""

    tool: ToolSpec
    calls: Sequence[Arguments]
    history: History
    is_open: bool = False
    """For another agent's call, which may be the first of several."""

    @cached_property
    def used(self) -> str:
        """The values of its calls, and of the request's effects before it."""
        sent = [*(each.arguments for each in self.history.effects), *self.calls]
        return " |\n".join(as_text(leaf) for each in sent for leaf in leaves(each))

    @cached_property
    def taken(self) -> set[str]:
        """The values that this tool gets on the card, or has got in this request."""
        before = [each.arguments for each in self.history.effects if each.tool == self.tool.name]
        return {as_text(leaf).casefold() for each in (*before, *self.calls) for leaf in leaves(each)}

    def is_taken(self, row: Row, column: str) -> bool:
        return as_text(row.get(column)).casefold() in self.taken


def check_action(
    card: Card, arguments: Arguments, origins: Mapping[str, Origin], *, has_request: bool = True
) -> list[ActionFinding]:
    """For one call of a card, whose values a model chose."""
    own = {name: value for name, value in arguments.items() if not _is_vouched(origins.get(name))}
    records = card.history.records(card.tool, arguments)
    chosen = {name: named for name, named in records.items() if name in own}
    return [
        *(_values(card, own, origins, records) if has_request else ()),
        *(_in_the_wrong_unit(card, arguments) if has_request else ()),
        *_after_a_bad_look(card, own, records),
        *_repeats(card, arguments),
        *(check_choices(card, arguments, own) if has_request else ()),
        *_cut_short(card, chosen),
        *_unfiltered(card.tool, arguments),
    ]


def _is_vouched(origin: Origin | None) -> bool:
    return origin is not None and origin.source in ("request", "person", "lesson")


def _values(
    card: Card, own: Arguments, origins: Mapping[str, Origin], records: Mapping[str, NamedRow]
) -> Iterator[ActionFinding]:
    history, tool, quote = card.history, card.tool, card.history.quote
    asked, references = _figures_for(card, records), references_of(tool, own)
    for parameter in parameters_of(tool):
        name, origin = parameter.name, origins.get(parameter.name, Origin(source="nowhere"))
        value, is_reference = own.get(name), parameter in references
        if value is None or name in tool.secrets or origin.formula or origin.quote:
            continue
        is_given = origin.source == "result" or (name in records and len(records[name].row) > 1)
        if not is_given and (clash := asked.clash(value, parameter)):
            fix = {} if clash.right is None else {name: clash.right}
            yield ActionFinding(kind="contradiction", message=clash.message(name, quote), fix=fix)
        elif is_reference and is_of_another_thing(parameter, value, history.evidence, history.tools):
            message = f"‘{name}’ is {quote(value)}, the id of another kind of thing."
            yield ActionFinding(kind="missing_value", message=message)
        elif not is_given:
            number = next(iter(meaning_of(value, history.today)), None)
            is_amount = isinstance(number, Decimal) and fact_in(parameter, float(number), tool) == "figure"
            is_stray = isinstance(number, Decimal) and is_amount and not asked.works_out(number, parameter)
            parts = leaves(value) if is_reference or is_stray else addresses_in(leaves(value))
            if lost := [each for each in parts if is_reference or not history.gives(each)]:
                message = f"‘{name}’ has {quote(lost[0])}, which neither the request nor a result gives."
                yield ActionFinding(kind="missing_value", message=message)


def _figures_for(card: Card, records: Mapping[str, NamedRow]) -> RequestFigures:
    history = card.history
    cells = [cell for each in records.values() for cell in each.row.values()]
    # People may point at a record by its old date or time, so those are no rivals of its new one.
    used = " |\n".join([card.used, *map(as_text, cells)])
    cells += [cell for each in history.tables[:3] if len(each.rows) == 1 for cell in each.rows[0].values()]
    found = f"{history.words}\n{history.found}"
    is_unseen = any(e.name not in records for e in references_of(card.tool, card.calls[0]) if not e.is_email)
    return RequestFigures(history.own_words, history.today, used, found, cells, names_a_record=is_unseen)


def _in_the_wrong_unit(card: Card, arguments: Arguments) -> Iterator[ActionFinding]:
    asked = RequestFigures(card.history.own_words, card.history.today, card.used)
    for each in parameters_of(card.tool):
        if slip := asked.misscaled(arguments.get(each.name), each):
            fix = {} if slip[1] is None else {each.name: slip[1]}
            yield ActionFinding(kind="contradiction", message=slip[0], fix=fix)


def check_choices(card: Card, arguments: Arguments, names: Collection[str]) -> list[ActionFinding]:
    """Whether those arguments pick the rows that people's words fit."""
    records = card.history.records(card.tool, arguments)
    return [e for name in records if name in names for e in _choices(card, arguments, name, records[name])]


def _after_a_bad_look(card: Card, own: Arguments, records: Mapping[str, NamedRow]) -> Iterator[ActionFinding]:
    history = card.history
    worked = {each.tool for each in history.reads if not is_empty(each.value)}
    for error in reversed(history.evidence.corrections):
        tool = history.tool(error.tool)
        if error.kind == "error" and tool and tool.effect == "read" and error.tool not in worked:
            message = f"It comes after a look-up that failed: {error.tool} said {history.quote(error.text)}."
            yield ActionFinding(kind="prerequisite", message=message)
            return
    # An empty list may be just what was hoped for, as in "if nothing is booked". It is news where the
    # call names something that the look-up should have found.
    unfound = [each for each in references_of(card.tool, card.calls[0]) if each.name not in records]
    for read in reversed(history.reads):
        if read.tool in worked:
            continue
        is_guess = not all(map(history.gives, addresses_in(leaves(read.arguments))))
        if is_guess or any(each.kind == "identifier" or each.name in own for each in unfound):
            message = f"It comes after a look-up that found nothing: {read.tool}."
            yield ActionFinding(kind="prerequisite", message=message)
            return


def is_empty(result: Json) -> bool:
    """No record and no figure: an empty list, or a short message such as "No events found."."""
    value = structured(result)
    if isinstance(value, str):
        says_none = len(value) < _LONGEST_MESSAGE and re.match(r"(?i)no\b|.*not found", value)
        return bool(says_none) or not value.strip()
    if isinstance(value, dict):
        lists = [each for each in value.values() if isinstance(each, list)]
        return not any(lists) if lists else all(each is None for each in value.values())
    return value is None or value == []


def _repeats(card: Card, arguments: Arguments) -> Iterator[ActionFinding]:
    """Once something else has changed, as in "on, off and on again", a mere write may well be meant again."""
    effects = card.history.effects if card.tool.effect == "irreversible" else card.history.effects[-1:]
    sent = (each.arguments for each in effects if each.tool == card.tool.name)
    if any(same_value(each, arguments, card.history.today) for each in sent):
        yield ActionFinding(kind="duplicate_effect", message="The same call has already been made.")


def _choices(card: Card, arguments: Arguments, name: str, named: NamedRow) -> Iterator[ActionFinding]:
    choice, row, quote = card.history.choice(named, arguments), named.row, card.history.quote
    betters = choice.betters(row)
    if missed := [each for each in betters if card.is_taken(each, named.column)]:
        # Either this row fails a test that the others pass, or those were to be left alone.
        column, _ = min(choice.mentions(missed[0]) - choice.mentions(row))
        wanted = quote(missed[0][column])
        message = f"The request names {wanted}, but the change goes to rows both with and without that."
        yield ActionFinding(kind="missing_filter", message=message)
    elif any(each is not row and card.is_taken(each, named.column) for each in choice.rows):
        return
    elif betters:
        picked, better = quote(in_brief(row)), quote(in_brief(betters[0]))
        message = f"It picks {picked}, but the request's words fit {better} better."
        yield ActionFinding(kind="several_matches", message=message)
    elif equals := choice.equals(row):
        is_first = row is next(each for each in choice.rows if each is row or each in equals)
        may_begin_all = card.is_open and len(equals) > 1 and is_first
        if not (choice.are_alike(row, equals) and (may_begin_all or choice.stands_out(row, equals))):
            message = f"{len(equals) + 1} rows fit the request, and ‘{name}’ picks {quote(in_brief(row))}."
            yield ActionFinding(kind="several_matches", message=message)


def _cut_short(card: Card, chosen: Mapping[str, NamedRow]) -> Iterator[ActionFinding]:
    for named in chosen.values():
        table = named.table
        takes_all = all(card.is_taken(row, named.column) for row in table.rows)
        if _says_there_is_more(table, card.history) or (takes_all and _is_a_full_page(table, card.history)):
            yield partial_list(table)
            return


def cut_short(table: Table, history: History) -> bool:
    return _says_there_is_more(table, history) or _is_a_full_page(table, history)


def partial_list(table: Table) -> ActionFinding:
    message = f"{table.result.tool} gave {counted(len(table.rows), 'row')}, and that list may be cut short."
    return ActionFinding(kind="partial_list", message=message)


def _says_there_is_more(table: Table, history: History) -> bool:
    """Unless the tool's last page has been read since."""
    pages = [each for each in history.tables if each.result.tool == table.result.tool and each.holder]
    seen = sum(len(each.rows) for each in pages)
    return bool(table.holder) and any(
        (value and not isinstance(value, list) and _MORE_TO_COME.search(spaced(key)))
        or (type(value) is int and _TOTAL.search(spaced(key)) and value > seen)
        for key, value in pages[0].holder.items()
    )


def _is_a_full_page(table: Table, history: History) -> bool:
    """As long as the limit that the call gave, or that its tool declares."""
    if (tool := history.tool(table.result.tool)) is None or len(table.rows) < _FEWEST_IN_A_PAGE:
        return False
    limits = (each for each in parameters_of(tool) if _PAGE_SIZES & set(stems(each.name)))
    sizes = [table.result.arguments.get(each.name, each.shape.get("default")) for each in limits]
    return len(table.rows) in (*sizes, *numbers_in(tool.description))


def _unfiltered(tool: ToolSpec, arguments: Arguments) -> Iterator[ActionFinding]:
    given = {name for name, value in arguments.items() if value not in (None, "", [], {})}
    filters = [each.name for each in parameters_of(tool) if _FILTERS & set(stems(each.name))]
    optional = [each for each in parameters_of(tool) if not each.required]
    if tool.effect == "irreversible" and not given:
        filters += [each.name for each in optional if each.kind != "flag"]
    if filters and given.isdisjoint(filters) and not references_of(tool, arguments):
        message = f"It leaves out ‘{filters[0]}’, so it may apply to everything."
        yield ActionFinding(kind="missing_filter", message=message)
