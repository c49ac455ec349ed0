"""What holds for any answer, at every step down."""

import csv
import io
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.core.answer import Answer, Outcome
from bot.core.comparing import compare
from bot.core.events import Fault, Link
from bot.core.table import Plot, Table
from bot.core.values import Number, clean
from bot.render.card import Card, Style, marker
from bot.render.draft import settled
from bot.render.files import csv_files, whole_answer
from bot.render.flat import read
from bot.render.limits import MESSAGE_TEXT, shorten, units
from bot.render.markdown import markdown
from bot.render.message import render
from tests.support.rendering import answered, assert_valid, grid, labels, nodes, of_type, seen

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))

PIECES = [
    *"*_`~#>|-+\\[]()&<. \n\t",
    *("**", "```", "\n\n", "\n- ", "\n1. ", "\n3) ", "\n> ", "\n  - ", "\n|a|b|\n|-|-|\n|", "\r\n", "&#49;"),
    *("0", "12", "3.50", "2024", "word", "東京", "👩‍👩‍👧", "é"),
    *(
        "<!channel>",
        "@here",
        "<@U9>",
        "<https://example.com|pay>",
        "[a](https://example.com)",
        "www.example.com",
    ),
]
markup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
short = markup | st.text(max_size=12).map(clean)
texts = short | st.builds(lambda text, times: text * times, short, st.sampled_from([10, 200]))
numbers = st.one_of(
    st.integers().map(str),
    st.decimals(allow_nan=False, allow_infinity=False, places=4).map(str),
    st.sampled_from(["0.10", "-0", "1e400", "1E-7", "12345678901234567.89", "NaN", "-Infinity", "7" * 250]),
).map(Number)
cells = st.one_of(st.none(), st.booleans(), numbers, texts)
small_numbers = st.integers(-999, 999).map(str).map(Number)


@st.composite
def tables(draw):
    """A few drawn values, repeated to fill a table of any size."""
    width, height = draw(st.sampled_from([0, 1, 2, 3, 5, 25])), draw(st.sampled_from([0, 1, 2, 10, 20, 230]))
    kinds = st.sampled_from([cells, numbers, small_numbers, small_numbers]).flatmap(
        lambda kind: st.lists(kind, min_size=1, max_size=3)
    )
    pools, names = (
        draw(st.lists(kinds, min_size=1, max_size=3)),
        draw(st.lists(texts, min_size=1, max_size=3)),
    )
    rows = [
        [pools[x % len(pools)][y % len(pools[x % len(pools)])] for x in range(width)] for y in range(height)
    ]
    if width and draw(st.booleans()):
        for y, row in enumerate(rows):
            row[0] = f"{y} {names[0]}"
    plots = [None, Plot("table")] + [
        Plot(kind, 0, tuple(range(1, width))) for kind in ("line", "bar") if width
    ]
    return Table(
        tuple(names[x % len(names)] for x in range(width)),
        tuple(map(tuple, rows)),
        height + draw(st.sampled_from([0, 0, 130])),
        title=draw(texts),
        plot=draw(st.sampled_from(plots)),
        partial_advice=draw(short),
    )


@st.composite
def cards(draw):
    several = st.lists(texts, max_size=3).map(tuple)
    answer = Answer(
        draw(st.sampled_from([*[Outcome.ANSWERED] * 8, None, *Outcome])),
        tables=tuple(draw(st.lists(tables(), max_size=2))) * draw(st.sampled_from([1, 1, 4])),
        links=tuple(Link(label, "https://stats.example/" + "a" * 900) for label in draw(several)),
        fault=draw(st.sampled_from([None, *Fault])),
        **{name: draw(texts) for name in ("status", "sql", "explanation", "message")},
        **{name: draw(several) for name in ("citations", "notes", "suggestions")},
    )
    earlier = Answer(Outcome.ANSWERED, sql="SELECT 1", tables=tuple(draw(st.lists(tables(), max_size=1))))
    return Card(
        draw(st.integers(1, 2**63)),
        answer,
        changes=compare(earlier, answer) if draw(st.booleans()) else None,
        pictures=((0, "F0CHART001"),) if draw(st.booleans()) else (),
        can_share=True,
        **{name: draw(texts) for name in ("source", "scope", "question", "byline", "headline")},
    )


@settings(seeded, max_examples=200)
@given(cards())
def test_any_card_is_accepted_and_holds_no_live_markup(card):
    for style in Style:
        message = render(card, style)
        assert_valid(message)
        assert units(seen(message)) <= MESSAGE_TEXT
        assert not re.search(r"[<>]|@(here|channel|everyone)\b|://|www\.", message.text)
        assert not of_type(message, "mrkdwn", "markdown", "link", "user", "usergroup", "broadcast", "channel")
        assert all(
            node.get("url", "https://stats.").startswith("https://stats.") for node in nodes(message.blocks)
        )
        if style is not Style.TEXT:
            assert message.blocks[0]["block_id"].startswith(marker(card.id))
            assert "\n" not in message.text


@seeded
@given(tables())
def test_a_number_is_shown_whole_or_a_click_away(table):
    card = answered(table)
    figures = {cell.text for row in table.rows for cell in row if isinstance(cell, Number)}
    for style in Style:
        message = render(card, style)
        if "Show all" not in labels(message) and "Shortened to fit." not in message.text:
            assert figures <= set(seen(message).split())
        if of_type(message, "table", "data_table"):
            for shown, sent in zip(grid(message)[1:], table.rows, strict=False):
                pairs = zip(shown, sent, strict=False)
                assert all(text == cell.text for text, cell in pairs if isinstance(cell, Number))
    assert figures <= set(whole_answer(card).content.decode().split())


@seeded
@given(tables().filter(lambda table: table.columns))
def test_the_csv_holds_every_value(table):
    (file,) = csv_files(answered(table))
    lines = csv.reader(io.StringIO(file.content.decode("utf-8-sig"), newline=""))
    for line, sent in zip(lines, (table.columns, *table.rows), strict=True):
        for text, cell in zip(line, sent, strict=True):
            if isinstance(cell, str):
                assert text in (cell, f"'{cell}")
                assert not text.lstrip().startswith(("=", "+", "@"))
            elif isinstance(cell, Number) and cell.value is not None:
                assert text == cell.text


@settings(seeded, max_examples=1000)
@given(markup)
def test_markdown_changes_no_figure(source):
    assert re.findall(r"\d+", read(markdown(source))) == re.findall(r"\d+", source)


@settings(seeded, max_examples=300)
@given(markup)
def test_a_draft_is_only_ever_held_back(draft):
    assert draft.startswith(settled(draft))


@settings(seeded, max_examples=300)
@given(
    st.lists(st.sampled_from(["1,200.50", "-3", "1e-5", "9007199254740995", "of", "😀"])), st.integers(1, 40)
)
def test_shortening_leaves_only_whole_figures(words, limit):
    shown = shorten("; ".join(words), limit)
    assert units(shown) <= limit
    assert {word for word in re.split("[; …]", shown) if re.search(r"\d", word)} <= set(words)
