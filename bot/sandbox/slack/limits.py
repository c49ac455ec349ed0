"""Slack's published rate limits, with no allowance for the bursts that it tolerates but does not promise."""

from collections import defaultdict, deque

POSTS_A_SECOND = 1
POST_BURST = 3


class Window:
    """At most so many uses in any span of `seconds`."""

    def __init__(self, seconds: float = 60) -> None:
        self._seconds = seconds
        self._uses: deque[float] = deque()

    def take(self, most: int, now: float) -> float:
        """Count one use and return 0, or return the seconds until there is room."""
        while self._uses and self._uses[0] <= now - self._seconds:
            self._uses.popleft()
        if len(self._uses) >= most:
            return self._uses[-most] + self._seconds - now
        self._uses.append(now)
        return 0


class Limits:
    def __init__(self) -> None:
        self._windows: defaultdict[str, Window] = defaultdict(Window)
        self._buckets: dict[str, tuple[float, float]] = {}

    def take(self, method: str, a_minute: int, channel: str | None, now: float) -> float:
        """Count one call and return 0, or return the seconds to wait. A refused call costs nothing."""
        if method != "chat.postMessage" or channel is None:
            return self._windows[method].take(a_minute, now)
        tokens, counted_at = self._buckets.get(channel, (POST_BURST, now))
        tokens = min(POST_BURST, tokens + (now - counted_at) * POSTS_A_SECOND)
        if tokens < 1:
            return (1 - tokens) / POSTS_A_SECOND
        wait = self._windows[method].take(a_minute, now)
        if not wait:
            self._buckets[channel] = (tokens - 1, now)
        return wait
