"""Values that programs trip over, and ways to work them into data."""

import copy
import math

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

TEXTS = [
    "", " ", "\n", "\t", "\0", "a\0b", "\ud800", "a\udfffb", "\x1b[31m", "\x1f", "\x1e=", "\u202e",
    "\ufeff", "\xa0", "\x85", "\u2028", "İß", "ǆ", "😀", "e\u0301", "²", "٣", "①", "１２", "½", "_",
    ".", "..", "-", "?", "*", "'", '"', "\\", "%", "%s", "{0}", "{{", "{{x}}", "{{item}}", "${X}",
    "<b>", "[/bold]", "$^$", "=1+1", "a/b", "(", "[", "[]", "{}", '{"a": 1}', "[1, [2]]", "[{1}]",
    "[" * 60, "null", "None",
    "true", "owner", "teammate", "NaN", "inf", "-inf", "1e308", "-1e308", "1e999", "1e-320", "0", "-0",
    "-1", "0.5", "1,234", "1.234", "85%", "1e999999999", "9" * 30, "9" * 400, "9" * 5000, "0x10", "1_0",
    "1/0", "25:61", "0001-01-01", "9999-12-31", "2027-02-30", "0001-01-01 to 9999-12-31",
    "in 99999999999 days", "a" * 61, "a" * 81, "é" * 201, "a " * 1500, "x" * 19_999, "1," * 9_000,
    " " * 19_000 + "x", "a." * 9_000, "a" * 20_001,
]  # fmt: skip
NUMBERS = [0, 1, -1, 2, 0.5, -0.0, 1e-320, 1e-9, 101, 10**6, 2**31, 2**63, -(2**63) - 1, 10**30, 10**400]
NUMBERS += [1e18, 1e154, 1e308, -1e308, math.inf, -math.inf, math.nan]
SHAPES = [None, True, False, [], {}, [[]], [None], [""], {"": ""}, {"a": {"a": None}}, ["a"] * 300]


def drawn(strategy, count, seed_number):
    """Up to `count` of Hypothesis's examples, the same for the same seed."""
    examples = []

    @seed(seed_number)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    return examples


class Oddities:
    """The values above, and others that Hypothesis makes up."""

    def __init__(self, seed_number, count):
        self.texts = TEXTS * (1 + count // 50) + drawn(st.text(), count, seed_number)
        self.numbers = NUMBERS * (1 + count // 25) + drawn(st.integers() | st.floats(), count, seed_number)

    def text(self, chance, old=""):
        odd, cut = chance.choice(self.texts), chance.randint(0, len(old))
        return chance.choice([odd, odd, old + odd, old[:cut] + odd + old[cut:]])

    def like(self, old, chance):
        """Mostly of the same type, so that it gets past a schema."""
        if chance.random() < 0.15:
            return copy.deepcopy(chance.choice(chance.choice([SHAPES, self.numbers, self.texts])))
        if isinstance(old, bool):
            return not old
        if isinstance(old, int | float):
            return chance.choice(self.numbers)
        return self.text(chance, old if isinstance(old, str) else "")

    def changed(self, data, chance):
        """A copy with one value replaced, dropped, repeated, renamed, nested or copied from elsewhere."""
        top = [copy.deepcopy(data)]
        places = list(_places(top))
        holder, key = chance.choice(places[1:] or places)
        old, change = holder[key], chance.random()
        if change < 0.65 and not isinstance(old, dict | list):
            holder[key] = self.like(old, chance)
        elif change < 0.3 and isinstance(old, list):
            old += copy.deepcopy(old[:3]) or [self.text(chance)]
        elif change < 0.8:
            alike = [other[at] for other, at in places if type(other[at]) is type(old)]
            holder[key] = copy.deepcopy(chance.choice(alike))
        elif change < 0.9 and holder is not top:
            del holder[key]
        elif change < 0.95 and isinstance(holder, dict):
            holder[self.text(chance, key)] = holder.pop(key)
        else:
            for _ in range(chance.choice([1, 1, 30, 36, 45])):
                holder[key] = chance.choice([[holder[key]], {"a": holder[key]}])
        return top[0]


def _places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
