import signal

import aiohttp
import pytest

from bot.sandbox.process import BotProcess

ECHO_ENVIRONMENT = """
import os
from aiohttp import web

async def environment(request):
    return web.json_response(dict(os.environ))

app = web.Application()
app.router.add_get("/healthz", environment)
web.run_app(app, host="127.0.0.1", port=int(os.environ["FACTBOT_PORT"]))
"""


async def test_the_child_sees_only_the_settings_it_is_given(tmp_path, monkeypatch):
    for name in ("SLACK_BOT_TOKEN", "slack_app_token", "DATABASE_URL", "DBOS__VMID", "FACTQL_API_KEY"):
        monkeypatch.setenv(name, "the user's own")
    child = BotProcess({"FACTQL_API_KEY": "given"}, tmp_path, arguments=("-c", ECHO_ENVIRONMENT))

    async with child, aiohttp.ClientSession() as session, session.get(f"{child.url}/healthz") as response:
        seen = await response.json()

    assert "the user's own" not in seen.values()
    assert seen["FACTQL_API_KEY"] == "given"
    assert "127.0.0.1" in seen["no_proxy"]


async def test_it_starts_again_after_a_crash(tmp_path):
    child = BotProcess({}, tmp_path, arguments=("-c", ECHO_ENVIRONMENT))
    await child.start()
    first = child.pid
    assert await child.kill() == -signal.SIGKILL

    await child.start()

    assert child.pid != first
    assert await child.stop() == 0


async def test_an_early_exit_is_reported_with_the_log(tmp_path):
    with pytest.raises(RuntimeError, match=r"(?s)code 1.*no token"):
        await BotProcess({}, tmp_path, arguments=("-c", "raise SystemExit('no token')")).start()
