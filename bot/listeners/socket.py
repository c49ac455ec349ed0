"""Keeping a Socket Mode connection."""

import asyncio
import contextlib
import logging
import time

import structlog
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp

log = structlog.get_logger()

_PING_SECONDS = 3
_CHECK_SECONDS = 0.1
_CONNECT_SECONDS = 45
# Slack allows few new connections a minute.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10


class Socket:
    """The SDK's client can retry one dead address for ever, so a broken one is thrown away and built anew."""

    def __init__(self, app: AsyncApp, app_token: str) -> None:
        self._app = app
        self._app_token = app_token
        self._handler: AsyncSocketModeHandler | None = None
        # Its errors quote the connection's address, which is a secret.
        self._logger = logging.getLogger("socket")
        self._logger.disabled = True

    async def connected(self) -> bool:
        client = self._handler and self._handler.client
        return bool(client and not client.aiohttp_client_session.closed and await client.is_connected())

    async def keep_open(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            handler = self._handler = AsyncSocketModeHandler(
                self._app, self._app_token, logger=self._logger, ping_interval=_PING_SECONDS
            )
            handler.client.proxy = self._app.client.proxy
            try:
                handler.client.wss_uri = await handler.client.issue_new_wss_url()
                await asyncio.wait_for(handler.client.connect(), _CONNECT_SECONDS)
                log.info("connected to Slack")
                opened_at = time.monotonic()
                await self._until_broken(handler)
                if time.monotonic() - opened_at > _PING_SECONDS:
                    pause = 0
                log.warning("the connection to Slack broke; making a new one")
            except Exception as error:
                log.warning(
                    "could not connect to Slack; check SLACK_APP_TOKEN and the network",
                    cause=type(error).__name__,
                )
            finally:
                # The session first: a goodbye on a dead connection would wait for its reply.
                await handler.client.aiohttp_client_session.close()
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(handler.client.close(), 1)
            await asyncio.sleep(pause)
            pause = min(max(_FIRST_PAUSE, pause * 2), _LONGEST_PAUSE)

    async def _until_broken(self, handler: AsyncSocketModeHandler) -> None:
        # The client holds the lock while it moves to a new address at Slack's request.
        moving_for = 0.0
        while await self.connected() or (
            handler.client.connect_operation_lock.locked() and moving_for < _PING_SECONDS
        ):
            moving_for = 0 if await self.connected() else moving_for + _CHECK_SECONDS
            await asyncio.sleep(_CHECK_SECONDS)
