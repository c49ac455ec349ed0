"""The events of one answer, and when each is due."""

import uuid
from itertools import pairwise
from typing import Any

from bot.sandbox.hitkeep.answers import Answer
from bot.sandbox.hitkeep.wire import write_json
from bot.sandbox.phrases import NOTE, with_tags
from bot.sandbox.streaming import Step, Until

_REQUEST_FAILED = ("askAi.errors.request", "Bad Gateway")
ERROR_STATUSES: dict[str, tuple[str, str | None]] = {
    "budget_exhausted": ("askAi.errors.budget", "Too Many Requests"),
    "disabled": ("askAi.errors.notConfigured", "Conflict"),
    "not_configured": ("askAi.errors.notConfigured", "Conflict"),
    "timeout": _REQUEST_FAILED,
    "invalid_output": _REQUEST_FAILED,
    "rate_limited": _REQUEST_FAILED,
    "auth_failed": _REQUEST_FAILED,
    "access_denied": _REQUEST_FAILED,
    "canceled": _REQUEST_FAILED,
    "provider_error": _REQUEST_FAILED,
    "audit_failed": ("askAi.errors.request", None),
}
_SNAPSHOT_TOOLS = ("hitkeep_get_annotations", "hitkeep_get_site_overview")
_REMARK = "Let me look at the figures. "


def answer_steps(
    answer: Answer, *, query: str, site_id: str, seconds: float, deltas: int, reworked: bool
) -> list[Step]:
    """The last step is `final`. From 2.14 (`reworked`) the draft opens with a remark that `final` lacks."""
    markdown = with_tags(f"{answer.markdown}\n\n{NOTE.format(service='HitKeep')}", query)
    steps = [_progress("accepted", "accepted"), _progress("generating", "generating")]
    tools = set(_SNAPSHOT_TOOLS if reworked else ())
    for tool in sorted(tools):
        steps += _tool_call(tool, f"snapshot-{tool}")
    if answer.tool:
        tools.add(answer.tool)
        started, finished = _tool_call(answer.tool, "call_1")
        if reworked and deltas > 1:
            steps.append(_delta(_REMARK))
            deltas -= 1
        steps += [started, Until(0.3 * seconds), finished]
    count = min(deltas, len(markdown))
    edges = [len(markdown) * n // max(count, 1) for n in range(count + 1)]
    for n, (start, end) in enumerate(pairwise(edges)):
        steps += [Until((0.3 + 0.7 * n / count) * seconds), _delta(markdown[start:end])]

    export = f"/api/sites/{site_id}/takeout?format=xlsx"
    actions = [
        {"type": "navigate", "label": answer.page[0], "target": answer.page[1]},
        {"type": "download_export", "label": "Export the site's data", "target": export, "format": "xlsx"},
    ]
    response = {
        "run_id": str(uuid.uuid4()),
        "answer_markdown": markdown,
        "citations": [{"label": _title(tool), "tool_call_id": tool} for tool in sorted(tools)],
        "charts": answer.charts,
        "actions": actions if answer.tool else [],
    }
    final = _event("final", "success", message_key="askAi.progress.complete", response=response)
    return [*steps, Until(seconds), final]


def error_step(status: str) -> Step:
    key, phrase = ERROR_STATUSES.get(status, _REQUEST_FAILED)
    return _event("error", status, message_key=key, **({"error": phrase} if phrase else {}))


def _title(tool: str) -> str:
    return "Get HitKeep " + tool.removeprefix("hitkeep_get_").replace("_", " ").title()


def _tool_call(tool: str, call_id: str) -> list[Step]:
    return [
        _progress("tool_call_start", "readingAnalytics", tool_call_id=call_id, tool_name=tool),
        _progress("tool_call_finish", "composing", tool_call_id=call_id, tool_name=tool),
    ]


def _progress(status: str, key: str, **fields: str) -> Step:
    return _event("progress", status, message_key=f"askAi.progress.{key}", **fields)


def _delta(text: str) -> Step:
    return _event("delta", "streaming", delta_markdown=text)


def _event(kind: str, status: str, **fields: Any) -> Step:
    return kind, write_json({"type": kind, "status": status, **fields})
