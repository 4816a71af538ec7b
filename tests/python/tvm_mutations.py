"""Small seeded changes to a TVM function, made with TVM's own tools."""

import json

import tvm_ffi
from tvm import ir, s_tir, tirx


def _rebuilt(node, fields, **changes):
    return type(node)(*(changes.get(name, getattr(node, name)) for name in fields.split()))


def _loop(node, **changes):
    return _rebuilt(node, "loop_var min extent kind body thread_binding annotations", **changes)


def _block(node, **changes):
    fields = "iter_vars reads writes name_hint body init alloc_buffers match_buffers annotations"
    return _rebuilt(node, fields, **changes)


def _one_more(value):
    return tirx.IntImm(value.ty, value.value + 1)


def _reversed_indices(load):
    return tirx.BufferLoad(load.source, list(load.indices)[::-1])


def _other_axis_kind(block):
    axes = [tirx.IterVar(axis.dom, axis.var, axis.Opaque) for axis in list(block.iter_vars)[:1]]
    return _block(block, iter_vars=[*axes, *list(block.iter_vars)[1:]])


# Some change nothing that counts, such as a name, or the order of two equal operands.
_CHANGES = [
    (tirx.Add, lambda n: tirx.Sub(n.a, n.b)),
    (tirx.Add, lambda n: tirx.Add(n.b, n.a)),
    (tirx.Mul, lambda n: tirx.Mul(n.b, n.a)),
    (tirx.Max, lambda n: tirx.Min(n.a, n.b)),
    (tirx.LT, lambda n: tirx.LE(n.a, n.b)),
    (tirx.FloorDiv, lambda n: tirx.Div(n.a, n.b)),
    (tirx.FloatImm, lambda n: tirx.FloatImm(n.ty, 0.5)),
    (ir.TensorLoad, _reversed_indices),
    (tirx.For, lambda n: _loop(n, extent=_one_more(n.extent))),
    (tirx.For, lambda n: _loop(n, min=_one_more(n.min))),
    (tirx.For, lambda n: _loop(n, kind=tirx.ForKind.UNROLLED)),
    (tirx.For, lambda n: _loop(n, annotations={"key": 1})),
    (tirx.SeqStmt, lambda n: tirx.SeqStmt(list(n.seq)[::-1])),
    (s_tir.SBlock, lambda n: _block(n, name_hint="root")),
    (s_tir.SBlock, lambda n: _block(n, init=None)),
    (s_tir.SBlock, lambda n: _block(n, reads=list(n.reads)[1:])),
    (s_tir.SBlock, lambda n: _block(n, alloc_buffers=list(n.alloc_buffers)[::-1])),
    (s_tir.SBlock, _other_axis_kind),
    (s_tir.SBlockRealize, lambda n: s_tir.SBlockRealize(n.iter_values, True, n.block)),
    (s_tir.SBlockRealize, lambda n: s_tir.SBlockRealize(list(n.iter_values)[::-1], True, n.block)),
]


def mutated(func, rng):
    """`func` with one change at one place."""
    while True:
        kind, change = rng.choice(_CHANGES)
        found = []
        tvm_ffi.structural_walk(func.body, (kind, found.append))
        if found:
            break
    left = [rng.randrange(len(found))]

    def at_one_place(node):
        left[0] -= 1
        return change(node) if left[0] == -1 else node

    return func.with_body(tvm_ffi.structural_map(func.body, (kind, at_one_place)))


def renamed(func):
    """A copy in which every variable, buffer and block is called `x`."""
    graph = json.loads(ir.save_json(func))
    for node in graph["nodes"]:
        for field in {"ir.Var": ["name"], "s_tir.SBlock": ["name_hint"]}.get(node["type"], []):
            node["data"][field] = len(graph["nodes"])
    graph["nodes"].append({"type": "ffi.String", "data": "x"})
    return ir.load_json(json.dumps(graph))
