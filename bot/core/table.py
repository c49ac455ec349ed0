"""Rows from a source."""

from dataclasses import dataclass
from typing import Literal

from bot.core.values import Cell


@dataclass(frozen=True, slots=True)
class Plot:
    """How the source wants its rows drawn. Columns are given by position, since names may repeat."""

    kind: Literal["line", "bar", "table"]
    x: int | None = None
    series: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Table:
    """Every row is as long as `columns`. Without a `plot`, the renderer chooses a chart from the rows."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    total_rows: int
    truncated: bool = False
    title: str = ""
    plot: Plot | None = None
    # The source's advice on getting the rest, shown when the rows are partial.
    partial_advice: str = ""

    @property
    def partial(self) -> bool:
        return self.truncated or self.total_rows > len(self.rows)
