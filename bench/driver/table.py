"""Writes results as a Markdown table that also lines up in a terminal."""

from collections.abc import Sequence

from driver.goal import Result, Unit

_HEADER = ("row", "ours", "peer", "peer's", "ratio", "goal", "result")
_RIGHT_ALIGNED = (1, 3, 4)
_SCALES = {
    Unit.SECONDS: ((1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")),
    Unit.BYTES: ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")),
    Unit.COUNT: ((1.0, ""),),
    Unit.INSTRUCTIONS: ((1e9, "G instr."), (1e6, "M instr."), (1e3, "k instr."), (1.0, "instr.")),
}


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.{1 if value >= 10 else 2}f}"


def _amount(value: float | None, unit: Unit) -> str:
    if value is None:
        return "-"
    scale, symbol = next((step for step in _SCALES[unit] if value >= step[0]), _SCALES[unit][-1])
    return f"{_number(value / scale)} {symbol}"


def cells(result: Result) -> tuple[str, ...]:
    goal = result.goal
    return (
        goal.name,
        _amount(result.ours, goal.unit),
        goal.peer_name,
        _amount(result.peer, goal.unit),
        "-" if result.ratio is None else _number(result.ratio) + "x",
        str(goal.bound),
        result.verdict.value,
    )


def markdown(results: Sequence[Result]) -> str:
    rows = [_HEADER, *map(cells, results)]
    columns = []
    for index, texts in enumerate(zip(*rows, strict=True)):
        width = max(map(len, texts))
        right = index in _RIGHT_ALIGNED
        column = [text.rjust(width) if right else text.ljust(width) for text in texts]
        column.insert(1, "-" * (width - 1) + (":" if right else "-"))
        columns.append(column)
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))
