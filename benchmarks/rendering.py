"""How long rendering takes, in this process and in processor time."""

import time
import timeit
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.figures import Figure, Result
from benchmarks.stage import Options
from bot.core.answer import Answer, Outcome
from bot.core.table import Table
from bot.core.values import Number
from bot.render.card import Card, Style
from bot.render.files import csv_files, whole_answer
from bot.render.message import render

TYPICAL_MS = 2.0
HUGE_MS = 100.0
# Ten times the input may take ten times as long, with half again for noise.
TENFOLD = 15

EXPLANATION = (
    "**Customer 0** spent the most last month, **1000.50** across `orders`.\n\n"
    "- The top three made up 41.5% of revenue.\n- Refunds are *not* included.\n\n"
    "Spend is the sum of quantity * unit price, for orders that were paid.\n\n"
)
SQL = (
    "SELECT c.name AS customer, SUM(o.total) AS spend\nFROM orders o\n"
    "JOIN customers c ON c.id = o.customer_id\nWHERE o.status = 'paid'\n"
    "GROUP BY c.name\nORDER BY spend DESC\n"
)


def sample(rows: int = 10, columns: int = 3, text: int = 1, explanation: str = EXPLANATION) -> Card:
    table = Table(
        ("customer", *(f"spend_{column}" for column in range(1, columns))),
        tuple(
            (f"Customer {row}", *(Number(f"{1000 + row * column}.50") for column in range(1, columns)))
            for row in range(rows)
        ),
        total_rows=rows,
    )
    answer = Answer(Outcome.ANSWERED, sql=SQL * text, tables=(table,), explanation=explanation * text)
    return Card(1, answer, source="FactQL", seconds=3.2)


def milliseconds(work: Callable[[], object]) -> float:
    """The best of several runs, in processor time, so that a busy machine matters little."""
    timer = timeit.Timer(work, timer=time.process_time)
    runs = max(1, int(0.02 / max(timer.timeit(1), 1e-4)))
    return 1000 * min(timer.repeat(5, runs)) / runs


async def rendering(_: Options) -> Result:
    """Rendering a typical answer, ten times its input, and input far past what a message holds."""
    typical = sample()
    running = replace(typical, answer=replace(typical.answer, outcome=None))
    base = milliseconds(partial(render, typical))
    figures = [("typical answer", base, TYPICAL_MS)]
    figures.append(("while it runs", milliseconds(partial(render, running)), TYPICAL_MS))

    tenfold = {"rows": sample(rows=100), "columns": sample(columns=30), "text": sample(text=10)}
    for name, card in tenfold.items():
        figures.append((f"10 × the {name}", milliseconds(partial(render, card)), TENFOLD * base))

    huge = {
        "16 MB explanation": sample(explanation=EXPLANATION * (16_000_000 // len(EXPLANATION))),
        "16 MB of markers": sample(explanation="*a **b _c `d [e " * 1_000_000),
        "100,000 rows": sample(rows=100_000),
        "20,000 columns": sample(columns=20_000),
    }
    for name, card in huge.items():
        slowest = max(milliseconds(partial(render, card, style)) for style in Style)
        figures.append((f"{name}, slowest style", slowest, HUGE_MS))

    for make in (csv_files, whole_answer):
        small, large = (milliseconds(partial(make, sample(rows=rows))) for rows in (500, 5_000))
        figures.append((f"{make.__name__}, 5,000 rows against 500", large, TENFOLD * small))

    return Result(
        "Processor time, the best of several runs",
        [Figure(name, took, "ms", at_most=most) for name, took, most in figures],
    )
