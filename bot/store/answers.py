"""An answer in a turn's row. This is a stored format: later releases must read what it writes."""

import json
from typing import Any

from bot.core import values
from bot.core.answer import Answer, Outcome
from bot.core.events import Fault, Link
from bot.core.table import Plot, Table
from bot.store.models import Turn


def encode(answer: Answer) -> str:
    """Everything but what has a column of its own. A number is `[its digits]`, which no parser rounds."""
    document = {
        "tables": [_table_document(table) for table in answer.tables],
        "citations": answer.citations,
        "links": [[link.label, link.url] for link in answer.links],
        "notes": answer.notes,
        "message": answer.message,
        "suggestions": answer.suggestions,
        "fault": answer.fault,
    }
    return json.dumps(
        document, ensure_ascii=False, separators=(",", ":"), default=lambda number: [number.text]
    )


def answer_of(turn: Turn) -> Answer:
    """A purged turn gives its outcome and whatever text is left."""
    document = json.loads(turn.answer or "{}")
    return Answer(
        outcome=Outcome(turn.outcome) if turn.outcome else None,
        sql=turn.sql or "",
        explanation=turn.explanation or "",
        session_id=turn.session_id,
        tables=tuple(map(_table, document.get("tables", ()))),
        citations=tuple(document.get("citations", ())),
        links=tuple(Link(*link) for link in document.get("links", ())),
        notes=tuple(document.get("notes", ())),
        message=document.get("message", ""),
        suggestions=tuple(document.get("suggestions", ())),
        fault=Fault(document["fault"]) if document.get("fault") else None,
    )


def _table_document(table: Table) -> dict[str, Any]:
    plot = table.plot
    return {
        "columns": table.columns,
        "rows": table.rows,
        "total_rows": table.total_rows,
        "truncated": table.truncated,
        "title": table.title,
        "plot": plot and [plot.kind, plot.x, plot.series],
        "partial_advice": table.partial_advice,
    }


def _table(document: dict[str, Any]) -> Table:
    plot = document["plot"]
    return Table(
        columns=tuple(document["columns"]),
        rows=tuple(
            tuple(values.Number(cell[0]) if isinstance(cell, list) else cell for cell in row)
            for row in document["rows"]
        ),
        total_rows=document["total_rows"],
        truncated=document["truncated"],
        title=document["title"],
        plot=plot and Plot(plot[0], plot[1], tuple(plot[2])),
        partial_advice=document["partial_advice"],
    )
