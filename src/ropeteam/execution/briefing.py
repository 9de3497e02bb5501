"""The evidence for a step, as the text that a model reads."""

import json
from collections.abc import Sequence

from ropeteam.values.base import Json
from ropeteam.values.excerpts import chars_for_results, excerpt, excerpts
from ropeteam.values.model import Model
from ropeteam.values.origin import Correction, Evidence, StepResult
from ropeteam.values.plan import Step

_LONGEST_CALL = 300
_LONGEST_CORRECTION = 500
_CORRECTIONS_SHOWN = 6
_SMALLEST_RESULT = 120
_VERDICTS = {
    "error": "failed with the tool's error",
    "feedback": "was corrected by the person",
    "rejection": "was rejected by the person",
}


def briefing(evidence: Evidence, model: Model, step: Step | None = None, item: Json = None) -> str:
    """Everything known, oldest first, so that one step's text is the opening of the next one's."""
    limit = chars_for_results(model)
    lines = [f"Today is {evidence.today:%A, %Y-%m-%d}.", f"Request: {excerpt(evidence.request, limit)}"]
    lines += [f"The person added: {text}" for text in excerpts(list(evidence.said), limit // 2)]
    lines += result_lines(evidence.results, limit)
    lines += correction_lines(evidence.corrections)
    lines += [f"A standing wish, unless the request says otherwise: {each.text}" for each in evidence.lessons]
    if step:
        lines.append(f"This step: {excerpt(step.words, limit // 2)}")
    if item is not None:
        lines.append(f"This call is for the item: {excerpt(item, limit // 2)}")
    return "\n".join(lines)


def result_lines(results: Sequence[StepResult], limit: int) -> list[str]:
    shown = results[-max(limit // _SMALLEST_RESULT, 1) :]
    texts = excerpts([result.value for result in shown], limit)
    lines = [f"[cut: {len(results) - len(shown)} earlier results]"] if len(shown) < len(results) else []
    return lines + [f"Result of {_call(each)}: {text}" for each, text in zip(shown, texts, strict=True)]


def correction_lines(corrections: Sequence[Correction]) -> list[str]:
    return [
        f"The call {_call(each)} {_VERDICTS[each.kind]}: {excerpt(each.text, _LONGEST_CORRECTION)}"
        for each in corrections[-_CORRECTIONS_SHOWN:]
    ]


def _call(call: StepResult | Correction) -> str:
    arguments = ", ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in call.arguments.items())
    return f"{call.tool}({excerpt(arguments, _LONGEST_CALL)})"
