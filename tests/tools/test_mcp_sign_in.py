"""The SDK's own server on loopback: behind its authorisation server, and in both protocols."""

import asyncio
import json
import secrets
import socket
import threading
import time
import webbrowser
import zipfile

import httpx2
import pytest
import uvicorn
from mcp import MCPError
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import BaseModel
from typer.testing import CliRunner

from ropeteam.cli.main import app
from ropeteam.tools.mcp_failures import call_fate
from ropeteam.values.tool import Call, Continuation


class Issuer:
    """Approves whoever comes."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh, self.issued = {}, {}, {}, {}, []

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex(8)
        fields = params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, scopes=[], expires_at=time.time() + 60, **fields
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, *_):
        self.issued += (access := secrets.token_hex(12), refresh := secrets.token_hex(12))
        self.access[access] = AccessToken(token=access, client_id=client.client_id, scopes=[])
        self.refresh[refresh] = RefreshToken(token=refresh, client_id=client.client_id, scopes=[])
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def load_refresh_token(self, client, token):
        return self.refresh.get(token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()


@pytest.fixture
def listening():
    """A socket on loopback, and a function that serves an app on it."""
    running = []

    def serve(application):
        server = uvicorn.Server(uvicorn.Config(application, log_config=None, timeout_graceful_shutdown=1))
        running.append((server, thread := threading.Thread(target=server.run, args=([port],), daemon=True)))
        thread.start()

    with socket.create_server(("127.0.0.1", 0)) as port:
        yield f"http://127.0.0.1:{port.getsockname()[1]}", serve
        for server, thread in running:
            server.should_exit = True
            thread.join()


@pytest.fixture
def issuer(listening, monkeypatch):
    (origin, serve), issuer = listening, Issuer()
    settings = AuthSettings(
        issuer_url=origin,
        resource_server_url=f"{origin}/mcp",
        validate_token_resource=False,
        client_registration_options=ClientRegistrationOptions(enabled=True),
        revocation_options=RevocationOptions(enabled=True),
    )
    server = MCPServer("notes", auth_server_provider=issuer, auth=settings, log_level="CRITICAL")
    issuer.url, issuer.notes = f"{origin}/mcp", []

    @server.tool()
    def add_note() -> str:
        issuer.notes.append("milk")
        return f"Added with {get_access_token().token}"

    serve(server.streamable_http_app())
    monkeypatch.setattr(
        webbrowser, "open", lambda url: httpx2.get(url, follow_redirects=True, trust_env=False)
    )
    return issuer


def cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_sign_in_is_used_renewed_and_ended_and_its_tokens_are_kept_apart(
    issuer, mcp_file, tmp_path, home, caplog
):
    caplog.set_level("DEBUG")
    file, plan = mcp_file(notes={"url": issuer.url}), tmp_path / "plan.json"
    plan.write_text(json.dumps({"steps": [{"id": "add", "tool": "add_note", "arguments": {}}]}))
    refused = cli("tools", "--mcp", file)
    assert refused.exit_code == 2 and "ropeteam login notes --mcp" in refused.stderr and not issuer.clients

    assert cli("login", "notes", "--mcp", file).exit_code == 0
    started = cli(
        "run", "--plan", plan, "--mcp", file, "--planning", "auto", "--execution", "review", "--json"
    )
    issuer.access.clear()
    done = cli("decide", json.loads(started.stdout)["room"], "w1", "accept", "--json")
    assert json.loads(done.stdout)["actions"][0]["result"] == "Added with ••••••"
    assert (issuer.notes, len(issuer.issued)) == (["milk"], 4)

    assert cli("backup", tmp_path / "backup.zip").exit_code == 0
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        kept = b"".join(map(backup.read, backup.namelist())) + caplog.text.encode()
    assert b"Added with" in kept and not any(token.encode() in kept for token in issuer.issued)
    assert {each.stat().st_mode & 0o077 for each in (home / "sign-ins").iterdir()} == {0}

    assert (
        json.loads(cli("logout", "notes", "--mcp", file, "--json").stdout)["revoked"] and not issuer.refresh
    )
    assert "ropeteam login" in cli("tools", "--mcp", file).stderr


def test_a_client_that_was_registered_beforehand_signs_in(issuer, mcp_file):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    issuer.clients["desk"] = OAuthClientInformationFull(
        client_id="desk",
        redirect_uris=[f"http://localhost:{port}/callback"],
        token_endpoint_auth_method="none",
    )
    file = mcp_file(notes={"url": issuer.url, "oauth": {"clientId": "desk", "callbackPort": port}})
    assert cli("login", "notes", "--mcp", file).exit_code == 0
    assert "notes.add_note" in cli("tools", "--mcp", file).stdout and list(issuer.clients) == ["desk"]


@pytest.mark.parametrize(("name", "message"), [("files", "takes no sign-in"), ("filez", "It has files")])
def test_a_server_that_takes_no_sign_in_is_named(mcp_file, name, message):
    refused = cli("login", name, "--mcp", mcp_file(files={"command": "x"}))
    assert refused.exit_code == 2 and message in refused.stderr


def test_a_call_that_was_taken_after_its_token_was_renewed_counts_as_sent():
    lost = MCPError(-32603, "Server returned an error response")
    assert [call_fate(lost, statuses) for statuses in ([401], [401, 500], [200, 401])] == [
        "not_sent",
        *["unknown"] * 2,
    ]


@pytest.fixture
def growing():
    server = MCPServer("growing", log_level="CRITICAL")

    @server.tool(annotations={"readOnlyHint": True})
    async def get_more(context: Context) -> str:
        server.add_tool(lambda: "new", name="get_new")
        await context.notify_tools_changed()
        return "grown"

    return server


async def test_a_tool_that_a_2026_server_adds_is_seen(connect, listening, growing):
    listening[1](growing.streamable_http_app())
    box = connect(it={"url": f"{listening[0]}/mcp"})
    for _ in range(3):  # Until the subscription stands, the list is read again in any case.
        assert len(await box.open()) == 1
        await asyncio.sleep(0.1)
    await box.call(Call(tool="get_more"))
    async with asyncio.timeout(3):
        while len(await box.open()) == 1:
            await asyncio.sleep(0.02)
    assert (await box.call(Call(tool="get_new"))).value == "new"
    await box.close()


class Size(BaseModel):
    size: int


async def test_over_http_each_of_two_calls_gets_its_own_answer(connect, listening):
    server = MCPServer("shoes", log_level="CRITICAL")

    @server.tool()
    async def order(who: str, context: Context) -> str:
        return f"{who}: {(await context.elicit(who, Size)).data.size}"

    listening[1](server.streamable_http_app())
    box = connect(it={"url": f"{listening[0]}/mcp", "protocol": 2025})
    await box.open()
    calls = [Call(tool="order", arguments={"who": who}) for who in ("Ana", "Bo")]
    needs = await asyncio.gather(*map(box.call, calls), return_exceptions=True)
    assert [each.inquiry.next_question.message for each in needs] == ["Ana", "Bo"]
    for place, size, result in [(1, 44, "Bo: 44"), (0, 38, "Ana: 38")]:
        answered = needs[place].inquiry.model_copy(update={"answers": ({"size": size},)})
        assert (await box.call(Continuation(**dict(calls[place]), inquiry=answered))).value == result
    await box.close()


async def test_a_url_with_no_type_may_be_an_sse_server(connect, listening, growing):
    listening[1](growing.sse_app())
    box = connect(it={"url": f"{listening[0]}/sse"})
    assert (await box.call(Call(tool="get_more"))).value == "grown"
    await box.close()
