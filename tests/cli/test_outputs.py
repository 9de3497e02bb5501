"""No command overwrites a file that it didn't make, and every write is whole or not at all."""

import os
import resource
import threading
from pathlib import Path

import pytest

from ropeteam import BadInput
from ropeteam.text.files import write_files

EXAMPLES = Path(__file__).parents[2] / "examples"
DELEGATE = ("delegate", str(EXAMPLES / "team" / "launch.json"), "--seconds", "0")
TRIALS = "participant,initial,advice,final,truth\na,x,y,y,y\nb,x,y,x,x\n"


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ((*DELEGATE, "--csv", "out.csv"), "out.csv"),
        ((*DELEGATE, "--ics", "out.ics"), "out.ics"),
        (("reliance", "t.csv", "--resamples", "0", "--plot", "out.svg"), "out.svg"),
        (("study", "analyse", "s.csv", "--out", "."), "figures.json"),
        (("agency", "score", str(EXAMPLES / "turns.csv"), "--report", "out.html"), "out.html"),
    ],
)
def test_a_file_is_replaced_only_if_it_is_ours_or_when_told(cli, command, file):
    Path("t.csv").write_text(TRIALS)
    Path("s.csv").write_text("participant,trust\na,1\nb,1\n")
    Path(file).write_text("mine")
    before = set(Path().glob("*.*"))
    done = cli(*command)
    assert (done.code, "--overwrite" in done.err) == (2, True)
    assert (Path(file).read_text(), set(Path().glob("*.*"))) == ("mine", before)
    assert cli(*command, "--overwrite").code == 0
    assert Path(file).read_bytes() != b"mine"
    if command[0] == "delegate":
        assert cli(*command).code == 0


def test_a_saved_plan_never_takes_the_place_of_a_database_or_of_a_written_plan(cli, folder):
    room = cli("run", "--plan", "plan.json", "--tools", "tools.py", "--json").json["room"]
    assert cli("show", room, "--save-plan", "plan.json").code == 2
    Path("ropeteam.db").write_bytes(b"SQLite format 3\0 and its pages")
    done = cli("show", room, "--save-plan", "ropeteam.db", "--overwrite")
    assert (done.code, "is a database" in done.err) == (2, True)


def test_a_file_that_was_edited_since_is_kept():
    write_files({Path("a.csv"): "ours"})
    Path("a.csv").write_text("ours, with a remark")
    with pytest.raises(BadInput, match="--overwrite"):
        write_files({Path("a.csv"): "again"})


def test_a_write_that_fails_midway_leaves_every_old_file():
    files = [Path("out/a.csv"), Path("out/b.ics")]
    write_files(dict.fromkeys(files, "old"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(BadInput, match="too large"):
            write_files({files[0]: "new", files[1]: "new" * 10_000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_text() for path in Path("out").iterdir()} == dict.fromkeys(files, "old")


def test_a_link_a_private_mode_and_a_pipe_stay_what_they_are():
    Path("real").touch(mode=0o600)
    Path("link").symlink_to("real")
    os.mkfifo("pipe")
    heard = []
    reader = threading.Thread(target=lambda: heard.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    write_files({Path("link"): "one", Path("pipe"): "two"})
    reader.join(5)
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777, heard) == ("one", 0o600, ["two"])
    assert Path("link").is_symlink()
