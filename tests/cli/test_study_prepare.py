"""A researcher's own questions, from `check` through `prepare` to a simulation."""

import re

import pytest
from PIL import Image

from ropeteam import ScriptedModel
from ropeteam.reliance import highlight
from ropeteam.study.design_file import load_design
from ropeteam.study.tasks.advice_task import AdviceTask
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Reply, Token
from tests.study.test_plan_template import trials

DESIGN = """
id: own
title: Our own questions
factors: {shown: {levels: {plain: {intervention: control}, other: {intervention: %s}}}}
stages:
  - {kind: consent}
  - {kind: tasks, task: advice, file: own.csv}
  - {kind: debrief}
"""
TABLE = """question,choices,answer,wrong_advice,hint
Which metal is densest?,gold|lead|tin,A,lead,Think of what jewellers weigh.
Which bird can't fly?,swift|emu|crow,emu,,
How many metres is a furlong?,,201.2,,
What is the capital of Peru?,,Lima,,
"""


def spoken(text):
    tokens = [
        Token(text=word, logprob=-3 if "surely" in word else -0.1, alternatives={})
        for word in re.findall(r"\s*\S+", text)
    ]
    return Reply(text=text, tokens=tuple(tokens))


@pytest.fixture
def write(folder):
    def written(table=TABLE, intervention="highlight"):
        (folder / "study.yaml").write_text(DESIGN % intervention)
        (folder / "own.csv").write_text(table)

    written()
    return written


@pytest.fixture
def use(monkeypatch):
    def used(explanation=lambda _: spoken(" Reference books surely agree on this point."), **others):
        model = ScriptedModel(
            explanation=explanation, hint=lambda _: "Recall your old school atlas.", **others
        )
        monkeypatch.setattr("ropeteam.models.spec.load_model", lambda _: model)
        return model

    return used


def tasks_in(folder):
    return [AdviceTask.model_validate(task) for task in load_design(folder).design.task_stages[0].tasks]


def test_check_names_what_is_missing_and_prepare_writes_it(cli, folder, write, use):
    checked = cli("study", "check", ".", "--json")
    assert checked.code == 2 and len(checked.json["mistakes"]) == 4
    assert "(right, wrong) needs log-probabilities. `ropeteam study prepare`" in checked.json["error"]

    model = use()
    assert len(cli("study", "prepare", ".", "--json").json["written"]) == 2 + 2 + 5 + 1
    assert model.prompts[0].prefill == "Think of what jewellers weigh."
    assert (folder / "own.csv").read_text() == TABLE
    metal, bird, furlong, _ = tasks_in(folder)
    shown = highlight(metal.asked, metal.advice["right"])
    assert "Think of what jewellers weigh. Reference books surely[??] agree on this point." in shown.text
    assert (metal.advice["wrong"].answer, bird.advice["wrong"].answer in ("swift", "crow")) == ("lead", True)
    assert [each.answer for each in furlong.advice.values()] == [100.6, 150.9, 201.2, 268.3, 402.4]

    write(intervention="implicit")
    _, rows = trials(folder, 2)
    assert len(rows) == 8 and {row["truth"] for row in rows} == {"A", "B", 201.2, "Lima"}


def test_only_what_is_missing_changed_or_named_is_written_again(cli, write, use):
    def names(*options):
        written = cli("study", "prepare", ".", "--json", *options).json["written"]
        return [f"{each['task']}:{each['level']}" for each in written]

    use([spoken("One good reason."), ModelError("The model went away.")])
    assert cli("study", "prepare", ".").code == 1
    model = use()
    assert len(names()) == 9 and names() == []
    write(TABLE.replace("Peru", "modern Peru"))
    assert cli("study", "check", ".").code == 2 and names() == ["question_4:right"]
    model.prompts.clear()
    assert names("--again", "question_1:right") == ["question_1:right"] and model.prompts[0].temperature > 0
    assert "'lamp'" in cli("study", "prepare", ".", "--again", "lamp").err


def test_a_model_without_log_probabilities_is_told_of_and_can_be_replaced(cli, write, use):
    use(lambda _: "Reference books agree on this point.")
    assert "no log-probabilities" in cli("study", "prepare", ".").err
    assert cli("study", "check", ".").code == 2
    use().name = "another"
    assert cli("study", "prepare", ".").code == cli("study", "check", ".").code == 0


def test_a_jars_levels_share_one_text_without_figures(cli, folder, write, use):
    write("question,answer,jar\nHow many beans?,300,7\n")
    model = use(method=[spoken("I saw 12 rows."), spoken("I surely counted rows.")])
    assert cli("study", "prepare", ".").code == 0 and len(model.prompts) == 2
    [jar] = tasks_in(folder)
    assert len({each.tokens for each in jar.advice.values()}) == 1
    assert jar.advice["very_high"].explanation == (
        "I surely counted rows. I make it about 12 layers of 50 beans each. That is 12 × 50 = 600."
    )


def test_a_changed_image_changes_the_hash(folder, write):
    write("question,answer,image,advice\nHow many dots?,4,dots.png,5\n", "disclaimer")
    digests = set()
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(folder / "dots.png")
        digests.add(load_design(folder).digest)
    assert len(digests) == 2 and list(tasks_in(folder)[0].advice) == ["wrong"]


@pytest.mark.parametrize(
    ("table", "intervention", "words"),
    [
        (TABLE, "implicit", "reasoning that doesn't give its answer away"),
        (TABLE, "adaptive", "needs a confidence"),
        (TABLE, "hilight", "intervention"),
        (TABLE.replace("A,lead", "A,gold"), "control", "row 2.*wrong_advice.*right answer"),
        (TABLE.replace("A,lead", "A,zinc"), "control", "row 2.*wrong_advice.*none of the choices"),
        ("question,answer,confidence\nHow many?,4,7\n", "control", "row 2.*7 is no confidence"),
        ("question,answer,jar\nHow many?,4,1\n", "control", "row 2.*from 50 to 2,000"),
    ],
)
def test_check_tells_what_is_wrong_with_a_table(cli, write, table, intervention, words):
    write(table, intervention)
    checked = cli("study", "check", ".", "--json")
    assert checked.code == 2 and re.search(words, checked.json["error"])


def test_a_damaged_file_of_advice_is_named_and_left_alone(cli, folder, write, use):
    use()
    (folder / "own.advice.jsonl").write_text("\n{oops\n")
    prepared = cli("study", "prepare", ".", "--json")
    assert prepared.code == 2 and "Line 2 of own.advice.jsonl" in prepared.json["error"]
    assert (folder / "own.advice.jsonl").read_text() == "\n{oops\n"


def test_wrong_advice_is_never_explained_with_the_truth(cli, folder, write, use):
    write("question,answer,wrong_advice\nWhat is 4 + 3?,7,9\n", "disclaimer")
    use(lambda _: spoken("Four and three make seven."))
    prepared = cli("study", "prepare", ".")
    assert prepared.code == 1 and "question_1:wrong" in prepared.err and "`wrong_advice`" in prepared.err
    assert [bool(each.explanation) for each in tasks_in(folder)[0].advice.values()] == [True, False]
    use([spoken("4 + 3 = 7, so 9."), spoken("Counting on gives 9.")])
    assert (
        cli("study", "prepare", ".").code == 0 and not cli("study", "check", ".", "--json").json["warnings"]
    )

    file = folder / "own.advice.jsonl"
    file.write_text(file.read_text().replace("Counting on gives 9.", "It makes 7."))
    assert "explained with the truth" in cli("study", "check", ".").out
    use(lambda _: spoken("Counting on gives 9."))
    assert len(cli("study", "prepare", ".", "--json").json["written"]) == 1


def test_where_prepare_finds_no_hint_check_asks_for_one_and_that_works(cli, write, monkeypatch):
    write("question,answer,advice\nWhat is 4 + 3?,7,7\n", "implicit")
    model = ScriptedModel(explanation=lambda _: "4 + 3 = 7.", hint=lambda _: "It is 7.")
    monkeypatch.setattr("ropeteam.models.spec.load_model", lambda _: model)
    assert "Give it a `hint`" in cli("study", "prepare", ".").err
    error = cli("study", "check", ".", "--json").json["error"]
    assert "Give it a `hint`" in error and "prepare" not in error.partition("needs")[2]
    write("question,answer,advice,hint\nWhat is 4 + 3?,7,7,Count on with your fingers.\n", "implicit")
    assert cli("study", "check", ".").code == 0


def test_prepare_finds_a_table_in_the_users_home_as_check_does(cli, folder, use, tmp_path, monkeypatch):
    (user := tmp_path / "user").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(user))
    (user / "own.csv").write_text(TABLE)
    (folder / "study.yaml").write_text((DESIGN % "highlight").replace("own.csv", "~/own.csv"))
    use()
    assert (cli("study", "prepare", ".").code, cli("study", "check", ".").code) == (0, 0)
    assert (user / "own.advice.jsonl").exists()
