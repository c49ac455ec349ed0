"""FactQL's events, in every form that its reference leaves open, as ours."""

from collections.abc import Iterator
from typing import Any

from bot.core.events import (
    Answered,
    ChatOpened,
    Declined,
    Ending,
    Event,
    Explanation,
    Failed,
    Fault,
    Interrupted,
    Query,
    Rows,
    Status,
)
from bot.core.table import Table
from bot.core.values import clean, dumps, to_cell
from bot.sources.factql.failures import error_event, refusal
from bot.sources.wire import MAX_CELLS, UNREADABLE, Reply, count_at, field, list_at, parse, text_at

PARTIAL_ADVICE = "FactQL sends at most 10 rows. To get the rest, narrow the question or run the SQL yourself."
# Seconds to wait for more on a stream that stays open after a `done`, by how many of two signs say that the
# answer is whole: an explanation, and the fields that the last `done` carries.
GRACES = (30.0, 3.0, 1.0)
_GARBLED = Interrupted("Part of FactQL's answer could not be read. Retry to ask again.", "unreadable event")
_EMPTY = Failed(
    Fault.TRANSIENT, "FactQL finished without an answer. Retry, or ask another way.", "empty answer"
)


class Reading:
    """One answer as it arrives."""

    def __init__(self, session_id: str | None) -> None:
        self._continued = session_id
        self._session_id: str | None = None
        self._explanation = ""
        self._clarification = ""
        self._has_sql = False
        self._has_rows = False
        self._done = False
        self._last_done = False
        self._failure: Ending | None = None

    @property
    def grace(self) -> float | None:
        if self._failure:
            return GRACES[-1]
        return GRACES[self._signs] if self._done else None

    @property
    def _signs(self) -> int:
        return bool(self._explanation or self._clarification) + self._last_done

    def whole(self, reply: Reply) -> list[Event]:
        """A 200 that is JSON has the shape of `POST /query`."""
        body, result = reply.body, text_at(reply.body, "result")
        if reply.status != 200 or result not in ("success", "needs_clarification", "error"):
            return [refusal(reply)]
        if result == "error":
            return [error_event(body)]
        events = [*self._take("done", body), *self._take("sql", body)]
        if isinstance(rows := field(body, "data"), dict):
            events += self._take("result", {"total_rows": field(body, "total_rows"), **rows})
        events += self._take("explanation", {"text": text_at(body, "explanation", "answer")})
        return [*events, *self.end(None)]

    def read(self, name: str, data: str) -> Iterator[Event]:
        return self._take(name, parse(data))

    def _take(self, name: str, data: Any) -> Iterator[Event]:
        named = text_at(data, "session_id") if name in ("session", "done") else ""
        session_id = named or self._session_id or self._continued
        if session_id and session_id != self._session_id:
            self._session_id = session_id
            yield ChatOpened(session_id)
        self._clarification = text_at(data, "clarification_request") or self._clarification
        if self._failure:
            return
        match name:
            case "sql" | "result" | "explanation" if data is UNREADABLE:
                self._failure = _GARBLED
            case "status" if message := text_at(data, "message"):
                yield Status(message)
            case "sql" if sql := text_at(data, "sql"):
                self._has_sql = True
                yield Query(sql)
            case "result" if table := _table(data):
                self._has_rows = True
                yield Rows((table,))
            case "result":
                self._failure = _GARBLED
            case "explanation" if isinstance(
                text := data if isinstance(data, str) else field(data, "text"), str
            ):
                text = clean(text)
                self._explanation = text if text.startswith(self._explanation) else self._explanation + text
                yield Explanation(self._explanation)
            case "error":
                self._failure = error_event(data)
            case "done":
                self._done = True
                self._last_done |= bool(named) and field(data, "duration_ms") is not None

    def end(self, broken: Interrupted | None) -> Iterator[Event]:
        if self._clarification and (self._failure or not self._has_rows):
            yield Declined(self._clarification, getattr(self._failure, "suggestions", ()), wants_reply=True)
        elif self._failure:
            yield self._failure
        elif not self._done or (broken and not self._last_done):
            yield broken or Interrupted(cause="the stream closed without done")
        elif not (self._has_sql or self._has_rows or self._explanation.strip()):
            yield _EMPTY
        elif not (self._has_sql or self._has_rows) and self._explanation.rstrip("*_ \r\n").endswith(
            ("?", "？")
        ):
            yield Declined(self._explanation.strip(), (), wants_reply=True)
        else:
            if self._clarification not in self._explanation:
                yield Explanation(f"{self._explanation}\n\n{self._clarification}".strip())
            yield Answered()


def _table(data: Any) -> Table | None:
    if not isinstance(data, dict):
        return None
    names = [_name(column) for column in list_at(data, "columns")]
    rows = [_row(row, names) for row in list_at(data, "rows")]
    width = max(map(len, [names, *rows]))
    if width * len(rows) > MAX_CELLS:
        return None
    return Table(
        columns=(*names, *[""] * (width - len(names))),
        rows=tuple((*map(to_cell, row), *[None] * (width - len(row))) for row in rows),
        total_rows=max(count_at(data, "total_rows") or 0, len(rows)),
        truncated=data.get("truncated") is True,
        partial_advice=PARTIAL_ADVICE,
    )


def _name(column: Any) -> str:
    return "" if column is None else clean(column if isinstance(column, str) else dumps(column))


def _row(row: Any, names: list[str]) -> list[Any]:
    if isinstance(row, dict) and list(row) == names:
        return list(row.values())
    return row if isinstance(row, list) else [row]
