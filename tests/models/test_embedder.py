import numpy as np
import pytest

from ropeteam.models import embedder
from ropeteam.models.embedder import LocalEmbedder, default_embedder
from ropeteam.values.errors import ModelError


def test_rows_are_unit_vectors_that_follow_meaning():
    texts = ["pay my credit card", "settle the card debt", "set an alarm", "", "word " * 50_000, "\ud800"]
    rows = default_embedder().embed(texts)
    assert (rows.shape, rows.dtype) == ((6, 384), np.float32)
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    assert rows[0] @ rows[1] > rows[0] @ rows[2] + 0.2


def test_a_row_depends_on_neither_its_batch_nor_the_cache():
    forgetful = LocalEmbedder(remembered=1)
    together = forgetful.embed(["a flight", "a much longer text about booking a hotel", "a flight"])
    forgetful.embed(["something else"])
    assert np.allclose(together[[0, 2]], forgetful.embed(["a flight"]), atol=1e-5)


def test_damaged_files_are_reported_only_when_needed(tmp_path, monkeypatch):
    (tmp_path / "damaged").write_text("not a model")
    monkeypatch.setattr(embedder, "hub_file", lambda *_: tmp_path / "damaged")
    assert LocalEmbedder().embed([]).shape == (0, 384)
    with pytest.raises(ModelError, match="damaged"):
        LocalEmbedder().embed(["text"])
