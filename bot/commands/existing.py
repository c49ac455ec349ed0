"""The database as the commands beside `serve` meet it: they never create or migrate one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import Enum, auto

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DatabaseError

from bot.resources import MIGRATIONS
from bot.settings import Settings, SetupError
from bot.store.database import Database


class Schema(Enum):
    NONE = auto()
    OLDER = auto()
    CURRENT = auto()


def place_of(database: Database) -> str:
    """Where it is, with no user or password."""
    if database.file:
        return str(database.file.absolute())
    url = database.engine.url
    return f"{url.database} on PostgreSQL at {url.host or 'this machine'}"


def schema_of(database: Database) -> Schema:
    """Changes nothing. Raises `SetupError` for a database that this release can't use."""
    with _explained():
        if database.file and not database.file.exists():
            return Schema.NONE
        # Our own SQLite engine would switch the journal mode of whatever file it is given.
        engine = create_engine(database.url, poolclass=NullPool) if database.file else database.engine
        with engine.connect() as connection:
            revision = MigrationContext.configure(connection).get_current_revision()
    known = [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]
    if revision is None:
        return Schema.NONE
    if revision not in known:
        raise SetupError("The database was written by a newer factbot; upgrade this one.")
    return Schema.CURRENT if revision == known[0] else Schema.OLDER


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    with closing(Database(settings.database_url)) as database:
        schema = schema_of(database)
        if schema is Schema.NONE:
            raise SetupError(
                f"There is no factbot database at {place_of(database)}; "
                "run this in the folder that the bot runs in, or set DATABASE_URL."
            )
        if schema is Schema.OLDER:
            raise SetupError("The database is from an older factbot; start `factbot serve` to upgrade it.")
        with _explained():
            yield database


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, PermissionError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise SetupError(f"The database can't be used; check DATABASE_URL. ({cause})") from None
