"""CSE against its peers, and the growth of each pass."""

from collections.abc import Iterator
from functools import partial

from driver import native, tvm_cases
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Faster, Goal, Unit
from driver.programs import loop_nests

_NODES = 10_000


def _seconds(context: Context, library: str) -> float:
    if library == "tvm":
        return tvm_cases.cse(context, loop_nests(_NODES))
    return native.cpu_seconds(context, library, "Cse", left=loop_nests(_NODES))


def _operations(context: Context, library: str) -> float:
    if library == "tvm":
        return tvm_cases.operations_after_cse(loop_nests(_NODES))
    return native.operations(context, library, "Cse", left=loop_nests(_NODES))


def goals(context: Context) -> Iterator[Goal]:
    for peer in ("Halide", "TVM"):
        yield Goal(
            f"cse, {_NODES:,} nodes",
            partial(_seconds, context, "ours"),
            peer,
            partial(_seconds, context, peer.lower()),
            Faster(10),
        )
        yield Goal(
            "cse, operations left",
            partial(_operations, context, "ours"),
            peer,
            partial(_operations, context, peer.lower()),
            AtMost(1),
            Unit.COUNT,
        )
    # "shared" is a DAG of that depth, which as many statements use.
    shapes = (
        ("statements", 50_000),
        ("chain", context.large(1_000_000)),
        ("dag", 1_000),
        ("shared", 1_000),
    )
    for name in ("cse", "simplify", "lower"):
        for shape, size in shapes:
            measure = partial(
                native.cpu_seconds, context, "ours", "ScalePass", pass_name=name, shape=shape
            )
            yield Goal(
                f"pass growth, {name}, {shape} of {size:,}",
                partial(measure, size=size),
                "a tenth",
                partial(measure, size=size // 10),
                AtMost(LINEAR_GROWTH),
            )
