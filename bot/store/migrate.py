"""Bring a database up to date."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from bot.resources import MIGRATIONS
from bot.settings import SetupError
from bot.store.database import Database, lock


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """Raises `SetupError` when the database can't be opened."""
    try:
        with Session(database.engine) as session, session.begin():
            if database.file:
                # Without it SQLite commits each table alone, and a crash would leave half a schema.
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            lock(session, "migrate")
            command.upgrade(alembic_config(session.connection()), "head")
    except CommandError as error:
        raise SetupError(
            f"The database was written by a newer factbot; upgrade this one. ({error})"
        ) from None
    except (DatabaseError, OSError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        raise SetupError(f"The database can't be opened; check DATABASE_URL. ({cause})") from None
