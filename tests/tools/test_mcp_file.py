import json
from pathlib import Path

import pytest

from ropeteam.tools.mcp_file import read_mcp_file
from ropeteam.values.errors import BadInput

URL = "http://127.0.0.1:1/mcp"


@pytest.fixture
def server(mcp_file):
    return lambda base=None, **entry: read_mcp_file(mcp_file(it=entry), base)[0].server


def test_an_editors_file_is_read(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(
        """{"inputs": [], "mcp": {"servers": {  // mine
          "files": {"type": "stdio", "command": "npx", "args": ["-y", 2], "env": {"ON": true}, "cwd": null,
                    "autoApprove": ["rm"], "trust": true, "description": "Files", "timeout": "5",
                    "sandboxEnabled": false, "isActive": true, "transportType": "stdio"},
          "off": {"command": "${UNSET_VARIABLE}", "disabled": true},
          "web": {"type": "streamableHttp", "serverUrl": "http://127.0.0.1:1/mcp", "trusted": true},
          "old": {"type": "sse", "url": "http://127.0.0.1:1/sse"},
        }}}"""
    )
    files, web, old = read_mcp_file(path)
    assert [(each.name, each.is_stdio) for each in (files, web)] == [("files", True), ("web", False)]
    assert (files.server.args, files.server.env, files.server.timeout) == (("-y", "2"), {"ON": "true"}, 5)
    assert (files.server.trusted, web.server.trusted, old.server.transport) == (False, True, "sse")


def test_variables_are_expanded_once(server, monkeypatch):
    monkeypatch.setenv("SET", "${EMPTY}")
    monkeypatch.setenv("EMPTY", "")
    args = ["${SET}", "a${EMPTY}b", "${EMPTY:-x}", "${UNSET_VARIABLE:-}", "${EMPTY:-${env:SET}}", "$SET"]
    assert server(command="x", args=args).args == ("${EMPTY}", "ab", "x", "", "${EMPTY}", "$SET")


@pytest.fixture
def read(tmp_path):
    def written(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps({"mcpServers": {"it": text}}))
        return [source.server for source in read_mcp_file(path)]

    return written


@pytest.mark.parametrize(
    ("name", "more", "argument"),
    [
        (".gemini/settings.json", {}, "oak/x"),
        ("a.json", {"trust": False}, "oak/x"),
        ("a.json", {}, "$TREE/x"),
    ],
)
def test_a_bare_variable_is_read_as_its_app_reads_it(read, monkeypatch, name, more, argument):
    monkeypatch.setenv("TREE", "oak")
    [it] = read(name, {"command": "x", "args": ["$TREE/x"], "env": {"A": "$TREE", "B": "$unset9"}, **more})
    assert (it.args, it.env) == ((argument,), {"A": "oak", "B": "$unset9"})


@pytest.mark.parametrize(
    ("name", "entry", "seconds"),
    [
        ("a.json", {"timeout": 30_000, "trust": False}, 30),
        ("a.json", {"timeout": 600_000}, 600),
        ("a.json", {"timeout": 3_600}, 3_600),
        (".mcp.json", {"timeout": 30_000, "trusted": True}, 30),
        (".gemini/settings.json", {"timeout": 2_500}, 2.5),
        (".kiro/settings/mcp.json", {"timeout": 3_000}, 3),
        (".mcp.json", {"tool_timeout_sec": 9_000}, 9_000),
    ],
)
def test_a_timeout_is_in_its_apps_unit(read, name, entry, seconds):
    assert read(name, {"command": "x", **entry})[0].timeout == seconds


@pytest.mark.parametrize(
    ("text", "app"),
    [
        ('{"context_servers": {"a": {"command": "x"}}}', "Zed"),
        ('{"mcp": {"a": {"type": "local"}}}', "opencode"),
    ],
)
def test_a_layout_that_is_not_read_is_refused_by_name(text, app, tmp_path):
    (path := tmp_path / "settings.json").write_text(text)
    with pytest.raises(BadInput, match=app):
        read_mcp_file(path)


def test_a_codex_file_is_honoured(read, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2")
    local, remote = read(
        "config.toml",
        f"""
        [mcp_servers.local]
        command = "sh"
        args = ["-c", "serve ${{PORT}}"]
        env_vars = ["KEY", "UNSET_VARIABLE"]
        startup_timeout_ms = 1500
        [mcp_servers.remote]
        url = "{URL}"
        bearer_token_env_var = "KEY"
        http_headers = {{ Region = "eu" }}
        env_http_headers = {{ Other = "KEY", Absent = "UNSET_VARIABLE" }}
        """,
    )
    assert (local.args[1], local.env, local.start_seconds) == ("serve ${PORT}", {"KEY": "hunter2"}, 1.5)
    assert remote.headers == {"Region": "eu", "Other": "hunter2", "Authorization": "Bearer hunter2"}
    assert remote.oauth is None and "hunter" not in remote.secrets.text("hunter2")


def test_an_editors_workspace_is_the_folder_of_its_project(read, tmp_path):
    [it] = read(
        "shop/.vscode/mcp.json",
        {"command": "x", "args": ["${workspaceFolder}${/}${workspaceFolderBasename}"]},
    )
    assert it.args == (str(tmp_path / "shop" / "shop"),)


def test_the_example_finds_its_files_from_any_folder(tmp_path):
    examples = Path(__file__).parents[2].resolve() / "examples"
    [it] = read_mcp_file(examples / "servers.json", tmp_path)
    assert it.server.folders == [str(tmp_path), str(examples / "files")]


def test_relative_paths_mean_the_same_from_another_folder(server, tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    (tmp_path / "serve").touch()
    monkeypatch.chdir(tmp_path)
    first = server(command="./serve", cwd="sub")
    assert (first.command, first.cwd) == (str(tmp_path / "serve"), str(tmp_path / "sub"))
    monkeypatch.chdir(tmp_path / "sub")
    assert read_mcp_file("mcp.json", tmp_path)[0].server == first
    assert server(tmp_path, command="python").cwd == str(tmp_path)


def test_home_changes_with_the_address_and_shows_none_of_it(server):
    entries = [
        {"command": "a"},
        {"command": "b"},
        {"command": "a", "args": ["hunter2"]},
        {"command": "a", "cwd": "elsewhere"},
        {"url": URL},
        {"url": f"{URL}?key=hunter2"},
    ]
    homes = {server(**entry).home for entry in entries}
    assert len(homes) == len(entries) and "hunter" not in str(homes)
    assert server(url=URL, headers={"Authorization": "renewed"}).home in homes


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({}, "either a 'command' or a 'url'"),
        ({"command": "x", "url": URL}, "not both"),
        ({"command": "x", "args": "-y"}, "args must be a list"),
        ({"command": "x", "arg": []}, "Did you mean 'args'"),
        ({"Command": "x"}, "Did you mean 'command'"),
        ({"command": "x", "timeout": 0}, "timeout is wrong"),
        ({"command": "x", "timeout": 30_000}, "'timeout' of 30000.*'tool_timeout_sec' in its place: 30 if"),
        ({"command": "x", "type": "sse"}, "has the type 'sse'"),
        ({"command": "x", "envFile": ".env"}, "'envFile', which is not read"),
        ({"command": "x", "sandboxEnabled": True}, "'sandboxEnabled', which is not read"),
        ({"command": "x", "disabledAutoApproveTools": ["rm"]}, "Put it in a policy file"),
        ({"command": "x", "tools": {"rm": {"approval_mode": "prompt"}}}, "'tools' that is not a list"),
        ({"command": "x", "exclude_tools": ["rm"]}, "Did you mean 'excludeTools'"),
        ({"command": "x", "allowedTools": []}, "Did you mean 'includeTools'"),
        ({"command": "x", "readOnly": True}, "unknown key 'readOnly'"),
        ({"command": "x", "active": False}, "Did you mean 'isActive'"),
        ({"command": "x", "isActive": False}, "no enabled server"),
        ({"command": "${UNSET_VARIABLE}"}, "UNSET_VARIABLE, which is not set"),
        ({"command": "${input:key}"}, "only an editor"),
        ({"command": "${config:python.path}"}, "only an editor"),
        ({"url": URL, "bearer_token_env_var": "UNSET_VARIABLE"}, "UNSET_VARIABLE, which is not set"),
        ({"url": URL, "oauth": {"tokenUrl": URL}}, "unknown key 'tokenUrl'"),
        ({"url": URL, "oauth": {"clientId": "a", "clientSecret": "hunter2"}}, "as 'issuer'"),
        ({"url": "me:hunter2@127.0.0.1"}, "not of the form"),
        ({"url": URL, "headers": {"Key": "hunter2\nmore"}}, "HTTP forbids"),
        ({"command": "x", "disabled": True}, "no enabled server"),
        ("npx", "must be an object"),
    ],
)
def test_a_wrong_entry_is_named(mcp_file, entry, message):
    with pytest.raises(BadInput, match=message) as raised:
        read_mcp_file(mcp_file(it=entry))
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize("text", ["[]", '{"mcpServers": []}', '{"files": {"command": "x"}}'])
def test_a_file_of_another_shape_gets_an_example(tmp_path, text):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(BadInput, match="under 'mcpServers'"):
        read_mcp_file(tmp_path / "mcp.json")


@pytest.mark.parametrize(
    ("filters", "offered"),
    [
        ({"excludeTools": ["it.write_file"]}, "read_file move_file"),
        ({"disabled_tools": ["write_*"], "disabledTools": ["it.m*"]}, "read_file"),
        ({"enabled_tools": ["read_file", "move_file"], "disabled_tools": ["move_file"]}, "read_file"),
        ({"enabledTools": ["read_file"], "tools": "*"}, "read_file"),
        ({"includeTools": ["it.*e_file"]}, "write_file move_file"),
        ({"tools": ["*"]}, "read_file write_file move_file"),
        ({"tools": []}, ""),
    ],
)
def test_every_filter_holds(server, filters, offered):
    it = server(command="x", **filters)
    assert list(filter(it.offers, ["read_file", "write_file", "move_file"])) == offered.split()


@pytest.mark.parametrize(
    ("beside", "key"),
    [
        ({"mcp": {"excluded": ["it"]}}, "excluded"),
        ({"mcp": {"allowed": []}}, "allowed"),
        ({"excludeTools": ["rm"]}, "excludeTools"),
        ({"readOnly": True}, "readOnly"),
        ({"disabledMcpjsonServers": ["it"]}, "disabledMcpjsonServers"),
        ({"permissions": {"deny": ["mcp__it__rm"]}}, "permissions"),
    ],
)
def test_a_limit_beside_the_servers_is_refused(tmp_path, beside, key):
    path, settings = tmp_path / "settings.json", {"theme": "dark", "mcpServers": {"it": {"command": "x"}}}
    path.write_text(json.dumps(settings))
    assert len(read_mcp_file(path)) == 1
    path.write_text(json.dumps(settings | beside))
    with pytest.raises(BadInput, match=f"uses '{key}' beside its servers"):
        read_mcp_file(path)
