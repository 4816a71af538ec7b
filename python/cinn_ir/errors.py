"""What the library raises. A wrong Python type or value raises Python's own exceptions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ._core import Stmt

__all__ = [
    "BuildError",
    "ConversionError",
    "Error",
    "Fault",
    "LimitError",
    "MismatchError",
    "ParseError",
    "PatternError",
    "RunError",
    "ScheduleError",
    "VerifyError",
]

Fault = Literal[
    "out_of_range",
    "unwritten_read",
    "overflow",
    "division_by_zero",
    "race",
    "divergent_barrier",
    "cannot_run",
]


class Error(Exception):
    """The base of all the others."""


class BuildError(Error, ValueError):
    """A node that cannot be built: a literal out of range, mixed types, a wrong rank."""


class LimitError(Error):
    """An input or an output past a documented limit."""


class PatternError(Error, ValueError):
    """A `suffix_pattern` that is no regular expression, or is too costly to run."""


class MismatchError(Error, AssertionError):
    """A failed assertion. Its message is the report."""


class ScheduleError(Error):
    """A step that was refused. The schedule is as it was."""


class ConversionError(Error):
    """A TVM node that has no faithful form in this IR."""


class ParseError(Error, ValueError):
    """Text that is no IR. `line` and `column` count from 1, and are 0 if there is no place."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class VerifyError(Error):
    """An ill-formed program. `path` leads from its root to the problem."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = path


class RunError(Error):
    """A run that stopped. `stmt` is the statement that was running, if any."""

    def __init__(self, message: str, fault: Fault = "cannot_run", stmt: Stmt | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.stmt = stmt
