"""What every measurement needs: where things are, how hard to try, and how to say it failed."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from driver import programs


class MeasurementError(Exception):
    """A wrong answer, a crash or a time-out."""


class MissingPeerError(Exception):
    pass


@dataclass(frozen=True)
class Context:
    build: Path
    quick: bool
    extra_seconds: int = 0
    """For a case that is meant to run long."""
    counts: bool = False
    """Whether to count instructions, where that can be done, and not time."""

    @property
    def repetitions(self) -> int:
        return 3 if self.quick else 5

    @property
    def min_seconds(self) -> float:
        """How long one repetition lasts, at least."""
        return 0.015 if self.quick else 0.04

    @property
    def timeout_seconds(self) -> int:
        return (20 if self.quick else 90) + self.extra_seconds

    def large(self, size: int) -> int:
        """The size to use for one of the largest inputs."""
        return size // 10 if self.quick else size

    @property
    def sizes(self) -> tuple[int, int, int]:
        return 100, 10_000, self.large(1_000_000)

    def binary(self, name: str) -> Path:
        return self.build / "bin" / name

    def input_file(
        self, generator: ModuleType, name: str, lines: Callable[[], Iterable[str]]
    ) -> Path:
        """Writes an input once, and keeps it for as long as its generator stays the same."""
        path = self.build / "bench" / "inputs" / _version(generator) / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            with partial.open("w") as file:
                file.writelines(line + "\n" for line in lines())
            partial.rename(path)
        return path

    def program_file(self, program: programs.Program) -> Path:
        name = _digest(repr((program.tensor_name, program.variable_name, hash(program.code))))
        return self.input_file(programs, name + ".txt", lambda: programs.serialize([program]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@cache
def _version(generator: ModuleType) -> str:
    return _digest(inspect.getsource(generator))
