"""Runs scenarios one after another, prints their figures and writes them as JSON."""

import argparse
import asyncio
import contextlib
import json
import os
import platform
import signal
import sys
import time
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tabulate import tabulate

from benchmarks import digests, hitkeep, interfaces, loads, plot, rendering, stored
from benchmarks.figures import Result
from benchmarks.stage import SLACK_LATENCY, Options
from tests.support.postgres import Postgres

_ROOT = Path(__file__).parents[1]
_PLOT = _ROOT / "docs/images/added-wait.png"
SCENARIOS = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in (
        *(loads.rush, loads.sustained, loads.quiet, loads.one_channel),
        *(loads.streams, loads.streams_at_once, loads.untuned),
        *(hitkeep.hitkeep_quiet, hitkeep.hitkeep_rush),
        *(interfaces.interfaces, stored.stored, stored.home, digests.digests, rendering.rendering),
    )
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Time the bot against stand-ins. Exits with 1 if a target is missed or a scenario fails.",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", type=str.lower, help="scenarios to run; by default all")
    add("--list", action="store_true", help="name the scenarios")
    add("--postgres", action="store_true", help="run the bot on a PostgreSQL server started for the run")
    add("--scale", type=float, default=1.0, help="shorten loads to this share, at the same pace")
    add("--seed", type=int, default=1, help="for arrival times, askers and channels")
    add("--json", type=Path, default=_ROOT / "build/benchmarks.json", help="where the figures go")
    add("--plot", action="store_true", help=f"draw the rush in {_PLOT.relative_to(_ROOT)}")
    arguments = parser.parse_args()
    arguments.names = arguments.names or list(SCENARIOS)
    if unknown := [name for name in arguments.names if name not in SCENARIOS]:
        parser.error(f"there is no scenario {unknown[0]!r}; choose from {', '.join(SCENARIOS)}")
    if not 0 < arguments.scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    if arguments.plot and "rush" not in arguments.names:
        parser.error("--plot draws the rush, so that must be among the scenarios")
    return arguments


def _as_json(result: Result) -> dict[str, Any]:
    return asdict(result) | {"figures": [asdict(each) | {"met": each.met} for each in result.figures]}


def _run(arguments: argparse.Namespace, options: Options) -> list[str]:
    """Returns what was missed. The JSON is written as it goes, so a stopped run keeps its figures."""
    setup = {
        "database": "PostgreSQL" if arguments.postgres else "SQLite",
        "scale": options.scale,
        "seed": options.seed,
        "slack_latency": SLACK_LATENCY,
        "python": platform.python_version(),
        "machine": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "load_average": round(os.getloadavg()[0], 2),
    }
    print(", ".join(f"{name} {value}" for name, value in setup.items()))
    if options.scale < 1:
        print("The targets are for the full loads, so verdicts at this scale prove little.")
    arguments.json.parent.mkdir(parents=True, exist_ok=True)
    missed, results = [], {}
    for name in arguments.names:
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        try:
            result = asyncio.run(SCENARIOS[name](options))
        except Exception as error:
            traceback.print_exc()
            missed.append(f"{name}: did not finish")
            results[name] = {"error": repr(error)}
        else:
            seconds = round(time.monotonic() - start)
            print(f"{result}\n({seconds} s)", flush=True)
            missed += [f"{name}: {figure.name}" for figure in result.figures if figure.met is False]
            results[name] = _as_json(result) | {"seconds": seconds}
            if name == "rush" and arguments.plot:
                plot.draw(result, _PLOT)
        arguments.json.write_text(json.dumps(setup | {"scenarios": results}, indent=1))
    return missed


def main() -> int:
    arguments = _arguments()
    if arguments.list:
        print(tabulate([(name, scenario.__doc__) for name, scenario in SCENARIOS.items()], tablefmt="plain"))
        return 0
    # As for Ctrl-C, so that no bot or database server is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Postgres() if arguments.postgres else contextlib.nullcontext() as server:
        missed = _run(arguments, Options(arguments.seed, arguments.scale, server and server.new_database))
    print("\n  ".join(["\nMissed:", *missed]) if missed else "\nEvery target was met.")
    print(f"The figures are in {arguments.json}.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
