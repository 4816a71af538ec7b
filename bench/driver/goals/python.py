"""The Python package beside TVM's, each as its users call it: the cost of a call is left in."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from driver.context import Context, MissingPeerError
from driver.goal import AtMost, Faster, Goal
from driver.programs import loop_nests, renamed
from driver.tvm_build import build, module
from driver.tvm_cases import best


def _pair(nodes: int, ours: bool) -> list[Any]:
    """Two functions that differ in their names, which TVM always ignores."""
    pair = [build(loop_nests(nodes)), build(renamed(loop_nests(nodes)))]
    return [module("cinn_ir.tvm").from_tvm(func) for func in pair] if ours else pair


def _equal(context: Context, nodes: int, ours: bool) -> float:
    a, b = _pair(nodes, ours)
    if ours:
        ir_equal = module("cinn_ir").ir_equal
        return best(context, lambda: ir_equal(a, b, names="alpha"), bool)
    structural_equal = module("tvm_ffi").structural_equal
    return best(context, lambda: structural_equal(a, b), bool)


def _hash(context: Context, nodes: int, ours: bool) -> float:
    a, b = _pair(nodes, ours)
    if ours:
        ir_hash = module("cinn_ir").ir_hash
        return best(context, lambda: ir_hash(a, names="alpha"), ir_hash(b, names="alpha").__eq__)
    structural_hash = module("tvm_ffi").structural_hash
    return best(context, lambda: structural_hash(a), structural_hash(b).__eq__)


_MATMUL = """
function f (in A: float32[128, 128], in W: float32[128, 128], out D: float32[128, 128]) {
  buffer C: float32[128, 128]
  for (i, 0, 128) for (j, 0, 128) {
    ScheduleBlock(C_init) { vi, vj = axis.bind(i, j)
      C[vi, vj] = 0.0f }
    for (k, 0, 128) ScheduleBlock(C) { vi, vj, vk = axis.bind(i, j, k)
      C[vi, vj] = C[vi, vj] + A[vi, vk] * W[vk, vj] }
  }
  for (i, 0, 128) for (j, 0, 128) ScheduleBlock(D) { vi, vj = axis.bind(i, j)
    D[vi, vj] = max(C[vi, vj], 0.0f) }
}"""


def _our_steps(func: Any) -> Any:
    s = module("cinn_ir").Schedule(func)
    i, j, k = s.get_loops("C")
    i0, i1 = s.split(i, [-1, 16])
    j0, j1 = s.split(j, [-1, 8])
    k0, k1 = s.split(k, [-1, 4])
    s.reorder([i0, j0, k0, i1, k1, j1])
    s.reverse_compute_at("D", j0)
    s.parallel(s.fuse([i0, j0]))
    s.unroll(k1)
    s.vectorize(j1, 8)
    s.annotate("C", "key", 1)
    return s.func


def _tvm_steps(func: Any) -> Any:
    s = module("tvm.s_tir").Schedule(func)
    block = s.get_sblock("C")
    i, j, k = s.get_loops(block)
    i0, i1 = s.split(i, [None, 16])
    j0, j1 = s.split(j, [None, 8])
    k0, k1 = s.split(k, [None, 4])
    s.reorder(i0, j0, k0, i1, k1, j1)
    s.reverse_compute_at(s.get_sblock("D"), j0)
    s.parallel(s.fuse(i0, j0))
    s.unroll(k1)
    s.vectorize(j1)
    s.annotate(block, "key", 1)
    return s.mod["main"]


def _tvm_matmul() -> Any:
    te = module("tvm.te")
    a, w = (te.placeholder((128, 128), name=name) for name in "AW")
    k = te.reduce_axis((0, 128), name="k")
    c = te.compute((128, 128), lambda i, j: te.sum(a[i, k] * w[k, j], axis=k), name="C")
    d = te.compute((128, 128), lambda i, j: te.max(c[i, j], 0.0), name="D")
    return te.create_prim_func([a, w, d])


def _schedule(context: Context, ours: bool) -> float:
    """From a function to its scheduled form, with the look-ups and the schedule's construction."""
    func = module("cinn_ir").parse(_MATMUL) if ours else _tvm_matmul()
    steps = _our_steps if ours else _tvm_steps
    return best(context, lambda: steps(func), lambda result: "parallel" in str(result))


def _import(context: Context, name: str) -> float:
    """Wall time in a new process, without Python's own start."""
    code = f"from time import perf_counter as now; t = now(); import {name}; print(now() - t)"
    times = []
    for _ in range(context.repetitions):
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        if done.returncode != 0:
            raise MissingPeerError(done.stderr[-300:])
        times.append(float(done.stdout))
    return min(times)


def goals(context: Context) -> Iterator[Goal]:
    for name, case in (("equality", _equal), ("hash", _hash)):
        for nodes, factor in ((100, 2), (10_000, 15)):
            ours, theirs = (partial(case, context, nodes, side) for side in (True, False))
            yield Goal(f"python {name}, {nodes:,} nodes", ours, "TVM", theirs, Faster(factor))
    ours, theirs = (partial(_schedule, context, side) for side in (True, False))
    yield Goal("python ten-step schedule", ours, "TVM", theirs, Faster(10))
    ours, theirs = (partial(_import, context, name) for name in ("cinn_ir", "tvm"))
    yield Goal("python import", ours, "TVM", theirs, AtMost(0.1))
