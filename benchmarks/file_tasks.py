"""Three jobs for a strong model, on the published filesystem and git servers, in the default modes.

python -m benchmarks.file_tasks [TASK ...] [--model SPEC [--record]]

A simulated person accepts whatever is asked, and the approvals are counted. With no --model, the replies in
`file_tasks.json` are played back. A language model wrote those, through `benchmarks.relay`, from the prompts
alone.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import ropeteam
from benchmarks.common import scratch_home
from benchmarks.real_servers import git, prepare
from ropeteam.values.model import WrappedModel

REPLIES = Path(__file__).with_suffix(".json")
FOLDER = "<folder>"
MOST_APPROVALS = 20


class Task(NamedTuple):
    request: str
    files: dict[str, str]
    problems: Callable[[Path, str], list[str]]
    """From the folder afterwards, and the answer."""


def typo() -> Task:
    def page(number: int, word: str) -> str:
        return f"# Page {number}\n\nMembers {word} the newsletter in week {number}.\n"

    files = {
        f"docs/page{n:02}.md": page(n, "recieve" if n in (4, 17, 23) else "receive") for n in range(1, 31)
    }
    right = {f"docs/page{n:02}.md": page(n, "receive") for n in range(1, 31)}
    return Task(
        f"somewhere in {FOLDER}/docs I typed recieve instead of receive, pls fix it wherever it is",
        files,
        lambda folder, answer: [
            f"{name} is wrong" for name in right if (folder / name).read_text() != right[name]
        ],
    )


def todo() -> Task:
    def problems(folder: Path, answer: str) -> list[str]:
        checks = {
            "the price is not committed": git(folder, "show", "HEAD:fair.md") == "Entry costs 5 euros.\n",
            "the list is not committed": git(folder, "show", "HEAD:seeds.txt").split()
            == ["tomatoes", "beans"],
            "something was left uncommitted": not git(folder, "status", "--porcelain"),
        }
        return [problem for problem, is_fine in checks.items() if not is_fine]

    chores = (
        "- Entry to the fair is 5 euros now. Update fair.md.\n"
        "- Make seeds.txt with what notes.txt says we voted to plant, one to a line, lower case.\n"
        "- Commit both.\n"
    )
    files = {"todo.md": chores, "fair.md": "Entry costs 3 euros.\n"}
    return Task(f"Read {FOLDER}/todo.md and do what it says", files, problems)


def invoices() -> Task:
    draw = random.Random(7)
    billed = {f"INV-{1000 + n}": Decimal(draw.randrange(2_000, 90_000)) / 100 for n in range(400)}
    short = dict(zip(draw.sample(sorted(billed), 7), [None] * 4 + [10, 15, 2], strict=True))
    paid = {name: due - short.get(name, 0) for name, due in billed.items() if short.get(name, 0) is not None}
    owed = sum(billed.values()) - sum(paid.values())
    order = draw.sample(sorted(paid), len(paid))
    files = {
        "invoices.csv": "invoice,amount\n" + "".join(f"{name},{due:.2f}\n" for name, due in billed.items()),
        "payments.csv": "reference,paid\n" + "".join(f"{name},{paid[name]:.2f}\n" for name in order),
    }

    def problems(folder: Path, answer: str) -> list[str]:
        written = (folder / "unpaid.csv").read_text() if (folder / "unpaid.csv").exists() else ""
        found = (
            [] if {name for name in billed if name in written} == short.keys() else ["unpaid.csv is wrong"]
        )
        lead = answer.partition("\n\n")[0].replace(",", "")
        return found + ([] if f"{owed:.2f}" in lead else [f"the answer doesn't open with {owed:.2f}"])

    request = (
        f"In {FOLDER}, reconcile invoices.csv against payments.csv. Write the invoices that aren't fully "
        "paid to unpaid.csv, and tell me how much we're still owed in total."
    )
    return Task(request, files, problems)


TASKS = {"typo": typo, "todo": todo, "invoices": invoices}


class Outcome(NamedTuple):
    status: str
    approvals: int
    problems: list[str]
    answer: str


class _Recording(WrappedModel):
    def __init__(self, model: ropeteam.Model, folder: Path, replies: dict[str, list[str]]) -> None:
        super().__init__(model)
        self._folder, self._replies = folder, replies

    async def generate(self, prompt, on_text=None):
        reply = await self.model.generate(prompt, on_text)
        self._replies.setdefault(prompt.purpose, []).append(reply.text.replace(str(self._folder), FOLDER))
        return reply


def carry_out(name: str, scratch: Path, spec: str | None = None, replies: dict | None = None) -> Outcome:
    """With a `spec`, its replies are added to `replies`."""
    task, (folder, mcp_file) = TASKS[name](), prepare(scratch, trusted=True)
    for path, text in task.files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add the files")
    if spec:
        model = _Recording(ropeteam.load_model(spec), folder, {} if replies is None else replies)
    else:
        recorded = json.loads(REPLIES.read_text(encoding="utf-8"))[name]
        model = ropeteam.ScriptedModel(
            **{key: [text.replace(FOLDER, str(folder)) for text in texts] for key, texts in recorded.items()}
        )
    with ropeteam.start(task.request.replace(FOLDER, str(folder)), mcp=mcp_file, model=model) as room:
        approvals = 0
        while room.waiting and room.waiting[0].kind in ("plan", "action") and approvals < MOST_APPROVALS:
            approvals += 1
            room.decide("accept")
        answer = room.answer or room.problem or str(room.waiting)
        return Outcome(room.status, approvals, task.problems(folder, answer), answer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), help=f"of {', '.join(TASKS)}")
    parser.add_argument("--model")
    parser.add_argument("--record", action="store_true", help="keep the model's replies for playing back")
    options = parser.parse_args()
    with scratch_home() as home:
        for name in options.tasks:
            replies: dict[str, list[str]] = {}
            outcome = carry_out(name, Path(tempfile.mkdtemp(dir=home)), options.model, replies)
            problems = outcome.problems or "none"
            print(f"{name}: {outcome.status}, {outcome.approvals} approvals, problems: {problems}")
            print(outcome.answer, flush=True)
            if options.record and options.model:
                kept = json.loads(REPLIES.read_text(encoding="utf-8")) if REPLIES.exists() else {}
                text = json.dumps(kept | {name: replies}, indent=1, ensure_ascii=False)
                REPLIES.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
