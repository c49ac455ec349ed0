"""How long what Slack said of a person or a channel is believed."""

import asyncio

import pytest

from bot.settings import Settings
from bot.slack import directory as directory_module
from bot.slack.api import Api, web_client, web_session
from bot.slack.audience import Audience, Barrier
from bot.slack.budget import Budget
from bot.slack.directory import Directory, Workspace
from bot.store.database import Database
from bot.store.migrate import migrate
from tests.support.asking import slack_calls
from tests.support.world import PATIENCE


@pytest.fixture
async def audience(stage):
    slack, database = stage.slack, Database(stage.database_url)
    migrate(database)
    async with web_session() as session:
        api = Api(web_client(slack.bot_token, slack.api_url.rstrip("/"), session), session, Budget(database))
        directory = Directory(api, Workspace(slack.team_id, None, slack.base_url, slack.bot_user_id, "B0"))
        yield Audience(Settings.model_construct(), directory, database)
    database.close()


async def becomes(look_up, expected):
    async with asyncio.timeout(PATIENCE):
        while await look_up() != expected:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_an_invitation_or_joining_counts_at_once_and_is_then_remembered(stage, audience):
    lobby = stage.slack.add_channel("lobby", bot_is_member=False, members=[stage.ana])
    assert await audience.barrier(lobby) is Barrier.ABSENT
    assert not await audience.is_member(stage.ben, lobby)

    stage.slack.channels[lobby].bot_is_member = True
    stage.slack.channels[lobby].members.add(stage.ben)
    await becomes(lambda: audience.barrier(lobby), None)
    await becomes(lambda: audience.is_member(stage.ben, lobby), True)

    assert await audience.barrier(lobby) is None
    assert await audience.is_member(stage.ana, lobby)
    assert len(slack_calls(stage, "conversations.info")) == 2
    assert len(slack_calls(stage, "conversations.members")) == 2


async def test_a_new_guest_or_a_pending_share_is_noticed_when_the_cache_ends(stage, audience, monkeypatch):
    monkeypatch.setattr(directory_module, "CACHE_SECONDS", 0.2)
    assert await audience.refusal(stage.ben, stage.data) is None
    assert await audience.barrier(stage.data) is None

    stage.slack.users[stage.ben].guest = True
    stage.slack.channels[stage.data].pending_ext_shared = True
    await becomes(lambda: audience.barrier(stage.data), Barrier.PENDING)
    assert "guests" in await audience.refusal(stage.ben, stage.data)
