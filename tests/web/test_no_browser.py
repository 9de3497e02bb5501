"""What the browser tests do on a machine that has no Chromium and can't get one."""

import pytest

from tests.web.browsers import chromium


@pytest.mark.parametrize(("no_skip", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_they_skip_and_say_why_unless_skips_are_forbidden(tmp_path, monkeypatch, no_skip, outcome):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    # No folder can be made under a file, so the install fails before any download.
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "file" / "browsers"))
    monkeypatch.setenv("ROPETEAM_CHROMIUM", "")
    monkeypatch.setenv("ROPETEAM_NO_SKIP", no_skip)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised, chromium():
        pass
    assert raised.type is outcome.Exception and "No Chromium was found" in str(raised.value)
