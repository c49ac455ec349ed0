import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.queries import query_diff, same_query


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("SELECT a,b FROM t WHERE x>=1;", "select a, b\r\n\tfrom t\nwhere x >= 1"),
        ("SELECT 1 -- it's one\nFROM t", "SELECT /* one */ 1 FROM t"),
        (r"SELECT 'C:\' FROM t WHERE a = 'x'", r"select 'C:\'  from t where a='x'"),
        (r"SELECT 'it\'s' FROM t", r"select 'it\'s'  from t"),
        ("SELECT ARRAY[1,2]", "select array[1, 2]"),
    ],
)
def test_layout_and_case_are_no_change(a, b):
    assert same_query(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("x = 'EMEA'", "x = 'emea'"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = 'it''s A'", "x = 'it''s a'"),
        (r"x = 'a \'B\' c'", r"x = 'a \'b\' c'"),
        ("x = '-- A'", "x = '-- B'"),
        ("x = $q$A$q$", "x = $q$a$q$"),
        ('SELECT "Total"', 'SELECT "total"'),
        ("SELECT `Total`", "SELECT `total`"),
        ("SELECT [Net Total]", "SELECT [net total]"),
        ("x / 2", "x / 2.0"),
        ("SELECT a b", "SELECT ab"),
        ("SELECT 1 -- c\n, 2", "SELECT 1 -- c , 2"),
    ],
)
def test_literals_and_quoted_names_are_a_change(a, b):
    assert not same_query(a, b)


def test_the_diff_shows_only_the_clause_that_changed():
    before = "SELECT sum(n) FROM t LEFT JOIN u USING (id) WHERE y = 2026 AND paid"
    after = "SELECT\n  sum(n)\nFROM t\nLEFT JOIN u USING (id)\nWHERE y = 2027\n  AND paid;"
    assert query_diff(before, after).splitlines() == [
        "  SELECT sum(n)",
        "  FROM t",
        "  LEFT JOIN u USING (id)",
        "- WHERE y = 2026",
        "+ WHERE y = 2027",
        "  AND paid",
    ]


def test_a_very_long_query_is_shown_whole():
    before = "SELECT 1 WHERE a" + " OR a" * 300
    lines = query_diff(before, before + " LIMIT 5").splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("- SELECT 1", "+ LIMIT 5", 605)


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_any_literal_is_compared_exactly(a, b):
    a_quoted, b_quoted = a.replace("'", "''"), b.replace("'", "''")
    assert same_query(f"SELECT '{a_quoted}'", f"select\n'{b_quoted}' ;") == (a == b)
