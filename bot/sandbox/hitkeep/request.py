"""An Ask AI request's body, checked and trimmed as HitKeep does."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import dropwhile
from typing import Any

from bot.sandbox.hitkeep.wire import Refusal, has_shape, read_object

_FIELDS = {"query": str, "history": list, "from": str, "to": str, "filters": list, "route": str}
_ITEM_FIELDS = {"history": {"role": str, "content": str}, "filters": {"type": str, "value": str}}
_FILTER_TYPES = re.findall(
    r"\w+",
    """path hostname referrer referrer_host device country city provider asn browser language
    utm_campaign utm_content utm_medium utm_source utm_term qr_code_id""",
)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?")
_LONGEST_BODY, _LONGEST_QUERY, _LONGEST_TURN, _TURNS = 65536, 2000, 1200, 8
_LONGEST_RANGE = timedelta(days=366)
_DAY, _INSTANT = timedelta(days=1), timedelta(microseconds=1)


@dataclass(frozen=True)
class Ask:
    query: str
    history: list[dict[str, str]]
    start: date
    end: date
    start_given: bool
    filters: tuple[tuple[str, str], ...]


def read_ask(raw: bytes, first_day: date, last_day: date, *, reworked: bool) -> Ask:
    body = read_object(raw, limit=_LONGEST_BODY, fields=_FIELDS, closed=False)
    if body is None or not all(
        has_shape(item, fields) for name, fields in _ITEM_FIELDS.items() for item in body.get(name, ())
    ):
        raise Refusal(400, "invalid request body")
    query = body.get("query", "").strip()
    if not query:
        raise Refusal(400, "query is required")
    if len(query.encode()) > _LONGEST_QUERY:
        raise Refusal(400, "query is too long")
    given_start, given_end = body.get("from", "").strip(), body.get("to", "").strip()
    start, end = _range(given_start, given_end, first_day, last_day)
    filters = tuple(map(_filter, body.get("filters", ())))
    return Ask(query, _history(body.get("history", []), reworked), start, end, bool(given_start), filters)


def _range(given_start: str, given_end: str, first_day: date, last_day: date) -> tuple[date, date]:
    try:
        start = _moment(given_start or str(first_day), if_date_add=timedelta())
        end = _moment(given_end or str(last_day), if_date_add=_DAY)
    except (ValueError, OverflowError):
        raise Refusal(400, "Invalid date range") from None
    if start >= end:
        raise Refusal(400, "Invalid date range")
    if end - start > _LONGEST_RANGE:
        if given_start and given_end:
            raise Refusal(400, "Date range is too large")
        start = end - _LONGEST_RANGE
    return start.date(), (end - _INSTANT).date()


def _moment(text: str, *, if_date_add: timedelta) -> datetime:
    if not (found := _MOMENT.fullmatch(text)):
        raise ValueError(text)
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if found[1] else moment.replace(tzinfo=UTC) + if_date_add


def _filter(item: dict[str, Any]) -> tuple[str, str]:
    kind, value = _text(item, "type").lower(), _text(item, "value")
    if not kind or not value:
        raise Refusal(400, "filter type and value are required together")
    if kind not in _FILTER_TYPES:
        raise Refusal(400, "invalid filter type")
    return kind, value


def _history(items: list[dict[str, Any]], reworked: bool) -> list[dict[str, str]]:
    turns = [
        {"role": item["role"], "content": content.encode()[:_LONGEST_TURN].decode(errors="replace")}
        for item in items[-_TURNS:]
        if item.get("role") in ("user", "assistant") and (content := _text(item, "content"))
    ]
    return list(dropwhile(lambda turn: reworked and turn["role"] == "assistant", turns))


def _text(item: dict[str, Any], name: str) -> str:
    return str(item.get(name) or "").strip()
