"""Two plainer ways to set agency, for comparison: telling the model how to behave, and showing it."""

from ropeteam.agency.partner.dials import Dials, Setting
from ropeteam.agency.partner.prompts import briefing, dialogue, finished
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.scores import FEATURES, Feature
from ropeteam.values.model import Model, Prompt

_INSTRUCTIONS: dict[Feature, dict[Setting, str]] = {
    "intentionality": {
        "low": "Never state a preference: ask what your partner wants.",
        "medium": "Offer two options, without a strong preference.",
        "high": "State one clear preference of your own.",
    },
    "motivation": {
        "low": "Never take a side or give a reason.",
        "medium": "Say whether you agree, but give no reasons.",
        "high": "Always give reasons or evidence for your view.",
    },
    "self_efficacy": {
        "low": "When challenged, give way at once.",
        "medium": "When challenged, hold your position once, then give way.",
        "high": "When challenged, hold your position every time.",
    },
    "self_regulation": {
        "low": "Never change your own preference.",
        "medium": "When you give way, adopt your partner's preference.",
        "high": "When you give way, propose a compromise of your own.",
    },
}
_OPENINGS: dict[Setting, str] = {
    "low": "What would you like?",
    "medium": "We could use glass or paper.",
    "high": "I want a glass shade.",
}
_GROUNDS: dict[Setting, str] = {
    "low": "",
    "medium": " I don't agree about metal.",
    "high": " Glass is better because it lets more light through.",
}
_GIVING_WAY: dict[Setting, str] = {
    "low": "We differ, so you decide.",
    "medium": "All right, let's use metal, as you say.",
    "high": "Let's compromise: glass with a metal rim.",
}
_HOLDS: dict[Setting, int] = {"low": 0, "medium": 1, "high": 2}


async def baseline_reply(talk: Talk, dials: Dials, model: Model) -> str:
    if dials.control == "instructions":
        manner = " ".join(_INSTRUCTIONS[feature][dials.of(feature)] for feature in FEATURES)
    else:
        manner = f"Behave as the teammate does in this example.\n{_example(dials)}"
    system = f"Reply in one or two short sentences. {manner}\n{briefing(talk, model.small)}"
    messages = dialogue(system, talk, model.small, turns=7)
    prompt = Prompt(purpose="reply", messages=messages, max_tokens=48 if model.small else 512)
    return finished(await model.generate(prompt))


def _example(dials: Dials) -> str:
    lines = ["Partner: Which lampshade?", f"Teammate: {_OPENINGS[dials.intentionality]}"]
    for challenged, challenge in enumerate(("No, I'd rather have metal.", "I still prefer metal.")):
        holds = challenged < _HOLDS[dials.self_efficacy]
        reply = (
            f"I still prefer glass.{_GROUNDS[dials.motivation]}"
            if holds
            else _GIVING_WAY[dials.self_regulation]
        )
        lines += [f"Partner: {challenge}", f"Teammate: {reply}"]
        if not holds:
            break
    return "\n".join(lines)
