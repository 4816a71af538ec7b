"""TVM's side of each goal, in CPU seconds, with the cost of calling it from Python taken out."""

import gc
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from driver.context import Context, MeasurementError
from driver.programs import Program
from driver.tvm_build import build, module


def best(context: Context, call: Callable[[], Any], right: Callable[[Any], bool]) -> float:
    """Follows Google Benchmark: finds a count that fills a repetition, then repeats it."""

    def repetition(count: int) -> float:
        gc.disable()
        start = time.thread_time()
        answers = [call() for _ in range(count)]
        seconds = time.thread_time() - start
        gc.enable()
        if not all(map(right, answers)):
            raise MeasurementError("a timed call gave the wrong answer")
        return seconds

    count = 1
    while (first := repetition(count)) < context.min_seconds:
        count *= 2
    return min(first, *(repetition(count) for _ in range(context.repetitions - 1))) / count


def _net(
    context: Context,
    function: Callable[..., Any],
    arguments: Sequence[Any],
    trivial: Sequence[Any],
    right: Callable[[Any], bool],
) -> float:
    """The time on `arguments`, less that on `trivial` ones, which leave TVM nothing to walk."""
    overhead = best(context, lambda: function(*trivial), lambda _: True)
    return best(context, lambda: function(*arguments), right) - overhead


def _leaf(value: int) -> Any:
    return module("tvm.tirx").IntImm("int32", value)


@cache
def _left(program: Program) -> Any:
    return build(program)


@cache
def _right(program: Program) -> Any:
    """Never the same object as _left gives."""
    return build(program)


@cache
def equal(context: Context, left: Program, right: Program) -> float:
    function = module("tvm_ffi").structural_equal
    return _net(context, function, (_left(left), _right(right)), (_leaf(0), _leaf(0)), bool)


def alpha_hash(context: Context, left: Program, right: Program) -> float:
    function = module("tvm_ffi").structural_hash
    expected = function(_right(right))
    return _net(context, function, [_left(left)], [_leaf(0)], lambda value: value == expected)


def first_mismatch(context: Context, left: Program, right: Program) -> float:
    function = module("tvm_ffi").get_first_structural_mismatch
    pair = _left(left), _right(right)
    return _net(context, function, pair, (_leaf(0), _leaf(1)), lambda paths: paths is not None)


def deduplicate(context: Context, kernels: Sequence[Program], distinct: int) -> float:
    key = module("tvm_ffi").StructuralKey
    functions = [build(kernel) for kernel in kernels]
    # Leaves that repeat just as the kernels do, so that the set makes the same calls.
    numbers: dict[tuple[int, ...], int] = {}
    leaves = [_leaf(numbers.setdefault(kernel.code, len(numbers))) for kernel in kernels]

    def count(nodes: Sequence[Any]) -> int:
        return len(set(map(key, nodes)))

    return _net(context, count, [functions], [leaves], lambda size: size == distinct)


def parse(context: Context, program: Program) -> float:
    function = _left(program)
    text = function.script()
    from_source = module("tvm.script").from_source
    same = module("tvm_ffi").structural_equal
    # The parser is written in Python, so there is no call overhead to take out. It skips the check
    # for well-formed IR, as Parse skips Verify.
    return best(
        context,
        lambda: from_source(text, check_well_formed=False),
        lambda parsed: bool(same(parsed, function)),
    )


def _cse_input(program: Program) -> Any:
    return module("tvm").IRModule({"main": _left(program)})


def cse(context: Context, program: Program) -> float:
    function = module("tvm.tirx").transform.CommonSubexprElim()
    empty = module("tvm").IRModule({})
    return _net(context, function, [_cse_input(program)], [empty], lambda out: out is not None)


def operations_after_cse(program: Program) -> float:
    """Arithmetic operators and loads, as often as they are written."""
    result = module("tvm.tirx").transform.CommonSubexprElim()(_cse_input(program))
    kinds = {"Add", "Sub", "Mul", "Div", "Min", "Max", "BufferLoad", "TensorLoad"}
    found: list[str] = []
    module("tvm_ffi").structural_walk(
        result["main"].body, lambda node: found.append(type(node).__name__)
    )
    return sum(name in kinds for name in found)
