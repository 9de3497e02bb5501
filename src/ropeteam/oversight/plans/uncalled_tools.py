"""Words that are about a tool which no step calls. A small model misses most double and dropped steps."""

from collections.abc import Sequence

from ropeteam.asking.shortlist import tool_scores
from ropeteam.models.embedder import default_embedder
from ropeteam.monitoring.logger import Logger
from ropeteam.oversight.plans.survey import Survey
from ropeteam.values.errors import ModelError
from ropeteam.values.finding import Finding
from ropeteam.values.model import Model, profile_of
from ropeteam.values.tool import ToolSpec

_IN_A_STEP, _IN_THE_REQUEST = (0.5, 0.2), (0.6, 0.1)
"""The least cosine to the tool, and its least lead over every tool that is called. Fitted on UltraTool."""

_WORDS_AT_A_TIME, _MOST_PIECES = 7, 60
_logger = Logger(__name__)


def what_it_misses(reviewer: Model, survey: Survey) -> list[Finding]:
    """Nothing while some step's tool is open, since it may be the one. It blocks."""
    is_open = any(each.kind != "answer" and not survey.tool(each) for each in survey.steps)
    if is_open or not (survey.open_calls and profile_of(reviewer).wants_narrow_questions):
        return []
    called = [tool for _, tool in survey.calls]
    unused = [tool for tool in survey.tools if tool not in called]
    findings = []
    for step, _ in survey.open_calls:
        words = survey.masker.text(step.text).split()
        endings = [" ".join(words[start:]) for start in range(2, len(words) - 1)] if len(words) > 4 else []
        if found := _about(endings, unused, called, *_IN_A_STEP):
            message = f"A part of it sounds like {found.name}, which no step calls."
            findings.append(Finding(kind="two_actions", step=step.id, message=message))
    if findings:
        return findings
    # The teammate looks up what a step lacks, so a plan needn't name its reads.
    changing = [tool for tool in unused if tool.effect != "read"]
    words = survey.masker.text(survey.told).split()
    runs = [" ".join(words[at : at + _WORDS_AT_A_TIME]) for at in range(0, max(len(words) - 4, 1), 2)]
    if found := _about(runs, changing, called, *_IN_THE_REQUEST):
        message = f"A part of the request sounds like {found.name}, which no step calls."
        findings.append(Finding(kind="uncovered_request", step=survey.open[-1].id, message=message))
    return findings


def _about(
    pieces: Sequence[str], tools: Sequence[ToolSpec], called: Sequence[ToolSpec], least: float, lead: float
) -> ToolSpec | None:
    if not (pieces and tools):
        return None
    try:
        scores = tool_scores(pieces[:_MOST_PIECES], [*tools, *called], default_embedder())
    except ModelError as error:  # It only adds to the reviewer's findings, which must not go with it.
        _logger.warning("Embedding failed", error)
        return None
    own, rivals = scores[:, : len(tools)], scores[:, len(tools) :].max(axis=1, keepdims=True)
    clear = (own * ((own >= least) & (own - rivals >= lead))).max(axis=0)
    return tools[int(clear.argmax())] if clear.any() else None
