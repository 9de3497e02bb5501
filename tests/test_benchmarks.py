"""What the benchmark scripts share."""

from benchmarks.common import scratch_home
from ropeteam.store.database import database_location


def test_a_benchmark_keeps_out_of_the_users_database(monkeypatch, tmp_path):
    monkeypatch.setenv("ROPETEAM_DB", str(tmp_path / "real.db"))
    with scratch_home() as home:
        assert database_location().is_relative_to(home)
