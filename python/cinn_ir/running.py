"""The interpreter, on NumPy arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from . import _core
from ._inputs import Program, as_node

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Array

__all__ = ["run", "seeded_arguments"]


def run(
    func: Program,
    arguments: Mapping[str, ArrayLike] | Sequence[ArrayLike],
    *,
    seed: int = 0,
    max_steps: int = _core._MAX_STEPS,
) -> dict[str, Array]:
    """Returns the `out` and `inout` parameters as new arrays, or raises RunError at a fault.

    Arguments go by name or in order. One may be left out if it is an `out`, or a size that is a
    whole extent of an array that is given.
    """
    from . import _arrays  # NumPy takes longer to import than this whole package.

    function = _core._sole_function(as_node(func))
    declared = _parameters(function)
    if not isinstance(arguments, Mapping):
        if len(arguments) > len(declared):
            raise TypeError(f"{function.name} has only {len(declared)} parameters")
        arguments = dict(zip(declared, arguments, strict=False))
    if unknown := [name for name in arguments if name not in declared]:
        raise TypeError(f"{function.name} has no parameter {unknown[0]}")
    given = {name: _arrays.pack(name, arguments[name], declared[name].type) for name in arguments}
    for name, (_, shape, _) in list(given.items()):
        for extent, size in zip(getattr(declared[name], "shape", ()) or (), shape, strict=False):
            if isinstance(extent, _core.Var) and extent.name not in given:
                given[extent.name] = _arrays.pack(extent.name, size, extent.type)
    results = _core._interpret(function, given, seed, max_steps)
    return {name: _arrays.unpack(results[name]) for name in declared if name in results}


def seeded_arguments(
    func: Program, seed: int = 0, scalars: Mapping[str, float] | None = None
) -> dict[str, Array]:
    """Small whole numbers for every parameter, so that sums of them are exact in any order."""
    from . import _arrays

    function = _core._sole_function(as_node(func))
    drawn = _core._seeded_arguments(function, seed, dict(scalars or {}))
    return {name: _arrays.unpack(drawn[name]) for name in _parameters(function)}


def _parameters(func: _core.LoweredFunc) -> dict[str, _core.Var | _core.Buffer]:
    values = (arg.value for arg in func.args)
    return {value.name: value for value in values if isinstance(value, _core.Var | _core.Buffer)}
