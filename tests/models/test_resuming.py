"""A large download goes on where it stopped, in real processes against a hub on loopback."""

import random
import threading
import time
from pathlib import Path

import pytest

from tests.models.test_download import hub  # noqa: F401

CHUNK = 10 * 1024 * 1024
CONTENT = random.Random(0).randbytes(2 * CHUNK + 1000)
FILE = "acme/big:big.gguf"


@pytest.fixture
def big(hub):  # noqa: F811
    hub.repos["acme/big"] = {"big.gguf": CONTENT}
    return hub


@pytest.fixture
def partial(big, tmp_path):
    """What a run leaves that is killed halfway."""
    big.stall = "big.gguf", threading.Event()
    with big.start(FILE) as run:
        while run.poll() is None and not any(each.stat().st_size for each in tmp_path.rglob("*.incomplete")):
            time.sleep(0.02)
        run.kill()
    big.stall[1].set()
    big.stall = None
    assert not list(tmp_path.rglob("*.gguf"))
    (file,) = tmp_path.rglob("*.incomplete")
    return file


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_the_next_run_asks_only_for_the_rest(big, partial, takes_ranges):
    big.takes_ranges, kept = takes_ranges, partial.stat().st_size
    (file,) = big.fetch(FILE)
    assert big.starts == [0, kept]
    assert Path(file).read_bytes() == CONTENT
    assert not partial.exists()


def test_a_damaged_part_is_fetched_again(big, partial):
    partial.write_bytes(bytes(1000))
    (file,) = big.fetch(FILE)
    assert big.starts == [0, 1000, 0]
    assert Path(file).read_bytes() == CONTENT


def test_a_file_that_fails_its_checksum_is_not_kept(big, tmp_path):
    big.damages = True
    (message,) = big.fetch(FILE)
    assert "doesn't match the hub's checksum" in message
    assert not list(tmp_path.rglob("blobs/*"))
