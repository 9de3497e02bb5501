"""Signing in to a remote server with the SDK's OAuth client. Tokens live apart from the database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.client.oauth import (
    AuthorizationRequiredError,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    UserAuth,
    authorize_in_browser,
)

from ropeteam.text.files import home_folder
from ropeteam.tools.mcp_server import McpServer, OAuth
from ropeteam.values.errors import BadInput, ToolUnavailable


async def auth_for(server: McpServer) -> UserAuth | None:
    """It sends and renews stored tokens, and never opens a browser: there may be nobody in front of one."""
    if (oauth := server.oauth) is None:
        return None
    issuer = oauth.issuer
    if oauth.client_id and not issuer:
        issuer = (await _auth(server, oauth, "").discover()).authorization_server.issuer
    return _auth(server, oauth, issuer)


async def sign_in(server: McpServer) -> None:
    async with _explained(server, "Signing in to") as auth:
        await authorize_in_browser(auth)


async def sign_out(server: McpServer) -> bool:
    """Whether the authorisation server has revoked the tokens too."""
    async with _explained(server, "Signing out of") as auth:
        return await auth.delete_tokens()


def oauth_way_out(error: OAuthError, server: McpServer) -> str:
    if isinstance(error, PreRegistrationRequiredError):
        return (
            f"Register a client with {error.issuer}, and give its 'clientId' under 'oauth' in the MCP file."
        )
    if not isinstance(error, AuthorizationRequiredError):
        return "Check its url and 'oauth' in the MCP file, and try again."
    if error.challenge and error.challenge.insufficient_scope:
        scopes = " ".join(error.challenge.scopes)
        return f"Add '{scopes}' to 'scopes' under 'oauth' in the MCP file, then run: {server.login_command}"
    return f"Check any credentials in its headers, or sign in with: {server.login_command}"


def _auth(server: McpServer, oauth: OAuth, issuer: str) -> UserAuth:
    client = None
    if oauth.client_id and issuer:
        secret = oauth.client_secret or None
        client = RegisteredClient(issuer=issuer, client_id=oauth.client_id, client_secret=secret)
    settings = ServerSettings(
        client=client,
        issuer=issuer or None,
        scopes=oauth.scopes,
        resource=oauth.resource or None,
        redirect_uri=oauth.redirect_uri or None,
        allow_fixed_redirect_uri=bool(oauth.redirect_uri),
    )
    store = FileOAuthStore(home_folder() / "sign-ins", encryption_key=None)
    app = OAuthApp("Ropeteam", store=store, server_settings={server.url: settings})
    return app.auth(server.url, user_id="owner")


@asynccontextmanager
async def _explained(server: McpServer, deed: str) -> AsyncIterator[UserAuth]:
    failed = f"{deed} the MCP server '{server.name}' failed"
    try:
        if (auth := await auth_for(server)) is None:
            why = (
                "its credentials are in the MCP file, or OAuth is off there"
                if server.url
                else "it has no url"
            )
            raise BadInput(f"The MCP server '{server.name}' takes no sign-in: {why}.")
        yield auth
    except OAuthError as error:
        cause = server.masked(str(error)).rstrip(".")
        raise ToolUnavailable(f"{failed}: {cause}. {oauth_way_out(error, server)}") from None
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(f"{failed}, since its 'oauth' can't be used: {server.masked(str(error))}") from None
