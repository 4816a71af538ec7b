"""Converts TVM's TensorIR. docs/from-tvm.md gives the form that each node takes."""

from typing import Any

try:
    from tvm import ir, tirx
except ImportError as error:
    raise ImportError("this needs TVM 0.27: pip install 'cinn-ir[tvm]'", name="tvm") from error

from .._core import LoweredFunc, Module
from ..errors import ConversionError
from ._refusal import refuse
from ._statements import convert_function

__all__ = ["from_tvm"]


def from_tvm(func_or_module: Any) -> LoweredFunc | Module:
    """Converts a PrimFunc, or an IRModule of them.

    Nothing is dropped: what has no faithful form raises a ConversionError that names the node.
    """
    try:
        if isinstance(func_or_module, tirx.PrimFunc):
            name = func_or_module.attrs.get("global_symbol", "main")
            return convert_function(str(name), func_or_module)
        if isinstance(func_or_module, ir.IRModule):
            return _convert_module(func_or_module)
    except RecursionError:
        raise ConversionError("this program nests deeper than Python's recursion limit") from None
    raise TypeError(f"expected a PrimFunc or an IRModule, got {type(func_or_module).__name__}")


def _convert_module(module: Any) -> Module:
    if len(module.attrs) > 0 or len(module.global_infos) > 0:
        refuse(module, "it has attributes or global infos; convert its functions one by one")
    functions = {str(var.name_hint): func for var, func in module.functions.items()}
    for name, func in functions.items():
        if not isinstance(func, tirx.PrimFunc):
            refuse(func, f"{name} is no PrimFunc")
    return Module(
        "", functions=[convert_function(name, functions[name]) for name in sorted(functions)]
    )
