"""A year of made-up traffic for each site. In its last week, sign-ups from phones all but stop."""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

DAYS = 365
PAGES = {
    "shop.example.org": ("/", "/pricing", "/products", "/signup", "/cart", "/help"),
    "blog.example.org": ("/", "/posts/hello", "/posts/ten-tips", "/archive", "/about", "/pricing"),
}
COUNTRIES = {
    "US": ("United States", "Chicago", "en"),
    "DE": ("Germany", "Berlin", "de"),
    "GB": ("United Kingdom", "Leeds", "en"),
    "PT": ("Portugal", "Lisbon", "pt"),
    "FR": ("France", "Lyon", "fr"),
    "JP": ("Japan", "Osaka", "ja"),
}
DEVICES = ("desktop", "mobile")
_BROWSERS = ("Chrome", "Safari", "Firefox")
_REFERRERS = ("search.example.com", "news.example.net", "social.example.com", "mail.example.net")
_DIP_DAYS = 7


@dataclass(frozen=True)
class Segment:
    """Visitors who are alike in every trait, with each metric's count for each day."""

    traits: dict[str, str]
    counts: dict[str, list[int]]


@dataclass(frozen=True)
class Traffic:
    first_day: date
    last_day: date
    segments: Sequence[Segment]

    def where(self, filters: Sequence[tuple[str, str]]) -> "Traffic":
        matching = [
            segment
            for segment in self.segments
            if all(segment.traits.get(kind, "").lower() == value.lower() for kind, value in filters)
        ]
        return Traffic(self.first_day, self.last_day, matching)

    def total(self, metric: str, start: date, end: date) -> int:
        return sum(self.by("hostname", metric, start, end).values())

    def by(self, trait: str, metric: str, start: date, end: date) -> dict[str, int]:
        """Totals from `start` to `end` inclusive, largest first."""
        days = slice(max((start - self.first_day).days, 0), max((end - self.first_day).days + 1, 0))
        totals: dict[str, int] = {}
        for segment in self.segments:
            value = segment.traits[trait]
            totals[value] = totals.get(value, 0) + sum(segment.counts[metric][days])
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))

    def daily(self, metric: str, start: date, end: date) -> dict[date, int]:
        start, end = max(start, self.first_day), min(end, self.last_day)
        offset, length = (start - self.first_day).days, max((end - start).days + 1, 0)
        columns = zip(*(one.counts[metric][offset : offset + length] for one in self.segments), strict=True)
        return {start + timedelta(days=n): sum(column) for n, column in enumerate(columns)}


@functools.lru_cache(maxsize=8)
def traffic(domain: str, today: date) -> Traffic:
    dice = random.Random(domain)
    first_day = today - timedelta(days=DAYS - 1)
    levels = [
        (0.75 + n / DAYS / 2) * (0.7 if (first_day.weekday() + n) % 7 > 4 else 1) * dice.uniform(0.93, 1.07)
        for n in range(DAYS)
    ]
    segments = []
    combinations = product(enumerate(PAGES[domain]), enumerate(COUNTRIES), DEVICES)
    for (page_rank, path), (country_rank, country), device in combinations:
        referrer = dice.choice(_REFERRERS)
        traits = {
            "hostname": domain,
            "path": path,
            "country": country,
            "city": COUNTRIES[country][1],
            "language": COUNTRIES[country][2],
            "device": device,
            "browser": dice.choice(_BROWSERS),
            "referrer": f"https://{referrer}/",
            "referrer_host": referrer,
            "utm_source": referrer.partition(".")[0],
        }
        size = dice.uniform(400, 500) / (page_rank + 2) / (country_rank + 2)
        depth = dice.uniform(1.6, 2.8)
        visits = [int(size * level + 3 * dice.random()) for level in levels]
        dip_starts = DAYS - _DIP_DAYS if device == "mobile" else DAYS
        counts = {
            "visits": visits,
            "pageviews": [int(count * depth) for count in visits],
            "signups": [
                int(count * (0.04 if n < dip_starts else 0.005) + dice.random())
                for n, count in enumerate(visits)
            ],
        }
        segments.append(Segment(traits, counts))
    return Traffic(first_day, today, segments)
