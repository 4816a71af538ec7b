"""Seeded schedules made by TVM: its MetaSchedule design spaces for a CPU, and random primitives."""

import os
import random
import sys
import types
from functools import cache

import numpy as np
import tvm
import tvm_ffi
from tvm import s_tir, tirx
from tvm.s_tir import meta_schedule

from tvm_operators import NAMES, operator

LONG = os.environ.get("CINN_IR_LONG_TESTS") == "1"
_TARGET = {"kind": "llvm", "num-cores": 4}

# A TuneContext imports this package, which takes 18 s, and a plain CPU uses none of it.
_INTRINSICS = "tvm.s_tir.tensor_intrin"
sys.modules.setdefault(_INTRINSICS, types.ModuleType(_INTRINSICS))


@cache
def _design_space(name):
    context = meta_schedule.TuneContext(
        mod=operator(name),
        target=tvm.target.Target(_TARGET),
        space_generator="post-order-apply",
        rand_state=1,
        num_threads=1,
    )
    return context, context.generate_design_space()


def _sampled(name, rng):
    """What the tuner would measure: a design space with new decisions, post-processed."""
    context, spaces = _design_space(name)
    schedule = s_tir.Schedule(operator(name), seed=rng.randrange(1, 2**31))
    s_tir.Trace(rng.choice(spaces).trace.insts, {}).apply_to_schedule(schedule, True)
    schedule.enter_postproc()
    accepted = all(step.apply(schedule) for step in context.space_generator.postprocs)
    return schedule if accepted else None


def _blocks(schedule, parent):
    for block in schedule.get_child_blocks(parent):
        yield block
        yield from _blocks(schedule, block)


def _random_step(s, rng):
    block = rng.choice(list(_blocks(s, s.get_sblock("root"))))
    loops = list(s.get_loops(block))
    at = rng.randrange(len(loops))
    loop, factor = loops[at], rng.randint(2, 5)

    def loop_of(others):
        return rng.choice(list(s.get_loops(rng.choice(list(others)))))

    steps = [
        lambda: s.split(loop, [None, factor]),
        lambda: s.split(loop, [factor, None]),
        lambda: s.fuse(loop, loops[at + 1]),
        lambda: s.reorder(*rng.sample(loops, rng.randint(2, max(2, len(loops))))),
        lambda: s.parallel(loop),
        lambda: s.vectorize(loops[-1]),
        lambda: s.unroll(loop),
        lambda: s.compute_at(block, loop_of(s.get_consumers(block))),
        lambda: s.reverse_compute_at(block, loop_of(s.get_producers(block))),
        lambda: s.compute_inline(block),
        lambda: s.reverse_compute_inline(block),
        lambda: s.cache_read(block, rng.randrange(len(s.get(block).reads)), "global"),
        lambda: s.cache_write(block, 0, "global"),
        lambda: s.rfactor(loop, 0),
        lambda: s.decompose_reduction(block, loop),
        lambda: s.add_unit_loop(loop),
    ]
    rng.choice(steps)()


def _parallel_loops(stmt):
    loops = []
    tvm_ffi.structural_walk(stmt, (tirx.For, loops.append))
    return [loop for loop in loops if loop.kind == tirx.ForKind.PARALLEL]


def _compiles(s):
    """TVM accepts steps that nest parallel loops or leave a buffer undefined, and fails later."""
    func = s.mod["main"]
    nested = any(_parallel_loops(loop.body) for loop in _parallel_loops(func.body))
    return not nested and s_tir.analysis.verify_well_formed(func, assert_mode=False)


def _random_primitives(name, rng):
    schedule = s_tir.Schedule(operator(name), error_render_level="none")
    left = rng.randint(2, 8)
    for _ in range(100):
        trial = schedule.copy()
        try:
            _random_step(trial, rng)
        except (s_tir.ScheduleError, tvm.error.InternalError, IndexError, ValueError):
            continue  # TVM refused it, or the block has nothing for this step to work on.
        if not _compiles(trial):
            continue
        schedule, left = trial, left - 1
        if left == 0:
            return schedule
    return None


def schedule(number):
    """The name of an operator, and a schedule of it. Even numbers come from MetaSchedule."""
    rng = random.Random(number)
    name = NAMES[number // 2 % len(NAMES)]
    make = _sampled if number % 2 == 0 else _random_primitives
    for _ in range(20):
        if (made := make(name, rng)) is not None:
            return name, made
    raise AssertionError(f"TVM made no schedule of {name}")


def run_compiled(func, arguments, vectorize=True):
    """The contents of each parameter after TVM's compiled code has run on them."""
    tensors = {name: tvm.runtime.tensor(np.array(array)) for name, array in arguments.items()}
    with tvm.transform.PassContext(config={"tirx.disable_vectorize": not vectorize}):
        tirx.build(func, target=_TARGET)(*tensors.values())
    return {name: tensor.numpy() for name, tensor in tensors.items()}


def same_results(ours, theirs):
    """Whether each of `ours` is close. LLVM has its own maths functions, and fuses multiplies."""
    return all(
        np.allclose(array, theirs[name], rtol=1e-4, atol=1e-5, equal_nan=True)
        for name, array in ours.items()
    )
