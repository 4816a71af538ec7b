"""Programs that are extreme in one way each.

All are valid, and write B under an outer loop that a step can split. `suffix` goes on the names
that the body defines, and `scale` is one literal near the end.
"""

from collections.abc import Callable, Iterator

Shape = Callable[[int, str, int], Iterator[str]]

STEP = "split B 0 -1,2"


def _head(inputs: int, outputs: int, row: str) -> Iterator[str]:
    yield f"function f (in A: float32[4, {inputs}], out B: float32[4, {outputs}]) {{"
    yield f"for ({row}, 0, 4) {{"


def wide_block(size: int, suffix: str, scale: int) -> Iterator[str]:
    r = "r" + suffix
    yield from _head(size + 1, size, r)
    for k in range(size):
        yield f"B[{r}, {k}] = A[{r}, {k}] * {scale if k == size - 1 else 3}.0f + A[{r}, {k + 1}]"
    yield "}}"


def many_nests(size: int, suffix: str, scale: int) -> Iterator[str]:
    r, i, v = (name + suffix for name in "riv")
    yield from _head(8, 8 * size, r)
    for k in range(size):
        yield f"for ({i}, 0, 8) ScheduleBlock({f'B{k}' if k else 'B'}) {{ {v} = axis.bind({i})"
        yield f"B[{r}, {v} + {8 * k}] = A[{r}, {v}] * {scale if k == size - 1 else k}.0f }}"
    yield "}}"


def deep_nest(size: int, suffix: str, scale: int) -> Iterator[str]:
    r = "r" + suffix
    yield from _head(1, size, r)
    for k in range(size):
        i = f"i{k}{suffix}"
        yield f"for ({i}, 0, 1) {{"
        yield f"B[{r}, {i} + {k}] = A[{r}, {i}] * {scale if k == size - 1 else 3}.0f"
    yield "}" * (size + 2)


def _lets(names: list[str], r: str, scale: int) -> Iterator[str]:
    yield from _head(len(names), 1, r)
    last = f"A[{r}, 0]"
    for k, name in enumerate(names):
        yield f"float32 {name} = {last} + A[{r}, {k}]"
        last = name
    yield f"B[{r}, 0] = {last} * {scale}.0f }}}}"


def distinct_names(size: int, suffix: str, scale: int) -> Iterator[str]:
    return _lets([f"t{k}{suffix}" for k in range(size)], "r" + suffix, scale)


def long_names(size: int, suffix: str, scale: int) -> Iterator[str]:
    stem = "_1" * (size // 2)
    return _lets([f"t{stem}x{k}{suffix}" for k in range(20)], f"r{stem}x{suffix}", scale)


def big_constant(size: int, suffix: str, scale: int) -> Iterator[str]:
    r, i = "r" + suffix, "i" + suffix
    data = ", ".join(f"{scale if k == size - 1 else k % 97}.5f" for k in range(size))
    yield from _head(1, 16, r)
    value = f"Constant(float32[{size}], [{data}])[{i} + {size - 16}]"
    yield f"for ({i}, 0, 16) B[{r}, {i}] = A[{r}, 0] * {value} }}}}"


def long_expression(size: int, suffix: str, scale: int) -> Iterator[str]:
    r = "r" + suffix
    yield from _head(size, 1, r)
    yield f"B[{r}, 0] = " + " + ".join(f"A[{r}, {k}]" for k in range(size)) + f" * {scale}.0f }}}}"


SHAPES: dict[Shape, int] = {
    wide_block: 50_000,
    many_nests: 10_000,
    deep_nest: 4_000,
    distinct_names: 100_000,
    long_names: 100_000,
    big_constant: 1_000_000,
    long_expression: 100_000,
}
