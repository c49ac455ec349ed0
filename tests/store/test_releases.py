"""A database that a release wrote opens whole in this one. `write_release` says what is in it."""

import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, select

from bot.sources.hitkeep.cookies import Cookies, Vault
from bot.store.database import Database
from bot.store.migrate import alembic_config, migrate
from tests.store.write_release import RELEASES, RESULT
from tests.support.asking import queries
from tests.support.clicking import script_result
from tests.support.commands import factbot, settings_of
from tests.support.routines import ANA, click_home, home

KEEP = {"FACTBOT_KEEP_ROWS_DAYS": 36500, "FACTBOT_KEEP_QUESTIONS_DAYS": 36500}


@pytest.fixture(params=sorted(RELEASES.glob("*.sql")), ids=lambda path: path.stem)
def dump(request, stage):
    """The dump's text, with the dump loaded where `stage` keeps its SQLite file."""
    text = request.param.read_text(encoding="utf-8")
    with closing(sqlite3.connect(stage.directory / "factbot.db")) as database:
        database.executescript(text)
    return text


def contents(engine, names=None):
    """Each table's rows, in the order of its key."""
    schema = MetaData()
    schema.reflect(engine, only=names)
    with engine.connect() as connection:
        return {
            table.name: [
                row._asdict() for row in connection.execute(select(table).order_by(*table.primary_key))
            ]
            for table in schema.sorted_tables
        }


def test_the_migrations_keep_every_value_on_postgresql(stage, dump, postgres_url):
    ((revision,),) = stage.sql("SELECT version_num FROM alembic_version")
    with closing(Database(postgres_url.replace("postgresql:", "postgresql+psycopg:"))) as database:
        schema = MetaData()
        with database.engine.begin() as connection:
            command.upgrade(alembic_config(connection), revision)
            schema.reflect(connection, only=lambda name, _: name != "alembic_version")
            before = contents(create_engine(stage.database_url), list(schema.tables))
            for name, rows in before.items():
                for row in rows:
                    connection.execute(schema.tables[name].insert(), row)
        migrate(database)
        after = contents(database.engine)

    assert len(before["turns"]) == 7
    for name, rows in before.items():
        assert [
            {column: new[column] for column in old} for old, new in zip(rows, after[name], strict=True)
        ] == rows


async def test_the_bot_goes_on_from_where_that_release_stopped(stage, dump):
    ana, ben = stage.ana, stage.ben
    ((stopped_at,),) = stage.sql("SELECT max(asked_at) FROM turns")
    stage.advance(stopped_at + 60 - stage.now)
    await stage.start(hitkeep=True, clock=True, **KEEP)
    await stage.settled()
    (waited,) = queries(stage)
    assert waited.endswith("Units by product")

    ran = await factbot(stage.directory, "export", "--format", "jsonl", **settings_of(stage))
    trail = [json.loads(line) for line in ran.out.splitlines()]
    assert [(line["question"], line["outcome"]) for line in trail[:6]] == [
        ("Amount by branch", "answered"),
        ("Amount by branch", "answered"),
        ("Top 5 customers by spend", "answered"),
        (None, "answered"),
        ("visits by day for the last 7 days", "answered"),
        # This Slack never had its message, so it counts as deleted once it has ended.
        (None, "interrupted"),
    ]
    assert trail[2]["feedback"] == [{"user": ben, "rating": "down", "reason": "Refunds are counted"}]
    assert trail[3]["deleted_by"] == ben

    assert "Amount by branch" in (await home(stage, ana)).plain
    script_result(stage, RESULT % "12345678901234568.00", sql="SELECT branch, amount, note FROM sales")
    await click_home(stage, ana, "Run now")
    digest = await stage.shown(stage.slack.dm(ana), "Same query")
    assert "12345678901234567.89" in digest.plain
    assert "+0.11" in digest.plain

    # A sign-in opens only for the server that made it, which is gone.
    vault = Vault(stage.bot.env["FACTBOT_SECRET_KEY"], dump.partition("\n")[0].split()[-1])
    ((asker, account, sealed),) = stage.sql("SELECT asker, account, cookies FROM sign_ins")
    assert account == ANA
    assert Cookies.from_header(vault.open(sealed, asker)).remember
