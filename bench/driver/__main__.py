"""Measures cinn-ir against its peers, and prints one row for each goal."""

import argparse
import importlib
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from driver import goals, survey, table
from driver.context import Context
from driver.goal import Goal, Verdict, judge


def _all_goals(package: ModuleType, context: Context) -> Iterator[Goal]:
    for found in pkgutil.iter_modules(package.__path__):
        yield from importlib.import_module(f"{package.__name__}.{found.name}").goals(context)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--quick", action="store_true", help="fewer repetitions, and the largest inputs at a tenth"
    )
    parser.add_argument(
        "--filter", default="", metavar="REGEX", help="run only the rows with a match, as listed"
    )
    parser.add_argument(
        "--survey",
        action="store_true",
        help="every feature on programs of odd shapes, in place of the goals",
    )
    parser.add_argument(
        "--count",
        action="store_true",
        help="instructions in place of time, for rows in C++ and of the survey's commands",
    )
    parser.add_argument("--list", action="store_true", help="name the rows, and run none")
    arguments = parser.parse_args()
    try:
        pattern = re.compile(arguments.filter)
    except re.error as error:
        parser.error(f"--filter: {error}")

    context = Context(arguments.build, arguments.quick, counts=arguments.count)
    rows = _all_goals(survey if arguments.survey else goals, context)
    chosen = [goal for goal in rows if pattern.search(goal.title)]
    if not chosen:
        parser.error("no row matches --filter; --list names them")
    if arguments.list:
        print("\n".join(goal.title for goal in chosen))
        return 0

    results = []
    for number, goal in enumerate(chosen, 1):
        results.append(judge(goal))
        print(f"[{number}/{len(chosen)}]", *table.cells(results[-1]), sep="  ", file=sys.stderr)
    print(table.markdown(results))
    return 0 if all(result.verdict is Verdict.PASS for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
