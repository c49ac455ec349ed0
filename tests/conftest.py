import os

import pytest

from tests.support.postgres import NOT_INSTALLED, Postgres, find_programs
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


@pytest.fixture(scope="session")
def postgres():
    """One server for each test process. A test that stops it need not start it again."""
    if find_programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NOT_INSTALLED)
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty PostgreSQL database."""
    postgres.start()
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def either_database(request, stage):
    """`stage`, once on each database."""
    if request.param == "postgresql":
        stage.database_url = request.getfixturevalue("postgres_url")
    return stage
