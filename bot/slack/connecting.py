"""Finding out, at the start, whose the tokens are."""

import asyncio
from collections.abc import Awaitable

import aiohttp
import structlog
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.resources import manifest
from bot.settings import SetupError
from bot.slack.api import TOKEN_ERRORS, body_of, retry_after
from bot.slack.directory import Workspace

log = structlog.get_logger()

_PAUSE_SECONDS = 2
_APP_TOKEN_ERRORS = TOKEN_ERRORS | {"missing_scope", "not_allowed_token_type"}


class Unreachable(Exception):
    """Slack gave no verdict."""

    def __init__(self, cause: str, wait: float = _PAUSE_SECONDS) -> None:
        super().__init__(cause)
        self.wait = wait


async def identify(client: AsyncWebClient) -> tuple[Workspace, frozenset[str] | None]:
    """The workspace, and the scopes granted if Slack says. Raises `SetupError` or `Unreachable`."""
    fix = "copy it again from your Slack app's OAuth & Permissions page, or reinstall the app"
    reply = await _verdict(client.auth_test(), TOKEN_ERRORS, "SLACK_BOT_TOKEN", fix)
    workspace = Workspace(
        reply["team_id"], reply.get("enterprise_id"), reply["url"], reply["user_id"], reply["bot_id"]
    )
    scopes = reply.headers.get("x-oauth-scopes")
    return workspace, None if scopes is None else frozenset(scope.strip() for scope in scopes.split(","))


async def check_app_token(client: AsyncWebClient, app_token: str) -> None:
    """Raises `SetupError` or `Unreachable`."""
    fix = "make one with the connections:write scope on your Slack app's Basic Information page"
    await _verdict(
        client.apps_connections_open(app_token=app_token), _APP_TOKEN_ERRORS, "SLACK_APP_TOKEN", fix
    )


def check_scopes(granted: frozenset[str] | None) -> None:
    needed = manifest()["oauth_config"]["scopes"]["bot"]
    if granted is not None and (missing := [scope for scope in needed if scope not in granted]):
        raise SetupError(
            f"The Slack app lacks the scopes {', '.join(missing)}; "
            "add them on its OAuth & Permissions page, then reinstall it."
        )


async def connect(client: AsyncWebClient, app_token: str | None) -> Workspace:
    """Waits for as long as Slack is away."""
    while True:
        try:
            workspace, scopes = await identify(client)
            check_scopes(scopes)
            if app_token:
                await check_app_token(client, app_token)
        except Unreachable as error:
            log.warning("can't reach Slack; check SLACK_API_URL and the network", cause=str(error))
            await asyncio.sleep(error.wait)
        else:
            return workspace


async def _verdict(
    call: Awaitable[AsyncSlackResponse], refusals: frozenset[str], setting: str, fix: str
) -> AsyncSlackResponse:
    try:
        return await call
    except SlackApiError as error:
        reason = body_of(error.response).get("error")
        if reason in refusals:
            raise SetupError(f"Slack refuses {setting} ({reason}); {fix}.") from None
        raise Unreachable(reason or "not Slack's API", retry_after(error.response, _PAUSE_SECONDS)) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Unreachable(type(error).__name__) from None
