"""What FactQL's refusals mean, whether they come as an HTTP status, an `error` event or a JSON reply."""

from collections.abc import Sequence
from typing import Any

from bot.core.events import Declined, Failed, Fault
from bot.core.question import Target
from bot.core.values import clean
from bot.sources.caller import for_operator, unexpected
from bot.sources.wire import Reply, count_at, distinct, field, list_at, shorten, text_at

_STATE_FIELDS = ("kind", "error", "decline_reason", "result", "detail.error")
_MESSAGE_FIELDS = ("message", "error", "detail", "detail.message")

_KEY_REFUSED = for_operator(
    Failed(Fault.SETUP, "FactQL refused this bot's key.", "HTTP 401"), "check FACTQL_API_KEY"
)
NOT_ALLOWED = for_operator(
    Failed(Fault.SETUP, "FactQL does not let this bot's key ask there.", "HTTP 403"),
    "check that FACTQL_API_KEY is for this account and workspace",
)
NO_DATA = Failed(
    Fault.SETUP,
    "No data is connected to this FactQL workspace yet. A FactQL admin can connect some.",
    "no_data",
)
_PREPARING = Failed(
    Fault.TRANSIENT,
    "FactQL is still preparing the data. Ask again in a minute or two.",
    "workspace_preparing",
)
_UNVERIFIED = Failed(
    Fault.SETUP,
    "The FactQL account's email address is not verified. Its owner needs to verify it first.",
    "email_unverified",
)
_STATES = {
    "no_data": NO_DATA,
    "preparing": _PREPARING,
    "workspace_preparing": _PREPARING,
    "schema_not_ready": _PREPARING,
    "email_unverified": _UNVERIFIED,
}


def refusal(reply: Reply) -> Failed:
    reason = reply.headers.get("x-factql-reason", "").lower()
    if state := _STATES.get(reason) or _account_state(reply.body, reply.status):
        return state
    if reply.status == 401:
        return _KEY_REFUSED
    if reply.status == 403:
        return NOT_ALLOWED
    cause = f"HTTP {reply.status}"
    if reply.status == 404:
        failure = Failed(Fault.SETUP, "FactQL does not know this account or workspace.", cause)
        return for_operator(failure, "check the workspace and FACTQL_BASE_URL")
    if reply.status == 413:
        return Failed(Fault.QUESTION, "The question is too long for FactQL. Shorten it and ask again.", cause)
    if reply.status in (400, 422):
        failure = Failed(Fault.QUESTION, f"FactQL did not accept the question.{_quoted(reply.body)}", cause)
        return for_operator(failure, "check FACTQL_WORKSPACE_ID if a shorter question fails too")
    return unexpected("FactQL", reply)


def wrong_workspace(asked: Target | None, known: Sequence[Target]) -> Failed | None:
    """What is amiss, by the list in `/whoami`. It names none of them, since a channel may read it."""
    if not known or (asked and any(asked.id == workspace.id for workspace in known)):
        return None
    what = "does not reach that workspace" if asked else "reaches several workspaces, and none is chosen"
    return for_operator(
        Failed(Fault.SETUP, f"This bot's FactQL key {what}.", "HTTP 422"),
        "set FACTQL_WORKSPACE_ID (`factbot doctor` lists them), or the channel's own with /ask settings",
    )


def error_event(data: Any) -> Declined | Failed:
    status = count_at(data, "status")
    if state := _account_state(data, status):
        return state
    suggestions = _suggestions(data)
    if suggestions or text_at(data, "decline_reason") or field(data, "kind") == "decline":
        message = text_at(data, "explanation") or _message(data)
        return Declined(message or "FactQL can't answer that from the data it has.", suggestions)
    if _message(data).endswith("?"):
        return Declined(_message(data), wants_reply=True)
    # In a reply with the shape of `POST /query`, a fault's text may hold internal detail.
    said = "" if field(data, "result") == "error" else _quoted(data)
    message = f"FactQL could not answer that.{said} Retry, or put the question another way."
    return Failed(Fault.TRANSIENT, message, f"error event, status {status}")


def _account_state(data: Any, status: int | None) -> Failed | None:
    marks = [text_at(data, path) for path in _STATE_FIELDS]
    if status == 402 or "budget_exceeded" in marks or "limit_reached" in marks:
        message = f"FactQL's usage limit is reached.{_quoted(data)} A FactQL admin can raise it."
        return Failed(Fault.BUDGET, message, "budget_exceeded")
    return next((_STATES[mark] for mark in marks if mark in _STATES), None)


def _message(data: Any) -> str:
    if isinstance(data, str):
        return clean(data).strip()
    listed = distinct(text_at(problem, "msg") for problem in list_at(data, "detail"))
    return text_at(data, *_MESSAGE_FIELDS).strip() or "; ".join(listed)


def _quoted(data: Any) -> str:
    message = _message(data)
    return f" It says: “{shorten(message, 500)}”" if message else ""


def _suggestions(data: Any) -> tuple[str, ...]:
    given = field(data, "suggestions")
    return distinct(
        clean(item) if isinstance(item, str) else text_at(item, "question", "query", "text", "label")
        for item in (given if isinstance(given, list) else [given])
    )
