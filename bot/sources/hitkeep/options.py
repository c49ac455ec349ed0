"""`from:`, `to:`, `site:` and filters in the text of a question."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime

from bot.core.events import Failed, Fault
from bot.sources.source import SourceError
from bot.sources.wire import shorten

DATES = ("from", "to")
FILTERS = (
    *("path", "hostname", "referrer", "referrer_host", "device", "country", "city", "provider", "asn"),
    *("browser", "language", "utm_campaign", "utm_content", "utm_medium", "utm_source", "utm_term"),
    "qr_code_id",
)
MAX_DAYS = 366
_CLEARS = ("all", "any")
_DATE = r"([0-9]{4})[-‐‑–/.]([0-9]{1,2})[-‐‑–/.]([0-9]{1,2})"
_CLOSERS = {"(": ")", "`": "`", "*": "*", "_": "_"}
# A space after the colon makes it prose ("by country: which is best?"), unless a date or a domain follows.
_OPTION = re.compile(
    rf"""(?<!\S)(?P<opener>[(`*_]?)
    (?: (?P<key>(?a:{"|".join((*DATES, "site", *FILTERS))}))[:：](?!//)
      | (?P<date_key>from|to)[:：]\s+(?={_DATE})
      | (?P<site_key>(?a:site))[:：]\s+(?=[\w-]++\.[^\W\d]{{2}}) )
    (?: ["“”„](?P<double>[^"“”\n]{{0,500}})["“”]
      | ['‘’](?P<single>[^\n]{{0,500}}?)['’](?!\w)
      | (?=\S) )
    (?P<rest>\S*)[^\S\n]*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Parsed:
    text: str
    site: str | None
    options: dict[str, str]


def take_options(text: str, inherited: Mapping[str, str]) -> Parsed:
    """Raises `SourceError` for an option that can't be sent."""
    given: dict[str, str] = {}

    def take(found: re.Match[str]) -> str:
        key = (found["key"] or found["date_key"] or found["site_key"]).lower()
        quoted = found["double"] if found["double"] is not None else found["single"]
        bare = found["rest"].rstrip(",;.?!…")
        punctuation = found["rest"][len(bare) :].lstrip(",;")
        bare = bare.removesuffix(_CLOSERS.get(found["opener"], ""))
        if quoted is None and not bare.strip("*_`"):
            return found[0]
        if quoted is None and bare[0] in '"“”„':
            raise bad_question(f"The value of {key}: has no closing quotation mark.")
        value = quoted.strip() if quoted is not None else "" if bare.lower() in _CLEARS else bare
        value = _checked(key, value) if value else ""
        if given.setdefault(key, value) != value:
            raise bad_question(f"{key}: takes one value. To compare several, name them in words instead.")
        # NUL marks where the space before a sentence's closing mark is to go.
        return f"\0{punctuation} " if punctuation else ""

    rest = "".join(part.rstrip() for part in _OPTION.sub(take, text).split("\0")).strip()
    site = given.pop("site", None) or None
    merged = {**inherited, **given}
    options = {key: merged[key] for key in (*DATES, *FILTERS) if merged.get(key)}
    if "from" in options and "to" in options:
        _check_period(options["from"], options["to"])
    return Parsed(rest, site, options)


def may_be_cut(options: Mapping[str, str]) -> bool:
    """With no `to`, HitKeep moves an early `from` forward, and does not say so."""
    today = datetime.now(UTC).date().isoformat()
    return "to" not in options and _days(options.get("from", today), today) > MAX_DAYS


def bad_question(message: str) -> SourceError:
    return SourceError(Failed(Fault.QUESTION, message, "refused before the call"))


def _days(first: str, last: str) -> int:
    return (date.fromisoformat(last) - date.fromisoformat(first)).days + 1


def _check_period(first: str, last: str) -> None:
    if (days := _days(first, last)) < 1:
        raise bad_question(f"from:{first} is after to:{last}. Change one, or clear it as in to:all.")
    if days > MAX_DAYS:
        raise bad_question(
            f"from:{first} to:{last} is {days:,} days, and HitKeep takes {MAX_DAYS}. Move them closer."
        )


def _checked(key: str, value: str) -> str:
    if key in DATES:
        if parts := re.fullmatch(_DATE, value):
            with suppress(ValueError):
                return date(*map(int, parts.groups())).isoformat()
        raise bad_question(f"“{shorten(value, 40)}” is not a date. Write it as {key}:YYYY-MM-DD.")
    if key == "country":
        if not re.fullmatch("[A-Za-z]{2}", value):
            raise bad_question("country: takes a two-letter code, as in country:PT.")
        return value.upper()
    if key == "path":
        return "/" + re.sub("^https?://[^/]*", "", value).removeprefix("/")
    return value
