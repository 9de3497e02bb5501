"""Published figures, false positives and planted effects, all through the code of `study analyse`.

python -m benchmarks.study_analysis [published] [null] [planted] [TEMPLATE]…
"""

import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import stats

from benchmarks.common import Results, data_file, scratch_home, share
from ropeteam.study.analysis.comparisons import compared, effects_of
from ropeteam.study.analysis.correlations import correlation, rank_sums
from ropeteam.study.analysis.dataset import Sheet, Source, assembled
from ropeteam.study.analysis.figures import ALPHA, Levels
from ropeteam.study.analysis.planned import resampler
from ropeteam.study.analysis.scores import comparable
from ropeteam.study.analysis.sources import source_at
from ropeteam.study.design_file import TEMPLATES, load_design

DATA_SETS = 1000
PARTICIPANTS = 100
TIMES = ("t1", "t2", "t3")
# People or groups in each condition, people in a group, and trials for each person.
DESIGNS = {
    "trials in people": ({"a-x": 30, "a-y": 24, "b-x": 20, "b-y": 26}, 1, 6),
    "people in groups": ({"a": 12, "b": 10, "c": 11}, 3, 3),
    "within and mixed": ({"a": 22, "b": 18}, 1, 9),
}


def command(*arguments):
    arguments = [sys.executable, "-m", "ropeteam", "study", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True).stdout)


def published(folder):
    figures = command("analyse", data_file("plan_then_execute/participant_task.csv"), "--out", folder)
    names = ("plan_quality", "calibrated_trust_planning")
    for name in names:
        print(name, {key: round(each["mean"], 3) for key, each in figures["measures"][name]["means"].items()})
    print(next(each for each in figures["correlations"] if (each["measure"], each["against"]) == names))


def skeleton(name):
    sizes, members, trials = DESIGNS[name]
    units = [condition for condition, size in sizes.items() for _ in range(size)]
    conditions = [condition for condition in units for _ in range(members)]
    ids = [str(number) for number in range(len(conditions))]
    people = {"participant": ids, "condition": conditions, "status": ["finished"] * len(ids)}
    people["group"] = [str(number // members) for number in range(len(ids))]
    factors = {}
    if name == "trials in people":
        people |= {"first": [each[0] for each in conditions], "second": [each[-1] for each in conditions]}
        factors = {key: Levels(levels=sorted(set(people[key])), within=False) for key in ("first", "second")}
    elif name == "within and mixed":
        factors = {"time": Levels(levels=TIMES, within=True)}
    rows = {"participant": np.repeat(ids, trials).tolist(), "time": TIMES * (len(ids) * trials // len(TIMES))}
    return Source(name, Sheet(people, {}), Sheet(rows, {}), list(sizes), factors)


def noise(data, rng):
    """Groups, people and trials each add as much. People differ more at a within factor's later levels."""
    people = len(data.unit)
    values = (rng.normal(size=data.units)[data.unit] + rng.normal(size=people))[data.person]
    for factor in data.within:
        values += rng.normal(size=(people, len(TIMES)))[data.person, factor.codes] * factor.codes
    return values + rng.normal(size=len(values))


def drawn(source, shape, rng, shift=0.0, shared=0.0):
    """A tenth of the trials are missing. y has `shared` of x, and `shift` more in the last condition."""
    x = noise(shape, rng)
    y = shared * x + (1 - shared**2) ** 0.5 * noise(shape, rng)
    y += shift * (shape.conditions.codes[shape.unit[shape.person]] == len(source.conditions) - 1)
    y[rng.random(len(y)) < 0.1] = np.nan
    return assembled(replace(source, trials=Sheet(source.trials.labels, {"x": x, "y": y})))


def null_p_values(data):
    x, y = data.measures["x"], data.measures["y"]
    scores = comparable(data, y, data.named())
    effects = [*effects_of("anova", scores), *effects_of("kruskal", scores)]
    found = {f"{each.method}: {each.effect}": each.p for each in effects}
    found["Spearman over trials"] = correlation(rank_sums(data, x, y)).p
    if len(data.conditions.levels) == 3:
        found["Tukey, any pair"] = min(each.p_adjusted for each in compared("anova", scores, "holm").pairs)
    known = np.isfinite(y.values)
    for factor in (data.conditions, *data.within):
        codes = factor.codes if factor.within else factor.codes[data.unit[data.person]]
        samples = [y.values[known & (codes == code)] for code in range(len(factor.levels))]
        found[f"naive ANOVA of trials: {factor.name}"] = stats.f_oneway(*samples).pvalue
    found["naive Spearman of trials"] = stats.spearmanr(x.values[known], y.values[known]).pvalue
    return found


def null(results):
    for seed, name in enumerate(DESIGNS):
        if name not in results:
            source, rng, hits = skeleton(name), np.random.default_rng(seed), Counter()
            shape = assembled(source)
            for _ in range(DATA_SETS):
                hits.update(
                    {key: int(p < ALPHA) for key, p in null_p_values(drawn(source, shape, rng)).items()}
                )
            results.add(name, hits=hits)
        for test, count in results.rows[name]["hits"].items():
            print(f"{name} | {test} | {share(count, DATA_SETS)}")


def coverage(shift=1.0, shared=0.6):
    source, rng = skeleton("people in groups"), np.random.default_rng(len(DESIGNS))
    source, rho = replace(source, conditions=["a", "c"]), 6 / math.pi * math.asin(shared / 2)
    shape, differences, covered = assembled(source), [], Counter()
    for _ in range(DATA_SETS):
        data = drawn(source, shape, rng, shift=shift)
        pair = compared("anova", comparable(data, data.measures["y"], data.named()), "holm").pairs[0]
        data = drawn(source, shape, rng, shared=shared)
        low, high = correlation(rank_sums(data, *data.measures.values())).interval
        differences.append(pair.difference)
        covered.update(difference=int(pair.interval[0] < shift < pair.interval[1]), rho=int(low < rho < high))
    print(f"A planted difference of {shift} is estimated as {np.mean(differences):.3f} on average.")
    print(
        "Intervals that hold the truth:", {name: share(count, DATA_SETS) for name, count in covered.items()}
    )


def reshuffled(study):
    """A template's own data with its conditions dealt out again, so that no effect is left."""
    source, rng, hits = source_at(study, simulated=True), np.random.default_rng(0), 0
    data = assembled(source)
    tests = [test for test in source.tests if test.test in ("anova", "kruskal")]
    for _ in range(DATA_SETS):
        order = rng.permutation(data.units)
        turned = np.lexsort((rng.random(len(data.person)), data.person))
        conditions, *factors = (
            replace(each, codes=each.codes[turned if each.within else order])
            for each in (data.conditions, *data.factors.values())
        )
        dealt = replace(data, conditions=conditions, factors={each.name: each for each in factors})
        effects = resampler(dealt, tests[0])(np.arange(data.units))
        hits += effects[0].p < ALPHA
    return hits


def planted(template, folder, results):
    if template not in results:
        study = folder / template
        command("new", study, "--template", template)
        factor = next(iter(load_design(study).design.factors.values()))
        level = list(factor.levels)[-1]
        setting = f"{level}:trust=0.9"
        simulated = command("simulate", study, "--participants", PARTICIPANTS, "--set", setting)
        first = command("analyse", study, "--simulated", "--out", folder / "report")["planned"][0]
        results.add(
            template,
            setting=setting,
            measure=first["measure"],
            units=first["n"],
            means={name: each["mean"] for name, each in first["means"].items()},
            effects={each["effect"]: each["p_adjusted"] for each in first["effects"]},
            power=simulated["power"]["tests"][0]["power"],
            reshuffled=share(reshuffled(study), DATA_SETS),
        )
    print(results.rows[template])


def main(parts):
    results = Results("study_analysis")
    with scratch_home() as folder:
        if "published" in parts:
            published(folder / "published")
        if "null" in parts:
            null(results)
        if "planted" in parts:
            coverage()
        for template in (each for each in TEMPLATES if each in parts):
            planted(template, folder, results)


if __name__ == "__main__":
    main(sys.argv[1:] or ["published", "null", "planted", *TEMPLATES])
