"""An answer as files. Nothing in them is cut."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.core.table import Table
from bot.core.values import Cell, Number, clean
from bot.render.card import Card
from bot.render.comparison import caveat, differences, verdict
from bot.render.text import cell_text, portion, rows_note, text_table

_FORMULA = re.compile(r"[\t\r\n]|[\s\ufeff]*[-=+@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
# Semicolons and tabs too, where a spreadsheet set to split on them would find a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def csv_files(card: Card) -> list[File]:
    tables = card.answer.tables
    files = []
    for position, table in enumerate(tables, 1):
        words = [
            f"answer {card.id}",
            str(position) if len(tables) > 1 else "",
            table.title[:_LONGEST_NAME].lower(),
            f"rows {portion(table)}" if table.partial else "",
        ]
        name = "-".join(re.findall(r"[^\W_]+", " ".join(words)))
        text = "".join(map(_csv_line, (table.columns, *table.rows)))
        files.append(File(f"{name}.csv", clean(text).encode("utf-8-sig")))
    return files


def whole_answer(card: Card) -> File:
    text = "\n\n".join(passage for passage in _passages(card) if passage.strip())
    return File(f"answer-{card.id}.txt", clean(text + "\n").encode())


def _csv_line(cells: Sequence[Cell]) -> str:
    # A blank line would be skipped, so a lone null is written as empty text.
    return (",".join(map(_csv_field, cells)) or '""') + "\r\n"


def _csv_field(cell: Cell) -> str:
    """Null is nothing and empty text is `""`, as in PostgreSQL; the csv module writes both alike."""
    if cell is None:
        return ""
    text = spreadsheet_safe(cell_text(cell) if isinstance(cell, Number | bool) else cell)
    return '"' + text.replace('"', '""') + '"' if not text or _NEEDS_QUOTES.search(text) else text


def _titled(title: str, *lines: str) -> str:
    body = "\n".join(line for line in lines if line)
    return f"{title}\n{body}" if title and body else body


def _table(table: Table) -> str:
    return _titled(table.title, text_table(table), rows_note(table) if table.partial else "")


def _passages(card: Card) -> Iterator[str]:
    answer = card.answer
    yield from (card.headline, card.byline, _titled("Question", card.question))
    yield from (answer.message, _titled("Suggestions", *answer.suggestions), answer.explanation)
    yield from map(_table, answer.tables)
    yield _titled("SQL", answer.sql)
    if changes := card.changes:
        yield _titled("", verdict(changes), *differences(changes), caveat(changes))
        yield _titled("How the query changed", changes.query_diff)
    yield _titled("Based on", *answer.citations)
    yield _titled("Links", *(f"{link.label}: {link.url}" for link in answer.links))
    yield _titled("Notes", *answer.notes, *card.notes)
    yield " · ".join(filter(None, (card.source, card.scope, "written by AI")))
