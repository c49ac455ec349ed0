import signal
import socket

import aiohttp
import psutil
import pytest
from playwright.async_api import expect

from bot.sandbox.factql import FactQLSandbox
from tests.support.browser import Chat, button, demo_command, from_bot, printed_address


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_it_ignores_the_users_settings_and_leaves_nothing_behind(tmp_path, stop):
    (tmp_path / ".env").write_text(
        "DATABASE_URL=sqlite:///mine.db\nFACTBOT_PORT=soon\nFACTQL_BASE_URL=nope\n"
    )

    async with demo_command(tmp_path, SLACK_BOT_TOKEN="wrong", HITKEEP_BASE_URL="wrong") as process:
        address = await printed_address(process)
        async with aiohttp.ClientSession() as session, session.get(address) as response:
            assert "factbot demo" in await response.text()
        [bot] = psutil.Process(process.pid).children()
        process.send_signal(stop)
        if stop == signal.SIGINT:  # A terminal sends Ctrl-C to both.
            bot.send_signal(stop)
        rest, _ = await process.communicate()

    assert process.returncode == 0
    assert b"Traceback" not in rest
    assert not bot.is_running()
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".env", "tmp"]


async def test_with_a_key_it_asks_that_factql_and_says_so(tmp_path, window):
    async with FactQLSandbox(workspaces=["sales", "support"]) as factql:
        (tmp_path / ".env").write_text(f"FACTQL_API_KEY={factql.api_key}\nFACTQL_WORKSPACE_ID=sales\n")
        async with demo_command(tmp_path, FACTQL_BASE_URL=factql.base_url) as process:
            chat = await Chat.open(window, await printed_address(process))
            await button(chat.channel, "How many orders today?").click()

            await expect(button(from_bot(chat.thread), "Ask again")).to_be_visible()
            await expect(chat.page.locator(".banner")).to_contain_text("Your FactQL is answering")
            await expect(chat.sidebar).not_to_contain_text("Move the shop")

    [call] = factql.calls
    assert call.workspace_id == "sales"
    assert call.end_user.startswith("demo:")


async def test_a_wrong_factql_setting_is_named_when_it_would_be_used(tmp_path):
    async with demo_command(tmp_path, FACTQL_API_KEY="sample", FACTQL_BASE_URL="nope") as process:
        printed, _ = await process.communicate()

    assert process.returncode == 1
    assert b"FACTQL_BASE_URL must be an address" in printed


async def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        async with demo_command(tmp_path, "--port", port) as process:
            printed, _ = await process.communicate()

    assert process.returncode == 1
    assert f"Port {port} can't be used" in printed.decode()
