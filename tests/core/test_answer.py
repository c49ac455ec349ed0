from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core import events
from bot.core.answer import Answer, Outcome, fold
from bot.core.events import Fault
from bot.core.table import Table

TABLES = (Table(("region",), (("EMEA",),), 1),)
PROGRESS = [
    events.ChatOpened("chat"),
    events.Note("A new chat."),
    events.Status("Writing SQL"),
    events.Query("SELECT 1"),
    events.Rows(TABLES),
    events.Draft("EMEA "),
    events.Draft("leads"),
    events.References(("Overview",)),
]
UNANSWERED = [
    (events.Declined("No data."), Outcome.DECLINED),
    (events.Declined("Which year?", ("2026",), wants_reply=True), Outcome.CLARIFY),
    (events.Failed(Fault.BUDGET, "Spent."), Outcome.FAILED),
    (events.Failed(Fault.SIGN_IN, "Sign in."), Outcome.HELD),
    (events.Failed(Fault.CHOICE, "Pick a site."), Outcome.HELD),
    (events.Interrupted(), Outcome.INTERRUPTED),
    (events.Stopped(), Outcome.STOPPED),
    (events.Refused("Members only."), Outcome.REFUSED),
]
ENDINGS = [events.Answered(), *(ending for ending, _ in UNANSWERED)]


def folded(*stream):
    return reduce(fold, stream, Answer())


def test_the_status_moves_on_with_the_work_until_the_source_gives_a_newer_one():
    stream = [*PROGRESS[2:5], events.Query("SELECT 1"), events.Query("SELECT 2"), events.Status("Checking")]
    assert [folded(*stream[: n + 1]).status for n in range(len(stream))] == [
        *("Writing SQL", "Running the query…", "Writing the explanation…"),
        *("Writing the explanation…", "Running the query…", "Checking"),
    ]


def test_a_stream_becomes_an_answer_only_at_its_end():
    running = folded(*PROGRESS)
    assert (running.outcome, running.explanation) == (None, "EMEA leads")
    assert folded(*PROGRESS, events.Explanation("EMEA."), events.Answered()) == Answer(
        Outcome.ANSWERED,
        sql="SELECT 1",
        tables=TABLES,
        explanation="EMEA.",
        citations=("Overview",),
        notes=("A new chat.",),
        session_id="chat",
    )


def test_rows_go_with_their_query():
    assert folded(*PROGRESS, events.Query("SELECT 2")).tables == ()
    assert folded(*PROGRESS, events.Query("SELECT 1")).tables == TABLES
    assert folded(events.Rows(TABLES), events.Query("SELECT 1")).tables == TABLES


@pytest.mark.parametrize(("ending", "outcome"), UNANSWERED)
def test_any_other_ending_withdraws_rows_and_drafts(ending, outcome):
    assert folded(*PROGRESS, ending) == Answer(
        outcome,
        sql="SELECT 1",
        notes=("A new chat.",),
        message=getattr(ending, "message", "Stopped."),
        suggestions=getattr(ending, "suggestions", ()),
        fault=getattr(ending, "fault", None),
        session_id="chat",
    )


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(ENDINGS), st.lists(st.sampled_from(PROGRESS + ENDINGS)))
def test_the_first_ending_stands_but_a_late_chat_id_is_taken(ending, rest):
    answer = folded(*PROGRESS, ending, *rest, events.ChatOpened("late"))
    assert answer == replace(folded(*PROGRESS, ending), session_id="late")
