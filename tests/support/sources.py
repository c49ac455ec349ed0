"""Sources wired to their stand-ins."""

import asyncio
from contextlib import AsyncExitStack
from functools import reduce

from bot.core.answer import Answer, fold
from bot.core.events import Ending
from bot.core.question import Question
from bot.settings import Settings
from bot.sources.hitkeep.signing_in import Linked
from bot.sources.registry import build_sources, http_client
from bot.store.database import Database
from bot.store.migrate import migrate

DANA, OMAR = "slack:T0AAA:U0DANA", "slack:T0AAA:U0OMAR"
EMAIL, PASSWORD = "dana@example.org", "sample pässword"
SHOP = "shop.example.org"


class Replicas(AsyncExitStack):
    """Each source that it builds has connections of its own, like another replica's."""

    def __init__(self, database_url=None):
        super().__init__()
        self._database_url = database_url

    def database(self):
        database = Database(self._database_url)
        self.callback(database.close)
        migrate(database)
        return database

    def factql(self, sandbox, **settings):
        given = {"factql_api_key": sandbox.api_key, "factql_base_url": sandbox.base_url}
        return self._build("factql", None, given | settings)

    def hitkeep(self, sandbox, **settings):
        given = {
            "hitkeep_base_url": sandbox.base_url,
            "factbot_public_url": "http://127.0.0.1",
            "factbot_secret_key": "a sample key that is long enough!",
        }
        return self._build("hitkeep", self.database(), given | settings)

    def _build(self, name, database, given):
        blank = dict.fromkeys(Settings.model_fields, "")  # keeps the environment out
        settings = Settings(_env_file=None, **blank | given)
        http = http_client(settings)
        self.push_async_callback(http.aclose)
        return build_sources(settings, http, database)[name]


async def new_link(source, asker=DANA):
    url = await source.accounts.sign_in_url(asker, "Dana")
    return await source.accounts.find_link(url.rpartition("/")[2])


async def sign_in(source, asker=DANA, email=EMAIL):
    step = await source.signing_in.with_password(await new_link(source, asker), "browser", email, PASSWORD)
    assert step == Linked(email)


async def events_of(source, text, asker=DANA, **fields):
    events = [event async for event in source.ask(await source.prepare(Question(text, asker, **fields)))]
    assert [isinstance(event, Ending) for event in events] == [False] * (len(events) - 1) + [True]
    return events


async def answer_to(source, text, asker=DANA, **fields):
    return reduce(fold, await events_of(source, text, asker, **fields), Answer())


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
