import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.alerts import Rule, When, judge
from bot.core.answer import Answer, Outcome
from bot.core.comparing import compare
from bot.core.table import Table
from bot.core.values import loads

ABOVE = Rule(When.ABOVE, "refunds", "100")


def run(rows, columns="region Refunds", total=None, sql="SELECT 1"):
    cells = tuple(map(tuple, loads(rows)))
    return Answer(
        Outcome.ANSWERED, sql=sql, tables=(Table(tuple(columns.split()), cells, total or len(cells)),)
    )


HIGH, LOW = run('[["EMEA", 100.01], ["APAC", 3]]'), run('[["EMEA", 100.00], ["APAC", null]]')
GAPS = [
    (run('[["EMEA", 1]]', "region returns"), "no column named refunds"),
    (run("[]"), "empty"),
    (Answer(Outcome.ANSWERED), "empty"),
    (run('[["EMEA", null]]'), "no values"),
    (run('[["EMEA", 1], ["APAC", "$1,200"]]'), "not numbers"),
    (run('[["EMEA", NaN]]'), "not numbers"),
    (run('[["EMEA", 1]]', total=140), "only part"),
]


def test_always_and_changed():
    same, other = compare(LOW, LOW), compare(LOW, HIGH)
    assert judge(Rule(When.ALWAYS), "", LOW, same).post
    posts = [judge(Rule(When.CHANGED), "", LOW, changes).post for changes in (None, same, other)]
    assert posts == [True, False, True]


def test_the_owner_learns_once_that_an_answer_without_rows_can_show_no_change():
    rule, words = Rule(When.CHANGED), Answer(Outcome.ANSWERED, explanation="Visits came to 5.")
    first = judge(rule, "", words, compare(words, words))
    assert not first.post and "no rows to compare" in first.tell_owner
    assert judge(rule, first.state, words, compare(words, words)).tell_owner == ""
    assert judge(rule, first.state, LOW, compare(words, LOW)).post
    assert judge(rule, "", run("[]"), compare(run("[]"), run("[]"))).tell_owner == ""


def test_describe():
    assert Rule(When.ALWAYS).describe() == "Posts every time"
    assert Rule(When.CHANGED).describe() == "Posts when the result changes"
    assert ABOVE.describe() == "Posts when refunds goes above 100"


def test_an_alert_names_the_row_and_then_recovers():
    fired = judge(ABOVE, "", HIGH, None)
    assert fired.headline == "Alert: refunds is above 100: EMEA (100.01)."
    recovered = judge(ABOVE, fired.state, LOW, None)
    assert recovered.headline == "Alert over: refunds is no longer above 100: EMEA (100.00)."


def test_the_furthest_rows_are_named_and_numeric_text_counts():
    answer = run('[["a", -1], ["b", " -9.50"], ["c", -2], ["d", -3], ["e", 0]]')
    headline = judge(Rule(When.BELOW, "REFUNDS", "0"), "", answer, None).headline
    assert headline == "Alert: REFUNDS is below 0: b (-9.50), d (-3), c (-2) and 1 more."


def test_the_last_of_many_digits_decides():
    figure = "100." + "0" * 40 + "1"
    assert figure in judge(ABOVE, "", run(f"[[{figure}]]", "refunds"), None).headline


def test_a_crossing_is_seen_in_any_table_even_a_partial_one():
    answer = Answer(tables=LOW.tables + run('[["LATAM", 101]]', total=140).tables)
    assert judge(ABOVE, "", answer, None).headline.endswith("LATAM (101). Only part of the result was seen.")


def test_a_changed_query_is_judged_and_mentioned():
    answer = run('[["EMEA", 101]]', sql="SELECT 2")
    assert "query changed" in judge(ABOVE, "", answer, compare(LOW, answer)).headline


@pytest.mark.parametrize(("answer", "reason"), GAPS)
def test_the_owner_learns_why_it_cannot_be_judged(answer, reason):
    verdict = judge(ABOVE, judge(ABOVE, "", HIGH, None).state, answer, None)
    assert not verdict.post and reason in verdict.tell_owner


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([HIGH, LOW]) | st.sampled_from([answer for answer, _ in GAPS])))
def test_only_real_transitions_are_posted_and_each_gap_is_told_once(answers):
    state, last_judged, in_gap = "", LOW, False
    for answer in answers:
        verdict = judge(ABOVE, state, answer, None)
        judged = answer in (HIGH, LOW)
        assert verdict.post == (judged and answer != last_judged)
        assert bool(verdict.tell_owner) == (not judged and not in_gap)
        state, last_judged, in_gap = str(verdict.state), answer if judged else last_judged, not judged
