"""A log that something else has changed is refused by name."""

import pytest

import ropeteam
from ropeteam.room.access import shared_database
from ropeteam.store.schema import events
from ropeteam.values.errors import BadInput, StoreError
from tests.room.bank import RENT


@pytest.mark.parametrize(
    ("of_type", "changes"),
    [
        ("action_cleared", {"payload": "{"}),
        ("action_cleared", {"payload": '{"action": "a9"}'}),
        ("room_opened", {"type": "resumed", "payload": "{}"}),
    ],
)
def test_a_damaged_event_is_named_and_its_room_can_be_deleted(start, of_type, changes):
    room = start(RENT, execution="auto")
    [seq] = (each["seq"] for each in room.history() if each["type"] == of_type)
    with shared_database().writing() as connection:
        connection.execute(events.update().filter_by(room=room.id, seq=seq), changes)
    with pytest.raises(StoreError, match=f"Event {seq} of room {room.id} is damaged"):
        ropeteam.show(room.id)
    ropeteam.delete(room.id)
    assert ropeteam.rooms() == []
    with pytest.raises(BadInput, match=room.id):
        ropeteam.delete(room.id)
