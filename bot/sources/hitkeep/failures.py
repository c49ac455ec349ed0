"""What HitKeep's refusals mean, each with its own advice."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from bot.core.events import Failed, Fault
from bot.sources.caller import for_operator, unexpected
from bot.sources.hitkeep.server import is_origin_refusal
from bot.sources.wire import Reply, count_at, label, text_at

NOT_LINKED = Failed(Fault.SIGN_IN, "HitKeep answers with your own account, so sign in first.", "not linked")
SIGNED_OUT = Failed(Fault.SIGN_IN, "Your HitKeep sign-in has ended, so sign in again.", "session ended")
TEAM_ADVICE = "HitKeep shows only the sites of your active team; if it is another team's, switch teams there"

_ORIGIN = for_operator(
    Failed(Fault.SETUP, "HitKeep took this bot for another website.", "cross-origin check"),
    "set HITKEEP_BASE_URL to the server's own HITKEEP_PUBLIC_URL",
)
_BAD_SITE = "HitKeep does not know this site, which may have been deleted. Name another with site:."
_BAD_FILTER = "HitKeep did not accept a filter. Leave it out, or clear it as in country:all."
_BY_TEXT = {
    "Access denied": (
        Fault.TRANSIENT,
        f"Your HitKeep account can't view this site right now. {TEAM_ADVICE} and retry. "
        "Otherwise ask the site's owner for access.",
    ),
    "Ask AI requires a dashboard session": (
        Fault.SETUP,
        "HitKeep took this for an API client. Ask whoever runs this bot whether a proxy adds a token.",
    ),
    "Site not found": (Fault.QUESTION, _BAD_SITE),
    "Invalid site ID": (Fault.QUESTION, _BAD_SITE),
    "query is too long": (Fault.QUESTION, "The question is too long for HitKeep. Shorten it and ask again."),
    "Invalid date range": (
        Fault.QUESTION,
        "The dates fall outside this site's recorded data. Give both from: and to:, or clear them with "
        "from:all to:all.",
    ),
    "Date range is too large": (
        Fault.QUESTION,
        "That period is too long for this HitKeep server. Move from: and to: closer.",
    ),
    "invalid filter type": (Fault.QUESTION, _BAD_FILTER),
    "filter type and value are required together": (Fault.QUESTION, _BAD_FILTER),
}
_BY_STATUS = {
    "disabled": (
        Fault.SETUP,
        "Ask AI is switched off on this HitKeep server. Its admin can set HITKEEP_AI_ENABLED and "
        "HITKEEP_ASK_AI_ENABLED.",
    ),
    "not_configured": (
        Fault.SETUP,
        "Ask AI has no model on this HitKeep server. Its admin needs to set an AI provider and a model.",
    ),
    "budget_exhausted": (
        Fault.BUDGET,
        "This HitKeep server has spent its AI budget, which frees up over a day or so. Its admin can raise "
        "HITKEEP_AI_REQUEST_LIMIT and HITKEEP_AI_TOKEN_LIMIT.",
    ),
    "timeout": (Fault.TRANSIENT, "HitKeep ran out of time. Retry, or ask about fewer things at once."),
    "invalid_output": (
        Fault.TRANSIENT,
        "HitKeep's model wrote an answer that HitKeep could not use. Retry, or put the question another way.",
    ),
    "rate_limited": (Fault.TRANSIENT, "HitKeep's model provider is throttling it. Retry in a minute."),
    "auth_failed": (
        Fault.SETUP,
        "The model provider refused HitKeep's key, which HitKeep's admin needs to fix. Your sign-in is fine.",
    ),
    "access_denied": (
        Fault.SETUP,
        "HitKeep's AI was denied access while answering. HitKeep's admin can find the cause in its log.",
    ),
    "canceled": (Fault.TRANSIENT, "HitKeep cancelled the answer before it finished. Retry to ask again."),
    "provider_error": (Fault.TRANSIENT, "HitKeep's model provider had a problem. Retry in a minute."),
    "audit_failed": (
        Fault.TRANSIENT,
        "HitKeep withheld the answer because it could not write its audit log. Retry; if it happens again, "
        "tell HitKeep's admin.",
    ),
}
_UNKNOWN_STATUS = (Fault.TRANSIENT, "HitKeep can't answer at the moment. Retry in a minute.")


def refusal(reply: Reply) -> Failed:
    """The reference gives these bodies as JSON, and servers send them as text."""
    text, status = text_at(reply.body, "message").strip() or reply.text, text_at(reply.body, "status")
    cause = f"HTTP {reply.status}"
    if reply.status == 401:
        return SIGNED_OUT
    if text in _BY_TEXT:
        return Failed(*_BY_TEXT[text], f"{cause} {text}")
    if reply.status in (409, 429) and (status in _BY_STATUS or status == "daily_limit_exhausted"):
        return unavailable(reply.body)
    if reply.status == 409:
        return Failed(*_BY_STATUS["not_configured"], cause)
    if reply.status == 403:
        return Failed(*_BY_TEXT["Access denied"], cause)
    if reply.status == 400:
        message = "HitKeep did not accept the question. Check its dates and filters, or shorten it."
        return Failed(Fault.QUESTION, message, cause)
    return server_fault(reply)


def server_fault(reply: Reply) -> Failed:
    """For a reply that says nothing about a question or a site."""
    return _ORIGIN if is_origin_refusal(reply) else unexpected("HitKeep", reply)


def unavailable(data: Any) -> Failed:
    """From a status object or an `error` event."""
    status = text_at(data, "status")
    if status != "daily_limit_exhausted":
        return Failed(*_BY_STATUS.get(status, _UNKNOWN_STATUS), label(status))
    limit, reset = count_at(data, "daily_limit"), "midnight UTC"
    with suppress(ValueError, OverflowError):
        reset = (
            f"{datetime.fromisoformat(text_at(data, 'daily_reset_at')).astimezone(UTC):%H:%M UTC on %Y-%m-%d}"
        )
    allowance = f"its daily limit of {limit:,}" if limit else "its daily limit"
    return Failed(
        Fault.BUDGET, f"Your team has reached {allowance} for HitKeep answers. It resets at {reset}.", status
    )
