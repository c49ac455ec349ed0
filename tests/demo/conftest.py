import socket

import pytest
import yaml

from bot.resources import MANIFEST
from bot.sandbox.demo import Scene, serve_page
from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.sandbox.slack import SlackSandbox
from tests.support.browser import chromium


@pytest.fixture
async def window():
    async with chromium() as window:
        yield window


@pytest.fixture
async def scene():
    """The sample workspace with no bot in it."""
    async with SlackSandbox(yaml.safe_load(MANIFEST.read_bytes())) as slack:
        yield Scene(slack, HitKeepSandbox(), FactQLSandbox().shop, "http://127.0.0.1")


@pytest.fixture
async def address(scene):
    async with serve_page(scene, socket.create_server(("127.0.0.1", 0))) as address:
        yield address
