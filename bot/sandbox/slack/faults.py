"""Failures made to order, or by seeded chance."""

import random
from collections.abc import Callable, Collection
from dataclasses import dataclass

from bot.sandbox.slack.model import Json


@dataclass
class Fault:
    method: str = "*"
    error: str | None = None
    status: int = 200
    retry_after: float | None = None
    times: int | None = 1
    after_effect: bool = False
    drop: bool = False
    when: Callable[[Json], object] | None = None


_RANDOM_FAULTS = (
    Fault(status=429),
    Fault(status=500),
    Fault(status=503),
    Fault(drop=True),
    Fault(error="internal_error"),
    Fault(status=500, after_effect=True),
    Fault(drop=True, after_effect=True),
    Fault(error="fatal_error", after_effect=True),
)


class Faults:
    def __init__(self) -> None:
        self.ordered: list[Fault] = []
        self.randomise(seed=0, rate=0, methods=None, event_rate=0)

    def randomise(self, seed: int, rate: float, methods: Collection[str] | None, event_rate: float) -> None:
        self._random = random.Random(seed)
        self._rate = rate
        self._methods = methods
        self._event_rate = event_rate

    def clear(self) -> None:
        self.ordered.clear()
        self._rate = self._event_rate = 0

    def next_for(self, method: str, arguments: Json) -> Fault | None:
        for index, fault in enumerate(self.ordered):
            if fault.method in ("*", method) and (fault.when is None or fault.when(arguments)):
                if fault.times is not None:
                    fault.times -= 1
                    if fault.times <= 0:
                        del self.ordered[index]
                return fault
        if (self._methods is None or method in self._methods) and self._random.random() < self._rate:
            return self._random.choice(_RANDOM_FAULTS)
        return None

    def doubles_event(self) -> bool:
        return self._event_rate > 0 and self._random.random() < self._event_rate
