"""What FactQL refuses before a stream: malformed requests, and accounts that cannot answer yet."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.sandbox.streaming import Failure

_BODY_FIELDS = {"query": str, "new_session": bool, "session_id": str, "workspace_id": str}
_LONGEST_QUERY = 4096


class Refusal(Exception):
    def __init__(self, status: int, detail: Any, headers: Mapping[str, str] | None = None) -> None:
        self.failure = Failure(status, {"detail": detail}, headers)


@dataclass(frozen=True)
class AccountState:
    message: str
    status: int
    body: dict[str, Any]
    event_fields: dict[str, Any]
    headers: Mapping[str, str] | None = None


_NO_DATA = "No data is connected to this workspace yet."
_PREPARING = "The data is still being prepared."
_UNVERIFIED = "Verify the account's email address first."
_SPENT = "The spending limit has been reached."
ACCOUNT_STATES = {
    "no_data": AccountState(
        _NO_DATA, 422, {"detail": _NO_DATA}, {"decline_reason": "no_data"}, {"X-FactQL-Reason": "no_data"}
    ),
    "preparing": AccountState(
        _PREPARING,
        200,
        {"result": "preparing", "kind": "workspace_preparing", "error": _PREPARING},
        {"kind": "workspace_preparing"},
    ),
    "email_unverified": AccountState(
        _UNVERIFIED,
        403,
        {"detail": {"error": "email_unverified", "message": _UNVERIFIED}},
        {"error": "email_unverified"},
    ),
    "budget": AccountState(
        _SPENT,
        402,
        {"detail": {"error": "budget_exceeded", "message": _SPENT, "blocking_scope": {}}},
        {"status": 402},
    ),
}


def read_object(raw: bytes) -> dict[str, Any]:
    try:
        body = json.loads(raw)
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def check_body(body: dict[str, Any], content_type: str) -> None:
    """Where the reference is silent this takes the strictest reading, which a client must survive."""
    problems = [
        (name, "Unknown field, or a value of the wrong type")
        for name, value in body.items()
        if type(value) is not _BODY_FIELDS.get(name)
    ]
    if content_type != "application/json":
        problems.append(("query", "The body must be application/json"))
    if not 0 < len(str(body.get("query", "")).strip()) <= _LONGEST_QUERY:
        problems.append(("query", f"A query of 1 to {_LONGEST_QUERY} characters is required"))
    if "new_session" in body and "session_id" in body:
        problems.append(("session_id", "Send new_session or session_id, not both"))
    if problems:
        raise Refusal(422, [{"loc": ["body", name], "msg": message} for name, message in problems])
