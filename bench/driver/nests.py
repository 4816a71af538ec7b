"""Loop nests as text, one stage at a time."""


def axes(count: int, letter: str = "v") -> str:
    return ", ".join(f"{letter}{i}" for i in range(count))


def nest(
    name: str, shape: tuple[int, ...], value: str, reduced: tuple[int, ...] = (), init: str = "0.0f"
) -> str:
    """`value` is over the spatial axes v0.. and the reduction axes that follow them."""

    def block(label: str, count: int, stored: str) -> str:
        bind = f"{axes(count)} = axis.bind({axes(count, 'i')})"
        return f"ScheduleBlock({label}) {{\n{bind}\n{name}[{axes(len(shape))}] = {stored}\n}}"

    text = block(name, len(shape + reduced), value)
    for depth, extent in reversed(list(enumerate(shape + reduced))):
        text = f"for (i{depth}, 0, {extent}) {{\n{text}\n}}"
        if depth == len(shape):
            text = block(f"{name}_init", depth, init) + "\n" + text
    return text
