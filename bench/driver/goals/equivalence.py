"""Proofs: against building and running both versions, and against themselves on other inputs."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from driver import native
from driver.context import Context
from driver.goal import AtMost, Faster, Goal
from driver.nests import nest
from driver.tvm_build import module

Shape = tuple[int, ...]

TILE_AND_CACHE = (
    "cache_write C 0 local",
    "split C_local_temp_buffer 2 -1,8",
    "split C_local_temp_buffer 1 -1,16",
    "split C_local_temp_buffer 0 -1,16",
    "reorder C_local_temp_buffer 0,2,4,1,5,3",
    "reverse_compute_at C C_local_temp_buffer 1",
    "cache_read C_local_temp_buffer 1 local",
    "compute_at A_local_temp_buffer C_local_temp_buffer 2",
)


def _function(inputs: dict[str, Shape], stages: dict[str, tuple[Shape, str]]) -> Iterator[str]:
    """Each stage has its shape and its text. The last is the output."""
    *temporaries, last = stages
    yield "function f (" + "".join(f"in {name}: float32{list(s)}, " for name, s in inputs.items())
    yield f"out {last}: float32{list(stages[last][0])}) {{"
    yield from (f"buffer {name}: float32{list(stages[name][0])}" for name in temporaries)
    yield from (text for _, text in stages.values())
    yield "}"


def _stage(
    name: str, shape: Shape, value: str, reduced: Shape = (), init: str = "0.0f"
) -> dict[str, tuple[Shape, str]]:
    return {name: (shape, nest(name, shape, value, reduced, init))}


def _matmul(n: int) -> Iterator[str]:
    product = _stage("C", (n, n), "C[v0, v1] + A[v0, v2] * B[v2, v1]", (n,))
    return _function({"A": (n, n), "B": (n, n)}, product)


def _conv2d() -> Iterator[str]:
    inside = "v1 >= 1 and v1 < 57 and v2 >= 1 and v2 < 57"
    padded = _stage("P", (64, 58, 58), f"select({inside}, A[v0, v1 - 1, v2 - 1], 0.0f)")
    term = "P[v3, v1 + v4, v2 + v5] * W[v0, v3, v4, v5]"
    summed = _stage("C", (64, 56, 56), f"C[v0, v1, v2] + {term}", (64, 3, 3))
    return _function({"A": (64, 56, 56), "W": (64, 64, 3, 3)}, padded | summed)


def _softmax() -> Iterator[str]:
    rows, columns = shape = 384, 1000
    stages = _stage("M", (rows,), "max(M[v0], A[v0, v1])", (columns,), "-inf")
    stages |= _stage("E", shape, "exp(A[v0, v1] - M[v0])")
    stages |= _stage("S", (rows,), "S[v0] + E[v0, v1]", (columns,))
    return _function({"A": shape}, stages | _stage("O", shape, "E[v0, v1] / S[v0]"))


def _blur(count: int) -> Iterator[str]:
    """Three-point means, along rows and columns in turn."""
    shape = [1500, 2000]
    stages: dict[str, tuple[Shape, str]] = {}
    for i in range(count):
        shape[i % 2] -= 2
        at = "v0, v1 + {}" if i % 2 else "v0 + {}, v1"
        total = " + ".join(f"X{i}[{at.format(shift)}]" for shift in range(3))
        stages |= _stage(f"X{i + 1}", tuple(shape), f"({total}) / 3.0f")
    return _function({"X0": (1500, 2000)}, stages)


WORKLOADS: dict[str, Callable[[], Iterator[str]]] = {
    "matmul": partial(_matmul, 1024),
    "conv2d": _conv2d,
    "softmax": _softmax,
    "blur": partial(_blur, 4),
}


def _file(context: Context, name: str, lines: Iterator[str]) -> Path:
    return context.input_file(sys.modules[__name__], name, lambda: lines)


def _prove_matmul(context: Context, n: int) -> float:
    program = _file(context, f"matmul-{n}.ir", _matmul(n))
    steps = _file(context, "matmul.txt", iter(TILE_AND_CACHE))
    return native.wall_seconds(context, "ours", "Proof", program=program, steps=steps)


def _prove_pipeline(context: Context, count: int) -> float:
    """Every stage is tiled, and every fourth is computed inside the next."""
    tiles = (f"tile X{i} 0,1 8,32" for i in range(1, count + 1) if i % 4 != 1)
    moves = (f"compute_at X{i} X{i + 1} 1" for i in range(1, count, 4))
    program = _file(context, f"pipeline-{count}.ir", _blur(count))
    steps = _file(context, f"pipeline-{count}.txt", iter([*tiles, *moves]))
    return native.wall_seconds(context, "ours", "Proof", program=program, steps=steps)


def _random(context: Context, name: str, counter: str) -> float:
    program = _file(context, f"{name}.ir", WORKLOADS[name]())
    count = 20 if context.quick else 300
    return native.counter(context, "RandomProofs", counter, program=program, count=count)


def _tvm_builds_and_runs(n: int) -> float:
    tvm, te, numpy = module("tvm"), module("tvm.te"), module("numpy")
    a, b = te.placeholder((n, n), name="A"), te.placeholder((n, n), name="B")
    k = te.reduce_axis((0, n), name="k")
    c = te.compute((n, n), lambda i, j: te.sum(a[i, k] * b[k, j], axis=k), name="C")
    before = te.create_prim_func([a, b, c])
    schedule = module("tvm.s_tir").Schedule(before)
    block = schedule.get_sblock("C")
    copy = schedule.cache_write(block, 0, "local")
    (i0, i1), (j0, j1), (k0, k1) = (
        schedule.split(loop, [None, factor])
        for loop, factor in zip(schedule.get_loops(block), (16, 16, 8), strict=True)
    )
    schedule.reorder(i0, j0, k0, i1, k1, j1)
    schedule.reverse_compute_at(copy, j0)
    schedule.compute_at(schedule.cache_read(block, 0, "local"), k0)
    tensors = [tvm.runtime.tensor(numpy.ones((n, n), "float32")) for _ in range(3)]
    start = time.perf_counter()
    for function in (before, schedule.mod["main"]):
        module("tvm.tirx").build(function, target="llvm")(*tensors)
    return time.perf_counter() - start


def goals(context: Context) -> Iterator[Goal]:
    large = partial(_prove_matmul, context, 1024)
    running = partial(_tvm_builds_and_runs, 512 if context.quick else 1024)
    yield Goal("prove matmul, 1024", large, "TVM's build and run", running, Faster(50))
    yield Goal("prove matmul, 1024", large, "64", partial(_prove_matmul, context, 64), AtMost(1.5))
    for name in WORKLOADS:
        measure = partial(_random, context, name)
        slowest, median = partial(measure, "p99"), partial(measure, "median")
        yield Goal(f"prove random {name}, 99th percentile", slowest, "median", median, AtMost(10))
    long, short = partial(_prove_pipeline, context, 320), partial(_prove_pipeline, context, 32)
    yield Goal("prove pipeline, 320 stages", long, "32 stages", short, AtMost(20))
