"""Figures as they are written in the report and in the terminal."""

from ropeteam.reliance.measures.report import Interval
from ropeteam.reliance.measures.trials import MEANINGS
from ropeteam.study.analysis.figures import Effect

TESTS = {"anova": "ANOVA", "kruskal": "Test of ranks", "spearman": "Spearman", "reliance": "Reliance"}
CORRECTIONS = {"holm": "Holm", "bonferroni": "Bonferroni", "fdr": "Benjamini-Hochberg", "none": "none"}
RELIANCE = {
    "trials": "Trials",
    "agreed": "Agreed at first",
    **{outcome: f"{outcome.upper()}: {meaning}" for outcome, meaning in MEANINGS.items()},
    "rlr": "RLR",
    "rsr": "RSR",
    "arr": "ARR",
    "woa": "Weight of advice",
    "accuracy_before": "Accuracy before",
    "accuracy_after": "Accuracy after",
    "error_before": "Error before",
    "error_after": "Error after",
    "confidence_gap": "Change in confidence, right less wrong",
    "relative_time": "Time with advice over time alone",
}

_STATISTICS = {"Kruskal-Wallis": "H", "Friedman": "χ²", "Mann-Whitney": "U", "Wilcoxon": "W", "F": "F"}
_SIZES = {
    "partial eta squared": "η²p",
    "epsilon squared": "ε²",
    "Kendall's W": "W",
    "rank-biserial r": "r",
    "Hedges' g": "g",
    "Hedges' g of the differences": "g",
    "rho": "ρ",
    "difference": "Δ",
}


def number(value: float | None) -> str:
    if value is None:
        return "–"
    size = abs(value)
    if size >= 1e12 or 1e-14 < size < 0.001:
        return _with_minus(f"{value:.2e}")
    decimals = 3 if size < 10 else 2 if size < 100 else 1 if size < 10_000 else 0
    return _with_minus(f"{value:z,.{decimals}f}")


def tick(value: float) -> str:
    return _with_minus(f"{value:z,.8g}")


def span(interval: Interval | None) -> str:
    return "–" if interval is None else " to ".join(map(number, interval))


def p_value(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def statistic(effect: Effect) -> str:
    if effect.statistic is None:
        return "–"
    df = ", ".join(f"{each:.2f}".rstrip("0").rstrip(".") for each in effect.df)
    name = _STATISTICS.get(effect.method, "t") + (f"({df})" if df else "")
    return _with_minus(f"{name} = {effect.statistic:z.2f}")


def size(effect: Effect) -> str:
    return "–" if effect.size is None else f"{_SIZES[effect.size_name]} = {number(round(effect.size, 3))}"


def _with_minus(text: str) -> str:
    return text.replace("-", "−")
