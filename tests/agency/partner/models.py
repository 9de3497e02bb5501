"""Scripted models that read a discussion's messages, and reply as a partner."""

from itertools import cycle

from ropeteam import ScriptedModel


def in_turn(*replies):
    endless = cycle(replies)
    return lambda prompt: next(endless)


def point(side, option, words=None, topic="material", why=""):
    return {"words": words or option, "option": option, "topic": topic, "side": side, "why": why}


def says(*points, act="tell", **more):
    return {"act": act, "points": list(points), **more}


def reader(readings):
    """It reads each message as the table says, and finds nothing in any other."""

    def reading(prompt):
        shown = next(each.text for each in reversed(prompt.messages) if "\nNEW " in each.text)
        return readings.get(shown.splitlines()[-1].partition(": ")[2], {})

    return reading


ASK, RATHER, STILL, DECIDE = (
    "What material should we use?",
    "No, I'd rather have steel.",
    "I still prefer steel.",
    "We'll go with steel.",
)
READINGS = {
    ASK: says(act="ideas"),
    RATHER: says(point("wants", "steel", "I'd rather have steel")),
    STILL: says(point("wants", "steel", STILL)),
    DECIDE: says(point("wants", "steel", DECIDE), act="final"),
    "Why?": says(act="why"),
    "Yes": says(act="agree"),
}


def partner_model(readings=None, **replies):
    """It stands for oak, then for walnut, and each reply is the name of its move."""
    names = cycle(("oak", "walnut", "ash", "beech"))
    script = {
        "reading": reader(READINGS | (readings or {})),
        "decision": lambda prompt: True,
        "yes": lambda prompt: True,
        "option": lambda prompt: {"topic": "material", "pick": next(names), "other": "pine"},
        "reply": lambda prompt: f"I {prompt.subject}.",
    }
    return ScriptedModel(**script | replies)


def last_prompt(model, purpose="reply"):
    prompt = next(each for each in reversed(model.prompts) if each.purpose == purpose)
    return "\n".join(message.text for message in prompt.messages)
