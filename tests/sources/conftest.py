import pytest

from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.sources import retries
from bot.sources.hitkeep import server
from tests.support.sources import EMAIL, PASSWORD, SHOP, Replicas, sign_in


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", (0.01, 0.02))
    monkeypatch.setattr(server, "THROTTLED_PAUSES", (0.01,) * len(server.THROTTLED_PAUSES))


@pytest.fixture
async def replicas(tmp_path):
    async with Replicas(f"sqlite:///{tmp_path}/factbot.db") as replicas:
        yield replicas


@pytest.fixture
async def factql_server():
    async with FactQLSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def factql(replicas, factql_server):
    return replicas.factql(factql_server)


@pytest.fixture
async def hitkeep_server():
    async with HitKeepSandbox(prefix="/stats") as sandbox:
        yield sandbox


@pytest.fixture
def account(hitkeep_server):
    return hitkeep_server.add_account(EMAIL, PASSWORD, sites=[SHOP])


@pytest.fixture
async def hitkeep(replicas, hitkeep_server, account):
    """With Dana signed in."""
    source = replicas.hitkeep(hitkeep_server)
    await sign_in(source)
    return source
