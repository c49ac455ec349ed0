"""Runs both databases side by side, prints the counts, and fails unless every fault's count is 0."""

import argparse
import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.chaos.ordeal import Ordeal
from benchmarks.chaos.verdict import FAULTS, Verdict, judge
from tests.support.postgres import Postgres


async def run(
    directory: Path, url: str, replicas: int, seed: int, questions: int, kills: int
) -> tuple[dict[str, int], Verdict]:
    async with Ordeal(directory, url, replicas, seed) as ordeal:
        await ordeal.run(questions, kills)
        await ordeal.recover(lambda: judge(ordeal.asked, ordeal.slack, ordeal.factql).finished)
        return ordeal.suffered(), judge(ordeal.asked, ordeal.slack, ordeal.factql)


async def run_both(
    directory: Path, postgres_url: str, *size: int
) -> dict[str, tuple[dict[str, int], Verdict]]:
    async with asyncio.TaskGroup() as group:
        sqlite = group.create_task(run(directory / "sqlite", "sqlite:///factbot.db", 1, *size))
        postgres = group.create_task(run(directory / "postgres", postgres_url, 2, *size))
    return {"SQLite": sqlite.result(), "PostgreSQL, 2 replicas": postgres.result()}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("--short", action="store_true", help="200 questions and 5 kills, not 2,000 and 50")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    size = (200, 5) if options.short else (2000, 50)

    directory = Path(tempfile.mkdtemp(prefix="factbot-chaos-"))
    print(f"Seed {options.seed}. The bots' logs are in {directory}, and stay there if the run fails.")
    for name in ("sqlite", "postgres"):
        (directory / name).mkdir()
    with Postgres() as postgres:
        results = asyncio.run(run_both(directory, postgres.new_database(), options.seed, *size))

    columns = [
        suffered | verdict.remarks | {name: len(verdict.faults[name]) for name in FAULTS}
        for suffered, verdict in results.values()
    ]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(tabulate(rows, ["", *results], tablefmt="github", intfmt=","))
    faults = [
        f"{database}, {name}: {case}"
        for database, (_, verdict) in results.items()
        for name in FAULTS
        for case in verdict.faults[name]
    ]
    if faults:
        print(*faults, sep="\n")
        return 1
    shutil.rmtree(directory)
    return 0


if __name__ == "__main__":
    sys.exit(main())
