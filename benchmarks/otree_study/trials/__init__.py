"""Each question on three pages: answer alone, see the advice and answer again, and look back at both."""

import json
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

QUESTIONS = json.loads(Path("questions.json").read_text(encoding="utf-8"))["questions"]


class C(BaseConstants):
    NAME_IN_URL = "trials"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = len(QUESTIONS)


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


def _confidence():
    return models.IntegerField(
        label="How sure are you?", choices=[1, 2, 3, 4, 5], widget=widgets.RadioSelectHorizontal
    )


class Player(BasePlayer):
    first = models.StringField(label="Your own answer", widget=widgets.RadioSelect)
    final = models.StringField(label="Your final answer", widget=widgets.RadioSelect)
    confidence_before = _confidence()
    confidence_after = _confidence()


def first_choices(player):
    return QUESTIONS[player.round_number - 1]["choices"]


final_choices = first_choices


class Trial(Page):
    form_model = "player"
    template_name = "trials/Trial.html"

    @staticmethod
    def vars_for_template(player):
        answers = {stage: player.field_maybe_none(stage) for stage in ("first", "final")}
        return QUESTIONS[player.round_number - 1] | answers


class First(Trial):
    form_fields = ["first", "confidence_before"]  # noqa: RUF012


class Final(Trial):
    form_fields = ["final", "confidence_after"]  # noqa: RUF012


class Both(Trial):
    pass


page_sequence = [First, Final, Both]
