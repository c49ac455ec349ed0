"""`from:`, `to:`, `site:` and filters in the text of a question."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from bot.core.events import Failed, Fault
from bot.sources.source import SourceError
from bot.sources.wire import shorten

DATES = ("from", "to")
FILTERS = (
    *("path", "hostname", "referrer", "referrer_host", "device", "country", "city", "provider", "asn"),
    *("browser", "language", "utm_campaign", "utm_content", "utm_medium", "utm_source", "utm_term"),
    "qr_code_id",
)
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
    if "from" in options and "to" in options and options["from"] > options["to"]:
        raise bad_question(
            f"from:{options['from']} is after to:{options['to']}. Change one, or clear it as in to:all."
        )
    return Parsed(rest, site, options)


def bad_question(message: str) -> SourceError:
    return SourceError(Failed(Fault.QUESTION, message, "refused before the call"))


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
