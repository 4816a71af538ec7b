"""Seeded dumps in the style that CINN prints: no declarations, every parenthesis, long floats."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import cache

_PARAMETERS = tuple(f"var_{i}" for i in range(6))
_NESTS_IN_FUNCTION = 8
_LOOP_NAMES = ("i", "j", "k", "ax0")
_LOOP_KINDS = ("serial",) * 6 + ("parallel", "unroll")
_FLOAT = re.compile(r"\d+\.\d+f")


def _float(rng: random.Random) -> str:
    return f"{rng.randrange(1, 4000) / 16:#.9g}f"


def _value(rng: random.Random, tensors: Sequence[str], axes: Sequence[str], height: int) -> str:
    if height == 0:
        if rng.random() < 0.2:
            return _float(rng)
        indices = (f"({a} + {rng.randrange(1, 4)})" if rng.random() < 0.2 else a for a in axes)
        return f"{rng.choice(tensors)}[{', '.join(indices)}]"
    form = rng.choice(
        ("({} + {})", "({} + {})", "({} * {})", "({} - {})", "({} / {})", "cinn_max({}, {})")
    )
    heights = height - 1, rng.randrange(height)
    return form.format(*(_value(rng, tensors, axes, below) for below in heights))


def _braced(head: str, body: Sequence[str]) -> list[str]:
    return [head, "{", *("  " + line for line in body), "}"]


def _block(rng: random.Random, number: int, loops: Sequence[str]) -> list[str]:
    """Paddle numbers its blocks and axes through the whole dump, so few names repeat."""
    tensor = f"var_{len(_PARAMETERS) + number}"
    axes = [f"i0_{number}", f"i1_{number}"]
    values = [
        f"(({rng.choice((2, 4, 8, 32))} * {rng.choice(loops)}) + {rng.choice(loops)})"
        if rng.random() < 0.3
        else rng.choice(loops)
        for _ in axes
    ]
    body = [f"{', '.join(axes)} = axis.bind({', '.join(values)})"]
    if rng.random() < 0.1:
        body.append("attrs(compute_at_extra_var:ax0,ax1)")
    producer = f"var_{len(_PARAMETERS) + number - 1}"
    inputs = (producer, *rng.sample(_PARAMETERS, 2))
    value = f"({_value(rng, inputs, axes, rng.randrange(4))} * {_float(rng)})"
    body.append(f"{tensor}[{', '.join(axes)}] = {value}")
    return _braced(f"ScheduleBlock({tensor})", body)


@cache
def nests(seed: int, size: int) -> tuple[str, ...]:
    """Loop nests that fill `size` bytes."""
    rng = random.Random(seed)
    texts = []
    blocks = 0
    while size > 0:
        loops = _LOOP_NAMES[: rng.randint(1, len(_LOOP_NAMES))]
        lines = []
        for _ in range(rng.choice((1, 1, 2, 3))):
            lines += _block(rng, blocks, loops)
            blocks += 1
        for loop in reversed(loops):
            extent = rng.choice((2, 4, 8, 16, 32, 128, 768))
            lines = _braced(f"{rng.choice(_LOOP_KINDS)} for ({loop}, 0, {extent})", lines)
        texts.append("\n".join("      " + line for line in lines))
        size -= len(texts[-1])
    return tuple(texts)


def edited(texts: Sequence[str], places: int) -> list[str]:
    """Changes one literal in each of `places` nests, evenly spread."""
    result = list(texts)
    for place in range(places):
        at = (2 * place + 1) * len(texts) // (2 * places)
        result[at] = _FLOAT.sub(lambda literal: "1" + literal[0], texts[at], count=1)
    return result


def _function(name: str, texts: Sequence[str]) -> Iterator[str]:
    parameters = ", ".join("_" + parameter for parameter in _PARAMETERS)
    yield f"function {name} ({parameters})\n{{\n  ScheduleBlock(root)\n  {{\n    {{"
    yield from texts
    yield "    }\n  }\n}"


def one_function(texts: Sequence[str]) -> Iterator[str]:
    return _function("fn_fused", texts)


def many_functions(texts: Sequence[str]) -> Iterator[str]:
    for start in range(0, len(texts), _NESTS_IN_FUNCTION):
        yield from _function(f"fn_fused_{start}", texts[start : start + _NESTS_IN_FUNCTION])
