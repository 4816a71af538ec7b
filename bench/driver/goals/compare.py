"""Building, comparing and hashing one function."""

from collections.abc import Callable, Iterator

from driver import native, tvm_cases
from driver.context import Context
from driver.goal import AtMost, Faster, Goal, Measure, Unit
from driver.programs import Program, loop_nests, renamed, suffixed, with_changed_leaf

_Variant = Callable[[Program], Program]

# What "constant time" allows, between the smallest program and the largest.
_CONSTANT = AtMost(2)


def _copy(program: Program) -> Program:
    return program


def _last_leaf(program: Program) -> Program:
    return with_changed_leaf(program, 1)


def _middle_leaf(program: Program) -> Program:
    return with_changed_leaf(program, 0.5)


class _Size:
    """Measures that pair the program of one size with a variant of it."""

    def __init__(self, context: Context, nodes: int) -> None:
        self._context = context
        self._nodes = nodes
        self.label = f"{nodes:,} nodes"

    def faster(self, small: float, large: float) -> Faster:
        return Faster(small if self._nodes <= 10_000 else large)

    def _pair(self, variant: _Variant) -> dict[str, Program]:
        return {"left": loop_nests(self._nodes), "right": variant(loop_nests(self._nodes))}

    def ours(self, case: str, variant: _Variant = _copy, options: str = "exact") -> Measure:
        return lambda: native.cpu_seconds(
            self._context, "ours", case, options=options, **self._pair(variant)
        )

    def halide(self, case: str) -> Measure:
        return lambda: native.cpu_seconds(self._context, "halide", case, **self._pair(_copy))

    def tvm(self, case: Callable[..., float], variant: _Variant = _copy) -> Measure:
        return lambda: case(self._context, **self._pair(variant))

    def memory(self, library: str) -> Measure:
        return lambda: native.bytes_per_node(self._context, library, loop_nests(self._nodes))


def _at_size(size: _Size) -> list[Goal]:
    def goal(name: str, ours: Measure, peer: str, theirs: Measure, bound: Faster | AtMost) -> Goal:
        return Goal(f"{name}, {size.label}", ours, peer, theirs, bound)

    exact = size.ours("Equal")
    return [
        goal("equal copies", exact, "TVM", size.tvm(tvm_cases.equal), size.faster(40, 15)),
        goal("equal copies", exact, "Halide", size.halide("Equal"), size.faster(5, 2)),
        goal(
            "build two and compare",
            size.ours("BuildAndCompare"),
            "Halide",
            size.halide("BuildAndCompare"),
            size.faster(3, 2),
        ),
        goal(
            "renamed copies",
            size.ours("Equal", renamed, "alpha"),
            "TVM",
            size.tvm(tvm_cases.equal, renamed),
            size.faster(20, 8),
        ),
        goal(
            "alpha hash",
            size.ours("Hash", renamed, "alpha"),
            "TVM",
            size.tvm(tvm_cases.alpha_hash, renamed),
            size.faster(25, 20),
        ),
        *(
            goal(
                f"mismatch in the {place}",
                size.ours("MismatchInLeaf", variant),
                "TVM",
                size.tvm(tvm_cases.first_mismatch, variant),
                size.faster(20, 8),
            )
            for place, variant in (("last leaf", _last_leaf), ("middle", _middle_leaf))
        ),
        *(
            goal(
                f"suffix tolerance, {names} names",
                size.ours("Equal", variant, "suffix"),
                "exact names",
                exact,
                AtMost(1.5),
            )
            for names, variant in (("suffixed", suffixed), ("identical", _copy))
        ),
    ]


def goals(context: Context) -> Iterator[Goal]:
    sizes = [_Size(context, nodes) for nodes in context.sizes]
    for same_goal in zip(*map(_at_size, sizes), strict=True):
        yield from same_goal

    small, large = sizes[0], sizes[-1]
    for name, case, variant in (
        ("exact hash", "Hash", _copy),
        ("reject a difference", "Unequal", _last_leaf),
    ):
        yield Goal(
            f"{name}, {large.label}",
            large.ours(case, variant),
            small.label,
            small.ours(case, variant),
            _CONSTANT,
        )
    # Memory grows by whole pages, so a quick run measures it at full size too.
    full = _Size(context, 1_000_000)
    yield Goal(
        f"memory per node, {full.label}",
        full.memory("ours"),
        "Halide",
        full.memory("halide"),
        AtMost(1),
        Unit.BYTES,
    )
