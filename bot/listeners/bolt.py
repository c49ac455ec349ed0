"""The Bolt app."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import structlog
from slack_bolt import BoltResponse
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.listeners import clicks, commands, events, forms
from bot.work.context import Work

log = structlog.get_logger()


def build(work: Work, client: AsyncWebClient) -> AsyncApp:
    workspace, secret = work.slack.workspace, work.settings.slack_signing_secret
    known = AuthorizeResult(
        enterprise_id=workspace.enterprise,
        team_id=workspace.team,
        bot_user_id=workspace.bot_user,
        bot_id=workspace.bot_id,
        bot_token=client.token,
    )

    async def authorize() -> AuthorizeResult:
        # Bolt's own would call Slack, and acknowledge and drop the event when that failed.
        return known

    # Bolt's warnings quote payloads.
    quiet = logging.getLogger("bolt")
    quiet.setLevel(logging.ERROR)
    app = AsyncApp(
        logger=quiet,
        name="factbot",
        client=client,
        authorize=authorize,
        signing_secret=secret.get_secret_value() if secret else "",
        # The ack follows the listener, so what could not be stored is delivered again.
        process_before_response=True,
        # The deletion of one of our own messages matters.
        ignoring_self_events_enabled=False,
    )
    for listeners in (events, commands, clicks, forms):
        listeners.register(app, work)

    @app.event(re.compile(""))
    async def ignore() -> None:
        """Without a listener an event gets no ack, and Slack sends it three more times."""

    @app.use
    async def note_dropped_events(
        body: Mapping[str, Any], next_: Callable[[], Awaitable[BoltResponse]]
    ) -> BoltResponse:
        # This one comes without an event's wrapper, so no listener can match it.
        if body.get("type") != "app_rate_limited":
            return await next_()
        log.warning("Slack is dropping events, past 30,000 an hour; take the bot out of busy channels")
        return BoltResponse(status=200)

    @app.error
    async def report(error: Exception) -> None:
        log.error("could not take a request from Slack, so it was not acknowledged", exc_info=error)

    return app
