"""`pref_voting`'s side of the Schulze benchmark. It runs in an environment of its own."""

import json
import sys

from pref_voting.margin_based_methods import beat_path, beat_path_defeat
from pref_voting.profiles_with_ties import ProfileWithTies


def counted(options: list[str], rankings: list[dict]) -> dict:
    profile = ProfileWithTies(rankings, candidates=options)
    profile.use_extended_strict_preference()
    return {
        "winners": beat_path(profile),
        "defeats": list(beat_path_defeat(profile).edges),
        "has_cycle": bool(profile.margin_graph().has_cycle()),
    }


print(json.dumps([counted(**profile) for profile in json.load(sys.stdin)]))
