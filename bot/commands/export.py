"""`factbot export`: the audit trail, a page at a time."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy.orm import Session

from bot.commands.existing import existing_database
from bot.commands.terminal import inert, json_line
from bot.render.files import spreadsheet_safe
from bot.settings import load_settings
from bot.store import audit
from bot.store.database import Database

_TIMES = [name for name in audit.FIELDS if name.endswith("_at")]


def run(as_csv: bool) -> None:
    with existing_database(load_settings(uses=("database_",))) as database:
        records = _records(database)
        sys.stdout.buffer.writelines(_csv_lines(records) if as_csv else map(json_line, records))
        sys.stdout.buffer.flush()


def _records(database: Database) -> Iterator[dict[str, Any]]:
    last_id = 0
    while True:
        with Session(database.engine) as session:
            records = audit.page(session, last_id)
        if not records:
            return
        for record in records:
            yield record | {name: _time(record[name]) for name in _TIMES}
        last_id = records[-1]["id"]


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _csv_lines(records: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    line = io.StringIO()
    # All text is quoted, since a spreadsheet may be set to split on semicolons or tabs as well.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    on_screen = sys.stdout.isatty()

    def encode(cells: Iterable[object]) -> bytes:
        line.seek(0)
        line.truncate()
        writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
        return (inert(line.getvalue()) if on_screen else line.getvalue()).encode()

    yield "\ufeff".encode() + encode(audit.FIELDS)
    for record in records:
        yield encode((record | {"feedback": "\n".join(map(_in_words, record["feedback"]))}).values())


def _in_words(given: dict[str, Any]) -> str:
    return ": ".join(filter(None, (f"{given['rating']} from {given['user']}", given["reason"])))
