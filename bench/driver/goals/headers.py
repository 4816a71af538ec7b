"""What the assertions add to the time that a test file takes to compile."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from driver import commands
from driver.context import Context
from driver.goal import AtMost, Goal

_BENCH = Path(__file__).parents[2]


def _seconds(context: Context, source: str) -> float:
    folders = [f"-I{path}" for path in sorted(_BENCH.parent.glob("*/include"))]
    command = ["c++", "-std=c++23", *folders, "-S", "-o-", "-xc++", _BENCH / "headers" / source]
    return commands.best(context, 1 if context.quick else 5, 0, *map(str, command)).seconds


def goals(context: Context) -> Iterator[Goal]:
    ours, plain = (partial(_seconds, context, name) for name in ("ours.cc.in", "plain.cc.in"))
    yield Goal("compile a test file", ours, "GoogleTest alone", plain, AtMost(2))
