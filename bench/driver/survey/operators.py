"""The operators of TVM's own library."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from driver import commands, native
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Faster, Goal
from driver.tvm_build import module
from driver.tvm_cases import best

_COMMANDS = {
    "equality": "diff FILE FILE --names alpha",
    "hash": "hash FILE --names alpha",
    "print": "fmt FILE",
    "simplify": "opt FILE --passes simplify",
}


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


def _file(context: Context, copies: int = 1) -> Path:
    texts = [str(func) for func, _ in _pairs(True)]
    return context.input_file(
        sys.modules[__name__], f"operators-{copies}.ir", lambda: texts * copies
    )


def _from_cpp(context: Context, feature: str) -> float:
    file = _file(context)
    case = "alpha" if feature == "equality" else feature
    files = {"program": file, "renamed": file, "edited": file}
    return native.cpu_seconds(context, "ours", "Survey", feature=case, **files) / len(_pairs(True))


def _from_shell(context: Context, feature: str, copies: int) -> float:
    words = (_file(context, copies) if w == "FILE" else w for w in _COMMANDS[feature].split())
    return commands.seconds(context, 0, *words, silent=feature == "equality")


def goals(context: Context) -> Iterator[Goal]:
    for feature in _COMMANDS:
        name = f"TVM's operators, {feature}"
        ours, theirs = (partial(_seconds, context, feature, side) for side in (True, False))
        yield Goal(f"{name}, Python", ours, "TVM", theirs, Faster(2))
        yield Goal(f"{name}, C++", partial(_from_cpp, context, feature), "TVM", theirs, Faster(2))
        # TVM has no command line.
        many, tenth = (partial(_from_shell, context, feature, copies) for copies in (100, 10))
        yield Goal(f"{name}, command line", many, "a tenth", tenth, AtMost(LINEAR_GROWTH))
