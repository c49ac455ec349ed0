"""Compare two runs of a question, claiming only what their rows prove."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context

from bot.core.answer import Answer
from bot.core.changes import Changes, Move, TableChanges
from bot.core.columns import measure_columns
from bot.core.queries import query_diff, same_query
from bot.core.table import Table
from bot.core.values import Cell, Number

_Row = tuple[Cell, ...]
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
# How many digits an exponent may add to a number when it is written out. Any float fits.
_MAX_EXPONENT = 400


def compare(before: Answer, after: Answer) -> Changes:
    """Tables come in the later run's order, followed by those that vanished."""
    query_changed = not same_query(before.sql, after.sql) if before.sql and after.sql else None
    diff = query_diff(before.sql, after.sql) if query_changed else ""
    return Changes(query_changed, diff, tuple(_compare_tables(before.tables, after.tables)))


def difference(before: Cell, after: Cell) -> Number | None:
    """`after - before` to the last digit; None unless both are numbers that can be written out."""
    old, new = (
        cell.value
        if isinstance(cell, Number)
        and cell.value is not None
        and abs(cell.value.adjusted()) <= len(cell.text) + _MAX_EXPONENT
        else None
        for cell in (before, after)
    )
    if old is None or new is None:
        return None
    return Number(format(_EXACT.subtract(new, old), "f"))


def _compare_tables(before: tuple[Table, ...], after: tuple[Table, ...]) -> Iterable[TableChanges]:
    old, new = dict(enumerate(before)), dict(enumerate(after))
    found: dict[int, TableChanges] = {}
    # From the surest sign of being the same table to the weakest.
    signs: list[Callable[[Table], Hashable]] = [
        lambda table: (_folded(table.title), _heading(table), frozenset(_contents(table).items())),
        lambda table: (_folded(table.title), _heading(table)),
        lambda table: (_heading(table), frozenset(_contents(table).items())),
        lambda table: (_heading(table), _labels(table)),
        _heading,
        lambda table: _folded(table.title),
        lambda table: frozenset(_contents(table).items()),
    ]
    if len(before) == len(after) == 1:
        signs = [lambda table: None]
    for sign in signs:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for at, table in old.items():
            waiting[sign(table)].append(at)
        wanted = {at: sign(table) for at, table in new.items()}
        shared = {key for key, n in Counter(wanted.values()).items() if n > 1 or len(waiting[key]) > 1}
        for at, key in wanted.items():
            if waiting[key]:
                changes = _compare_pair(old.pop(waiting[key].popleft()), new.pop(at))
                # Among look-alikes the pairing is a guess, and a figure's earlier value must not be.
                found[at] = _unmatched(changes) if key in shared and changes.changed else changes
    for at, table in new.items():
        found[at] = TableChanges(table.title, True, False, table.partial, 0, table.total_rows)
    yield from (found[at] for at in sorted(found))
    for table in old.values():
        yield TableChanges(table.title, True, False, table.partial, table.total_rows, 0)


def _compare_pair(before: Table, after: Table) -> TableChanges:
    aligned = _in_column_order(before, after)
    changes = TableChanges(
        title=after.title,
        changed=before.total_rows != after.total_rows or _contents(aligned or before) != _contents(after),
        matched=aligned is not None,
        partial=before.partial or after.partial,
        total_before=before.total_rows,
        total_after=after.total_rows,
    )
    if aligned is None or not changes.changed:
        return changes
    # A column of figures can be all null in one of the runs.
    measures = sorted({*measure_columns(aligned), *measure_columns(after)})
    labels = sorted(set(range(len(after.columns))).difference(measures))
    old, new = _by_labels(aligned, labels), _by_labels(after, labels)
    if old is None or new is None:
        return _unmatched(changes)

    def name(row: _Row) -> _Row:
        return tuple(row[at] for at in labels)

    moves = tuple(
        Move(name(row), after.columns[at], old[key][at], row[at], difference(old[key][at], row[at]))
        for key, row in new.items()
        if key in old
        for at in measures
        if _identity(old[key][at]) != _identity(row[at])
    )
    # A row missing from part of a result may be in the rest of it.
    new_rows = () if before.partial else tuple(name(row) or row for key, row in new.items() if key not in old)
    gone_rows = () if after.partial else tuple(name(row) or row for key, row in old.items() if key not in new)
    return replace(changes, moves=moves, new_rows=new_rows, gone_rows=gone_rows)


def _unmatched(changes: TableChanges) -> TableChanges:
    return replace(changes, matched=False, moves=(), new_rows=(), gone_rows=())


def _in_column_order(table: Table, like: Table) -> Table | None:
    """`table` with its columns arranged as in `like`, or None if they are not the same columns."""
    names, wanted = list(map(_folded, table.columns)), list(map(_folded, like.columns))
    if names == wanted:
        return table
    positions = {name: at for at, name in enumerate(names)}
    if len(positions) < len(names) or _heading(table) != _heading(like):
        return None
    rows = tuple(tuple(row[positions[name]] for name in wanted) for row in table.rows)
    return replace(table, columns=like.columns, rows=rows, plot=like.plot)


def _by_labels(table: Table, labels: list[int]) -> dict[Hashable, _Row] | None:
    """None when the labels do not tell the rows apart."""
    if not labels and table.partial:
        return None
    rows: dict[Hashable, _Row] = {tuple(_identity(row[at]) for at in labels): row for row in table.rows}
    return rows if len(rows) == len(table.rows) else None


def _identity(cell: Cell) -> Hashable:
    """Equal for 1.0 and 1.00, but not for 1, "1" and true."""
    if isinstance(cell, Number) and (value := cell.value) is not None:
        return (value,)
    return cell


def _contents(table: Table) -> Counter[Hashable]:
    return Counter(tuple(map(_identity, row)) for row in table.rows)


def _labels(table: Table) -> Hashable:
    measures = set(measure_columns(table))
    return frozenset(
        _identity(cell) for row in table.rows for at, cell in enumerate(row) if at not in measures
    )


def _heading(table: Table) -> Hashable:
    return tuple(sorted(map(_folded, table.columns)))


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
