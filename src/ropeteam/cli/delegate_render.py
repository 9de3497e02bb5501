"""A schedule in the terminal: a row for each task, with its people, its bar and its reason."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from ropeteam.cli.terminal import plain, terminal
from ropeteam.group.delegation.work import Assignment, Gap, Schedule, Work


class _Bar:
    """It fills whatever width its column gets."""

    def __init__(self, entry: Assignment | Gap, makespan: float) -> None:
        self._entry, self._makespan = entry, makespan or 1

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        entry, width = self._entry, options.max_width
        first = min(round(entry.start / self._makespan * width), width - 1)
        length = max(round(entry.end / self._makespan * width) - first, 1)
        work, gap, moment, idle = "#?*." if options.ascii_only else "█░◆·"
        mark, style = (gap, "red") if isinstance(entry, Gap) else (work, "cyan")
        bar = mark * length if entry.end > entry.start else moment
        yield Text.assemble((idle * first, "dim"), (bar, style), (idle * (width - first - len(bar)), "dim"))


def show_schedule(schedule: Schedule, work: Work) -> None:
    titles = {task.id: task.title for task in work.tasks}
    table = Table(box=None, expand=True, pad_edge=False, header_style="dim")
    for heading in ("Task", "Who"):
        table.add_column(heading, max_width=28, overflow="fold")
    for heading in ("Start", "End"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Timeline", ratio=1, min_width=10)
    for each in schedule.entries:
        who = plain("nobody", "red") if isinstance(each, Gap) else plain(", ".join(each.members))
        times = _time(each.start), _time(each.end)
        table.add_row(plain(titles[each.task], "bold"), who, *times, _Bar(each, schedule.makespan))
    terminal.show(table)
    terminal.show()
    loads = {member.name: 0.0 for member in work.members}
    for assignment in schedule.assignments:
        if assignment.members:
            terminal.show(
                plain(f"{titles[assignment.task]}: ", "bold") + plain(assignment.reason, "not bold")
            )
        for name in assignment.members.keys() & loads.keys():
            loads[name] += assignment.end - assignment.start
    proof = "proven best on the first priority" if schedule.optimal else "the best found in the time"
    terminal.show(f"\nLoad: {', '.join(f'{name} {_time(load)}' for name, load in loads.items())}")
    unit = f" ({work.unit})" if work.unit else ""
    terminal.show(f"Finished at {_time(schedule.makespan)}{unit}, {proof}.", "bold")


def _time(time: float) -> str:
    return f"{time:.4f}".rstrip("0").rstrip(".")
