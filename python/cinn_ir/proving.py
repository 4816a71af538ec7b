"""Proves that two functions compute the same. Each side is a node, text or a TVM object."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NoReturn

from . import _core
from ._inputs import Program, as_node
from .errors import Fault, MismatchError

__all__ = ["Counterexample", "Equivalence", "assert_ir_equivalent", "ir_equivalent"]


@dataclass(frozen=True)
class Counterexample:
    """What was evaluated to show a difference or a fault."""

    sizes: dict[str, int]
    fault: Fault | None
    """Set if a program has a fault, and not merely another result."""
    fault_is_in_before: bool
    tensor: str
    element: tuple[int, ...]
    before_value: str
    after_value: str
    inputs: tuple[tuple[str, tuple[int, ...], str], ...]
    """The tensor, index and value of each input element that was used."""


@dataclass(frozen=True, repr=False)
class Equivalence:
    """A verdict. It has no truth value, since "not proved" is not "different"."""

    verdict: Literal["equivalent", "equivalent up to rounding", "different", "unknown"]
    proved: bool
    """Whether the verdict is one of the first two."""
    reason: str
    assumptions: tuple[str, ...]
    counterexample: Counterexample | None
    report: str
    """All of the above, at its places in the two programs."""

    def __bool__(self) -> NoReturn:
        raise TypeError("an Equivalence has no truth value; use .proved or .verdict")

    def __repr__(self) -> str:
        return self.report


def ir_equivalent(
    before: Program, after: Program, *, budget: float = _core._BUDGET, bounded_fallback: bool = True
) -> Equivalence:
    """Parameters pair by position. Past `budget` seconds the verdict is unknown."""
    fields = _core._judge(as_node(before), as_node(after), budget, bounded_fallback)
    if fields["counterexample"] is not None:
        fields["counterexample"] = Counterexample(**fields["counterexample"])
    return Equivalence(**fields)


def assert_ir_equivalent(
    before: Program,
    after: Program,
    *,
    bit_exact: bool = False,
    budget: float = _core._BUDGET,
    bounded_fallback: bool = True,
) -> None:
    """Raises MismatchError unless the two are proved equivalent, so an unknown verdict fails."""
    __tracebackhide__ = True
    programs = as_node(before), as_node(after)
    failure = _core._check_equivalent(*programs, bit_exact, budget, bounded_fallback)
    if failure is not None:
        raise MismatchError(failure)
