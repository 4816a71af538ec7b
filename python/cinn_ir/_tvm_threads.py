"""Keeps verdicts right where TVM's threads do not run as this IR's do.

TVM's compiler adds barriers and cross-thread reductions, and has every thread run what stands
outside the loop of its axis. This works on converted functions, so it needs no TVM.
"""

from collections import Counter
from collections.abc import Iterator

from . import _core

MARK = "tvm.threads"
"""The attribute of a function that came from TVM and has bound loops."""

MENDABLE_FAULTS = ("race", "unwritten_read", "divergent_barrier")
"""Those that may be gone once TVM's compiler has ordered the threads."""

_Loop = _core.For | _core.PolyFor


def has_tvm_threads(program: _core.Node) -> bool:
    functions = program.functions if isinstance(program, _core.Module) else [program]
    return any(isinstance(one, _core.LoweredFunc) and MARK in one.attrs for one in functions)


def contested_buffer(program: _core.Node) -> str | None:
    """A buffer that this IR updates once, and that TVM's threads would all update at a time."""
    for launch in _outside(program, None):
        if not _is_bound(launch, None):
            continue
        nodes = list(launch.walk())
        stores = Counter(_accessed(nodes, _core.Store))
        loops = (node for node in nodes if isinstance(node, _Loop))
        for axis in sorted({loop.thread_axis for loop in loops if _starts_threads(loop)}):
            repeated = list(_outside(launch, axis))
            loaded = set(_accessed(repeated, _core.Load))
            for name in _accessed(repeated, _core.Store):
                if name in loaded or stores[name] > 1:
                    return name
    return None


def _is_bound(node: _core.Node, axis: str | None) -> bool:
    return (
        isinstance(node, _Loop) and node.kind == "thread_bind" and axis in (None, node.thread_axis)
    )


def _starts_threads(loop: _Loop) -> bool:
    end = loop.end if isinstance(loop, _core.For) else None
    runs_once = isinstance(end, _core.IntImm) and end.value == 1
    return loop.thread_axis.startswith(("threadIdx", "blockIdx")) and not runs_once


def _outside(root: _core.Node, axis: str | None) -> Iterator[_core.Node]:
    """The nodes down to the loops that are bound to `axis`, or with None to any axis."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if not _is_bound(node, axis):
            pending.extend(node.children())


def _accessed(nodes: list[_core.Node], kind: type[_core.Load | _core.Store]) -> Iterator[str]:
    """The buffers that threads share, once for each access."""
    for node in nodes:
        if isinstance(node, kind) and not node.tensor.buffer.scope.startswith("local"):
            yield node.tensor.buffer.name
