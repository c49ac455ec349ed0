"""The bot to compare with: plain async Bolt, one edit for each event, and the SDK's own retry after a 429."""

import asyncio
import os
from typing import Any

import httpx
from aiohttp import web
from httpx_sse import aconnect_sse
from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from tabulate import tabulate


def _text(event: str, data: dict[str, Any]) -> str | None:
    """Events with nothing to show cost no edit."""
    match event:
        case "status":
            return str(data["message"])
        case "sql":
            return f"```{data['sql']}```"
        case "result":
            return f"```{tabulate(data['rows'], data['columns'])}```"
        case "explanation":
            return str(data["text"])
    return None


async def main() -> None:
    slack = AsyncWebClient(os.environ["SLACK_BOT_TOKEN"], base_url=os.environ["SLACK_API_URL"])
    slack.retry_handlers.append(AsyncRateLimitErrorRetryHandler())
    app = AsyncApp(client=slack)
    factql = httpx.AsyncClient(
        base_url=os.environ["FACTQL_BASE_URL"],
        headers={"X-API-Key": os.environ["FACTQL_API_KEY"], "X-End-User-Id": "baseline"},
        limits=httpx.Limits(max_connections=None),
        timeout=120,
    )
    path = f"/clients/{(await factql.get('/whoami')).json()['client_id']}/ask/stream"

    @app.event("app_mention")
    async def answer(event: dict[str, Any]) -> None:
        channel = event["channel"]
        reply = await slack.chat_postMessage(channel=channel, thread_ts=event["ts"], text="Working on it…")
        body = {"query": event["text"].partition(" ")[2], "new_session": True}
        parts = []
        async with aconnect_sse(factql, "POST", path, json=body) as stream:
            async for sent in stream.aiter_sse():
                if part := _text(sent.event, sent.json()):
                    parts.append(part)
                    await slack.chat_update(channel=channel, ts=reply["ts"], text="\n".join(parts))

    @app.event("message")
    async def ignore() -> None:
        """A mention also arrives as a message."""

    async def healthy(_: web.Request) -> web.Response:
        return web.Response()

    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).connect_async()
    health = web.Application()
    health.router.add_get("/healthz", healthy)
    await (runner := web.AppRunner(health)).setup()
    await web.TCPSite(runner, "127.0.0.1", int(os.environ["FACTBOT_PORT"])).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
