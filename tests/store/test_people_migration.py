"""Before format 0003 a name was a person. Whoever held something under theirs keeps it."""

import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

import ropeteam
from ropeteam.room.access import shared_database
from ropeteam.store import participants, profiles, tokens
from ropeteam.store.database import Database
from ropeteam.store.migrations import upgrade
from tests.store.test_formats import lay_out

TEXT = "Always book an aisle seat"
SIGN_IN = f"INSERT INTO tokens VALUES ('{tokens.digest_of('rt_old')}', NULL, 'owner', 2e9)"


def lesson_of(name):
    lesson = {"id": f"L{name}", "member": name, "text": TEXT, "learnt_at": "2026-12-25T12:00:00Z"}
    return f"INSERT INTO lessons VALUES ('L{name}', '{name}', 1.0, '{json.dumps(lesson)}')"


def change(path, *statements):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(";".join(statements))


@pytest.fixture(params=["0001", "0002"])
def old(request, engine, move_to, monkeypatch):
    """Lays the sample's files, with some more rows, into one unmigrated database of the engine."""
    version = request.param
    home = move_to("sqlite").parent
    sample = lay_out(version, home, monkeypatch)

    def laid_out(*files, more=()):
        with closing(Database(move_to(engine), migrate=False)) as database:
            if engine == "sqlite":
                database.path.parent.mkdir()
            with database.writing() as target:
                upgrade(target, to=version)
                tables = sa.MetaData()
                tables.reflect(target, only=lambda name, _: name != "alembic_version")
                for file in files:
                    with closing(Database(home / file, migrate=False)) as stored, stored.reading() as source:
                        for table in tables.sorted_tables:
                            if rows := source.execute(sa.select(table)).mappings().all():
                                target.execute(table.insert(), rows)
                for statement in more:
                    target.exec_driver_sql(statement)
        return sample

    return laid_out


def test_each_name_becomes_one_person_who_keeps_what_was_theirs(old):
    damaged = """UPDATE events SET payload = '{' WHERE payload = '{"member":"Cy","role":"member"}'"""
    sample = old("ropeteam.db", more=[lesson_of("Ana"), lesson_of("Gone"), SIGN_IN, damaged])
    rooms, links = sample["rooms"], sample["tokens"]
    known = {each.name: each.id for each in ropeteam.people()}
    assert known.keys() == {"Ana", "Ben", "Gone"}
    assert {each.text for token in links.values() for each in ropeteam.lessons(token=token)} == {TEXT}
    assert ([len(ropeteam.lessons()), len(ropeteam.permissions())]) == [2, 1]
    assert [each.member for each in tokens.holders(shared_database(), ["rt_old"])] == ["owner"]

    room = ropeteam.start("A quiz", purpose="advice", model=ropeteam.ScriptedModel())
    assert ropeteam.lessons(token=room.invite("Ana")) == ()
    assert [each.text for each in ropeteam.lessons(token=room.invite(person=known["Gone"]))] == [TEXT]
    room.team.add_person(known["Ben"])
    assert [each.skill for each in room.team.view.profiles[0].skills] == ["frontend", "writing", "design"]
    assert ropeteam.show(rooms["waiting"]).add_member("Ana").member == "Ana (2)"


def test_a_sign_in_beside_a_study_may_be_its_researchers(old):
    alias = "UPDATE participants SET name = 'Alder 1' WHERE status = 'finished' AND rank = 1"
    old("studies/sample.db", more=[SIGN_IN, alias, "INSERT INTO profiles VALUES ('Alder 1', 1.0, '{}')"])
    database = shared_database()
    assert [len(tokens.holders(database, ["rt_old"], study)) for study in (None, "other", "sample")] == [
        0,
        0,
        1,
    ]
    with database.reading() as connection:
        (alder,) = participants.listed(connection, name="Alder 1")
    assert (profiles.read(database, alder.id), ropeteam.people()) == ("{}", [])

    old("studies/sample.db", "ropeteam.db", more=[SIGN_IN])
    assert tokens.holders(shared_database(), ["rt_old"], "sample") == []


@pytest.mark.sqlite_only
def test_an_older_backup_brings_the_same_people_and_no_link_that_an_older_release_revoked(
    home, tmp_path, monkeypatch
):
    sample = lay_out("0002", home, monkeypatch)
    change(home / "ropeteam.db", lesson_of("Ana"))
    ropeteam.backup(tmp_path / "old.zip")
    change(home / "ropeteam.db", *(f"DELETE FROM {table}" for table in ("tokens", "events", "rooms")))
    before = {each.id for each in ropeteam.people()}
    assert ropeteam.restore(tmp_path / "old.zip").links_left_out == 7
    assert {each.id for each in ropeteam.people() if each.name != "Cy"} == before
    assert [wait.kind for wait in ropeteam.show(sample["rooms"]["waiting"]).waiting] == ["unknown"]
