"""Whether a group's work goes to members who fit it, by their own words, and never while they are away.

The model reads each message and splits the goal, and the solver assigns, by the functions that a room calls.
Nobody confirms or corrects anything. The goals and their labels are model-written.

A member is *named* by a step if one of their `can` words is in its text, or is its skill or a kind of it.
A step fits if it goes to a member whom it names, unless its text names only others. A step that names nobody
fits if it was marked for anyone. A step that goes to nobody is a miss. The second figure leaves the model's
own choice of skill out: of the steps whose text names a member, how many go to such a member.

    python -m benchmarks.group_goals [--part tuning|held_out] [--limit N] [--model SPEC] [--report] [--show]
"""

import argparse
import asyncio
import re
from datetime import date
from pathlib import Path

import yaml

from benchmarks.common import Results, share
from benchmarks.recorded import RecordedModel
from ropeteam.group import Work, Workdays, delegate, split_goal
from ropeteam.group.delegation.claims import read_claims
from ropeteam.group.delegation.profile import Profile, skills_among
from ropeteam.group.delegation.skills import BROADER, Matcher
from ropeteam.group.delegation.work import ANYONE
from ropeteam.models.embedder import default_embedder
from ropeteam.models.spec import load_model
from ropeteam.text.words import stems
from ropeteam.values.model import Model


async def shared_out(case: dict, model: Model) -> dict:
    """The product sees only the goal, the decision, the start and what members say."""
    start, profiles, heard = date.fromisoformat(case["start"]), [], []
    for member in case["members"]:
        profile = Profile(name=member["name"])
        for message in member["says"]:
            for claim in await read_claims(message, start, model):
                profile = profile.with_claim(claim, message)
                heard.append({"member": profile.name, **claim.model_dump(mode="json")})
        profiles.append(profile)
    done = [each["quote"] for each in heard if each["kind"] == "done"]
    skills = skills_among(profiles)
    tasks = await split_goal(case["goal"], model, skills=skills, decided=[case["decision"]], done=done)
    workdays = Workdays(start)
    work = Work(members=tuple(each.as_member(workdays) for each in profiles), tasks=tasks)
    schedule = delegate(work, embedder=default_embedder(), names_first=False, workdays=workdays)
    entries = {each.task: each for each in schedule.entries}
    steps = [
        {
            "text": task.text,
            "skill": next(iter(task.needs)),
            "after": task.after,
            "members": list(held.members) if (held := schedule.of(task.id)) else [],
            "days": [
                f"{at:%Y-%m-%d}" for at in workdays.moments(entries[task.id].start, entries[task.id].end)
            ],
        }
        for task in tasks
    ]
    return {"claims": heard, "steps": steps}


def holds(text: str, words: list[str]) -> bool:
    return any(
        word in text.split()
        if word.isupper()
        else (wanted := set(stems(word))) and wanted <= set(stems(text))
        for word in words
    )


def judged(case: dict, step: dict) -> dict[str, bool | None]:
    matcher, members, holders = Matcher(), case["members"], set(step["members"])
    by_text = {each["name"] for each in members if holds(step["text"], each["can"])}
    by_skill = {
        each["name"]
        for each in members
        if step["skill"] != ANYONE
        and any(matcher.closeness(can, step["skill"]) >= BROADER for can in each["can"])
    }
    named = by_text or by_skill
    first, last = step["days"]
    absences = [span for each in members if each["name"] in holders for span in each["away"]]
    return {
        "fits": bool(holders & named) if named else bool(holders) and step["skill"] == ANYONE,
        "fits_by_text": bool(holders & by_text) if by_text else None,
        "for_anyone": step["skill"] == ANYONE,
        "unassigned": not holders,
        "while_away": any(span["from"] <= last and first <= span["to"] for span in absences),
        "names_done_work": any(holds(step["text"], [word]) for word in case["already_done"]),
    }


def absences_read(case: dict, claims: list[dict]) -> list[bool]:
    """For each absence, whether the days that were read cover its working days."""
    span, found = Workdays(date.fromisoformat(case["start"])).span, []
    for member in case["members"]:
        days = [each for claim in claims if claim["member"] == member["name"] for each in claim["days"]]
        read = {hour for each in days for hour in range(*map(int, span(*map(date.fromisoformat, each))))}
        for away in member["away"]:
            hours = span(date.fromisoformat(away["from"]), date.fromisoformat(away["to"]))
            found.append(set(range(*map(int, hours))) <= read)
    return found


def report(cases: list[dict], results: Results, *, show: bool) -> None:
    ran = [(case, results.rows[case["id"]]) for case in cases if case["id"] in results]
    verdicts = [judged(case, step) for case, row in ran for step in row["steps"]]
    print(f"{len(ran)} of {len(cases)} goals, {len(verdicts)} steps")
    for key, title in {
        "fits": "Go to someone who fits",
        "fits_by_text": "The same, of those whose text names a member's work",
        "for_anyone": "Marked for anyone",
        "unassigned": "Go to nobody",
        "while_away": "Fall in an absence of their holder",
        "names_done_work": "Name work that is already done",
    }.items():
        known = [each[key] for each in verdicts if each[key] is not None]
        print(f"{title}: {share(sum(known), len(known))}")
    covered = [each for case, row in ran for each in absences_read(case, row["claims"])]
    print(f"Absences that were read in full: {share(sum(covered), len(covered))}")
    for case, row in ran if show else ():
        print(f"\n{case['id']}: {case['decision']}")
        for claim in row["claims"]:
            print(f"  {claim['member']} {claim['kind']} {claim['skill'] or claim['days']}: {claim['quote']}")
        for step in row["steps"]:
            marks = " ".join(key for key, is_so in judged(case, step).items() if is_so)
            print("  -", *step.values(), "|", marks)


async def run(cases: list[dict], results: Results, spec: str) -> None:
    model = RecordedModel(load_model(spec))
    for case in cases:
        if case["id"] not in results:
            results.add(case["id"], **await shared_out(case, model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("tuning", "held_out"), default="tuning")
    parser.add_argument("--limit", type=int, help="only the first so many goals")
    parser.add_argument("--model", default="local")
    parser.add_argument("--report", action="store_true", help="only report on what has been run")
    parser.add_argument("--show", action="store_true", help="print each claim and step of the tuning part")
    options = parser.parse_args()
    cases = yaml.safe_load(Path(__file__).with_name(f"{options.part}.yaml").read_text("utf-8"))[
        : options.limit
    ]
    results = Results(f"group-goals-{options.part}-{re.sub(r'[^A-Za-z0-9]+', '-', options.model)}")
    if not options.report:
        asyncio.run(run(cases, results, options.model))
    report(cases, results, show=options.show and options.part == "tuning")


if __name__ == "__main__":
    main()
