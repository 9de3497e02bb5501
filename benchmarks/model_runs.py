"""A first and a second run on the local model, in new processes: tokens read, and time to the first step.

python -m benchmarks.model_runs [CASE ...] [--runs N]

Each case starts with no saved prefix. A script accepts every plan and action.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ropeteam.text.files import cache_folder

REQUEST = "Block the card ending in 4411, then check the debt on the card ending in 7788."
QUESTION = "Which planet is closest to the sun?", ["Venus", "Mercury", "Mars"]
CASES = ("demo", "request", "both", "ask")


async def work(request: str, world: str, note) -> object:
    from ropeteam import AsyncRoom
    from ropeteam.room.teammate.workbench import Watcher

    async with await AsyncRoom.create(request, world=world, model="local", planning="review") as room:
        room.watch(Watcher(on_steps=lambda steps: note("first step")))
        await room.advance()
        note("plan")
        while room.view.waiting:
            await room.decide("accept")
            await room.advance()
        return [room.view.status, [(action.tool, action.arguments) for action in room.view.actions]]


def one_run(case: str, started: float) -> dict:
    from ropeteam.models.llama import LlamaModel
    from ropeteam.worlds.tasks import demo_task

    found, generate = {"calls": []}, LlamaModel.generate

    def note(moment: str) -> None:
        found.setdefault(moment, time.time() - started)

    async def counted(self, prompt, on_text=None):
        reply = await generate(self, prompt, on_text)
        found["calls"].append((prompt.purpose, reply.usage.read, reply.usage.read - reply.usage.reused))
        return reply

    async def rooms() -> list[object]:
        tasks = {"demo": (demo_task().request, demo_task().world), "request": (REQUEST, "cards")}
        return await asyncio.gather(
            *(work(*task, note) for name, task in tasks.items() if case in (name, "both"))
        )

    LlamaModel.generate = counted
    if case == "ask":
        from ropeteam import ask

        found["outcome"] = ask(*QUESTION, model="local").answer
    else:
        found["outcome"] = asyncio.run(rooms())
    note("end")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=f"of {', '.join(CASES)}")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        print(json.dumps(one_run(options.cases[0], options.started)))
        return
    print(
        "| Case | Run | Tokens in prompts | Tokens read | First step (s) | Plan (s) | End (s) |\n"
        + "|---" * 7
        + "|"
    )
    for case in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "models").symlink_to(cache_folder() / "models")
            for run in range(1, options.runs + 1):
                own = {"ROPETEAM_CACHE": folder, "ROPETEAM_HOME": f"{folder}/{run}", "ROPETEAM_DB": ""}
                command = [sys.executable, "-m", __spec__.name, case, "--started", str(time.time())]
                found = json.loads(subprocess.check_output(command, env=os.environ | own))
                cells = [sum(call[column] for call in found["calls"]) for column in (1, 2)]
                cells += [
                    f"{found[each]:.1f}" if each in found else "" for each in ("first step", "plan", "end")
                ]
                print("| " + " | ".join(map(str, [case, run, *cells])) + " |", flush=True)
                print(found["calls"], found["outcome"], file=sys.stderr)


if __name__ == "__main__":
    main()
