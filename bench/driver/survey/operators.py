"""The operators of TVM's own library, from Python, beside TVM."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from driver.context import Context
from driver.goal import Faster, Goal
from driver.tvm_build import module
from driver.tvm_cases import best


@cache
def _pairs(ours: bool) -> list[tuple[Any, Any]]:
    operators = module("tvm_operators")
    convert = module("cinn_ir.tvm").from_tvm if ours else lambda func: func
    return [
        (convert(operators.build(name)), convert(operators.build(name))) for name in operators.NAMES
    ]


def _call(feature: str, ours: bool) -> Callable[[Any, Any], object]:
    if ours:
        ir = module("cinn_ir")
        return {
            "equality": lambda a, b: ir.ir_equal(a, b, names="alpha"),
            "hash": lambda a, b: ir.ir_hash(a, names="alpha") == ir.ir_hash(b, names="alpha"),
            "print": lambda a, _: str(a),
            "simplify": lambda a, _: ir.simplify(a) is not None,
        }[feature]
    ffi = module("tvm_ffi")
    simplify = module("tvm.tirx.transform").StmtSimplify()
    from_expr = module("tvm").IRModule.from_expr
    return {
        "equality": lambda a, b: ffi.structural_equal(a, b),
        "hash": lambda a, b: ffi.structural_hash(a) == ffi.structural_hash(b),
        "print": lambda a, _: a.script(),
        "simplify": lambda a, _: simplify(from_expr(a)) is not None,
    }[feature]


def _seconds(context: Context, feature: str, ours: bool) -> float:
    pairs, call = _pairs(ours), _call(feature, ours)
    return best(context, lambda: [call(a, b) for a, b in pairs], all) / len(pairs)


def goals(context: Context) -> Iterator[Goal]:
    for feature in ("equality", "hash", "print", "simplify"):
        ours, theirs = (partial(_seconds, context, feature, side) for side in (True, False))
        yield Goal(f"TVM's operators, {feature}, Python", ours, "TVM", theirs, Faster(2))
