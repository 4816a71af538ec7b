"""Reading, building, printing and pickling nodes."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import cinn_ir as ir
from programs import EVERY_NODE, SCALE

NODES = ir.parse(EVERY_NODE).walk()


def test_the_sample_has_every_class():
    classes = {
        cls for cls in vars(ir).values() if isinstance(cls, type) and issubclass(cls, ir.Node)
    }
    cannot_be_parsed = {ir.Node, ir.Expr, ir.Stmt, ir.BinaryOp, ir.Stage, ir.Object}
    assert classes - cannot_be_parsed == {type(node) for node in NODES}


def test_every_node_is_rebuilt_from_its_fields():
    for node in NODES:
        fields = {name: getattr(node, name) for name in node.__match_args__}
        assert type(node)(**fields) == node
        assert type(node)(*fields.values()) == node


def test_every_node_survives_pickling_with_its_class():
    for node in [*NODES, ir.Block([]), ir.Block([ir.Evaluate(1)]), ir.Evaluate(1), ir.Module("")]:
        restored = pickle.loads(pickle.dumps(node))
        assert (type(restored), restored, hash(restored)) == (type(node), node, hash(node))


def test_structs_and_types_are_values():
    argument = ir.parse_func(SCALE).args[0]
    for value in (argument, ir.Type("const ns::half4*"), ir.Type("float32x4")):
        assert len({value, pickle.loads(pickle.dumps(value)), copy.deepcopy(value)}) == 1
    assert argument.replace(direction="out") != argument
    assert ir.Type("int32") != ir.Type("int64")


def test_fields_read_as_python_values():
    func = ir.parse_func(SCALE)
    assert str(func) == SCALE
    assert [(arg.value.name, arg.direction) for arg in func.args] == [
        ("A", "in"),
        ("B", "out"),
        ("n", "in"),
    ]
    match func.body.stmts:
        case [ir.For(var, ir.IntImm(value=0), end, ir.Block([ir.Store(value=ir.Mul(_, two))]))]:
            assert (var.name, end, two.value, str(two.type)) == ("i", ir.Var("n"), 2.0, "float32")
        case _:
            pytest.fail("no match")
    with pytest.raises(AttributeError):
        func.name = "other"


def test_attributes_are_python_values():
    i = ir.Var("i")
    attrs = {"a": (1, 2.5, True, "s"), "b": {"c": ir.Type("bool")}, "by": {i: i + 1}}
    loop = ir.For(i, 0, 4, attrs=attrs)
    assert loop.attrs == attrs
    assert loop != loop.replace(attrs=attrs | {"a": (1, 2.5, 1, "s")})


def test_the_builder_makes_what_the_parser_does():
    n, i = ir.Var("n"), ir.Var("i")
    a, b = (ir.placeholder(name, "float32", [n]) for name in "AB")
    body = ir.loop(i, 0, n, ir.assign(b[i], a[i] * 2))
    assert ir.function("scale", [ir.in_(a), ir.out(b), ir.in_(n)], body) == ir.parse(SCALE)


@pytest.mark.parametrize(
    ("build", "text"),
    [
        (lambda i, x: (1 - i) // 2 % 3 / 4, "floormod(floordiv(1 - i, 2), 3) / 4"),
        (lambda i, x: (i >= 0) & ~(i < 8) | ir.eq(3, i), "i >= 0 and !(i < 8) or 3 == i"),
        (lambda i, x: ir.where(ir.ne(i, 0), -x, 1), "select(i != 0, -x, 1.0)"),
        (lambda i, x: np.float32(2) * ir.maximum(0, x), "2.0 * max(0.0, x)"),
        (lambda i, x: ir.apply("exp", [ir.cast("float32", i)]), "exp(float32(i))"),
        (lambda i, x: ir.literal(2**40) + np.int8(1), "1099511627776ll + 1ll"),
        (lambda i, x: ir.substitute(i + 1, [(i, 7)]), "7 + 1"),
    ],
)
def test_a_number_takes_the_type_beside_it(build, text):
    expected = ir.parse(f"extern i: int32\nextern x: float64\n{text}")
    assert build(ir.Var("i"), ir.Var("x", "float64")) == expected


def test_blocks_and_declarations():
    i, v, t = ir.Var("i"), ir.Var("v"), ir.Var("t", "float32")
    a = ir.placeholder("A", "float32", [4], "local")
    inner = [ir.let(t, 1), ir.if_(v < 3, ir.assign(a[v], t))]
    block = ir.realize("A", [ir.spatial_axis(v, 4, i)], inner)
    assert ir.Block([ir.declare(a), ir.loop(i, 0, 4, block, "unroll")]) == ir.parse("""
        buffer A: float32[4] @local
        unroll for (i, 0, 4) ScheduleBlock(A) {
          v: spatial(0, 4) = axis.bind(i)
          float32 t = 1.0f
          if (v < 3) A[v] = t
        }""")


def test_formulas_make_a_function_that_runs():
    a, k = ir.placeholder("A", "float32", [3, 5]), ir.Var("k")
    squares = ir.compute("S", [3, 5], lambda i, j: a[i, j] * a[i, j])
    sums = ir.compute("R", [3], lambda i: ir.reduce_over("sum", k, 5, squares[i, k]))
    func = ir.function_of_stages("norm", [ir.in_(a), ir.out(sums)], [squares, sums])
    data = np.arange(15, dtype="float32").reshape(3, 5)
    assert ir.run(func, [data])["R"].tolist() == (data * data).sum(axis=1).tolist()


def test_mixed_types_and_chained_comparisons_are_refused():
    i = ir.Var("i")
    with pytest.raises(ir.BuildError, match="mixes int32 and float32"):
        i + 0.5
    with pytest.raises(ir.BuildError, match="no literal of type int8"):
        ir.literal(0.5, "int8")
    with pytest.raises(TypeError, match="no truth value"):
        _ = 0 <= i < 8


def test_errors_say_where_and_pickle():
    with pytest.raises(ir.ParseError, match="f.ir:2:") as caught:
        ir.parse("A[0] = 1\nA[1] = )", "f.ir")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, str(error)) == (2, 8, str(caught.value))
    with pytest.raises(ir.VerifyError) as caught:
        ir.verify(ir.parse(SCALE.replace("2.0f", "2")))
    assert caught.value.path == "body.stmts[0].body.stmts[0].value"


def test_another_process_gives_the_same_hash():
    func = ir.parse(SCALE)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(hash, func).result() == hash(func)
        assert pool.submit(ir.ir_hash, func, names="alpha").result() == ir.ir_hash(
            func, names="alpha"
        )
