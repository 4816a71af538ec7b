"""Ten times the input takes about ten times as long, whichever way a feature is called."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from driver import commands, native, shapes
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Goal
from driver.tvm_build import module
from driver.tvm_cases import best

_VARIANTS = {"program": ("", 5), "renamed": ("_7", 5), "edited": ("", 6)}
# The prover follows 200 nested loops, and takes up to a millisecond for a statement.
_PROVABLE: dict[shapes.Shape, int] = {
    shapes.deep_nest: 190,
    shapes.wide_block: 10_000,
    shapes.distinct_names: 10_000,
}

# With its exit code. A word in capitals stands for a file.
_COMMANDS = {
    "print": (0, "fmt PROGRAM"),
    "verify": (0, "check PROGRAM"),
    "alpha": (0, "diff PROGRAM RENAMED --names alpha"),
    "suffix": (0, "diff PROGRAM RENAMED --names suffix"),
    "hash": (0, "hash PROGRAM --names alpha"),
    "diff": (1, "diff PROGRAM EDITED"),
    "html": (1, "diff PROGRAM EDITED --format html"),
    "cse": (0, "opt PROGRAM --passes cse"),
    "simplify": (0, "opt PROGRAM --passes simplify"),
    "lower": (0, "opt PROGRAM --passes lower"),
    "run": (0, "run PROGRAM"),
    "schedule": (0, "schedule PROGRAM STEP"),
    "prove": (0, "schedule PROGRAM STEP --verify --budget 60"),
}
_CALLS = ["parse", *(feature for feature in _COMMANDS if feature != "html")]
_ASSERTIONS = [
    "EXPECT_IR_EQ",
    "EXPECT_IR_EQ that fails",
    "EXPECT_IR_GOLDEN",
    "EXPECT_IR_EQUIVALENT",
]


@dataclass(frozen=True)
class _Input:
    context: Context
    shape: shapes.Shape
    size: int

    def file(self, variant: str) -> Path:
        if variant == "step":
            return self.context.input_file(shapes, "step", lambda: [shapes.STEP])
        name = f"{self.shape.__name__}-{self.size}-{variant}.ir"
        return self.context.input_file(
            shapes, name, lambda: self.shape(self.size, *_VARIANTS[variant])
        )


def _from_cpp(feature: str, given: _Input) -> float:
    files = {variant: given.file(variant) for variant in _VARIANTS}
    return native.cpu_seconds(
        given.context, "ours", "Survey", feature=feature, step=shapes.STEP, **files
    )


def _from_shell(feature: str, given: _Input) -> float:
    status, line = _COMMANDS[feature]
    words = [given.file(word.lower()) if word.isupper() else word for word in line.split()]
    return commands.seconds(
        given.context, status, *words, silent=feature in ("verify", "alpha", "suffix")
    )


@lru_cache(maxsize=2)
def _parsed(given: _Input) -> list[Any]:
    return [module("cinn_ir").parse(given.file(variant).read_text()) for variant in _VARIANTS]


def _from_python(feature: str, given: _Input) -> float:
    ir = module("cinn_ir")
    text = given.file("program").read_text()
    program, renamed, edited = _parsed(given)

    def scheduled() -> Any:
        schedule = ir.Schedule(program)
        schedule.replay(shapes.STEP)
        return schedule.func

    after = scheduled() if feature == "prove" else None
    calls: dict[str, Callable[[], object]] = {
        "parse": lambda: hash(ir.parse(text)) == hash(program),
        "print": lambda: len(str(program)),
        "verify": lambda: ir.verify(program) is None,
        "alpha": lambda: ir.ir_equal(program, renamed, names="alpha"),
        "suffix": lambda: ir.ir_equal(program, renamed, names="suffix"),
        "hash": lambda: ir.ir_hash(program, names="alpha") == ir.ir_hash(renamed, names="alpha"),
        "diff": lambda: len(ir.ir_diff(program, edited)) == 1,
        "run": lambda: "B" in ir.run(program, ir.seeded_arguments(program)),
        "schedule": lambda: scheduled() != program,
        "prove": lambda: ir.ir_equivalent(program, after, budget=60).proved,
    }
    call = calls.get(feature, lambda: ir.run_passes(program, [feature]) is not None)
    return best(given.context, call, bool)


def goals(context: Context) -> Iterator[Goal]:
    interfaces = (
        ("C++", _from_cpp, _CALLS),
        ("GoogleTest", _from_cpp, _ASSERTIONS),
        ("command line", _from_shell, list(_COMMANDS)),
        ("Python", _from_python, _CALLS),
    )
    for shape, whole in shapes.SHAPES.items():
        for interface, measure, features in interfaces:
            for feature in features:
                proves = feature in ("prove", "EXPECT_IR_EQUIVALENT")
                size = _PROVABLE.get(shape, whole) if proves else whole
                yield Goal(
                    f"{shape.__name__} of {size:,}, {feature}, {interface}",
                    partial(measure, feature, _Input(context, shape, size)),
                    "a tenth",
                    partial(measure, feature, _Input(context, shape, size // 10)),
                    AtMost(LINEAR_GROWTH),
                )
