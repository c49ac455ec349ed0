import pytest

from tests.support.world import open_world


@pytest.fixture
async def stage(tmp_path):
    """The stand-ins, with no bot started yet. No test may leave a ping, a preview or a bug behind."""
    async with open_world(tmp_path) as world:
        yield world
        assert [line for line in world.slack.violations if line.startswith(("ping", "missing_scope"))] == []
        assert [line for bot in world.bots for line in bot.log.splitlines() if '"frames"' in line] == []


@pytest.fixture
async def world(stage):
    """The stand-ins and a bot with default settings."""
    await stage.start()
    return stage
