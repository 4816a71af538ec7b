"""The commands that read many small files."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from driver import commands, shapes
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Goal

_FILES = 20_000


@cache
def _folder(context: Context, count: int, edit: int) -> Path:
    """`edit` changes one file in a hundred."""
    for k in range(count):
        lines = partial(shapes.many_nests, 1 + k % 5, "", k + (edit if k % 100 == 0 else 0))
        file = context.input_file(shapes, f"folder-{count}-{edit}/{k % 50}/{k}.ir", lines)
    return file.parents[1]


def _seconds(context: Context, command: str, count: int) -> float:
    old = _folder(context, count, 0)
    if command == "diff":
        return commands.seconds(context, 1, command, old, _folder(context, count, 1))
    return commands.seconds(context, 0, command, old, "--names", "alpha")


def goals(context: Context) -> Iterator[Goal]:
    for command in ("diff", "hash", "dedup"):
        ours, tenth = (partial(_seconds, context, command, n) for n in (_FILES, _FILES // 10))
        yield Goal(
            f"{_FILES:,} small files, {command}", ours, "a tenth", tenth, AtMost(LINEAR_GROWTH)
        )
