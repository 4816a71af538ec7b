"""The interpreter on arrays, schedules and passes."""

import copy
import pickle

import ml_dtypes
import numpy as np
import pytest

import cinn_ir as ir
from programs import MATMUL, SCALE

DATA = np.arange(12, dtype="float32")


def copying(type_, shape="4"):
    return f"""function f (in A: {type_}[{shape}], out B: {type_}[{shape}]) {{
        for (i, 0, 4) B[i] = A[i] }}"""


@pytest.mark.parametrize(
    "name",
    [
        "bool",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "uint64",
        "float16",
        "bfloat16",
        "float32",
        "float64",
    ],
)
def test_each_type_keeps_its_extremes(name):
    if name == "bool":
        data = np.array([True, False, False, True])
    else:
        limits = (np.iinfo if "int" in name else ml_dtypes.finfo)(np.dtype(name))
        data = np.array([limits.min, limits.max, 0, 1], name)
    result = ir.run(copying(name), [data])["B"]
    assert (result.dtype, result.tobytes()) == (data.dtype, data.tobytes())


@pytest.mark.parametrize(
    "array", [DATA[::3], DATA[::-1], DATA.astype(">f4"), np.broadcast_to(DATA[5], 7), DATA[:0]]
)
def test_any_memory_layout_is_read_by_value(array):
    assert ir.run(SCALE, {"A": array})["B"].tolist() == (array * 2).tolist()


def test_column_major_arrays_lists_and_lanes():
    a, b, _ = ir.seeded_arguments(MATMUL, 3).values()
    assert np.array_equal(ir.run(MATMUL, [np.asfortranarray(a), b.tolist()])["C"], a @ b)
    pairs = DATA[:8].reshape(4, 2)
    assert np.array_equal(ir.run(copying("float32x2"), [pairs])["B"], pairs)


@pytest.mark.parametrize(
    ("func", "arguments", "error", "message"),
    [
        (SCALE, [DATA.astype("float64")], TypeError, "must hold float32, not float64"),
        (SCALE, [np.array([None])], TypeError, "not object"),
        (SCALE, [None], TypeError, "not object"),
        (SCALE, [["1"]], TypeError, "array or numbers"),
        (SCALE, {"X": DATA}, TypeError, "no parameter X"),
        (SCALE, [DATA] * 4, TypeError, "only 3 parameters"),
        (SCALE, {"A": DATA, "n": 5}, ir.RunError, r"float32\[5\]"),
        (SCALE, {"A": DATA, "n": 12.5}, TypeError, "no int32"),
        (SCALE, {"A": DATA, "n": 2**70}, OverflowError, "int"),
        (SCALE, [np.broadcast_to(DATA[0], 2**40)], ir.LimitError, "more than"),
        (SCALE, {"n": 2**30}, ir.RunError, "must have from 0"),
        (SCALE, [], ir.RunError, "must be given"),
        ("f(1)", [], TypeError, "one function"),
        ("function f (_A) { A[0] = 1 }", [DATA], ir.RunError, "unknown"),
    ],
)
def test_wrong_arguments_are_errors(func, arguments, error, message):
    with pytest.raises(error, match=message):
        ir.run(func, arguments)


def test_a_fault_names_its_kind_and_statement():
    with pytest.raises(ir.RunError) as caught:
        ir.run(SCALE.replace("A[i]", "A[i + 1]"), [DATA])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.fault, error.stmt.tensor.name) == ("out_of_range", "B")
    with pytest.raises(ir.RunError, match="steps"):
        ir.run(SCALE, [DATA], max_steps=3)


def test_steps_keep_the_result_and_replay():
    func = ir.parse(MATMUL)
    s = ir.Schedule(func, seed=5)
    i, j, k = s.get_loops("C")
    outer, inner = s.split(i, s.sample_perfect_tile(i, 2, 3))
    s.reorder([j, inner])
    s.fuse([outer, j])
    s.unroll(s.get_loops("C")[-1])
    s.compute_at(s.cache_read("C", 1, "local"), s.get_loops("C")[0])
    s.annotate("C", "note", 1.5)
    assert s.get(s.get_loops("C")[-1]).kind == "unroll"
    assert s.get_producers("C")[0] in s.get_child_blocks(s.get_loops("C")[0])

    arguments = ir.seeded_arguments(func)
    for result in (s.func, ir.lower(s.func), ir.run_passes(s.func, ["simplify", "cse"])):
        assert result != func
        assert np.array_equal(ir.run(result, arguments)["C"], arguments["A"] @ arguments["B"])
    again = ir.Schedule(func, seed=5)
    again.replay(s.trace)
    assert again.func == s.func == pickle.loads(pickle.dumps(s)).func


@pytest.mark.parametrize(
    ("step", "line"),
    [
        (lambda s, at: s.tile(at[:2], [2, 5]), "tile C 0,1 2,5"),
        (lambda s, at: s.add_unit_loop("C"), "add_unit_loop C block"),
        (lambda s, at: s.add_unit_loop(at[2]), "add_unit_loop C 2"),
        (lambda s, at: s.flatten_loops(at[:2]), "flatten_loops C 0,1"),
        (lambda s, at: s.vectorize(at[1], 5), "vectorize C 1 5"),
        (lambda s, at: s.bind(at[0], "blockIdx.x"), "bind C 0 blockIdx.x"),
        (lambda s, at: s.cache_write("C", 0, "local"), "cache_write C 0 local"),
        (lambda s, at: s.rfactor(at[2], 0), "rfactor C 2 0"),
        (lambda s, at: s.decompose_reduction("C", at[0]), "decompose_reduction C 0"),
        (lambda s, at: s.sync_threads("C"), "sync_threads C block after"),
        (lambda s, at: s.sync_threads(at[2], before=True), "sync_threads C 2 before"),
    ],
)
def test_a_method_does_what_its_line_does(step, line):
    called = ir.Schedule(ir.parse(MATMUL))
    replayed = copy.copy(called)
    step(called, called.get_loops("C"))
    assert called.func != replayed.func
    replayed.replay(line)
    assert called.func == replayed.func


def test_a_refused_step_changes_nothing():
    s = ir.Schedule(ir.parse(MATMUL))
    i, _, k = s.get_loops("C")
    with pytest.raises(ir.ScheduleError, match="both write C"):
        s.parallel(k)
    assert (s.func, s.trace) == (ir.parse(MATMUL), "")
    s.split(i, [2, -1])
    with pytest.raises(ir.ScheduleError):
        s.unroll(i)


def test_cse_is_told_what_a_callee_does():
    program = ir.parse("extern buffer A: int32[2]\nA[0] = g(1) @type(int32) + g(1) @type(int32)")
    assert ir.cse(program).same_as(program)
    assert str(ir.cse(program, {"g": "pure"})).count("g(1)") == 1
