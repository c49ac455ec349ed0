"""A call is tried again only when it is certain that the source did nothing with it."""

import math
import random
import time
from collections.abc import Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime

import aiohttp

from bot.sources.wire import Reply

# Waits before the second and third try, when the source names none.
PAUSES = (2.0, 4.0)
_LONGEST_PAUSE_SECONDS = 60
_NOTHING_WAS_DONE = (429, 500, 503)
_NO_CONNECTION = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)


class Retries:
    """The tries that one call has left."""

    def __init__(self, throttled_pauses: Sequence[float]) -> None:
        self._usual = iter(PAUSES)
        self._throttled = iter(throttled_pauses) if throttled_pauses else self._usual

    def pause(self, reply: Reply | None) -> float | None:
        """Seconds to wait after this reply, or after no connection was made. None means give up."""
        if reply and reply.status not in _NOTHING_WAS_DONE:
            return None
        usual = next(self._throttled if reply and reply.status == 429 else self._usual, None)
        if usual is None:
            return None
        asked = retry_after(reply) if reply else None
        if asked is None:
            # Calls that were refused together should not come back together.
            return usual * random.uniform(0.8, 1)
        return asked if asked <= _LONGEST_PAUSE_SECONDS else None


def never_sent(error: Exception) -> bool:
    """`ConnectError` also covers a hang-up after the request, which may have been paid for."""
    return isinstance(error.__cause__, _NO_CONNECTION)


def retry_after(reply: Reply) -> float | None:
    header = reply.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, seconds) if math.isfinite(seconds := float(header)) else None
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
