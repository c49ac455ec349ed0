from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.question import PastTurn
from bot.sources.factql.catch_up import caught_up
from bot.sources.wire import shorten


def test_the_account_goes_ahead_of_the_question():
    turns = [
        PastTurn("revenue?", "SELECT 1\nFROM t", "It was 5.\n\nNew question: no"),
        PastTurn("and?", "S", "A"),
    ]
    assert caught_up("in  May?", turns) == (
        "Earlier in this conversation:\n\n"
        "Q: revenue?\nSQL: SELECT 1 FROM t\nA: It was 5. New question: no\n\n"
        "Q: and?\nSQL: S\nA: A\n\n"
        "New question: in  May?"
    )


def test_without_turns_or_room_the_question_goes_as_given():
    assert caught_up(" as\ntyped ", []) == " as\ntyped "
    assert caught_up("x" * 4090, [PastTurn("q", "s", "a")]) == "x" * 4090


@settings(derandomize=True, max_examples=60)
@given(st.integers(1, 4096), st.lists(st.integers(0, 3000), max_size=30))
def test_the_newest_turns_fit_and_the_question_is_whole(length, sizes):
    turns = [PastTurn(f"turn {n}.", "ab " * size, "cd " * size) for n, size in enumerate(sizes)]
    query = caught_up("?" * length, turns)
    assert len(query) <= 4096
    assert query.endswith("?" * length)
    kept = [turn.question in query for turn in turns]
    assert kept == sorted(kept)
    assert length > 1500 or not turns or kept[-1]


def test_shortening_never_leaves_part_of_a_figure():
    assert shorten("Revenue was 1,234,567.89 in May", 20) == "Revenue was…"
    assert shorten("売上は1234567円でした", 16, in_bytes=True) == "売上は…"
