"""A study's main figures, and its power, in the terminal."""

from rich import box
from rich.table import Table

from ropeteam.cli.terminal import plain, terminal
from ropeteam.study.analysis import wording
from ropeteam.study.analysis.figures import UNTESTED, Figures, Planned
from ropeteam.study.analysis.planned import EffectPower, Power


def show_figures(figures: Figures) -> None:
    flow, who = figures.flow, "simulated participants" if figures.simulated else "participants"
    groups = f", in {flow.units:,} group{'s' * (flow.units != 1)}" if figures.unit == "group" else ""
    terminal.say(
        f"Of {flow.arrived:,} {who}, {flow.finished:,} finished and {flow.analysed:,} are analysed{groups}.",
        "bold",
    )
    for name, factor in figures.factors.items():
        terminal.say(
            f"  {name}, {'within' if factor.within else 'between'} subjects: {', '.join(factor.levels)}"
        )
    if figures.planned:
        table = _table("Planned test", "Size", "p", "Adjusted p")
        for test in figures.planned:
            for effect in test.effects:
                cells = [wording.size(effect), wording.p_value(effect.p), wording.p_value(effect.p_adjusted)]
                name = _name(test, effect.effect, effect.reason if effect.p is None else None)
                table.add_row(plain(name), *cells, style="bold" * effect.is_significant)
        terminal.say(table)
    terminal.say(f"Measures explored: {len(figures.measures)}. Correlations: {len(figures.correlations)}.")
    terminal.notes(figures.notes, "yellow")


def show_power(power: Power) -> None:
    if not power.tests:
        terminal.say("To estimate power, plan `tests` in the design.", "dim")
        return
    table = _table("Power, by participants who arrive", *(f"{size:,}" for size in power.sizes))
    for each in power.tests:
        name = _name(each, each.effect, each.reason) + ("*" if each.power and not each.significant else "")
        shares = (f"{share:.0%}" for share in each.power or ())
        table.add_row(plain(name), *shares, style="bold" if each.significant else "dim")
    terminal.say(table)
    if any(each.power and not each.significant for each in power.tests):
        terminal.say(
            "* Not significant in this simulation, so this may be the power to find a chance difference.",
            "dim",
        )
    terminal.say(power.assumes, "dim")


def _name(test: Planned | EffectPower, effect: str, reason: str | None) -> str:
    names = {"spearman": f"{test.measure} and {test.against}", "reliance": effect}
    name = names.get(test.test, f"{test.measure} by {effect}")
    if not reason:
        return name
    return f"{test.measure if effect == UNTESTED else name}: {reason}"


def _table(first: str, *others: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
