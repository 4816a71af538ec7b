"""Nothing passed from Python crashes the process, and long calls let other threads run."""

import ctypes
import itertools
import os
import pickle
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import cinn_ir as ir
from programs import EVERY_NODE, MATMUL, SCALE

EXPECTED = (ir.Error, TypeError, ValueError, OverflowError, AttributeError)
CLASSES = [cls for cls in vars(ir._core).values() if isinstance(cls, type)]


def hostile_values():
    loop = []
    loop.append(loop)
    schedule = ir.Schedule(ir.parse(MATMUL))
    nodes = {type(node): node for node in ir.parse(EVERY_NODE).walk()}
    kinds = (ir.Var, ir.Tensor, ir.Buffer, ir.Load, ir.For, ir.Block, ir.Attr, ir.Module)
    return [
        *(None, True, 0, 1, -1, 2**31, -(2**63), 2**64 - 1, 10**400, float("nan"), b"\xff"),
        *("", "C", "int32", "serial", "\0", "\udc80", "\ud800"),
        *([], [None], [0, 2**62], [-1], loop, {}, {1: 2}, {"k": loop}, np.zeros(3), object()),
        *(nodes[kind] for kind in kinds),
        *(ir.Add.__new__(ir.Add), ir.Axis.__new__(ir.Axis), ir.Schedule.__new__(ir.Schedule)),
        *(ir.parse(MATMUL), *schedule.get_loops("C"), schedule.get_loops("C"), [nodes[ir.Var]]),
    ]


def callables():
    public = [value for name, value in vars(ir).items() if name[0] != "_" and callable(value)]
    yield from (one for one in public if getattr(one, "__module__", "").startswith("cinn_ir"))
    for cls in CLASSES:
        for member in vars(cls).values():
            if callable(function := getattr(member, "fget", member)):
                yield function
    for name in vars(ir.Schedule):
        if callable(method := getattr(ir.Schedule(ir.parse(MATMUL)), name)):
            yield method


@pytest.mark.filterwarnings("ignore:nanobind")
def test_any_call_returns_or_raises():
    values, rng, returned = hostile_values(), random.Random(1), 0
    for function in callables():
        singles = ([value] for value in values)
        several = (rng.choices(values, k=rng.randint(2, 4)) for _ in range(300))
        for arguments in itertools.chain([[]], singles, several):
            with suppress(*EXPECTED):
                repr(function(*arguments))
                returned += 1
    assert returned > 1000


@pytest.mark.filterwarnings("ignore:nanobind")
def test_any_value_in_any_field_makes_a_usable_node_or_raises():
    values, built = hostile_values(), 0
    for node in {type(node): node for node in ir.parse(EVERY_NODE).walk()}.values():
        for name, value in itertools.product(node.__match_args__, values):
            for use in (ir.verify, ir.lower, pickle.dumps, lambda x, y=node: str(ir.ir_diff(x, y))):
                with suppress(*EXPECTED):
                    use(node.replace(**{name: value}))
                    built += 1
    assert built > 1000


def test_an_object_cannot_become_another():
    var = ir.Var("i")
    with pytest.raises(TypeError):
        var.__class__ = ir.Store
    with pytest.raises(TypeError):
        var.__init__("j")
    with pytest.raises(TypeError):
        ir.Var.__init__(ir.Store.__new__(ir.Store), "j")
    with pytest.raises(TypeError):
        list(ir.placeholder("A", "int32", [4]))
    assert var.name == "i"


def test_bytes_that_are_not_text_survive():
    text = ir.parse_expr(r'"\xff\x00"')
    assert ir.StringImm(text.value) == text == pickle.loads(pickle.dumps(text))


def test_depth_is_no_problem_even_on_a_small_stack():
    def deep(leaf):
        for _ in range(100_000):
            leaf = -leaf
        return leaf

    def work():
        a, b = deep(ir.Var("a")), deep(ir.Var("b"))
        return a == pickle.loads(pickle.dumps(a)), len(ir.ir_diff(a, b)), len(a.walk())

    before = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(work).result() == (True, 1, 100_001)
    finally:
        threading.stack_size(before)


def test_limits_are_errors():
    dag = ir.Var("x")
    for _ in range(200):
        dag = dag + dag
    assert len(repr(dag)) < 300 and dag == dag.replace()
    with pytest.raises(ir.LimitError):
        pickle.dumps(dag)


@pytest.mark.parametrize("wrap", [lambda inner: (inner,), lambda inner: {"k": inner}])
def test_attributes_nest_100_deep_and_no_more(wrap):
    value = 1
    for _ in range(100):
        value = wrap(value)
    call = ir.parse_expr("f()").replace(attrs={"k": value})
    assert call.attrs == {"k": value}
    with pytest.raises(ir.LimitError, match="at most 100 deep"):
        call.replace(attrs={"k": wrap(value)})
    deeper = ir.parse_expr(str(call).replace("1", "[1]"))
    with pytest.raises(ir.LimitError, match="at most 100 deep"):
        _ = deeper.attrs


def test_threads_share_a_schedule_and_lose_no_step():
    schedule = ir.Schedule(ir.parse(MATMUL))

    def work(number):
        schedule.annotate("C", f"key{number}", number)
        return ir.ir_hash(ir.parse(str(schedule.func)), ignore_annotations=True)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(200)))) == 1
    assert len(schedule.trace.splitlines()) == 200


LONG_TEXT = "A[i] = B[i] * 2 + C[i + 1]\n" * 50_000


@pytest.mark.parametrize(
    "call",
    [
        lambda big: ir.parse(LONG_TEXT),
        lambda big: str(big),
        lambda big: ir.ir_hash(big, names="alpha", commutative=True),
        lambda big: ir.deduplicate([big] * 4, names="alpha", threads=1),
        lambda big: ir.run("function f (out A: int32[1]) { for (i, 0, 99999) A[0] = i }", []),
    ],
)
def test_a_long_call_releases_the_gil(call):
    big, go, ticks = ir.parse(LONG_TEXT), threading.Lock(), []
    go.acquire()
    other = threading.Thread(target=lambda: ticks.append(go.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only if the GIL is given up.
    try:
        other.start()
        go.release()
        deadline = time.monotonic() + 5
        while not ticks and time.monotonic() < deadline:
            call(big)
        assert ticks
    finally:
        sys.setswitchinterval(interval)
        other.join()


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)


def test_python_can_exit_while_a_daemon_thread_is_in_a_call():
    done = python(f"""if True:
        import threading, time, cinn_ir
        def spin():
            while True:
                cinn_ir.lower(cinn_ir.parse({MATMUL!r}))
        for _ in range(4):
            threading.Thread(target=spin, daemon=True).start()
        time.sleep(0.1)
    """)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_package_can_be_imported_again():
    done = python("""if True:
        import sys, cinn_ir
        old = cinn_ir.Var("i")
        for name in [name for name in sys.modules if name.startswith("cinn_ir")]:
            del sys.modules[name]
        import cinn_ir
        try:
            cinn_ir.parse("f(")
        except cinn_ir.ParseError:
            print(repr(cinn_ir.Add(old, 1)))
    """)
    assert (done.stdout, done.stderr) == ("<Add i + 1>\n", "")


def test_nanobind_keeps_our_settings_apart_from_other_modules():
    interpreter = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyInterpreterState_Get", ctypes.pythonapi))
    state_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(
        ("PyInterpreterState_GetDict", ctypes.pythonapi)
    )
    state = ctypes.cast(state_of(interpreter()), ctypes.py_object).value
    assert [key for key in state if key.startswith("__nb_internals") and "cinn_ir" in key]


def test_importing_loads_neither_numpy_nor_tvm():
    done = python("import sys, cinn_ir; print({'numpy', 'tvm', 'pytest'} & set(sys.modules))")
    assert done.stdout == "set()\n"


def test_the_wheel_has_the_tool_and_the_stubs():
    package = Path(ir.__file__).parent
    if package.parent.name != "site-packages":
        pytest.skip("this is a build folder, not an installed wheel")
    assert (package / "py.typed").exists() and "class For(Stmt)" in (
        package / "_core.pyi"
    ).read_text()
    tool = os.path.join(sys.prefix, "bin", "cinn-ir")
    printed = subprocess.check_output([tool, "hash", "-"], input=SCALE, text=True)
    assert int(printed.split()[0], 16) == ir.ir_hash(SCALE)
    assert ir.__version__ in subprocess.check_output([tool, "--version"], text=True)
