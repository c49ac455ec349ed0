from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.sandbox.factql.answers import answer
from bot.sandbox.factql.grammar import Intent, understand
from bot.sandbox.factql.shop import Shop

TODAY = date(2027, 3, 31)  # a Wednesday, and a day that the month before lacks


def meaning(*questions):
    intent = Intent()
    for question in questions:
        intent = understand(question, intent, TODAY)
    return intent


@pytest.mark.parametrize(
    ("questions", "first", "last"),
    [
        (["today"], "2027-03-31", "2027-03-31"),
        (["yesterday", "and the day before?"], "2027-03-29", "2027-03-29"),
        (["this week"], "2027-03-29", "2027-03-31"),
        (["last week"], "2027-03-22", "2027-03-28"),
        (["last seven days"], "2027-03-25", "2027-03-31"),
        (["last month"], "2027-02-01", "2027-02-28"),
        (["last month", "and the month before?", "and the month before?"], "2026-12-01", "2026-12-31"),
        (["last quarter"], "2026-10-01", "2026-12-31"),
        (["last year"], "2026-01-01", "2026-12-31"),
        (["in November", "and the month after?"], "2026-12-01", "2026-12-31"),
        (["Q2 2026"], "2026-04-01", "2026-06-30"),
        (["in 2026", "all time"], "2025-03-31", "2027-03-31"),
    ],
)
def test_a_period_selects_its_days(questions, first, last):
    shop = Shop(TODAY)
    [[cents]] = shop.query(
        f"SELECT SUM(total_cents) FROM orders WHERE ordered_on BETWEEN '{first}' AND '{last}'"
    )
    assert answer(meaning("revenue", *questions), shop).rows == [[Decimal(cents) / 100]]


def test_top_customers_match_a_sum_made_without_sql():
    shop, spent = Shop(TODAY), Counter()
    customers = {
        key: (name, region) for key, name, region in shop.query("SELECT id, name, region FROM customers")
    }
    for customer, cents in shop.query("SELECT customer_id, total_cents FROM orders"):
        name, region = customers[customer]
        spent[name] += Decimal(cents) / 100 if region == "EMEA" else 0
    rows = answer(meaning("Top 5 customers by spend", "EMEA only"), shop).rows
    assert rows == [list(pair) for pair in spent.most_common(5)]


@pytest.mark.parametrize(
    ("questions", "alone"),
    [
        (["  TOP five\r\nCustomers, by “spend”!? [q17]"], "top 5 customers by revenue"),
        (["What’s our revenue per region?"], "revenue by region"),
        (["revenue by region", "EMEA only", "same for Germany"], "revenue by region in Germany"),
        (["revenue by region", "EMEA only", "and by month?"], "monthly revenue in EMEA"),
        (["top 5 customers last month", "and orders?"], "top 5 customers by orders last month"),
        (["top 5 customers in Japan", "top 3"], "top 3 customers in Japan"),
        (["top 5 customers in Japan", "how many orders today"], "orders today"),
        (["revenue in Japan", "only monitors"], "revenue in Japan for monitors"),
    ],
)
def test_a_conversation_means_the_same_as_one_whole_question(questions, alone):
    assert meaning(alone).measure
    assert meaning(*questions) == meaning(alone)


@pytest.mark.parametrize("question", ["revenue in Atlantis", "profit by region", "orders > 500", "売上"])
def test_one_unknown_word_is_a_decline_and_not_a_guess(question):
    assert meaning(question) is None


def test_two_groupings_fit_inline_with_time_first():
    found = answer(meaning("revenue by region and month"), Shop(TODAY))
    assert (found.columns, len(found.rows)) == (["month", "region", "revenue"], 9)


def test_a_day_later_the_same_sql_gives_new_figures():
    shop = Shop(TODAY)
    before = answer(meaning("orders today"), shop)
    shop.advance_day()
    after = answer(understand("orders today", Intent(), shop.today), shop)
    assert after.sql == before.sql
    assert after.rows != before.rows
    assert after.rows == Shop(shop.today).query(after.sql)
    assert Shop(TODAY).query(before.sql) == before.rows


PHRASES = [
    *("revenue", "orders", "units", "average order", "how many customers", "top 3", "bottom", "and"),
    *("by day", "by week", "by quarter", "by year", "by customer", "by category", "by country"),
    *("today", "last 999 years", "the week before", "in 2001", "the year after", "May"),
    *("Japan", "Brazil", "EMEA", "Stapler", "Sample Anvils"),
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PHRASES), max_size=4).map(" ".join), max_size=3))
def test_whatever_is_understood_runs_and_is_exact_to_the_cent(questions):
    intent = meaning("revenue")
    for question in questions:
        found = understand(question, intent, TODAY)
        intent = found if found and found.measure else intent
    found = answer(intent, Shop(TODAY))
    assert found.columns == [*intent.groups, intent.measure]
    assert all(row[-1].as_tuple().exponent == -2 for row in found.rows if isinstance(row[-1], Decimal))
