"""From a question, and the one before it, to what is being asked."""

import re
from dataclasses import dataclass, replace
from datetime import date

from bot.sandbox.factql.periods import UNITS, Period, read_period
from bot.sandbox.factql.shop import COUNTRIES, CUSTOMERS, PRODUCTS
from bot.sandbox.phrases import Reader, words

_MEASURES = {
    "average_order": r"(?:average|avg|mean) (?:order|basket|spend)s?(?: value| size)?|aov",
    "units": r"(?:units|items|quantity)(?: sold)?",
    "revenue": r"revenues?|sales|spend(?:ing)?|spent|turnover|income",
    "orders": r"orders?(?: count| placed)?",
}
_GROUPS = {
    "customer": "customers?|clients?|buyers?",
    "product": "products?",
    "category": "category|categories",
    "region": "regions?",
    "country": "country|countries",
    "day": "days?|daily|date",
    **{unit: f"{unit}s?|{unit}ly" for unit in UNITS[1:]},
}
_VALUES = {
    **{words(name): ("customer", name) for name in CUSTOMERS},
    **{words(name): ("product", name) for name in PRODUCTS},
    **{words(category): ("category", category) for category, _ in PRODUCTS.values()},
    **{words(region): ("region", region) for region in COUNTRIES.values()},
    **{words(country): ("country", country) for country in COUNTRIES},
    "uk": ("country", "United Kingdom"),
    "usa": ("country", "United States"),
    "the us": ("country", "United States"),
}
_VALUE = f"({'|'.join(_VALUES)})s?"
_ABOUT_GOODS = {"product", "category"}
_VAGUE = "doing|going|numbers|figures|things|business|performance|performing|stats|data|update|overview"
_ACCOUNT = re.compile(r"\s*Earlier in this conversation:(.*)\n\nNew question:(.*)", re.DOTALL)
_EARLIER_QUESTION = re.compile(r"\n\nQ: (.*?)(?=\nSQL: |\nA: |\n\nQ: |\Z)", re.DOTALL)


@dataclass(frozen=True)
class Intent:
    """Without a measure it is too vague to answer, and waits for the reply that gives one."""

    measure: str | None = None
    groups: tuple[str, ...] = ()
    period: Period | None = None
    filters: tuple[tuple[str, str], ...] = ()
    top: int | None = None
    lowest_first: bool = False


def split_account(query: str) -> tuple[list[str], str]:
    """The questions in an account of earlier turns, if the query has one, and the new question."""
    found = _ACCOUNT.fullmatch(query.replace("\r\n", "\n"))
    return (_EARLIER_QUESTION.findall(found[1]), found[2]) if found else ([], query)


def understand(question: str, before: Intent, today: date) -> Intent | None:
    """None when the question is beyond the grammar."""
    reader = Reader(question)
    continues = reader.take("^and|^now|^but|(?:what|how) about|same|instead")
    all_time = reader.take("all time|ever|overall")
    period = read_period(reader, today, before.period)
    filters = _read_filters(reader)
    rank = reader.take(
        r"(?:top|best|biggest|largest|(bottom|worst|smallest))(?: ([1-9]\d{0,3}))?(?: selling)?"
    )
    measure = "customers" if reader.take("(?:how many|number of) customers") else None
    measure = measure or next((name for name, phrase in _MEASURES.items() if reader.take(phrase)), None)
    groups = tuple(name for name, phrase in _GROUPS.items() if reader.take(phrase))
    vague = reader.take(_VAGUE)
    if not reader.understood() or len(groups) > 2:
        return None
    if not (measure or groups or period or filters or rank or all_time):
        return before if continues and not vague else Intent()

    stands_alone = before.measure and not continues and (measure or (rank and groups))
    intent = Intent() if stands_alone else before
    if groups:
        # Time comes first, as the axis that the other grouping is spread along.
        ordered = tuple(sorted(groups, key=lambda name: name not in UNITS))
        intent = replace(intent, groups=ordered, top=None, lowest_first=False)
    if rank:
        intent = replace(intent, top=int(rank[2] or 5), lowest_first=bool(rank[1]))
    replaced = {dimension in _ABOUT_GOODS for dimension, _ in filters}
    kept = tuple(pair for pair in intent.filters if (pair[0] in _ABOUT_GOODS) not in replaced)
    return replace(
        intent,
        measure=measure or intent.measure or ("revenue" if rank and groups else None),
        period=None if all_time else period or intent.period,
        filters=kept + filters,
    )


def _read_filters(reader: Reader) -> tuple[tuple[str, str], ...]:
    filters = []
    while found := reader.take(_VALUE):
        filters.append(_VALUES[found[1]])
    return tuple(dict.fromkeys(filters))
