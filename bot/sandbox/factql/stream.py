"""The events of one reply, in the chosen variants, and when each is due."""

from typing import Any

from bot.sandbox.factql.answers import INLINE_ROWS, SUGGESTIONS, Answer
from bot.sandbox.factql.variants import Variants
from bot.sandbox.phrases import with_tags
from bot.sandbox.streaming import Step, Until, to_json

_DECLINE = (
    "This stand-in for FactQL knows only a sample shop's revenue, orders and units, "
    "by customer, product, place or date."
)
_CLARIFICATION = "Which figure do you mean: revenue, orders, units sold or the average order?"


class Reply:
    def __init__(
        self, question: str, session_id: str, *, is_new: bool, seconds: float, variants: Variants
    ) -> None:
        self._question = question
        self._seconds = seconds
        self._variants = variants
        self._done = {"agent": "text2sql", "duration_ms": round(seconds * 1000), "session_id": session_id}
        self._steps: list[Step] = []
        if is_new or variants.session_on_follow_up:
            self._send("session", {"session_id": session_id})
        self._send("status", {"stage": "generating_sql", "message": "Writing the query"})

    def answered(self, answer: Answer) -> list[Step]:
        variants = self._variants
        thought = f"The orders table can give {' and '.join(answer.columns)}."
        key = variants.thinking_key
        self._send("thinking", to_json(thought) if key == "bare" else {key: thought})
        self._wait(0.3)
        if variants.retried_query:
            self._send("sql", {"sql": "SELECT 0 AS first_try"})
            self._send(
                "result", {"columns": ["first_try"], "rows": [[0]], "total_rows": 1, "truncated": False}
            )
        if variants.leave_out not in ("sql", "sql_and_result"):
            self._send("sql", {"sql": answer.sql})
        if variants.other_stages:
            self._send("status", {"stage": "executing", "message": "Running the query"})
        self._wait(0.6)
        if variants.leave_out not in ("result", "sql_and_result"):
            self._send("result", self._result(answer))
        if variants.unknown_extras:
            self._send("lineage", {"text": "Read from the orders table."})
        if variants.error_after_rows:
            return self.failed("The rows could not be explained.")
        if variants.first_done == "early":
            self._send("done", {})
        self._wait(1)
        if variants.leave_out != "explanation":
            self._explain(answer.explanation)
        return self._finish()

    def declined(self) -> list[Step]:
        shape = self._variants.suggestions
        shapes = {"strings": SUGGESTIONS, "string": SUGGESTIONS[0], "null": None}
        suggestions = shapes.get(shape, [{shape: text} for text in SUGGESTIONS])
        marks = {"decline_reason": {"decline_reason": "no_safe_sql"}, "kind": {"kind": "decline"}, "none": {}}
        extra = {} if shape == "missing" else {"suggestions": suggestions}
        return self.failed(_DECLINE, **marks[self._variants.decline_mark], **extra)

    def unclear(self) -> list[Step]:
        form = self._variants.clarification
        if form == "error":
            return self.failed(_CLARIFICATION)
        self._wait(1)
        request = {"clarification_request": with_tags(_CLARIFICATION, self._question)}
        if form == "explanation":
            self._explain(_CLARIFICATION)
        elif form == "done":
            self._done |= request
        else:
            self._send(form, request)
        return self._finish()

    def failed(self, message: str, /, **fields: Any) -> list[Step]:
        variants = self._variants
        message = with_tags(message, self._question)
        forms: dict[str, dict[str, Any]] = {"detail.message": {"detail": {"message": message}}, "none": {}}
        if variants.status_as_text and "status" in fields:
            fields["status"] = str(fields["status"])
        self._wait(1)
        if not variants.no_ending:
            self._send("error", forms.get(variants.error_key, {variants.error_key: message}) | fields)
            for done in [{}, self._done][2 - variants.dones_after_error :]:
                self._send("done", done)
        return self._steps

    def _result(self, answer: Answer) -> dict[str, Any]:
        columns, rows = answer.columns, answer.rows[:INLINE_ROWS]
        if self._variants.odd_cells:
            columns = [*columns, "note", "note", "tags"]
            rows = [[*row, None, n % 2 == 0, {"rank": [n + 1]}] for n, row in enumerate(rows)]
        shown_by = self._variants.partial_shown_by
        return {
            "columns": columns,
            "rows": rows,
            "total_rows": len(rows if shown_by == "truncated" else answer.rows),
            "truncated": len(answer.rows) > len(rows) and shown_by != "total_rows",
        }

    def _explain(self, text: str) -> None:
        if not self._variants.markdown:
            text = text.replace("**", "").replace("_", "")
        text = with_tags(text, self._question)
        form = self._variants.explanation
        size = len(text) if form == "whole" else len(text) // 3 + 1
        for start in range(0, len(text), size):
            self._send("explanation", {"text": text[0 if form == "growing" else start : start + size]})

    def _finish(self) -> list[Step]:
        if not self._variants.no_ending:
            if self._variants.first_done in ("empty", "partial"):
                self._send("done", {} if self._variants.first_done == "empty" else {"agent": "text2sql"})
            self._send("done", self._done)
        return self._steps

    def _wait(self, share: float) -> None:
        self._steps.append(Until(share * self._seconds))

    def _send(self, event: str, data: Any) -> None:
        if self._variants.unknown_extras and isinstance(data, dict):
            data = data | {"trace_id": "sample-trace"}
        self._steps.append((event, data))
