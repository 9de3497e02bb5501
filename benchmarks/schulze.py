"""Whether our Schulze count agrees with the `pref_voting` package, on random profiles with ties.

    python -m benchmarks.schulze

Both measure a link by its margin, and put a voter's unranked options equal last.
"""

import json
import random
import subprocess
from pathlib import Path

from benchmarks.common import share
from benchmarks.environments import python_with
from ropeteam.group.tallying import tally

PACKAGE = "pref_voting==1.18.2"
PROFILES = 1_000


def random_profile(chance: random.Random) -> dict:
    """Few voters and few distinct ranks, so that ties and cycles are common."""
    options = [f"o{number}" for number in range(chance.randint(2, 8))]
    rankings = []
    for _ in range(chance.randint(1, 15)):
        ranked = chance.sample(
            options, len(options) if chance.random() < 0.7 else chance.randint(1, len(options))
        )
        rankings.append({option: chance.randint(1, len(options)) for option in ranked})
    return {"options": options, "rankings": rankings}


def main() -> None:
    chance = random.Random(0)
    profiles = [random_profile(chance) for _ in range(PROFILES)]
    command = [python_with(PACKAGE), "-I", Path(__file__).with_name("schulze_process.py")]
    reply = subprocess.run(command, input=json.dumps(profiles), stdout=subprocess.PIPE, text=True, check=True)
    theirs = json.loads(reply.stdout.splitlines()[-1])
    rows = [
        (item, voter, option, ranking.get(option))
        for item, profile in enumerate(profiles)
        for voter, ranking in enumerate(profile["rankings"])
        for option in profile["options"]
    ]
    ours = tally(rows, "schulze")
    same_winners = same_order = 0
    for item, peer in zip(ours.results, theirs, strict=True):
        places = ours.support[item]
        same_winners += sorted(ours.ties.get(item) or [ours.results[item]]) == sorted(peer["winners"])
        same_order += all(places[winner] < places[loser] for winner, loser in peer["defeats"])
    print(f"The same winners: {share(same_winners, PROFILES)}")
    print(f"Our places keep every defeat of theirs: {share(same_order, PROFILES)}")
    print(
        f"Profiles with tied winners: {len(ours.ties)}. With a cycle: {sum(p['has_cycle'] for p in theirs)}."
    )


if __name__ == "__main__":
    main()
