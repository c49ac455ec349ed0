"""Real Chromium on the demo's chat page, and `factbot demo` started as a user starts it."""

import asyncio
import os
import re
import shutil
import sys
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from bot.sandbox.process import clean_environment

DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 844}
PATIENCE_MS = 30_000
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@asynccontextmanager
async def chromium(**options):
    """A browser window in which any script error fails the test."""
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    if executable is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=_LOOPBACK_ONLY)
        window = await browser.new_context(**{"viewport": DESKTOP, "timezone_id": "UTC", **options})
        errors = []
        window.on("weberror", lambda event: errors.append(event.error))
        yield window
        await browser.close()
    assert errors == []


@asynccontextmanager
async def demo_command(directory, *arguments, **env):
    """Its temporary files go in `directory / "tmp"`."""
    (directory / "tmp").mkdir(exist_ok=True)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "demo", *arguments),
        cwd=directory,
        env={**clean_environment(), "TMPDIR": str(directory / "tmp"), **env},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


async def printed_address(process):
    printed = ""
    async for line in process.stdout:
        printed += line.decode()
        if found := re.search(r"Open (http://\S+)", printed):
            return found[1]
    raise AssertionError(f"The demo ended without an address:\n{printed}")


class Chat:
    """The page, in the words of the person who uses it."""

    def __init__(self, page):
        self.page = page
        self.channel = page.get_by_role("main")
        self.thread = page.get_by_role("region", name="Thread")
        self.sidebar = page.get_by_role("navigation")
        self.dialog = page.get_by_role("dialog")

    @classmethod
    async def open(cls, window, address):
        chat = cls(await window.new_page())
        await chat.page.goto(address)
        await expect(chat.channel).to_be_visible()
        return chat

    async def say(self, pane, text):
        await pane.locator(".composer textarea").fill(text)
        await pane.locator(".composer textarea").press("Enter")

    async def choose(self, name):
        await self.sidebar.get_by_role("button", name=name).click()

    async def become(self, name):
        await self.choose(name)
        await expect(self.sidebar.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")

    async def pick(self, message, item):
        await message.hover()
        await button(message, "More actions").click()
        await self.page.get_by_role("menuitem", name=item).click()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def from_bot(pane):
    return pane.locator(".message.from-bot")


async def rows(message):
    return [await row.locator("td").all_inner_texts() for row in await message.locator("tbody tr").all()]
