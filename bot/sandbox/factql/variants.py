"""Each way in which FactQL's reference leaves the stream open, as a switch."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args


@dataclass(slots=True)
class Variants:
    # "bare" is a JSON string with no object round it; no client can know the key "fragment".
    thinking_key: Literal["text", "content", "delta", "message", "thinking", "bare", "fragment"] = "text"
    other_stages: bool = False
    session_on_follow_up: bool = False
    # A second `done` ahead of the last: next to it ("empty", "partial") or before the explanation.
    first_done: Literal["none", "empty", "partial", "early"] = "none"
    dones_after_error: Literal[0, 1, 2] = 1
    # A first `sql` and `result` that the real ones replace.
    retried_query: bool = False
    # A question that could be answered ends in an `error` after its rows.
    error_after_rows: bool = False
    explanation: Literal["whole", "pieces", "growing"] = "whole"
    markdown: bool = True
    leave_out: Literal["nothing", "sql", "result", "sql_and_result", "explanation", "rows"] = "nothing"
    # More columns: null, boolean and nested cells, under a repeated name.
    odd_cells: bool = False
    # What tells that rows are missing: both fields, only `total_rows`, or only `truncated`.
    partial_shown_by: Literal["both", "total_rows", "truncated"] = "both"
    suggestions: Literal["strings", "missing", "null", "string", "question", "query", "text", "label"] = (
        "strings"
    )
    status_as_text: bool = False
    error_key: Literal["message", "error", "detail", "detail.message", "none"] = "message"
    decline_mark: Literal["decline_reason", "kind", "none"] = "decline_reason"
    # The last three carry a `clarification_request` in an event of that name.
    clarification: Literal["explanation", "error", "status", "done", "clarify"] = "explanation"
    unknown_extras: bool = False
    # The stream closes cleanly, with no `done` and no `error`.
    no_ending: bool = False
    # The chat forgets a question whose asker left before the end.
    disconnect_stops_work: bool = False
    line_end: Literal["\r\n", "\n"] = "\r\n"
    # Comments, `id:` and `retry:` lines.
    keep_alives: bool = False


EVERY_VARIANT: list[tuple[str, Any]] = [
    (switch.name, value)
    for switch in fields(Variants)
    for value in get_args(switch.type) or (True, False)
    if value != switch.default
]
