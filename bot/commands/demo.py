"""`factbot demo`: the unmodified bot between stand-ins, behind a local chat page."""

import asyncio
import secrets
import signal
import socket
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from bot.resources import MANIFEST
from bot.sandbox.demo import Scene, serve_page
from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.sandbox.process import BotProcess, free_port
from bot.sandbox.slack import SlackSandbox
from bot.settings import Settings, SetupError, load_settings

# Slow enough to watch an answer arrive.
_ANSWER_SECONDS = 3.5


def run(port: int) -> None:
    own_factql = _own_factql()
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError):
        raise SetupError(f"Port {port} can't be used; choose another, or leave out --port.") from None
    with listener, tempfile.TemporaryDirectory(prefix="factbot-demo-") as directory:
        print("Starting the bot and its stand-ins…", flush=True)
        with suppress(asyncio.CancelledError):
            asyncio.run(_serve(listener, Path(directory), own_factql))


def _own_factql() -> dict[str, str]:
    """The user's FactQL settings, if they have a key. No other setting of theirs counts, right or wrong."""
    try:
        load_settings()
        problems: tuple[str, ...] = ()
    except SetupError as error:
        problems = error.problems

    def only(prefix: str) -> Settings:
        if wrong := [problem for problem in problems if problem.startswith((prefix.upper(), ".env"))]:
            raise SetupError(*wrong)
        blanks: dict[str, Any] = {name: "" for name in Settings.model_fields if not name.startswith(prefix)}
        return Settings(**blanks)

    if (key := only("factql_api_key").factql_api_key) is None:
        return {}
    settings = only("factql_")
    return {
        "FACTQL_API_KEY": key.get_secret_value(),
        "FACTQL_BASE_URL": settings.factql_base_url,
        "FACTQL_WORKSPACE_ID": settings.factql_workspace_id or "",
    }


async def _serve(listener: socket.socket, directory: Path, own_factql: dict[str, str]) -> None:
    _cancel_on_signal()
    async with AsyncExitStack() as stack:
        slack = await stack.enter_async_context(SlackSandbox(yaml.safe_load(MANIFEST.read_bytes())))
        factql = await stack.enter_async_context(FactQLSandbox(seconds=_ANSWER_SECONDS))
        hitkeep = await stack.enter_async_context(HitKeepSandbox(seconds=_ANSWER_SECONDS))
        bot_port = free_port()
        env = {
            "SLACK_API_URL": slack.api_url,
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "FACTQL_BASE_URL": factql.base_url,
            "FACTQL_API_KEY": factql.api_key,
            "HITKEEP_BASE_URL": hitkeep.base_url,
            "DATABASE_URL": f"sqlite:///{directory / 'factbot.db'}",
            "FACTBOT_PORT": str(bot_port),
            "FACTBOT_PUBLIC_URL": f"http://127.0.0.1:{bot_port}",
            "FACTBOT_SECRET_KEY": secrets.token_hex(32),
            "FACTBOT_END_USER_PREFIX": "demo",
        }
        bot = BotProcess(env | own_factql, directory)
        own_host = urlsplit(own_factql.get("FACTQL_BASE_URL", "")).hostname
        scene = Scene(slack, hitkeep, own_host or factql.shop, bot.url)
        try:
            await stack.enter_async_context(bot)
        except RuntimeError as error:
            raise SetupError(str(error)) from None
        await slack.connected()
        address = await stack.enter_async_context(serve_page(scene, listener))

        if own_host:
            print(f"FACTQL_API_KEY is set, so questions go to {own_host} and may cost money.")
        print(f"\n  Open {address}\n\nPress Ctrl-C to stop. Nothing is kept.", flush=True)
        raise SetupError(f"The bot exited with code {await bot.wait()}:\n{bot.log}")


def _cancel_on_signal() -> None:
    task = asyncio.current_task()

    def cancel() -> None:
        # A second Ctrl-C must not cut the clean-up short.
        if task and not task.cancelling():
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, cancel)
