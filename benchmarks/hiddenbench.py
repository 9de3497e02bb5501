"""A simulation: the local model plays each member of a group whose deciding facts are spread among them.

    python -m benchmarks.hiddenbench [--limit N] [--rounds N] [--model SPEC] [--report]

Each task runs in two real rooms, one facilitated and one with a silent teammate. Members take the same number
of turns in both, and are told the same; they see what their page would show. The facilitator keeps the board
with the same model, and shows it before the ballot. Then each votes in secret.
"""

import argparse
import asyncio
import math
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.common import Results, data_file, read_rows, scratch_home, share
from benchmarks.recorded import RecordedModel, SelectiveModel
from ropeteam.asking.replies import chat
from ropeteam.group.facilitation.wording import sentences
from ropeteam.models.spec import load_model
from ropeteam.room.async_room import AsyncRoom
from ropeteam.text.words import stems
from ropeteam.values.model import Model, Prompt

NAMES = ("Ana", "Ben", "Cho", "Dev", "Eli", "Fay", "Gus")
ROLES = ("silent", "facilitator")
TURN_TOKENS = 32
WORTH_A_LOOK = 0.05
REACHED = 0.5
"""A fact has reached the discussion once a message has this share of the words that only it has."""


async def odds_of_names(names: Sequence[str], prompt: Prompt, model: Model) -> list[float]:
    """How likely the reply is to go on with each name and a closing quote, as shares of 1.

    It walks the tree of names a token at a time, and only down the branches that are in doubt.
    """
    odds = dict.fromkeys(names, 0.0)
    branches = [("", 1.0, list(odds))]
    while branches:
        said, share, rivals = branches.pop()
        going_on = {}
        if len(rivals) > 1 and share > WORTH_A_LOOK:
            ask = {"prefill": prompt.prefill + said, "max_tokens": 1, "alternatives": 20}
            reply = await model.generate(prompt.model_copy(update=ask))
            for text, score in (reply.tokens[0].alternatives if reply.tokens else {}).items():
                rest = text[: text.find('"') + 1] or text
                if text and (fitting := [name for name in rivals if f'{name}"'.startswith(said + rest)]):
                    going_on[text] = (said + rest, math.exp(score), fitting)
        total = sum(chance for _, chance, _ in going_on.values())
        branches += [(text, share * chance / total, fitting) for text, chance, fitting in going_on.values()]
        if not going_on:
            for name in rivals:
                odds[name] += share / len(rivals)
    return [odds[name] for name in names]


def without_beliefs(model: Model) -> Model:
    """What it believes of a member is private, so it has no bearing on the vote."""
    return SelectiveModel(model, lambda purpose: purpose != "trait")


def chosen_tasks(count: int) -> list[dict]:
    """The shortest of those with odd ids, since every token is slow."""
    tasks = [task for task in read_rows(data_file("hiddenbench/tasks.jsonl")) if task["id"] % 2]
    return sorted(tasks, key=lambda task: len(" ".join([*known_to_all(task), *task["hidden_information"]])))[
        :count
    ]


def known_to_all(task: dict) -> list[str]:
    return [task["description"], *task["shared_information"]]


async def run(task: dict, role: str, rounds: int, model: Model) -> dict:
    goal = "\n".join(
        [task["description"], "The options:", *(f"- {each}" for each in task["possible_answers"])]
    )
    async with await AsyncRoom.create(goal, purpose="group", owner_takes_part=False, model=model) as room:
        await room.facilitation.set_role(role)
        await room.discussion.add_note("topic", "Which option is best?")
        for option in task["possible_answers"]:
            await room.discussion.add_note("option", option, under=room.view.discussion.board[0].id)
        members = {}
        for name, hidden in zip(NAMES, task["hidden_information"], strict=False):
            facts = [*task["shared_information"], hidden]
            random.Random(f"{task['id']} {name}").shuffle(facts)
            await room.invite(name)
            await room.facilitation.brief(name, "\n".join(" ".join(fact.split()) for fact in facts))
            members[name] = room.for_member(name)
        if role == "facilitator":
            # The first two phases would give these members more turns than the others have.
            await room.facilitation.go_to("sharing")
        await room.advance()
        for name, member in [*members.items()] * rounds:
            await member.discussion.say(await turn(name, member, model))
            await room.advance()
        if role == "facilitator":
            await room.facilitation.go_to("weighing")
            await room.advance()
        votes = [
            await vote(name, member, task["possible_answers"], model) for name, member in members.items()
        ]
        return {"messages": [dict(each) for each in room.view.discussion.messages], "votes": votes}


def seen_by(name: str, member: AsyncRoom, *asked: str) -> tuple:
    """The goal, the brief and the messages come in the order in which they change least."""
    view = member.view
    said = [
        f"{each.speaker.replace('teammate', 'Facilitator')}: {each.text}" for each in view.discussion.messages
    ]
    known = f"{view.request}\nWhat you know:\n{view.facilitation.own.brief}\nYou are {name}, in a group chat."
    return chat(known, "\n".join(filter(None, [*said, *asked])))


async def turn(name: str, member: AsyncRoom, model: Model) -> str:
    asked = "In one sentence, tell the group a fact that you know, or your view."
    messages = seen_by(name, member, asked, member.view.facilitation.own.reminder)
    prompt = Prompt(
        purpose="turn", messages=messages, prefill=f'{name}: "', max_tokens=TURN_TOKENS, temperature=0.7
    )
    return next(iter(sentences((await model.generate(prompt)).text.partition('"')[0])), "…")


async def vote(name: str, member: AsyncRoom, options: list[str], model: Model) -> str:
    prompt = Prompt(
        purpose="vote", messages=seen_by(name, member, "Which option is best?"), prefill='I choose "'
    )
    return options[int(np.argmax(await odds_of_names(options, prompt, model)))]


def facts_reached(task: dict, messages: list[dict]) -> int:
    common = set(stems(" ".join([*known_to_all(task), *task["possible_answers"]])))
    said = [set(stems(each["text"])) for each in messages if each["speaker"] != "teammate"]
    own_words = [set(stems(fact)) - common for fact in task["hidden_information"]]
    return sum(any(len(own & words) >= REACHED * len(own) for words in said) for own in own_words)


def is_correct(task: dict, votes: list[str]) -> bool:
    """A tie is no decision."""
    (first, most), *others = Counter(votes).most_common()
    return first == task["correct_answer"] and all(count < most for _, count in others)


def report(tasks: list[dict], results: Results) -> None:
    tasks = [task for task in tasks if all(f"{task['id']} {role}" in results for role in ROLES)]
    hidden, reached = np.array([len(task["hidden_information"]) for task in tasks]), {}
    print(f"A simulation on {len(tasks)} tasks: {[task['id'] for task in tasks]}")
    for role in ROLES:
        runs = [(task, results.rows[f"{task['id']} {role}"]) for task in tasks]
        reached[role] = np.array([facts_reached(task, row["messages"]) for task, row in runs])
        decided = sum(is_correct(task, row["votes"]) for task, row in runs)
        right = [vote == task["correct_answer"] for task, row in runs for vote in row["votes"]]
        print(f"{role}: hidden facts {share(reached[role].sum(), hidden.sum())}")
        print(f"  correct decisions {share(decided, len(runs))}")
        print(f"  correct votes {share(sum(right), len(right))}")
    if tasks:
        samples = np.random.default_rng(0).integers(len(tasks), size=(10_000, len(tasks)))
        off, on = (reached[role] for role in ROLES)
        low, high = np.percentile((on - off)[samples].sum(1) / hidden[samples].sum(1), [2.5, 97.5])
        gain = f"{(on - off).sum() / hidden.sum():+.0%} ({low:+.0%} to {high:+.0%}, bootstrap over tasks)"
        print(f"Facts with facilitation: {on.sum()} against {off.sum()}, {gain}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", "--tasks", type=int, default=8, help="How many tasks.")
    parser.add_argument("--model", default="local")
    parser.add_argument("--rounds", type=int, default=2, help="How many turns each member takes.")
    parser.add_argument("--report", action="store_true", help="Only report what has been run.")
    options = parser.parse_args()
    tasks, model = chosen_tasks(options.limit), without_beliefs(RecordedModel(load_model(options.model)))
    results = Results(f"hiddenbench_{options.rounds}_{Path(model.name).name}")
    with scratch_home():
        for task in () if options.report else tasks:
            for role in ROLES:
                if (case := f"{task['id']} {role}") not in results:
                    results.add(case, **await run(task, role, options.rounds, model))
    report(tasks, results)


if __name__ == "__main__":
    asyncio.run(main())
