"""`ir_equivalent` on schedules made by TVM, and on broken copies of them, against running them.

CINN_IR_DUMP_PAIRS names a folder for the smallest pairs that were undecided or wrongly judged.
"""

import itertools
import os
import random
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import tvm
from tvm import te, topi

import cinn_ir as ir
from cinn_ir.tvm import from_tvm
from tvm_mutations import mutated
from tvm_operators import NAMES, operator
from tvm_schedules import LONG, run_compiled, same_results, schedule

COUNT = 1000 if LONG else 2 * len(NAMES)
# Schedules that are equal under these options count as one.
SHAPE = {"names": "alpha", "ignore_annotations": True}
MOST_DUMPED = 60


def dump(pairs):
    folder = os.environ.get("CINN_IR_DUMP_PAIRS")
    smallest = sorted(pairs, key=lambda name: len(str(pairs[name][1])))[:MOST_DUMPED]
    for name in smallest if folder else []:
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        for file, content in zip(
            ("before.ir", "after.ir", "verdict.txt"), pairs[name], strict=True
        ):
            Path(folder, name, file).write_text(f"{content}\n")


def interpreted(func, arguments):
    """Every parameter after a run, under the names in `arguments`; or None after a fault."""
    names = dict(zip((arg.value.name for arg in func.args), arguments, strict=True))
    try:
        results = ir.run(func, list(arguments.values()))
    except ir.RunError as error:
        assert error.fault != "cannot_run", error
        return None
    return arguments | {names[name]: array for name, array in results.items()}


def identical(a, b):
    """Bit for bit, except that all NaNs are one."""
    return all(repr(a[name].tolist()) == repr(b[name].tolist()) for name in a)


def runs_contradict(result, before, after, seed):
    """Runs a proved pair on seeded inputs, and a refuted one on its counterexample."""
    arguments = ir.seeded_arguments(before, seed)
    for tensor, index, value in result.counterexample.inputs if result.counterexample else ():
        arguments[tensor][index] = float(value)
    expected, actual = interpreted(before, arguments), interpreted(after, arguments)
    if result.verdict == "different":
        return actual is not None and identical(expected, actual)
    agree = identical if result.verdict == "equivalent" else same_results
    return result.proved and (actual is None or not agree(expected, actual))


@cache
def distinct_schedules():
    """Each is a label, a seed, the operator, and the schedule in TVM's form and in ours."""
    found = {}
    for number in itertools.count():
        name, made = schedule(number)
        func = made.mod["main"]
        before, after = from_tvm(operator(name)), from_tvm(func)
        if not ir.ir_equal(before, after, **SHAPE):
            case = f"{number}_{name}", number, before, func, after
            found.setdefault(ir.ir_hash(after, **SHAPE), case)
        if len(found) == COUNT:
            return list(found.values())


def test_schedules_made_by_tvm_are_decided_as_running_them_does():
    counts, undecided, wrong = Counter(), {}, {}
    for label, seed, before, func, after in distinct_schedules():
        result = ir.ir_equivalent(before, after)
        counts[result.verdict] += 1
        if result.verdict == "unknown":
            undecided[label] = before, after, result
        elif runs_contradict(result, before, after, seed):
            wrong[label] = before, after, result
        elif result.proved:  # The code of a schedule with a fault is not safe to run.
            arguments = ir.seeded_arguments(before, seed)
            expected = ir.run(before, arguments)
            if not same_results(expected, run_compiled(func, arguments)):
                counts["proved, and miscompiled by TVM's vectorizer"] += 1
                assert same_results(expected, run_compiled(func, arguments, vectorize=False)), label
        else:
            print(label, result.reason)
    dump(undecided | wrong)
    print(dict(counts))
    assert not list(wrong)
    assert len(undecided) <= 0.05 * COUNT
    assert counts["different"] <= 0.05 * COUNT  # A few of TVM's schedules really are wrong.


def test_a_broken_schedule_is_never_proved():
    counts, wrong = Counter(), {}
    for label, seed, before, func, _ in distinct_schedules():
        after = from_tvm(mutated(func, random.Random(seed)))
        result = ir.ir_equivalent(before, after, budget=2)
        counts[result.verdict] += 1
        if runs_contradict(result, before, after, seed):
            wrong[f"{label}_mutated"] = before, after, result
    dump(wrong)
    print(dict(counts))
    assert not list(wrong)
    assert counts["different"] > COUNT / 4


def test_it_finds_the_padding_that_tvm_loses():
    data = te.placeholder((2,), name="A")
    before = te.create_prim_func([data, topi.nn.pad(data, [1], [0], 7.0)])
    sch = tvm.s_tir.Schedule(before)
    sch.reverse_compute_at("PadInput", sch.get_loops(sch.cache_read("PadInput", 0, "global"))[0])
    example = ir.ir_equivalent(before, sch.mod).counterexample
    assert (example.tensor, example.element) == ("PadInput", (0,))
    zeros = {"A": np.zeros(2, "float32"), "PadInput": np.zeros(3, "float32")}
    assert [run_compiled(f, zeros)["PadInput"][0] for f in (before, sch.mod["main"])] == [7, 0]


def test_it_finds_the_guard_that_tvms_rfactor_drops():
    data = te.placeholder((3, 2), name="A")
    before = te.create_prim_func([data, topi.sum(data, 1)])
    sch = tvm.s_tir.Schedule(before)
    i, k = sch.get_loops("A_red")
    sch.split(i, [None, 2])
    sch.rfactor(k, 0)
    assert ir.ir_equivalent(before, sch.mod).counterexample.fault == "out_of_range"


def test_a_tvm_user_adds_one_line():
    before = operator("matmul")
    sch = tvm.s_tir.Schedule(before)
    _, j, k = sch.get_loops("T_matmul")
    sch.parallel(sch.split(j, [None, 5])[0])
    ir.assert_ir_equivalent(before, sch.mod["main"], bit_exact=True)
    sch.rfactor(sch.split(k, [3, 3])[1], 0)
    ir.assert_ir_equivalent(before, sch.mod)
    with pytest.raises(AssertionError, match="rounding"):
        ir.assert_ir_equivalent(before, sch.mod["main"], bit_exact=True)
