"""Schedule primitives: each against TVM's, and each in a long function against itself alone."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from driver import native
from driver.context import Context
from driver.goal import AtMost, Faster, Goal
from driver.nests import axes, nest
from driver.tvm_build import module


@dataclass(frozen=True)
class Workload:
    """P = A * 2, then the reduction C, then D = max(C, 0), then E = D + 1."""

    name: str
    data: tuple[int, ...]
    weights: tuple[int, ...]
    output: tuple[int, ...]
    reduced: tuple[int, ...]
    term: str  # Over the spatial axes v0.. and the reduction axes that follow them.


WORKLOADS = (
    Workload("matmul", (128, 128), (128, 128), (128, 128), (128,), "P[v0, v2] * W[v2, v1]"),
    Workload(
        "conv2d",
        (64, 58, 58),
        (64, 64, 3, 3),
        (64, 56, 56),
        (64, 3, 3),
        "P[v3, v1 + v4, v2 + v5] * W[v0, v3, v4, v5]",
    ),
)


def _text(work: Workload, extra: int) -> Iterator[str]:
    at, out = axes(len(work.output)), list(work.output)
    chain = ["D", *(f"X{i}" for i in range(extra)), "E"]
    yield f"function f (in A: float32{list(work.data)}, in W: float32{list(work.weights)},"
    yield f"out E: float32{out}) {{\nbuffer P: float32{list(work.data)}"
    yield from (f"buffer {name}: float32{out}" for name in ["C", *chain[:-1]])
    yield nest("P", work.data, f"A[{axes(len(work.data))}] * 2.0f")
    yield nest("C", work.output, f"C[{at}] + {work.term}", work.reduced)
    yield nest("D", work.output, f"max(C[{at}], 0.0f)")
    for source, name in zip(chain, chain[1:], strict=False):
        yield nest(name, work.output, f"{source}[{at}] + 1.0f")
    yield "}"


def _tvm_function(work: Workload) -> Any:
    te = module("tvm.te")
    data = te.placeholder(work.data, name="A")
    weights = te.placeholder(work.weights, name="W")
    scaled = te.compute(work.data, lambda *v: data[v] * 2.0, name="P")
    summed_over = [
        te.reduce_axis((0, extent), name=f"k{i}") for i, extent in enumerate(work.reduced)
    ]

    def reduction(*spatial: Any) -> Any:
        names = {f"v{i}": axis for i, axis in enumerate([*spatial, *summed_over])}
        return te.sum(eval(work.term, {"P": scaled, "W": weights, **names}), axis=summed_over)

    summed = te.compute(work.output, reduction, name="C")
    relu = te.compute(work.output, lambda *v: te.max(summed[v], 0.0), name="D")
    result = te.compute(work.output, lambda *v: relu[v] + 1.0, name="E")
    return te.create_prim_func([data, weights, result])


def _steps(work: Workload) -> dict[str, Any]:
    """Each step, with the same for TVM given its schedule, blocks and their loops."""
    k = len(work.output)
    return {
        "split C 0 -1,8": lambda s, b, at: s.split(at["C"][0], [None, 8]),
        "fuse C 0,1": lambda s, b, at: s.fuse(*at["C"][:2]),
        f"reorder C {k},1": lambda s, b, at: s.reorder(at["C"][k], at["C"][1]),
        "add_unit_loop C 0": lambda s, b, at: s.add_unit_loop(at["C"][0]),
        "parallel C 0": lambda s, b, at: s.parallel(at["C"][0]),
        f"vectorize D {k - 1} 8": lambda s, b, at: s.vectorize(at["D"][k - 1]),
        f"unroll C {k}": lambda s, b, at: s.unroll(at["C"][k]),
        "bind C 0 blockIdx.x": lambda s, b, at: s.bind(at["C"][0], "blockIdx.x"),
        "compute_at P C 1": lambda s, b, at: s.compute_at(b["P"], at["C"][1]),
        "reverse_compute_at D C 0": lambda s, b, at: s.reverse_compute_at(b["D"], at["C"][0]),
        "compute_inline P": lambda s, b, at: s.compute_inline(b["P"]),
        "reverse_compute_inline E": lambda s, b, at: s.reverse_compute_inline(b["E"]),
        "cache_read C 2 shared": lambda s, b, at: s.cache_read(b["C"], 1, "shared"),
        "cache_write C 0 local": lambda s, b, at: s.cache_write(b["C"], 0, "local"),
        "set_buffer P shared": lambda s, b, at: s.set_scope(b["P"], 0, "shared"),
        f"rfactor C {k} 0": lambda s, b, at: s.rfactor(at["C"][k], 0),
        "decompose_reduction C 0": lambda s, b, at: s.decompose_reduction(b["C"], at["C"][0]),
        "annotate C key int 1": lambda s, b, at: s.annotate(b["C"], "key", 1),
    }


def _replay_seconds(context: Context, function: Any, trace: Any, *, from_function: bool) -> float:
    schedule_class = module("tvm.s_tir").Schedule
    count, times = 5 if context.quick else 20, []
    for _ in range(4 * context.repetitions):
        start = time.thread_time()
        fresh = [schedule_class(function) for _ in range(count)]
        if not from_function:
            start = time.thread_time()
        for each in fresh:
            trace.apply_to_schedule(each, remove_postproc=False)
        times.append((time.thread_time() - start) / count)
    return min(times)


def _tvm(context: Context, work: Workload, step: str) -> float:
    """Replays a trace with the step, less one with only the look-ups before it."""
    function = _tvm_function(work)

    def replay(with_step: bool) -> float:
        schedule = module("tvm.s_tir").Schedule(function)
        named = [name for name in "PCDE" if name in step.split()]
        blocks = {name: schedule.get_sblock(name) for name in named}
        loops = {name: schedule.get_loops(block) for name, block in blocks.items()}
        if with_step:
            _steps(work)[step](schedule, blocks, loops)
        return _replay_seconds(context, function, schedule.trace, from_function=False)

    return replay(True) - replay(False)


def _trace(work: Workload) -> list[str]:
    """A whole schedule, in which each step meets what the last one made."""
    k = len(work.output)
    return [
        "reverse_compute_inline E",
        "compute_inline P",
        "cache_read C 2 shared",
        "split C 0 -1,8",
        f"reorder C {k + 1},2",
        "reverse_compute_at D C 0",
        "parallel C 0",
        f"unroll C {k + 1}",
    ]


def _tvm_trace(context: Context, work: Workload) -> float:
    function, k = _tvm_function(work), len(work.output)
    s = module("tvm.s_tir").Schedule(function)
    p, c, d, e = (s.get_sblock(name) for name in "PCDE")
    s.reverse_compute_inline(e)
    s.compute_inline(p)
    s.cache_read(c, 1, "shared")
    s.split(s.get_loops(c)[0], [None, 8])
    loops = s.get_loops(c)
    s.reorder(loops[k + 1], loops[2])
    s.reverse_compute_at(d, loops[0])
    s.parallel(loops[0])
    s.unroll(loops[2])
    return _replay_seconds(context, function, s.trace, from_function=True)


def _ours(context: Context, case: str, work: Workload, step: str, extra: int = 0) -> float:
    name = f"{work.name}-{extra}.ir"
    program = context.input_file(sys.modules[__name__], name, lambda: _text(work, extra))
    return native.cpu_seconds(context, "ours", case, program=program, step=step)


def goals(context: Context) -> Iterator[Goal]:
    for work in WORKLOADS:
        for step in _steps(work):
            ours = partial(_ours, context, "ScheduleStepAndFunction", work, step)
            name = f"schedule {step.split()[0]}, {work.name}"
            yield Goal(name, ours, "TVM", partial(_tvm, context, work, step), Faster(10))
        ours = partial(_ours, context, "ScheduleTrace", work, "\n".join(_trace(work)))
        name = f"schedule of 8 steps, {work.name}"
        yield Goal(name, ours, "TVM", partial(_tvm_trace, context, work), Faster(10))
    for step in _steps(WORKLOADS[0]):
        alone = partial(_ours, context, "ScheduleStep", WORKLOADS[0], step)
        name = f"schedule {step.split()[0]}, 200 blocks"
        yield Goal(name, partial(alone, 195), "5 blocks", alone, AtMost(5))
