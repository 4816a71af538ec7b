"""The form that each of TVM's nodes takes, and the errors for those that have none."""

import textwrap

import numpy as np
import pytest
import tvm
import tvm_ffi
from tvm import te, tirx

import cinn_ir as ir
from cinn_ir.tvm import from_tvm
from tvm_operators import operator
from tvm_schedules import run_compiled, same_results


def script(body, parameters='A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")'):
    head = f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n"
    return tvm.script.from_source(head + textwrap.indent(textwrap.dedent(body), "    "))


def assert_runs_alike(func):
    arguments = ir.seeded_arguments(func, 2)
    assert same_results(ir.run(func, arguments), run_compiled(func, arguments))


def test_a_block_keeps_its_init_predicate_buffers_axes_and_annotations():
    func = script("""
        S = T.sblock_alloc_buffer((8,), "int32", scope="shared")
        for i in T.thread_binding(8, thread="threadIdx.x"):
            for k in T.serial(2, 11, annotations={"hint": [1, "two"]}):
                with T.sblock("sum"):
                    T.where(k < 10)
                    v = T.axis.spatial(8, i)
                    r = T.axis.reduce((2, 10), k)
                    T.reads(A[0:8])
                    T.writes(S[v])
                    T.sblock_attr({"note": 0.5})
                    with T.init():
                        S[v] = 0
                    S[v] = S[v] + A[r // 2] % 3
    """)
    expected = """
    function main (in A: int32[8], in B: int32[8]) @attrs(
        global_symbol:main, s_tir:true, tvm.threads:true) {
      ScheduleBlock(root) {
        attrs(tvm.alloc_buffers:[0])
        buffer S: int32[8] @shared
        thread_bind[threadIdx.x] for (i, 0, 8) {
          for (k, 2, 11) @attrs(hint:[1, two]) if (k < 10) ScheduleBlock(sum) {
            v: spatial(0, 8), r: reduce(2, 10) = axis.bind(i, k)
            read_buffers(_A[0(0:8)])
            write_buffers(_S[v(undefined:undefined)])
            attrs(note:0.5, tvm.init:true, tvm.predicate:true)
            if (r == 2) S[v] = 0
            S[v] = S[v] + floormod(A[floordiv(r, 2)], 3)
          }
        }
      }
    }"""
    assert from_tvm(func) == ir.parse(expected)


def test_two_variables_of_one_name_stay_apart():
    def transposing(swap):
        a, b = (tirx.decl_buffer((3, 3), "int32", "i") for _ in range(2))
        outer, inner = tirx.Var("i", "int32"), tirx.Var("i", "int32")
        body = tirx.BufferStore(b, a[inner, outer] if swap else a[outer, inner], [outer, inner])
        for var in (inner, outer):
            body = tirx.For(var, 0, 3, tirx.ForKind.SERIAL, body)
        return tirx.PrimFunc([a, b], body)

    data = np.arange(9, dtype="int32").reshape(3, 3)
    assert np.array_equal(ir.run(transposing(True), [data, data])["i_1"], data.T)
    assert not ir.ir_equal(transposing(True), transposing(False), names="alpha")


def test_symbolic_sizes_become_parameters():
    a = te.placeholder((te.var("n"), te.var("n")), name="A")
    func = te.create_prim_func([a, tvm.topi.sum(a, axis=1)])
    assert [arg.value.name for arg in from_tvm(func).args] == ["A", "A_red", "n", "n_1"]
    data = np.arange(15, dtype="float32").reshape(3, 5)
    assert ir.run(func, [data, data[:, 0]])["A_red"].tolist() == [10, 35, 60]


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(8):\n x: T.let[T.int32] = A[i] - 2\n B[i] = x // 3 + T.truncmod(x, 3) * x",
        "x = T.int32()\nfor i in range(8):\n B[i] = T.Let(x * x + i, where={x: A[i] + 1})",
        "for i in range(8):\n B[i] = (A[i] << 3 | i) & ~5 ^ T.popcount(i) + (i >> 1)",
        "for i in range(8):\n B[i] = T.if_then_else(i > 0, A[i - 1], T.Select(A[i] > 1, 7, 9))",
        "for i in T.serial(1, 8, step=3):\n if T.likely(i < 5):\n  B[i] = 9\n else:\n  B[i] = 8",
        "B[0] = 0\nwhile B[0] < 5:\n B[0] = B[0] + A[0] + 1",
        "B[T.Ramp(4, 1, 4)] = A[T.Ramp(0, 2, 4)] + T.Broadcast(7, 4)",
        "V = T.decl_buffer((2, 4), 'int32', data=B.data)\nV[1, 2] = A[3] + 7",
        "C = T.alloc_buffer((1,), 'int32')\nC[0] = 9\nB[1] = C[0]",
        "with T.attr(0, 'pragma_note', 1):\n B[0] = 9",
    ],
)
def test_a_construct_runs_as_in_tvm_and_reads_back(body):
    func = script(body)
    assert_runs_alike(func)
    assert ir.parse(str(from_tvm(func))) == from_tvm(func)


def test_a_call_keeps_its_effect():
    func = script("""
        assert A[0] > 0, "positive"
        B[0] = T.call_pure_extern("int32", "exp", 1) + T.call_extern("int32", "g", A.data)
    """)
    converted = from_tvm(func)
    assert {node.name: node.effect for node in converted.walk() if isinstance(node, ir.Call)} == {
        "tvm.raise": "side_effects",
        "tirx.call_pure_extern": "pure",
        "tirx.buffer_data": "pure",
        "tirx.call_extern": "side_effects",
    }
    assert converted.args[0].direction == "inout"


def test_launched_threads_meet_at_a_barrier():
    body = """
        S = T.alloc_buffer((8,), "int32", scope="shared")
        t = T.launch_thread("threadIdx.x", 8)
        S[t] = A[t]
        SYNC
        B[t] = S[7 - t]
    """
    data = np.arange(8, dtype="int32")
    synced = script(body.replace("SYNC", "T.tvm_storage_sync('shared')"))
    assert ir.run(synced, [data, data])["B"].tolist() == data[::-1].tolist()
    with pytest.raises(ir.RunError):
        ir.run(script(body.replace("SYNC", "")), [data, data])


def test_a_buffer_computed_in_a_parallel_loop_is_private_to_each_iteration():
    schedule = tvm.s_tir.Schedule(operator("conv1d"))
    channels = schedule.get_loops("conv1d_ncw")[1]
    schedule.parallel(channels)
    schedule.compute_at("pad_temp", channels)
    assert_runs_alike(schedule.mod["main"])


def test_a_module_and_a_long_sum():
    a = tirx.decl_buffer((1,), "int32", "A")
    total = a[0]
    for _ in range(3000):
        total = tirx.Add(total, a[0])
    func = tirx.PrimFunc([a], tirx.BufferStore(a, total, [0]))
    module = from_tvm(tvm.IRModule({"b": func, "a": operator("pad")}))
    assert [one.name for one in module.functions] == ["a", "b"]
    assert ir.run(module.functions[1], [[1]])["A"].tolist() == [3001]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("B[0] = T.Select(A[0] > 0, 1, 2)", "B[0] = T.if_then_else(A[0] > 0, 1, 2)"),
        ("if T.likely(A[0] > 0):\n B[0] = 1", "if A[0] > 0:\n B[0] = 1"),
        ("x = T.int32()\nB[0] = T.Let(x * x, where={x: A[0]})", "B[0] = A[0] * A[0]"),
        (
            "for i in range(9):\n with T.sblock('b'):\n  T.where(i < 8)\n  T.writes()\n  B[i] = 1",
            "for i in range(9):\n if i < 8:\n  with T.sblock('b'):\n   T.writes()\n   B[i] = 1",
        ),
        (
            "C = T.alloc_buffer((1,), annotations={'k': 1})\nB[0] = 1",
            "C = T.alloc_buffer((1,))\nB[0] = 1",
        ),
    ],
)
def test_two_spellings_of_one_thing_differ_as_they_do_for_tvm(a, b):
    assert not tvm_ffi.structural_equal(script(a), script(b))
    assert not ir.ir_equal(script(a), script(b), names="alpha")
    assert ir.ir_equal(script(a), script(b), names="alpha", ignore_annotations=True)


def _storing(value, **buffer):
    a = tirx.decl_buffer((2,), "float32", "A", **buffer)
    return tirx.PrimFunc([a], tirx.BufferStore(a, tirx.FloatImm("float32", value), [0]))


@pytest.mark.parametrize(
    ("a", "b", "ours"),
    [
        (_storing(0.1), _storing(float(np.float32(0.1))), True),
        (_storing(1.0), _storing(1.0, layout=None), True),
        (_storing(1.0), _storing(1.0, elem_offset=tirx.IntImm("int64", 0)), True),
        (tvm.IRModule({"a": _storing(1.0)}), tvm.IRModule({"b": _storing(1.0)}), True),
    ],
)
def test_the_documented_differences_from_structural_equal(a, b, ours):
    assert ir.ir_equal(a, b, names="alpha") == ours != tvm_ffi.structural_equal(a, b)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("with T.sblock('b'):\n V = T.match_buffer(B[2:4], (2,), 'int32')\n V[0] = 1", "SBlock b"),
        ("V = T.decl_buffer((2,), 'int32', data=B.data, elem_offset=2)\nV[0] = 1", "DeclBuffer"),
        ("B[0] = T.Shuffle([A[T.Ramp(0, 1, 4)]], [2])", "Shuffle"),
        ("for i in range(8):\n break", "break_loop"),
        ("with T.attr(0, 'async_scope', 1):\n B[0] = 1", "AttrStmt: its key async_scope"),
        ("B[0] = T.Cast('int32', T.Cast('float8_e5m2', A[0]))", "float8_e5m2"),
        ("x = T.int32()\nB[0] = T.Let(1, where={x: A[0]})", "Let"),
    ],
)
def test_what_has_no_form_is_an_error_that_names_it(body, message):
    with pytest.raises(ir.ConversionError, match=message):
        from_tvm(script(body))


def test_other_refusals():
    with pytest.raises(ir.ConversionError, match="Var lost"):
        from_tvm(tirx.PrimFunc([], tirx.Evaluate(tirx.Var("lost", "int32"))))
    with pytest.raises(ir.ConversionError, match="IRModule"):
        from_tvm(tvm.IRModule({"a": _storing(1.0)}, attrs={"k": 1}))
    with pytest.raises(ir.ConversionError, match="IndexMap"):
        from_tvm(_storing(1.0).with_attr("k", tirx.IndexMap.from_func(lambda i: [i])))
    with pytest.raises(ir.ConversionError, match="holds a [Bb]ytes"):
        from_tvm(_storing(1.0).with_attr("k", b"1"))
    with pytest.raises(TypeError, match="PrimFunc"):
        ir.ir_hash(tirx.Var("x", "int32"))
