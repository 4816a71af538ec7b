"""TVM's second opinion: its structural_equal on ours, and its compiled code on our interpreter."""

import itertools
import random
from collections import Counter

import pytest
from tvm import s_tir, tirx
from tvm_ffi import structural_equal

import cinn_ir as ir
from cinn_ir.tvm import from_tvm
from tvm_mutations import mutated, renamed
from tvm_operators import NAMES, build, operator
from tvm_schedules import LONG, run_compiled, same_results, schedule


def count_agreements(funcs):
    """How many pairs both call equal, and how many unequal. Any other pair fails."""
    converted = [from_tvm(func) for func in funcs]
    hashes = [ir.ir_hash(func, names="alpha") for func in converted]
    counts = Counter()
    for a, b in itertools.combinations(range(len(funcs)), 2):
        theirs = structural_equal(funcs[a], funcs[b])
        ours = ir.ir_equal(converted[a], converted[b], names="alpha")
        assert ours == theirs == (hashes[a] == hashes[b]), f"{funcs[a]}\n{funcs[b]}"
        counts[ours] += 1
    return counts[True], counts[False]


def test_operators_equal_only_their_own_copies():
    equal, _ = count_agreements([*map(operator, NAMES), *map(build, NAMES)])
    assert equal == len(NAMES) >= 30


@pytest.mark.parametrize("index", range(len(NAMES)), ids=NAMES)
def test_equality_agrees_on_schedules_and_mutations(index):
    rng = random.Random(index)
    numbers = [2 * (index + turn * len(NAMES)) + odd for turn in range(4) for odd in (0, 1)]
    chosen = numbers if LONG else [numbers[index % 2]]
    funcs = [operator(NAMES[index]), *(schedule(number)[1].mod["main"] for number in chosen)]
    mutants = [mutated(func, rng) for func in funcs for _ in range(10 if LONG else 4)]
    equal, unequal = count_agreements([*funcs, *map(renamed, funcs), *mutants])
    assert equal >= len(funcs) and unequal > 0
    assert not ir.ir_equal(funcs[0], renamed(funcs[0]))


@pytest.mark.parametrize("name", NAMES)
def test_the_interpreter_agrees_with_compiled_code(name):
    func = from_tvm(operator(name))
    assert ir.parse(str(func)) == func
    arguments = ir.seeded_arguments(func, 1)
    ours = ir.run(func, arguments)
    assert same_results(ours, run_compiled(operator(name), arguments))
    assert ours and not same_results(ours, arguments)


@pytest.mark.parametrize("number", range(0, 2 * len(NAMES), 1 if LONG else 10))
def test_both_agree_after_each_of_tvms_lowering_passes(number):
    name, made = schedule(number)
    arguments = ir.seeded_arguments(operator(name), 1)
    stages = [made.mod]
    for lower in (
        s_tir.transform.LowerInitBlock,
        s_tir.transform.PlanAndUpdateBufferAllocationLocation,
        s_tir.transform.ConvertBlocksToOpaque,
        s_tir.transform.CompactBufferAllocation,
        s_tir.transform.LowerOpaqueBlock,
        tirx.transform.FlattenBuffer,
        tirx.transform.VectorizeLoop,
        tirx.transform.CommonSubexprElim,
    ):
        stages.append(lower()(stages[-1]))
    assert count_agreements(stages)[1] > 0
    expected = ir.run(operator(name), arguments)
    assert all(same_results(expected, ir.run(stage, arguments)) for stage in stages)
