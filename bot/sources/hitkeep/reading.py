"""HitKeep's events as ours."""

from collections.abc import Iterator
from typing import Any

from bot.core.events import Draft, Event, Interrupted, Status
from bot.core.values import clean
from bot.sources.hitkeep.failures import unavailable
from bot.sources.hitkeep.response import final_events
from bot.sources.hitkeep.server import Server
from bot.sources.wire import field, parse, text_at

_STAGES = {"accepted": "Starting", "generating": "Looking at the site's analytics"}
_TOOLS = {
    "hitkeep_get_site_overview": "Reading traffic totals",
    "hitkeep_get_event_names": "Listing custom events",
    "hitkeep_get_event_breakdown": "Breaking down an event",
    "hitkeep_get_ecommerce": "Reading revenue and orders",
    "hitkeep_get_web_vitals": "Reading page performance",
    "hitkeep_get_ai_visibility": "Reading AI crawler activity",
    "hitkeep_get_breakdown": "Breaking down traffic",
    "hitkeep_get_annotations": "Reading the team's notes",
    "hitkeep_get_funnel_stats": "Reading funnels",
    "hitkeep_get_qr_campaigns": "Reading QR campaigns",
    "hitkeep_get_search_console": "Reading Google Search Console",
    "hitkeep_get_search_console_status": "Checking the link to Google Search Console",
    "hitkeep_get_opportunities": "Reading saved recommendations",
    "hitkeep_search_docs": "Searching HitKeep's documentation",
    "hitkeep_get_doc": "Reading HitKeep's documentation",
    "hitkeep_get_api_reference": "Reading HitKeep's API reference",
}


class Reading:
    """One answer as it arrives."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._running: dict[str, str] = {}
        self._last: list[Event] = []

    @property
    def grace(self) -> float | None:
        return 0 if self._last else None

    def read(self, name: str, data: str) -> Iterator[Event]:
        event = parse(data)
        match text_at(event, "type") or name:
            case "progress" if activity := self._activity(event):
                yield Status(f"{activity}…")
            case "delta" if isinstance(piece := field(event, "delta_markdown"), str) and piece:
                yield Draft(clean(piece))
            case "final":
                self._last = final_events(field(event, "response"), self._server)
            case "error":
                self._last = [unavailable(event)]

    def end(self, broken: Interrupted | None) -> list[Event]:
        return self._last or [broken or Interrupted(cause="the stream closed without final")]

    def _activity(self, event: Any) -> str | None:
        """Tool calls overlap, so the newest one still running is named."""
        status, call = text_at(event, "status"), text_at(event, "tool_call_id", "tool_name")
        if status == "tool_call_start":
            self._running[call] = _TOOLS.get(text_at(event, "tool_name"), "Reading the site's data")
        elif status == "tool_call_finish":
            self._running.pop(call, None)
        else:
            return _STAGES.get(status)
        return next(reversed(self._running.values()), "Writing the answer")
