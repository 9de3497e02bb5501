"""How fast the local model reads and writes, beside llama-bench on the same file and threads.

python -m benchmarks.model_speed [--llama-bench PATH | --bare-only] [--model SPEC] [--rounds N]

Ropeteam is timed by the wall clock around `generate`. The others report their own clocks: llama-bench, and
the llama.cpp that Ropeteam runs on, called directly at its default settings.
"""

import argparse
import asyncio
import itertools
import json
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path

import xllamacpp

from ropeteam import Message, Prompt, load_model
from ropeteam.models.llama import cores, gpus
from ropeteam.models.spec import file_at_hand, stored_spec

NUMBERS = {"type": "array", "items": {"type": "integer"}, "minItems": 50}
_fresh = itertools.count()


def unread_text(tokens: int) -> str:
    """About that many tokens, with an opening that no earlier prompt had."""
    words = itertools.cycle(["the", "red", "boat", "left", "a", "small", "port", "at", "night", "and"])
    return " ".join([str(next(_fresh)), *itertools.islice(words, tokens - 1)])


class Ours:
    def __init__(self, spec: str) -> None:
        self._model = load_model(spec)
        self._timed("Hello", max_tokens=1)

    def rates(self, read: int, write: int) -> dict[str, float]:
        usage, seconds = self._timed(unread_text(read - 5), max_tokens=1)
        return {
            "Reading": (usage.read - usage.reused) / seconds,
            "Writing": self._writing(write, prefill="1, 2, 3, 4,"),
            "Writing under a JSON grammar": self._writing(write, json_schema=NUMBERS),
        }

    def _writing(self, tokens: int, **options: object) -> float:
        self._timed("Count to 500.", max_tokens=1, **options)  # So that the prompt is read already.
        usage, seconds = self._timed("Count to 500.", max_tokens=tokens, **options)
        return usage.written / seconds

    def _timed(self, text: str, **options: object):
        prompt = Prompt(purpose="speed", messages=(Message(role="user", text=text),), **options)
        start = time.perf_counter()
        reply = asyncio.run(self._model.generate(prompt, lambda piece: None))
        return reply.usage, time.perf_counter() - start


class Bare:
    def __init__(self, file: Path) -> None:
        params = xllamacpp.CommonParams()
        params.model.path, params.n_ctx, params.verbosity = str(file), 3072, -1
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores()
        self._server = xllamacpp.Server(params)

    def rates(self, read: int, write: int) -> dict[str, float]:
        return {
            "Reading": self._timings(unread_text(read), 1)["prompt_per_second"],
            "Writing": self._timings("1", write)["predicted_per_second"],
        }

    def _timings(self, text: str, tokens: int) -> dict[str, float]:
        request = {"prompt": text, "max_tokens": tokens, "ignore_eos": True, "temperature": 0}
        return self._server.handle_completions(request)["timings"]


class LlamaBench:
    def __init__(self, program: str, file: Path) -> None:
        # Flash attention is off by default, and makes it faster.
        self._command = [program, "-m", str(file), "-t", str(cores()), "-fa", "1", "-r", "1", "-o", "json"]

    def rates(self, read: int, write: int) -> dict[str, float]:
        command = [*self._command, "-p", str(read), "-n", str(write)]
        rows = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return {"Reading" if row["n_prompt"] else "Writing": row["avg_ts"] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llama-bench", default=shutil.which("llama-bench"))
    parser.add_argument("--bare-only", action="store_true", help="leave llama-bench out, which is slow")
    parser.add_argument("--model", default="local")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--read", type=int, default=128, help="tokens")
    parser.add_argument("--write", type=int, default=24, help="tokens")
    options = parser.parse_args()
    if not (options.llama_bench or options.bare_only):
        raise SystemExit(
            "llama-bench is not on the PATH. Install conda-forge's llama.cpp, or give --llama-bench."
        )
    ours, file = Ours(options.model), file_at_hand(stored_spec(options.model))
    sides = {"Ropeteam": ours, "bare llama.cpp": Bare(file)}
    sides |= {} if options.bare_only else {"llama-bench": LlamaBench(options.llama_bench, file)}
    rates = defaultdict(lambda: defaultdict(list))
    for _ in range(options.rounds):
        for name, side in sides.items():
            for work, rate in side.rates(options.read, options.write).items():
                rates[work][name].append(rate)
    print(f"{file.name}, {cores()} threads, GPUs: {gpus()}. Tokens a second: median (lowest–highest).\n")
    titles = ["", *sides, *(f"Against {name}" for name in list(sides)[1:])]
    print("| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    for work, found in rates.items():
        cells = [
            f"{statistics.median(r):.1f} ({min(r):.1f}–{max(r):.1f})" if (r := found[name]) else ""
            for name in sides
        ]
        own, *others = (found[name] or rates["Writing"][name] for name in sides)
        cells += [f"{statistics.median(own) / statistics.median(other):.2f}" for other in others]
        print(f"| {work} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
