"""Converts statements, and the function around them."""

from functools import reduce
from typing import Any, Literal

from tvm import tirx

from .. import _core
from .._core import Expr, Stmt
from ._buffers import convert_region, define_buffer, define_view, end_of
from ._placement import private_buffers
from ._refusal import refuse
from ._scope import Names, identity
from ._values import Values, is_buffer

_LOOP_KINDS: dict[int, Literal["serial", "parallel", "vectorize", "unroll", "thread_bind"]] = {
    tirx.ForKind.SERIAL: "serial",
    tirx.ForKind.PARALLEL: "parallel",
    tirx.ForKind.VECTORIZED: "vectorize",
    tirx.ForKind.UNROLLED: "unroll",
    tirx.ForKind.THREAD_BINDING: "thread_bind",
}
_AXIS_KINDS: dict[int, Literal["spatial", "reduce"]] = {
    tirx.IterVar.DataPar: "spatial",
    tirx.IterVar.CommReduce: "reduce",
}


def convert_function(name: str, func: Any) -> _core.LoweredFunc:
    return _Statements(func).function(name, func)


class _Statements:
    def __init__(self, func: Any) -> None:
        self._values = Values()
        self._block_names = Names()
        self._has_threads = False
        self._loop_of_buffer = private_buffers(func)
        self._buffers_of_loop: dict[int, list[tuple[int, _core.Buffer]]] = {}

    def function(self, name: str, func: Any) -> _core.LoweredFunc:
        values = self._values
        if values.type(func.ret_type) != _core.Type("void"):
            refuse(func, "it returns a value")
        scalars = {identity(var): values.define(var) for var in func.params if not is_buffer(var)}
        sizes = self._define_sizes([var.ty for var in func.params if is_buffer(var)])
        parameters = [
            define_buffer(values, var) if is_buffer(var) else scalars[identity(var)]
            for var in func.params
        ]
        body = self._body(func.body)
        # TVM has no directions, and a buffer that it writes may be read first.
        args = [
            _core.Argument(one, "inout" if one in values.written else "in")
            for one in [*parameters, *sizes]
        ]
        if sizes:
            values.marks.attrs["tvm.sizes"] = len(sizes)
        if self._has_threads:
            values.marks.attrs["tvm.threads"] = True
        attrs = values.attrs(func, func.attrs, values.marks.attrs)
        return _core.LoweredFunc(name, args, body, attrs=attrs)

    def _define_sizes(self, buffer_types: list[Any]) -> list[_core.Var]:
        """The variables that TVM reads off its arguments. Here they are parameters."""
        sizes = []
        for ty in buffer_types:
            for value in (*ty.shape, *ty.strides, ty.elem_offset):
                if not isinstance(value, tirx.IntImm):
                    used = tirx.analysis.undefined_vars(value, [])
                    sizes += [self._values.define(v) for v in used if v not in self._values.scope]
        return sizes

    def _body(self, node: Any) -> list[Stmt]:
        if node is None:
            return []
        with self._values.scope.nested():
            return self._sequence(node)

    def _sequence(self, node: Any) -> list[Stmt]:
        if isinstance(node, tirx.SeqStmt):
            return [stmt for inner in node.seq for stmt in self._sequence(inner)]
        self._values.marks.position += 1
        return [self._statement(node)]

    def _statement(self, node: Any) -> Stmt:
        values = self._values
        match type(node).__name__:
            case "For":
                return self._loop(node)
            case "SBlockRealize":
                return self._realize(node)
            case "BufferStore":
                tensor = values.tensor(node.buffer)
                values.written.add(tensor.buffer)
                return _core.Store(tensor, values.exprs(node.indices), values.expr(node.value))
            case "IfThenElse":
                condition = values.expr(node.condition)
                return _core.IfThenElse(
                    condition, *map(self._body, (node.then_case, node.else_case))
                )
            case "Evaluate":
                return _core.Evaluate(values.expr(node.value))
            case "Bind":
                value = values.expr(node.value)
                return _core.Let(values.define(node.var), value)
            case "AllocBuffer":
                if len(node.annotations) > 0:
                    values.marks.add("AllocBuffer", values.attrs(node, node.annotations, {}))
                return _core.DeclareBuffer(define_buffer(values, node.buffer))
            case "DeclBuffer":
                return _core.DeclareTensor(define_view(values, node))
            case "AttrStmt":
                return self._attribute(node)
            case "While":
                return self._while(node)
            case "AssertStmt":
                condition = values.expr(node.condition)
                fail = _core.apply(
                    "tvm.raise", values.exprs([node.error_kind, *node.message_parts])
                )
                return _core.IfThenElse(_core.Not(condition), _core.Evaluate(fail))
        refuse(node)

    def _range(self, begin: Any, extent: Any) -> tuple[Expr, Expr]:
        first = self._values.expr(begin)
        return first, end_of(first, self._values.expr(extent))

    def _loop(self, node: Any) -> Stmt:
        values = self._values
        begin, end = self._range(node.min, node.extent)
        step = None if node.step is None else values.expr(node.step)
        kind, thread, factor = _LOOP_KINDS[node.kind], node.thread_binding, 0
        if kind == "vectorize":
            factor = max(node.extent.value, 1) if isinstance(node.extent, tirx.IntImm) else 1
        if thread is not None and kind != "thread_bind":
            refuse(node, "it has a thread binding, but is of another kind")
        self._has_threads |= kind == "thread_bind"
        marks: dict[str, Any] = {}
        if thread is not None and thread.dom is not None:
            marks["tvm.thread_range"] = self._range(thread.dom.min, thread.dom.extent)
        if private := self._buffers_of_loop.get(identity(node), []):
            marks["tvm.alloc_buffers"] = [index for index, _ in private]
        with values.scope.nested():
            var = values.define(node.loop_var)
            body = [*(_core.DeclareBuffer(buffer) for _, buffer in private), *self._body(node.body)]
            attrs = values.attrs(node, node.annotations, marks)
        axis = "" if thread is None else thread.thread_tag
        if step is None:
            return _core.For(var, begin, end, body, kind, factor, axis, attrs)
        if attrs:
            refuse(node, "it has both a step and annotations")
        return _core.PolyFor(var, begin, _core.LT(var, end), step, body, kind, factor, axis)

    def _while(self, node: Any) -> Stmt:
        with self._values.scope.nested():
            turn = _core.Var(self._values.scope.new_name("turn"), "int64")
            zero, one = (_core.IntImm("int64", value) for value in (0, 1))
            condition = self._values.expr(node.condition)
            return _core.PolyFor(turn, zero, condition, one, self._body(node.body))

    def _attribute(self, node: Any) -> Stmt:
        values, key, subject = self._values, str(node.attr_key), node.node
        if key in ("thread_extent", "virtual_thread") and isinstance(subject, tirx.IterVar):
            self._has_threads = True
            extent = values.expr(node.value)
            marks: dict[str, Any] = {"tvm.attr": key}
            if subject.dom is not None:
                marks["tvm.thread_range"] = self._range(subject.dom.min, subject.dom.extent)
            with values.scope.nested():
                var, body = values.define(subject.var), self._body(node.body)
            zero, axis = _core.literal(0, var.type), subject.thread_tag
            return _core.For(var, zero, extent, body, "thread_bind", thread_axis=axis, attrs=marks)
        if not key.startswith("pragma_"):
            refuse(node, f"its key {key} may change what its body means")
        inner = node.body
        while isinstance(inner, tirx.AttrStmt):
            inner = inner.body
        if isinstance(inner, tirx.For) and inner.loop_var.same_as(subject):
            subject = {"loop": "next"}  # Its variable is not in scope yet.
        attrs = values.attrs(node, {key: node.value, "node": subject}, {"tvm.attr": key})
        name = self._block_names.take(key)
        return _core.ScheduleBlockRealize(
            [], _core.ScheduleBlock(name, [], self._body(node.body), attrs=attrs)
        )

    def _realize(self, node: Any) -> Stmt:
        values, predicate = self._values, node.predicate
        always = isinstance(predicate, tirx.IntImm) and predicate.value != 0
        guard = None if always else values.expr(predicate)
        bound = values.exprs(node.iter_values)
        with values.own_marks() as marks, values.scope.nested():
            if guard is not None:
                marks.attrs["tvm.predicate"] = True
            realized = _core.ScheduleBlockRealize(bound, self._block(node.block))
        return realized if guard is None else _core.IfThenElse(guard, realized)

    def _block(self, block: Any) -> _core.ScheduleBlock:
        values = self._values
        if len(block.match_buffers) > 0:
            refuse(block, "it has match_buffers")
        name = self._block_names.take(block.name_hint)
        axes = [self._axis(iter_var) for iter_var in block.iter_vars]
        reads = [convert_region(values, region) for region in block.reads]
        writes = [convert_region(values, region) for region in block.writes]
        body = self._allocations(block)
        if block.init is not None:
            values.marks.attrs["tvm.init"] = True
            body.append(_core.IfThenElse(_at_first_term(axes), self._body(block.init)))
        body += self._body(block.body)
        attrs = values.attrs(block, block.annotations, values.marks.attrs)
        return _core.ScheduleBlock(name, axes, body, reads, writes, attrs)

    def _axis(self, iter_var: Any) -> _core.Axis:
        values, dom, kind = self._values, iter_var.dom, _AXIS_KINDS.get(iter_var.iter_type)
        begin, end = (None, None) if dom is None else self._range(dom.min, dom.extent)
        if kind == "reduce" and dom is None:
            refuse(iter_var, "it reduces, but has no range")
        var = values.define(iter_var.var)
        if kind is None:
            values.marks.add("iter_type", var, int(iter_var.iter_type))
        return _core.Axis(var, kind or "unstated", _core.VarInfo(begin, end, iter_var.thread_tag))

    def _allocations(self, block: Any) -> list[Stmt]:
        declarations: list[Stmt] = []
        kept = []
        for index, var in enumerate(block.alloc_buffers):
            buffer = define_buffer(self._values, var)
            if (loop := self._loop_of_buffer.get(identity(var))) is not None:
                self._buffers_of_loop.setdefault(loop, []).append((index, buffer))
            else:
                declarations.append(_core.DeclareBuffer(buffer))
                kept.append(index)
        if kept:
            self._values.marks.attrs["tvm.alloc_buffers"] = kept
        return declarations


def _at_first_term(axes: list[_core.Axis]) -> Expr:
    """When a block's init runs, as TVM's own lowering has it."""
    tests: list[Expr] = [
        _core.EQ(axis.var, axis.info.begin)
        for axis in axes
        if axis.kind == "reduce" and axis.info.begin is not None
    ]
    return reduce(_core.And, tests) if tests else _core.literal(True)
