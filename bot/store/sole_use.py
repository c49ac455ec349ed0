"""One server for each SQLite file."""

import contextlib
import fcntl
from typing import IO

from bot.settings import SetupError
from bot.store.database import Database


def sole_use(database: Database) -> contextlib.AbstractContextManager[IO[str] | None]:
    """Raises `SetupError`. The system frees the lock however its holder ends."""
    if database.file is None:
        return contextlib.nullcontext()
    file = database.file.resolve()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = file.with_name(f"{file.name}.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SetupError(
            f"Another factbot is serving from {database.file}. "
            "Stop it, or put DATABASE_URL on PostgreSQL to run several."
        ) from None
    except OSError as error:
        raise SetupError(f"The database can't be opened; check DATABASE_URL. ({error})") from None
    return lock
