"""Verdicts on TVM's GPU schedules, whose threads do not run as this IR's do."""

import pickle

import pytest
import tvm
from tvm import te, topi

import cinn_ir as ir
from cinn_ir.tvm import from_tvm


def matmul(scale=2):
    a, w = te.placeholder((8, 8), name="A"), te.placeholder((8, 8), name="W")
    product = topi.matmul(a, w)
    scaled = te.compute((8, 8), lambda i, j: product[i, j] * scale, name="scaled")
    return te.create_prim_func([a, w, scaled])


def bound(*steps, scale=2):
    """One kernel, with a row for each block and a column for each thread."""
    schedule = tvm.s_tir.Schedule(matmul(scale))
    rows, columns = schedule.get_loops("scaled")
    schedule.bind(rows, "blockIdx.x")
    schedule.bind(columns, "threadIdx.x")
    for step in steps:
        step(schedule, rows, columns)
    return schedule.mod


def product_in_each_thread(schedule, rows, columns):
    schedule.compute_at("T_matmul", columns)
    schedule.set_scope("T_matmul", 0, "local")


def product_in_each_block(schedule, rows, columns):
    schedule.compute_at("T_matmul", rows)
    schedule.set_scope("T_matmul", 0, "shared")


def row_fetched_by_all(schedule, rows, columns):
    schedule.compute_at(schedule.cache_read("T_matmul", 0, "shared"), rows)


def row_fetched_in_each_thread(schedule, rows, columns):
    schedule.compute_at(schedule.cache_read("T_matmul", 0, "shared"), columns)


def fetch_shared_out(schedule, rows, columns):
    schedule.bind(schedule.get_loops("A_shared")[-1], "threadIdx.x")


def sum_across_threads(schedule, rows, columns):
    schedule.bind(schedule.get_loops("T_matmul")[-1], "threadIdx.x")


@pytest.mark.parametrize(
    "steps", [(), (product_in_each_thread,), (product_in_each_thread, row_fetched_by_all)]
)
def test_threads_that_need_no_help_are_judged(steps):
    ir.assert_ir_equivalent(matmul(), bound(*steps), bit_exact=True)
    assert ir.ir_equivalent(matmul(), bound(*steps, scale=3)).verdict == "different"
    with pytest.raises(ir.MismatchError, match="different"):
        ir.assert_ir_equivalent(matmul(), bound(*steps, scale=3))


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ((product_in_each_thread, row_fetched_in_each_thread), "adds barriers"),
        ((product_in_each_thread, row_fetched_by_all, fetch_shared_out), "adds barriers"),
        ((product_in_each_block, sum_across_threads), "cross-thread reductions"),
        ((product_in_each_block,), "updates T_matmul_shared outside"),
    ],
)
def test_what_depends_on_tvms_compiler_is_unknown(steps, reason):
    scheduled = bound(*steps)
    for after in (scheduled, pickle.loads(pickle.dumps(from_tvm(scheduled["main"])))):
        for pair in ((matmul(), after), (after, matmul())):
            result = ir.ir_equivalent(*pair)
            assert (result.verdict, result.counterexample) == ("unknown", None)
            with pytest.raises(ir.MismatchError, match=f"^unknown.*{reason}"):
                ir.assert_ir_equivalent(*pair)


def test_a_race_in_a_function_that_is_not_tvms_is_still_a_difference():
    after = from_tvm(bound(product_in_each_thread, row_fetched_in_each_thread)["main"])
    assert ir.ir_equivalent(matmul(), after.replace(attrs={})).counterexample.fault == "race"


def test_nested_loops_on_one_axis_are_an_error():
    after = bound(product_in_each_thread, row_fetched_in_each_thread, fetch_shared_out)
    with pytest.raises(ir.VerifyError, match="inside another that is bound to threadIdx"):
        ir.ir_equivalent(matmul(), after)
