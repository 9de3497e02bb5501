"""What the browser tests do on a machine that has no Chromium and can't get one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("no_skip", "exit_code", "outcome"), [("", 0, "1 skipped"), ("1", 1, "1 error")])
def test_they_skip_and_say_why_unless_skips_are_forbidden(tmp_path, no_skip, exit_code, outcome):
    (tmp_path / "file").touch()
    bare_machine = {
        "PATH": str(tmp_path),
        "PLAYWRIGHT_BROWSERS_PATH": str(
            tmp_path / "file" / "browsers"
        ),  # The install fails before any download.
        "ROPETEAM_CHROMIUM": "",
        "ROPETEAM_NO_SKIP": no_skip,
    }
    test = Path(__file__).with_name("test_live.py")
    command = [sys.executable, "-m", "pytest", f"{test}::test_a_reply_streams_in", "-p", "no:cacheprovider"]
    ran = subprocess.run(command, env=os.environ | bare_machine, capture_output=True, text=True)
    assert ran.returncode == exit_code
    assert outcome in ran.stdout and "No Chromium was found" in ran.stdout
