from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.answer import Answer
from bot.core.changes import Move
from bot.core.comparing import compare, difference
from bot.core.table import Table
from bot.core.values import Number, loads


def table(rows, columns="region revenue", total=None, title=""):
    cells = tuple(map(tuple, loads(rows)))
    return Table(tuple(columns.split()), cells, total or len(cells), title=title)


def compared(before, after):
    return compare(Answer(tables=tuple(before)), Answer(tables=tuple(after))).tables


def between(before, after):
    (changes,) = compared([before], [after])
    return changes


def test_the_query_is_compared_only_when_both_runs_have_one():
    assert compare(Answer(sql="SELECT 1"), Answer()).query_changed is None
    same = compare(Answer(sql="SELECT 1"), Answer(sql="select  1"))
    assert (same.query_changed, same.query_diff) == (False, "")
    other = compare(Answer(sql="SELECT 1", explanation="a"), Answer(sql="SELECT 2", explanation="b"))
    assert (other.query_changed, other.query_diff, other.changed) == (True, "- SELECT 1\n+ SELECT 2", False)


def test_moved_new_and_gone_rows_are_named():
    changes = between(table('[["a", 0.3], ["b", 2], ["c", 3]]'), table('[["d", 4], ["b", 2], ["a", 0.1]]'))
    assert changes.moves == (Move(("a",), "revenue", Number("0.3"), Number("0.1"), Number("-0.2")),)
    assert (changes.new_rows, changes.gone_rows) == ((("d",),), (("c",),))


def test_a_single_value_moves_even_from_null():
    changes = between(table("[[null]]", "orders"), table("[[5]]", "orders"))
    assert changes.moves == (Move((), "orders", None, Number("5"), None),)


def test_years_match_rows_and_do_not_move():
    changes = between(table("[[2026, 1]]", "year n"), table("[[2027, 1]]", "year n"))
    assert (changes.moves, changes.new_rows) == ((), ((Number("2027"),),))


def test_trailing_zeros_and_order_are_no_change():
    after = table('[[2e0, "b"], [1.00, "a"]]', "Revenue region")
    changes = between(table('[["a", 1.0], ["b", 2]]'), after)
    assert changes.matched and not changes.changed


@pytest.mark.parametrize(("a", "b"), [("1", "true"), ("0", "false"), ("1", '"1"'), ("null", '""')])
def test_values_of_different_kinds_differ(a, b):
    assert between(table(f"[[{a}]]", "x"), table(f"[[{b}]]", "x")).changed


@pytest.mark.parametrize("after", [table('[["a", 2], ["a", 3]]'), table('[["a", 2]]', "region profit")])
def test_rows_that_cannot_be_paired_claim_nothing(after):
    changes = between(table('[["a", 1]]'), after)
    assert changes.changed and not changes.matched
    assert changes.moves == changes.new_rows == changes.gone_rows == ()


@pytest.mark.parametrize(
    ("total_before", "total_after", "new", "gone"),
    [(9, 9, (), ()), (2, 9, (("c",),), ()), (9, 2, (), (("b",),))],
)
def test_a_row_missing_from_part_of_a_result_is_not_new_or_gone(total_before, total_after, new, gone):
    before = table('[["a", 1], ["b", 1]]', total=total_before)
    changes = between(before, table('[["a", 2], ["c", 1]]', total=total_after))
    assert (changes.partial, len(changes.moves), changes.new_rows, changes.gone_rows) == (True, 1, new, gone)


def test_a_new_total_alone_is_a_change():
    assert between(table('[["a", 1]]', total=140), table('[["a", 1]]', total=141)).changed


def test_tables_are_paired_despite_new_titles_and_order():
    before = [table('[["/", 1]]', title="Top pages"), table('[["PT", 5]]', title="Countries")]
    after = [table('[["PT", 7]]', title="By country"), table('[["/", 1]]', title="Pages")]
    countries, pages = compared(before, after)
    assert (countries.title, countries.moves[0].difference) == ("By country", Number("2"))
    assert not pages.changed


def test_look_alike_tables_are_paired_by_title_or_not_at_all():
    before = [table('[["Mon", 1]]', title="Visits"), table('[["Mon", 50]]', title="Views")]
    titled = [table('[["Mon", 51]]', title="views"), table('[["Mon", 2]]', title="Visits")]
    assert [changes.moves[0].difference for changes in compared(before, titled)] == [Number("1")] * 2
    reworded = [table('[["Mon", 51]]', title="Pages seen"), table('[["Mon", 2]]', title="People")]
    assert [(changes.changed, changes.moves) for changes in compared(before, reworded)] == [(True, ())] * 2


def test_a_table_that_appears_or_vanishes_is_a_change():
    kept, extra = table('[["a", 1]]', title="Kept"), table("[[1]]", "visits", title="Extra")
    for before, after, totals in (([kept], [kept, extra], (0, 1)), ([extra, kept], [kept], (1, 0))):
        same, other = compared(before, after)
        assert not same.changed
        assert (other.title, other.changed, other.total_before, other.total_after) == ("Extra", True, *totals)


@pytest.mark.parametrize("text", ["1e999999999", "1e-999999999", "0e-999999999", "NaN", "1e" + "9" * 30])
def test_absurd_numbers_move_without_a_difference(text):
    changes = between(table("[[1]]", "n"), table(f"[[{text}]]", "n"))
    assert changes.moves == (Move((), "n", Number("1"), Number(text), None),)


def test_a_difference_keeps_thousands_of_digits():
    assert difference(Number("0.1"), Number("1" + "0" * 5000)) == Number("9" * 5000 + ".9")


numbers = st.builds("{}e{}".format, st.integers(-(10**60), 10**60), st.integers(-80, 80))


@settings(derandomize=True, deadline=None)
@given(numbers, numbers)
def test_differences_are_exact(a, b):
    assert Fraction(difference(Number(a), Number(b)).text) == Fraction(b) - Fraction(a)


results = st.dictionaries(st.sampled_from("abcde"), st.integers(0, 3).map(lambda n: Number(str(n))))


@settings(derandomize=True, deadline=None)
@given(results, results)
def test_the_changes_account_for_every_row(old, new):
    changes = between(*(Table(("region", "n"), tuple(rows.items()), len(rows)) for rows in (old, new)))
    assert changes.changed == (old != new)
    assert {row[0] for row in changes.new_rows} == new.keys() - old.keys()
    assert {row[0] for row in changes.gone_rows} == old.keys() - new.keys()
    assert {move.row[0] for move in changes.moves} == {k for k in old.keys() & new if old[k] != new[k]}
