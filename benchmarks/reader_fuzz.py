"""Changed and damaged files, through the commands that read them.

A reader may give a result, or refuse with BadInput. Anything else is a fault, as is a library's warning,
an error in the log, and over two seconds of CPU.
"""

import argparse
import random
import signal
import tempfile
import time
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import OUT
from benchmarks.fuzzing.bombs import BOMBS
from benchmarks.fuzzing.faults import SLOW_SECONDS, Faults, place_of
from benchmarks.fuzzing.odd_values import Oddities
from benchmarks.fuzzing.readers import READERS
from benchmarks.fuzzing.sandbox import sandbox
from ropeteam import BadInput

_GIVE_UP_SECONDS = 20


class Endless(BaseException):
    pass


class Trial:
    """Gives files to readers, and counts what comes of it."""

    def __init__(self, folder, keep=None, *, is_timed=True):
        """A file that shows a new kind of fault is saved in `keep`."""
        self._folder, self._keep, self._is_timed = folder, keep, is_timed
        self.faults, self.outcomes, self.slowest = Faults(), Counter(), Counter()

    def fuzz(self, reader, seed, count):
        oddities = Oddities(seed, min(count, 100))
        for number in range(count):
            chance = random.Random(f"{seed}/{reader}/{number}")
            self.give(reader, *READERS[reader].make(oddities, chance), f"{reader}-{seed}-{number}")

    def bomb(self, name):
        reader, ending, make = BOMBS[name]
        content = make()
        self.give(reader, ending, content if isinstance(content, bytes) else content.encode(), name)

    def give(self, reader, ending, content, name):
        # The first few load libraries and the embedding model.
        is_timed = self._is_timed and self.outcomes[reader, "accepted"] >= 3
        kinds, began = len(self.faults.counts), time.process_time()
        with tempfile.TemporaryDirectory(dir=self._folder) as own, self.faults.from_the_log(lambda: name):
            (path := Path(own) / f"given{ending}").write_bytes(content)
            self.outcomes[reader, self._outcome(reader, path, name)] += 1
        seconds = (time.process_time() - began) * is_timed
        self.slowest[reader] = max(self.slowest[reader], seconds)
        if seconds > SLOW_SECONDS:
            self.faults.add(f"slow: {name}", f"{seconds:.1f} s for {len(content):,} bytes")
        if self._keep and len(self.faults.counts) > kinds:
            (self._keep / f"{name}{ending}").write_bytes(content)

    def _outcome(self, reader, path, name):
        try:
            with _cut_short(), warnings.catch_warnings():
                warnings.simplefilter("error", RuntimeWarning)
                warnings.simplefilter("error", FutureWarning)
                READERS[reader].read(path, random.Random(name))
        except BadInput:
            return "refused"
        except (Exception, Endless) as error:
            self.faults.add(f"{reader}: {place_of(error)}", (name, error))
            return "faults"
        return "accepted"


@contextmanager
def _cut_short():
    def give_up(*_):
        raise Endless

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, _GIVE_UP_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS), help=f"of: {', '.join(READERS)}")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--inputs", type=int, default=300, help="for each reader")
    parser.add_argument(
        "--bombs", action="store_true", help="also give the files that are built to be costly"
    )
    options = parser.parse_args()
    (keep := OUT / "reader_fuzz").mkdir(parents=True, exist_ok=True)
    with sandbox() as folder:
        trial = Trial(folder, keep)
        for reader in options.readers:
            began = time.process_time()
            trial.fuzz(reader, options.seed, options.inputs)
            for name in (name for name, bomb in BOMBS.items() if options.bombs and bomb[0] == reader):
                trial.bomb(name)
            counts = ", ".join(
                f"{trial.outcomes[reader, each]} {each}" for each in ("accepted", "refused", "faults")
            )
            spent = f"slowest {trial.slowest[reader]:.2f} s, {time.process_time() - began:.0f} s in all"
            print(f"{reader}: {counts}; {spent}", flush=True)
    print(f"{trial.faults}\nThe first file of each kind is in {keep}.")
    raise SystemExit(bool(trial.faults.counts))


if __name__ == "__main__":
    main()
