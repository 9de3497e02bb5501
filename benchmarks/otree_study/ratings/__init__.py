"""The same questionnaire on page after page."""

import json
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets

ASKED = json.loads(Path("questions.json").read_text(encoding="utf-8"))
FIELDS = {f"item_{place}": text for place, text in enumerate(ASKED["items"])}


class C(BaseConstants):
    NAME_IN_URL = "ratings"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = ASKED["pages"]


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    for _name, _text in FIELDS.items():
        vars()[_name] = models.IntegerField(
            label=_text, choices=[1, 2, 3, 4, 5], widget=widgets.RadioSelectHorizontal
        )


class Ratings(Page):
    form_model = "player"
    form_fields = list(FIELDS)  # noqa: RUF012


page_sequence = [Ratings]
