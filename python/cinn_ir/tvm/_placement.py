"""Finds the buffers that are private to an iteration of a parallel or vectorized loop.

A schedule leaves each allocation in the root block, and TVM's compiler later moves it to where it
is used. Read as written, all the iterations of a parallel loop would race on one buffer.
"""

from collections.abc import Iterator
from typing import Any

from tvm import s_tir, tirx

from ._scope import identity

_CONCURRENT = (tirx.ForKind.PARALLEL, tirx.ForKind.VECTORIZED)


def _inner_statements(stmt: Any) -> Iterator[Any]:
    yield from getattr(stmt, "seq", ())
    for field in ("block", "init", "body", "then_case", "else_case"):
        if (inner := getattr(stmt, field, None)) is not None:
            yield inner


def private_buffers(func: Any) -> dict[int, int]:
    """For each such buffer, its loop. Both go by their identity."""
    loop_around: dict[int, int] = {}
    blocks: list[tuple[Any, int | None]] = []
    pending: list[tuple[Any, int | None]] = [(func.body, None)]
    while pending:
        stmt, loop = pending.pop()
        if isinstance(stmt, tirx.For) and stmt.kind in _CONCURRENT:
            loop = identity(stmt)
        elif isinstance(stmt, s_tir.SBlock):
            blocks.append((stmt, loop))
        if loop is not None:
            loop_around[identity(stmt)] = loop
        pending.extend((inner, loop) for inner in _inner_statements(stmt))
    if not loop_around or not blocks:
        return {}

    ancestors = s_tir.analysis.detect_buffer_access_lca(func)
    private = {}
    for block, outer_loop in blocks:
        for buffer in block.alloc_buffers:
            ancestor = ancestors.get(buffer)
            loop = None if ancestor is None else loop_around.get(identity(ancestor))
            if loop is not None and loop != outer_loop:
                private[identity(buffer)] = loop
    return private
