"""Scripted models that give a partner its content."""

from itertools import cycle

from ropeteam import ScriptedModel


def in_turn(*replies):
    endless = cycle(replies)
    return lambda prompt: next(endless)


def small_model(**replies):
    script = {
        "topics": in_turn("material, colour"),
        "topic": in_turn("size"),
        "option": in_turn(" oak.", " walnut.", " ash.", " beech."),
        "reason": in_turn(" it lasts for decades.", " its grain looks warm.", " local mills stock it."),
        "compromise": in_turn("a wooden seat on steel legs"),
        "reply": in_turn("Happy to help."),
    }
    model = ScriptedModel(**script | replies)
    model.small = True
    return model
