"""Makes a node of whatever stands for a program: text, a TVM object, a pickle."""

import sys
from typing import Protocol, TypeAlias

from . import _core


class TvmObject(Protocol):
    """A PrimFunc or an IRModule. TVM is optional, so this cannot name them."""

    def __chandle__(self) -> int: ...


Program: TypeAlias = _core.Node | str | TvmObject


def as_node(program: Program) -> _core.Node:
    if isinstance(program, _core.Node):
        return program
    if isinstance(program, str):
        return _core.parse(program)
    # Whoever holds a TVM object has imported TVM, so nobody else pays for that.
    ffi = sys.modules.get("tvm_ffi")
    if ffi is not None and isinstance(program, ffi.Object):
        from .tvm import from_tvm

        return from_tvm(program)
    raise TypeError(f"expected IR, its text or a TVM function, got {type(program).__name__}")


def restore(kind: str, text: str) -> _core.Node:
    """Pickles of nodes name this function."""
    return _core._restore(kind, text)
