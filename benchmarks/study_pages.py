"""The most pages a second that a study serves, beside an oTree app with the same pages. About five minutes.

python -m benchmarks.study_pages [--participants N] [--rounds N] [--at-once N]...
"""

import argparse
import asyncio
import itertools
import random
import shutil
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import yaml

import ropeteam.study
from benchmarks.common import scratch_home
from benchmarks.participants.browser import Browser, Tally
from benchmarks.participants.otree import VERSION, OTree, serving_otree, walk_otree
from benchmarks.participants.person import Person
from benchmarks.participants.served import Served, serving, stored_screens
from ropeteam.study.design_file import new_study

PAGES = 18
"""For each participant: a questionnaire of twelve items 18 times, or six trials of three pages."""
STAGES = {
    "ratings": [
        {"kind": "questionnaire", "id": f"trust{page}", "file": "trust.csv"} for page in range(PAGES)
    ],
    "trials": [{"kind": "tasks", "task": "advice", "title": "Question", "file": "logic.csv"}],
}
NAMES = {"ratings": "Questionnaires", "trials": "Advice trials"}

_numbers = itertools.count()


def written(folder: Path, app: str) -> Path:
    new_study(folder, "reliance")
    shutil.copy(Path(ropeteam.study.__file__).parent / "templates" / "questionnaires" / "trust.csv", folder)
    stages = [{"kind": "consent", "text": "May we?"}, *STAGES[app], {"kind": "debrief", "text": "Thanks."}]
    design = {"id": app, "title": NAMES[app], "stages": stages}
    (folder / "study.yaml").write_text(yaml.safe_dump(design), encoding="utf-8")
    return folder


def questions_of(ours: dict[str, Served]) -> dict:
    questions = [
        {name: task[name] for name in ("passage", "question", "choices")}
        | {"advice": task["advice"]["right"]["answer"], "explanation": task["advice"]["right"]["explanation"]}
        for task in ours["trials"].study.design.stages[1].tasks
    ]
    items = [item.text for item in ours["ratings"].study.design.stages[1].items]
    return {"pages": PAGES, "items": items, "questions": questions}


async def rate(walks: Sequence[Callable[[], Awaitable[None]]], at_once: int) -> float:
    waiting, began = iter(walks), time.perf_counter()

    async def one_after_another() -> None:
        for walk in waiting:
            await walk()

    await asyncio.gather(*(one_after_another() for _ in range(at_once)))
    return len(walks) * PAGES / (time.perf_counter() - began)


async def our_rate(served: Served, participants: int, at_once: int) -> float:
    """The consent is sent within the time, though it isn't counted, since sending it opens the first room."""
    tally, screens = Tally(), 1 + (PAGES if served.study.id == "ratings" else PAGES // 3)
    people = [
        Person(Browser(served.url, tally, fetches_files=False), tally, {}, f"simulated{next(_numbers)}")
        for _ in range(participants)
    ]
    for person in people:
        await person.arrive()
    pages = await rate([lambda person=person: person.walk(until=screens) for person in people], at_once)
    for person in people:
        person.browser.close()
    assert not tally.errors and stored_screens(served.study, people) == (participants * screens,) * 2
    return pages


async def their_rate(otree: OTree, app: str, participants: int, at_once: int) -> float:
    link, stored, chance = otree.new_session(app, participants), otree.stored_rounds(app), random.Random(0)
    browsers = [Browser(otree.url, Tally(), fetches_files=False) for _ in range(participants)]
    for browser in browsers:
        await browser.open(link)
        browser.close()  # oTree would close it after five idle seconds, perhaps just as it is used.
    pages = await rate([lambda each=each: walk_otree(each, PAGES, chance) for each in browsers], at_once)
    for browser in browsers:
        browser.close()
    assert otree.stored_rounds(app) - stored == participants * (PAGES if app == "ratings" else PAGES // 3)
    return pages


async def compare(ours: dict[str, Served], otree: OTree, options: argparse.Namespace) -> None:
    print("Pages a second: median (lowest–highest).\n")
    print(f"| Pages | At once | Ropeteam | oTree {VERSION} | Ratio |\n|---|---|---|---|---|")
    for app, served in ours.items():
        await our_rate(served, 2, 2), await their_rate(otree, app, 2, 2)  # To warm both up.
        for at_once in options.at_once or [4, 16]:
            own, theirs = [], []
            for _ in range(options.rounds):
                own.append(await our_rate(served, options.participants, at_once))
                theirs.append(await their_rate(otree, app, options.participants, at_once))
            ratio = statistics.median(own) / statistics.median(theirs)
            print(
                f"| {NAMES[app]} | {at_once} | {spread(own)} | {spread(theirs)} | {ratio:.1f}× |", flush=True
            )


def spread(rates: list[float]) -> str:
    return f"{statistics.median(rates):.0f} ({min(rates):.0f}–{max(rates):.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--at-once", type=int, action="append")
    options = parser.parse_args()
    with (
        scratch_home() as home,
        serving(written(home / "ratings", "ratings")) as ratings,
        serving(written(home / "trials", "trials")) as trials,
    ):
        ours = {"ratings": ratings, "trials": trials}
        with serving_otree(home / "otree", questions_of(ours)) as otree:
            asyncio.run(compare(ours, otree, options))


if __name__ == "__main__":
    main()
