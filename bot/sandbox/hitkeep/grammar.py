"""From a question and its history to what is being asked."""

from dataclasses import dataclass
from datetime import date, timedelta

from bot.sandbox.hitkeep.request import Ask
from bot.sandbox.hitkeep.traffic import COUNTRIES, DEVICES
from bot.sandbox.phrases import Reader, words

_METRICS = {
    "signups": "sign ?ups?|registrations?|conversions?",
    "pageviews": "page ?views?|views",
    "visits": "visits?|visitors?|traffic|sessions?",
}
_VIEWS = {
    "why": "why|dip(?:ped)?|drop(?:ped)?|fall|fell|changed?|happened",
    "day": "days?|daily|over time|trend",
    "week": "weeks?|weekly",
    "month": "months?|monthly",
    "path": "pages?|paths?",
    "country": "country|countries",
    "city": "city|cities",
    "device": "devices?",
    "browser": "browsers?",
    "referrer_host": "referrers?|sources?",
    "total": "overview|summary|doing|export",
}
_VALUES = {
    **{words(name): ("country", code) for code, (name, _, _) in COUNTRIES.items()},
    **{device: ("device", device) for device in DEVICES},
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "quarter": 90, "year": 365}


@dataclass(frozen=True)
class Intent:
    """`view` is "total", "why", a unit of time, or a trait to break the metric down by."""

    metric: str | None = None
    view: str = "total"
    days: tuple[date, date] | None = None
    filters: tuple[tuple[str, str], ...] = ()
    top: int | None = None


def understand(ask: Ask, today: date) -> Intent | None:
    """None when the question is beyond the grammar, or follows up on nothing."""
    before = None
    for turn in ask.history:
        if turn["role"] == "user":
            before = _read(turn["content"], before, today) or before
    return _read(ask.query, before, today)


def _read(question: str, before: Intent | None, today: date) -> Intent | None:
    reader = Reader(question)
    continues = reader.take("^and|^now|^but|(?:what|how) about|same|instead")
    days = _read_days(reader, before, today)
    filters = tuple(pair for phrase, pair in _VALUES.items() if reader.take(phrase))
    rank = reader.take(r"(?:top|best|most (?:popular|visited|viewed))(?: ([1-9]\d?))?")
    metric = next((name for name, phrase in _METRICS.items() if reader.take(phrase)), None)
    views = []
    for name, phrase in _VIEWS.items():
        while reader.take(phrase):
            views.append(name)
    reader.take("site|website")
    if not reader.understood() or not (metric or views or (before and (days or filters or rank))):
        return None

    stands_alone = not continues and (metric or (rank and views))
    base = Intent() if before is None or stands_alone else before
    return Intent(
        metric=metric or base.metric,
        view=views[0] if views else base.view,
        days=days or base.days,
        filters=tuple((dict(base.filters) | dict(filters)).items()),
        top=int(rank[1]) if rank and rank[1] else None if views else base.top,
    )


def _read_days(reader: Reader, before: Intent | None, today: date) -> tuple[date, date] | None:
    """Weeks and months are the latest 7 and 30 days, as on an analytics dashboard."""
    units = "|".join(_DAYS_IN)
    if found := reader.take(rf"(?:last|past|this) (?:([1-9]\d{{0,2}}) )?({units})s?"):
        end, length = today, int(found[1] or 1) * _DAYS_IN[found[2]]
    elif found := reader.take(f"({units}) before"):
        length = _DAYS_IN[found[1]]
        end = before.days[0] - timedelta(days=1) if before and before.days else today - timedelta(days=length)
    elif found := reader.take("(today)|yesterday"):
        end, length = today - timedelta(days=not found[1]), 1
    else:
        return None
    return end - timedelta(days=min(length, 366) - 1), end
