"""Ten times the input takes about ten times as long, under each option."""

from collections.abc import Callable, Iterator
from functools import partial

from driver import native
from driver.context import Context
from driver.goal import LINEAR_GROWTH, AtMost, Goal
from driver.programs import loop_nests, suffixed

_FLAGS = (
    "map_free_variables",
    "ignore_annotations",
    "ignore_constant_data",
    "commutative",
    "match_sharing",
)
# Each flag goes with renaming, which takes away the short cuts of an exact comparison.
_OPTIONS = {
    **{names: names for names in ("exact", "alpha", "suffix")},
    "suffix_pattern": "suffix+suffix_pattern",
    **{flag: f"alpha+{flag}" for flag in _FLAGS},
    "all options": "+".join(("suffix", *_FLAGS)),
}


def _loop_nests(context: Context, options: str, nodes: int) -> float:
    left = loop_nests(nodes)
    right = left if options == "exact" else suffixed(left)
    return native.cpu_seconds(
        context, "ours", "ScaleLoopNests", options=options, left=left, right=right
    )


def _shape(case: str, context: Context, options: str, depth: int) -> float:
    suffix = "" if options == "exact" else "_1"
    return native.cpu_seconds(context, "ours", case, options=options, depth=depth, suffix=suffix)


_INPUTS: tuple[tuple[str, int, Callable[[Context, str, int], float]], ...] = (
    ("nodes", 100_000, _loop_nests),
    ("nested binders", 10_000, partial(_shape, "ScaleNestedBinders")),
    ("shared levels", 1_000, partial(_shape, "ScaleSharedUnderBinders")),
)


def goals(context: Context) -> Iterator[Goal]:
    for unit, size, measure in _INPUTS:
        for label, options in _OPTIONS.items():
            yield Goal(
                f"scaling, {size:,} {unit}, {label}",
                partial(measure, context, options, size),
                "a tenth",
                partial(measure, context, options, size // 10),
                AtMost(LINEAR_GROWTH),
            )
