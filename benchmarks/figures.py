"""A measurement beside its target."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tabulate import tabulate


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool | None:
        """None where there is no target."""
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least

    def row(self) -> tuple[str, str, str, str]:
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        target = "".join(f"{words} {self._amount(bound)}" for words, bound in bounds if bound is not None)
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return self.name, self._amount(self.value), target, verdict

    def _amount(self, value: float) -> str:
        digits = 0 if isinstance(value, int) or abs(value) >= 100 else 3 if self.unit == "s" else 2
        return f"{value:,.{digits}f} {self.unit}".strip()


@dataclass
class Result:
    """`load` says what was done. `series` holds (seconds into the run, value) points, for plots."""

    load: str
    figures: list[Figure]
    series: dict[str, list[tuple[float, float]]] = field(default_factory=dict)

    def __str__(self) -> str:
        rows = [figure.row() for figure in self.figures]
        return f"{self.load}\n{tabulate(rows, disable_numparse=True, colalign=('left', 'right'))}"


def percentile(values: Iterable[float], percent: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def most_within(times: Sequence[float], seconds: float) -> int:
    """The most that fall in any one span of this length."""
    return max((sum(start <= at < start + seconds for at in times) for start in times), default=0)
