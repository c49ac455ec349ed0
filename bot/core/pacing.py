"""When the next call fits under a rate limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limit:
    """At most `count` calls in any `span` seconds.

    With a `spacing`, calls are logged at least that far apart, which makes it a token bucket of `count`.
    """

    key: str
    count: int
    span: float
    spacing: float = 0.0
    # Edits reserved for endings count as already made.
    after_reservations: bool = False
    # False only asks whether there is room.
    spends: bool = True

    def wait(self, calls: Sequence[float], now: float, reserved: int) -> float:
        room = self.count - (reserved if self.after_reservations else 0)
        if room <= 0:
            return math.inf
        return max(0.0, calls[-room] + self.span - now) if len(calls) >= room else 0.0

    def logged(self, calls: Sequence[float], now: float) -> list[float]:
        recent = [at for at in calls if at + self.span > now]
        return [*recent, max(now, recent[-1] + self.spacing) if recent else now]
