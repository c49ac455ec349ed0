"""What changed between two runs of a question. `comparing.compare` works it out."""

from dataclasses import dataclass

from bot.core.values import Cell, Number


@dataclass(frozen=True, slots=True)
class Move:
    """One figure that differs. `difference` is exact and signed, and None unless both sides are numbers."""

    row: tuple[Cell, ...]  # the row's labels; empty for a result of one unlabelled row
    column: str
    before: Cell
    after: Cell
    difference: Number | None


@dataclass(frozen=True, slots=True)
class TableChanges:
    title: str
    changed: bool  # the rows or their total differ
    matched: bool  # False: rows could not be paired, so the three lists are empty and claim nothing
    partial: bool  # either run held only part of its rows, so none is called new or gone unless it is certain
    total_before: int
    total_after: int
    moves: tuple[Move, ...] = ()
    new_rows: tuple[tuple[Cell, ...], ...] = ()
    gone_rows: tuple[tuple[Cell, ...], ...] = ()


@dataclass(frozen=True, slots=True)
class Changes:
    query_changed: bool | None  # None when either run has no SQL
    query_diff: str
    tables: tuple[TableChanges, ...]

    @property
    def changed(self) -> bool:
        return any(table.changed for table in self.tables)
