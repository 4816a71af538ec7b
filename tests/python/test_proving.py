"""Verdicts, as Python sees them."""

import pickle

import pytest

import cinn_ir as ir
from programs import MATMUL, SCALE


def test_a_proof_has_no_truth_value():
    schedule = ir.Schedule(ir.parse(SCALE))
    schedule.replay("split B 0 -1,4")
    result = ir.ir_equivalent(SCALE, schedule.func)
    assert (result.verdict, result.proved, result.counterexample) == ("equivalent", True, None)
    with pytest.raises(TypeError, match="no truth value"):
        bool(result)


def test_a_difference_names_an_element_and_pickles():
    wrong = MATMUL.replace("(k, 0, 7)", "(k, 0, 6)")
    result = pickle.loads(pickle.dumps(ir.ir_equivalent(MATMUL, wrong)))
    example = result.counterexample
    assert (result.verdict, result.proved) == ("different", False)
    assert (example.tensor, len(example.element), example.fault) == ("C", 2, None)
    assert example.before_value != example.after_value
    assert {tensor for tensor, _, _ in example.inputs} == {"A", "B"}
    with pytest.raises(ir.MismatchError, match="different"):
        ir.assert_ir_equivalent(MATMUL, wrong)


def test_a_fault_comes_with_its_sizes():
    example = ir.ir_equivalent(SCALE, SCALE.replace("0, n)", "0, n + 1)")).counterexample
    assert (example.fault, example.fault_is_in_before) == ("out_of_range", False)
    assert list(example.sizes) == ["n"]


def test_unknown_fails_the_assertion():
    calling = SCALE.replace("2.0f", "g(i) @type(float32)")
    assert ir.ir_equivalent(calling, SCALE).verdict == "unknown"
    with pytest.raises(AssertionError, match="unknown"):
        ir.assert_ir_equivalent(calling, SCALE)


def test_the_budget_is_checked():
    assert ir.ir_equivalent(SCALE, SCALE, budget=float("inf")).proved
    for budget in (-1, float("nan")):
        with pytest.raises(ValueError, match="budget"):
            ir.ir_equivalent(SCALE, SCALE, budget=budget)
