"""Words, charts and the tool that was read, all worked out from a site's traffic."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from bot.sandbox.hitkeep.grammar import Intent, understand
from bot.sandbox.hitkeep.request import Ask
from bot.sandbox.hitkeep.traffic import Traffic

_LABELS = {"visits": "Visits", "pageviews": "Pageviews", "signups": "Sign-ups"}
_TRAIT_NAMES = {"path": "page", "referrer_host": "referrer"}
_BUCKETS: dict[str, Callable[[date], str]] = {
    "day": str,
    "week": lambda day: str(day - timedelta(days=day.weekday())),
    "month": lambda day: f"{day:%Y-%m}",
}
_MOST_POINTS, _USUAL_POINTS = 120, 30
_REFUSAL = (
    "I can only answer about this site's visits, pageviews and sign-ups. Try **Why did sign-ups dip?**, "
    "**Pageviews by day**, **Top pages** or **Visits by country**."
)


@dataclass(frozen=True)
class Answer:
    markdown: str
    tool: str | None = None
    charts: list[dict[str, Any]] = field(default_factory=list)
    page: tuple[str, str] = ("Open the dashboard", "/dashboard")


def answer(ask: Ask, site: Traffic) -> Answer:
    intent = understand(ask, site.last_day)
    if intent is None:
        return Answer(_REFUSAL)
    start, end = intent.days or (ask.start, ask.end)
    report = _Report(site, intent, (*ask.filters, *intent.filters), start, end)
    if not report.traffic.total("visits", start, end):
        return Answer(f"No traffic was recorded{report.scope(start, end)}.", "hitkeep_get_site_overview")
    if intent.view == "why":
        return report.change()
    if intent.view in _BUCKETS:
        return report.series(_MOST_POINTS if intent.days or ask.start_given else _USUAL_POINTS)
    return report.total() if intent.view == "total" else report.breakdown()


class _Report:
    def __init__(
        self, site: Traffic, intent: Intent, filters: tuple[tuple[str, str], ...], start: date, end: date
    ) -> None:
        self.traffic = site.where(filters)
        self._intent = intent
        self._filters = filters
        self._start, self._end = max(start, site.first_day), min(end, site.last_day)
        self._metric = intent.metric or {"path": "pageviews", "why": "signups"}.get(intent.view, "visits")
        self._label = _LABELS[self._metric]

    def scope(self, start: date, end: date) -> str:
        narrowed = " and ".join(f"{kind} `{value}`" for kind, value in self._filters)
        days = f" on {start}" if start == end else f" from {start} to {end}"
        return f" for {narrowed}{days}" if narrowed else days

    def total(self) -> Answer:
        count = self.traffic.total(self._metric, self._start, self._end)
        text = f"{self._label}{self.scope(self._start, self._end)} came to **{count:,}**."
        return Answer(text, "hitkeep_get_site_overview")

    def series(self, most_days: int) -> Answer:
        unit, start = self._intent.view, self._start
        if unit == "day":
            start = max(start, self._end - timedelta(days=most_days - 1))
        points: Counter[str] = Counter()
        for day, count in self.traffic.daily(self._metric, start, self._end).items():
            points[_BUCKETS[unit](day)] += count
        [(peak, most)] = points.most_common(1)
        text = (
            f"{self._label}{self.scope(start, self._end)} came to **{points.total():,}**. "
            f"The busiest {unit} was {peak}, with **{most:,}**."
        )
        return Answer(text, "hitkeep_get_site_overview", [self._chart_of("line", unit, points)])

    def breakdown(self) -> Answer:
        trait = self._intent.view
        name = _TRAIT_NAMES.get(trait, trait)
        totals = self.traffic.by(trait, self._metric, self._start, self._end)
        shown = dict(list(totals.items())[: self._intent.top])
        leaders = [f"{n}. `{value}`: **{count:,}**" for n, (value, count) in enumerate(shown.items(), 1)][:3]
        text = "\n".join([f"{self._label} by {name}{self.scope(self._start, self._end)}:\n", *leaders])
        if trait != "path":
            return Answer(text, "hitkeep_get_breakdown", [self._chart_of("bar", name, shown)])
        columns = {metric: self.traffic.by(trait, metric, self._start, self._end) for metric in _LABELS}
        rows = [{name: page} | {metric: columns[metric][page] for metric in _LABELS} for page in shown]
        return Answer(text, "hitkeep_get_breakdown", [_chart("table", "Top pages", name, _LABELS, rows)])

    def change(self) -> Answer:
        """The range's last week, or all of a shorter range, against the same number of days before it."""
        metric, day = self._metric, timedelta(days=1)
        length = min(self._end - self._start + day, 7 * day)
        recent = (self._end - length + day, self._end)
        earlier = (recent[0] - length, recent[0] - day)
        now, then = (self.traffic.by("device", metric, *days) for days in (recent, earlier))
        moved = sum(now.values()) - sum(then.values())
        driver = max(now, key=lambda device: abs(now[device] - then[device]))
        verb = "fell to" if moved < 0 else "rose to" if moved else "stayed at"
        other = "signups" if metric == "visits" else "visits"
        text = (
            f"{self._label}{self.scope(*recent)} {verb} **{sum(now.values()):,}**, "
            f"against {sum(then.values()):,} in the {length.days}-day period before.\n\n"
            f"- **{driver.capitalize()}** moved most, from {then[driver]:,} to {now[driver]:,}.\n"
            f"- {_LABELS[other]} went from {self.traffic.total(other, *earlier):,} "
            f"to {self.traffic.total(other, *recent):,}."
        )
        points = {str(day): n for day, n in self.traffic.daily(metric, earlier[0], self._end).items()}
        rows = [{"device": device, "before": then[device], "after": now[device]} for device in now]
        charts = [
            self._chart_of("line", "day", points),
            _chart("bar", f"{self._label} by device", "device", {"before": "Before", "after": "After"}, rows),
        ]
        return Answer(text, "hitkeep_get_event_breakdown", charts, ("Open goals", "/goals"))

    def _chart_of(self, kind: str, x_key: str, points: dict[str, int]) -> dict[str, Any]:
        rows = [{x_key: x, self._metric: count} for x, count in points.items()]
        return _chart(kind, f"{self._label} by {x_key}", x_key, {self._metric: self._label}, rows)


def _chart(
    kind: str, title: str, x_key: str, series: dict[str, str], rows: list[dict[str, Any]]
) -> dict[str, Any]:
    return {
        "type": kind,
        "title": title,
        "x_key": x_key,
        "series": [{"key": key, "label": label} for key, label in series.items()],
        "rows": [dict(sorted(row.items())) for row in rows],
    }
