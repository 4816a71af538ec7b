"""Printing and parsing."""

from collections.abc import Iterator

from driver import native, tvm_cases
from driver.context import Context
from driver.goal import Faster, Goal, Measure
from driver.programs import loop_nests


def goals(context: Context) -> Iterator[Goal]:
    def case(library: str, name: str, nodes: int) -> Measure:
        return lambda: native.cpu_seconds(context, library, name, left=loop_nests(nodes))

    def tvm_script(nodes: int) -> Measure:
        return lambda: tvm_cases.parse(context, loop_nests(nodes))

    for nodes in context.sizes:
        ours, halide = case("ours", "PrintText", nodes), case("halide", "PrintText", nodes)
        yield Goal(f"print, {nodes:,} nodes", ours, "Halide", halide, Faster(3))
    # TVMScript would take minutes over the largest program.
    for nodes in context.sizes[:-1]:
        ours = case("ours", "ParseText", nodes)
        yield Goal(f"parse, {nodes:,} nodes", ours, "TVMScript", tvm_script(nodes), Faster(100))
