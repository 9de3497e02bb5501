import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.oversight.policy_patterns import Matches


@pytest.fixture(autouse=True)
def somewhere(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", "/home/ana")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("pattern", "allowed", "not_allowed"),
    [
        (
            "drafts/*",
            ["drafts/a.txt", "./drafts//a.txt", "drafts/old/../a.txt", "drafts/a..b", "drafts/50% off"],
            [
                *("drafts/../ledger.txt", "drafts/a/../../b", "drafts/..", "drafts/", "drafts/."),
                *("drafts/..\\ledger.txt", "drafts/%2e%2e/b", "drafts/%252e%252e/b", "drafts/．．/b"),
                *("/drafts/a", "link/../drafts/a", "drafts/x://../../../b"),
            ],
        ),
        (r"^drafts/.+\.txt$", ["./drafts/a.txt"], ["drafts/../ledger.txt"]),
        ("./*", ["./a", "a/b"], ["/etc/passwd", "./../a", "~/a"]),
        ("*.txt", ["a.txt"], ["../a.txt"]),
        ("../shared/*", ["../shared/a"], ["../shared/../../shared/a"]),
        ("*/", ["a/"], ["a"]),
        ("~/drafts/*", ["~/drafts/a", "/home/ana/drafts/a"], ["~/drafts/../.ssh/key"]),
        ("caf\xe9/*", ["cafe\u0301/a"], ["cafe/a"]),
        ("C:\\drafts\\*", ["C:\\drafts\\a", "c:/drafts/a"], ["C:\\drafts\\..\\a"]),
        ("*@ours.example", ["a@ours.example"], ["x@theirs.example/../a@ours.example"]),
        (r"^curl https://ours\.example/\w+$", ["curl https://ours.example/a"], ["curl https://b.example/a"]),
        (
            "https://ours.example/docs/*",
            ["HTTPS://Ours.Example.:443/docs/a", "https://ours.example/%64ocs/a?b=../c"],
            [
                *("https://ours.example/docs/../admin", "https://ours.example/docs/%2e%2e/admin"),
                *("https://ours.example/docs/..%2fadmin", "https://ours.example/docs/..\\admin"),
                *("https://ours.example/docs%2fa", "https://ours.example:444/docs/a"),
            ],
        ),
        (
            "https://ours.example*",
            ["https://ours.example"],
            ["https://ours.example@theirs.example/", "https://ours.example\\@theirs.example/"],
        ),
        (r"^https://ours\.example.*", ["https://ours.example/"], ["https://ours.example:x@theirs.example"]),
        (
            "https://*.ours.example/*",
            ["https://a.ours.example/"],
            ["https://theirs.example/.ours.example/", "https://theirs.example?.ours.example/"],
        ),
        ("pg://reader@db/*", ["pg://reader@db/a"], ["pg://admin@db/a", "pg://db/a"]),
        ("file:///data/*", ["file:///data/a"], ["file:///data/../etc/passwd"]),
    ],
)
def test_allowing_holds_for_every_reading(pattern, allowed, not_allowed):
    assert list(filter(Matches(pattern).allows, [*allowed, *not_allowed])) == allowed


KEYS = [
    *("/home/ana/./keys/a", "//home//ana/keys/a", "/home/ana/x/../keys/a", "/home/ana/keys", "~/keys/a"),
    *("$HOME/keys/a", "keys/a", "./keys/a", "../keys/a", "ana/keys/a", "\\home\\ana\\keys\\a", "~\\keys\\a"),
    *("file:///home/ana/%6beys/a", "file://localhost/home/ana/./keys/a", "cat '~/keys/a' now"),
]
PAGES = [
    *("HTTPS://BAD.example:443/admin/a", "https://bad.example./admin/a", "https://bad.example/%61dmin/a"),
    *("https://bad.example/x/../admin/a", "https://bad.example//admin/a", "https:\\\\bad.example\\admin\\a"),
    *("https://ours.example@bad.example/admin/a", "https://b%61d.example/admin/a", "bad.example./admin/a"),
    *("https://bad。example/admin/a", "https://bad.exa\tmple/admin/a", "get https://bad.example:443/admin/a"),
    "https://bad.example/admin?a",
]


@pytest.mark.parametrize(
    ("pattern", "stopped", "let_be"),
    [
        ("/home/ana/keys/*", KEYS, ["notes.txt", "/home/ana/notes", "drafts/keys.txt", "", "~\0"]),
        ("~/keys/*", KEYS, ["notes.txt"]),
        ("^/home/ana/keys/", KEYS, ["notes.txt"]),
        ("./keys/*", KEYS, ["notes.txt"]),
        ("file:///home/ana/keys/*", KEYS, ["notes.txt"]),
        ("/srv/*.key", ["a.key"], ["a.txt"]),
        ("/srv/caf\xe9/*", ["/srv/cafe\u0301/a", "file:///srv/cafe%CC%81/a"], ["/srv/cafe/a"]),
        ("/srv/cafe\u0301/*", ["/srv/caf\xe9/a"], []),
        ("C:\\keys\\*", ["c:/keys/a", "C:\\x\\..\\keys\\a", "file:///C:/keys/a"], ["C:\\notes"]),
        (r"^C:\\keys\\", ["c:/keys/a"], ["C:\\notes"]),
        ("https://bad.example/admin/*", PAGES, ["https://bad.example/", "https://ours.example/admin/a"]),
        ("bad.example/admin/*", PAGES, ["https://bad.example/"]),
        ("https://bad.example/*", ["https://bad.example", "https://bad.example?a"], ["https://ours.example"]),
        ("http://192.0.2.1/*", ["http://3221225985/", "http://0xc0.0.2.1/"], ["http://192.0.2.11/"]),
        ("bücher.example", ["https://xn--bcher-kva.example/"], ["https://bucher.example/"]),
        ("http://*", ["HTTP://a.example"], ["https://a.example", "notes.txt"]),
        ("*/../*", ["a/../b"], ["a/b"]),
        ("^/", ["/a"], ["a/b"]),
        ("^(?!drafts/)", ["a", "drafts/../a"], ["drafts/a"]),
        (r"^https://(?!ours\.example/)", ["https://ours.example@b.example/"], ["https://ours.example/"]),
    ],
)
def test_one_reading_is_enough_to_stop(pattern, stopped, let_be):
    assert list(filter(Matches(pattern).stops, [*stopped, *let_be])) == stopped


def test_relative_and_absolute_paths_meet_in_the_current_folder(tmp_path):
    assert Matches(f"{tmp_path}/*").stops("a.txt")
    assert Matches(r"^ledger\.txt$").stops(f"{tmp_path}/ledger.txt")
    assert not Matches(f"{tmp_path.name}/*").stops("a.txt")


PIECES = [
    "https:",
    "file:",
    "/",
    "\\",
    "..",
    ".",
    "a",
    "~",
    "@",
    ":",
    "[",
    "%",
    "%2f",
    "xn--",
    "\0",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_read_and_what_is_allowed_is_also_stopped(text):
    for pattern in map(Matches, ("a/*", "/a/*", "https://a/*", text.replace("\\", "") + "?")):
        assert pattern.stops(text) >= pattern.allows(text)


def test_a_home_folder_with_backslashes_is_a_place_as_any_other(monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, r"C:\Users\ana")
    assert Matches("~/keys/*").holds("C:/Users/ana/keys")
    assert Matches("^~/keys/").stops(r"C:\Users\ana\keys\a")
