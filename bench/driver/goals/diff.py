"""`cinn-ir diff` on large dumps."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from driver import commands, dumps
from driver.context import Context, MeasurementError
from driver.goal import LINEAR_GROWTH, AtMost, Goal, Unit

_EDITS = 10
_DIFFERENT = 1


@dataclass(frozen=True)
class _Dumps:
    """The dumps of one layout and size."""

    context: Context
    layout: Callable[[Sequence[str]], Iterable[str]]
    size: int

    def _file(self, seed: int, edits: int = 0) -> Path:
        return self.context.input_file(
            dumps,
            f"{self.layout.__name__}-{self.size}-{seed}-{edits}.ir",
            lambda: self.layout(dumps.edited(dumps.nests(seed, self.size), edits)),
        )

    def edited_pair(self) -> tuple[Path, Path]:
        return self._file(1), self._file(1, _EDITS)

    def command(self, *arguments: str | Path) -> tuple[str | Path, ...]:
        return self.context.binary("cinn-ir"), "diff", *arguments

    def word_count_seconds(self) -> float:
        repetitions = self.context.repetitions
        return commands.best(self.context, repetitions, 0, "wc", "-w", *self.edited_pair()).seconds

    def edited_bytes(self) -> float:
        return sum(file.stat().st_size for file in self.edited_pair())

    def unrelated_seconds(self) -> float:
        command = self.command(self._file(1), self._file(2))
        return commands.best(self.context, 2, _DIFFERENT, *command).seconds


@cache
def _diff_edited(files: _Dumps) -> commands.Run:
    command = files.command(*files.edited_pair())
    report = commands.run(files.context, _DIFFERENT, *command, "--format", "json")
    found = len(json.loads(report.output)["differences"])
    if found != _EDITS:
        raise MeasurementError(f"diff found {found} differences, not {_EDITS}")
    return commands.best(files.context, files.context.repetitions, _DIFFERENT, *command)


def _for_layout(files: _Dumps, layout: str) -> Iterator[Goal]:
    subject = f"2 x {files.size // 10**6} MB, {layout}"
    yield Goal(
        f"diff time, {subject}",
        lambda: _diff_edited(files).seconds,
        "wc -w",
        files.word_count_seconds,
        AtMost(2),
    )
    yield Goal(
        f"diff memory, {subject}",
        lambda: _diff_edited(files).peak_bytes,
        "their size",
        files.edited_bytes,
        AtMost(4),
        Unit.BYTES,
    )
    yield Goal(
        f"diff unrelated, {subject}",
        files.unrelated_seconds,
        "a tenth",
        replace(files, size=files.size // 10).unrelated_seconds,
        AtMost(LINEAR_GROWTH),
    )


def goals(context: Context) -> Iterator[Goal]:
    size = context.large(50_000_000)
    yield from _for_layout(_Dumps(context, dumps.many_functions, size), "many functions")
    yield from _for_layout(_Dumps(context, dumps.one_function, size), "one function")
