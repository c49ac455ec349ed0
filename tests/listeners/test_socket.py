"""The Socket Mode connection is rebuilt, however it broke."""

import asyncio

from slack_bolt.async_app import AsyncApp

from bot.listeners.socket import Socket
from bot.sandbox.process import free_port
from bot.slack.api import web_client, web_session
from tests.support.operating import calls_to, is_answer, until_health


async def test_unanswered_pings_fail_the_health_check_and_the_connection_is_rebuilt(world):
    world.slack.retry_delays = (0,) * 10
    world.slack.answer_pings = False
    world.slack.fail("apps.connections.open", status=503, times=None)
    await until_health(world.bot, {"socket"})
    world.slack.heal()
    await until_health(world.bot, set())
    await world.until(lambda: world.slack.connections == 1)

    for breakage in (world.slack.drop_sockets, world.slack.refresh_sockets):
        opened = len(calls_to(world, "apps.connections.open"))
        breakage()
        await world.until(lambda opened=opened: calls_to(world, "apps.connections.open")[opened:])
        assert is_answer((await world.answered("revenue by month"))[1])
        assert world.slack.connections == 1
    assert world.slack.socket_path not in world.bot.log


async def test_no_proxy_is_honoured_for_calls_and_for_the_socket(stage):
    await stage.start(HTTPS_PROXY=f"http://127.0.0.1:{free_port()}")
    assert is_answer((await stage.answered("revenue by month"))[1])


async def test_a_client_whose_http_session_was_closed_is_replaced(stage):
    slack = stage.slack
    async with web_session() as session:
        client = web_client(slack.bot_token, slack.api_url.rstrip("/"), session)
        socket = Socket(AsyncApp(client=client, request_verification_enabled=False), slack.app_token)
        listening = asyncio.create_task(socket.keep_open())
        await slack.connected()

        # Nothing outside the process can do this to it.
        await socket._handler.client.aiohttp_client_session.close()
        slack.drop_sockets()
        assert not await socket.connected()
        await slack.connected()
        async with asyncio.timeout(30):
            while not await socket.connected():  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        listening.cancel()
        await asyncio.wait([listening])
    await slack.until(lambda: slack.connections == 0)
