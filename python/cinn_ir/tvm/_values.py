"""Converts types, expressions and attribute values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import tvm_ffi
from tvm import ir, tirx
from tvm.target import Target

from .. import _core
from .._core import Expr, Tensor, Type
from ..errors import BuildError
from ._refusal import refuse
from ._scope import Scope, identity

_OPERATORS = "Add Sub Mul Div Mod FloorDiv FloorMod Min Max EQ NE LT LE GT GE And Or"
_BINARY = {getattr(tirx, name): getattr(_core, name) for name in _OPERATORS.split()}
_BITWISE = {
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
    "LShift": "left_shift",
    "RShift": "right_shift",
}
_SAME_NAME = (
    "acos acosh asin asinh atan atan2 atanh cos cosh erf exp exp2 fabs floor fma fmod isfinite "
    "isinf isnan log log10 log1p pow rsqrt sigmoid sin sinh sqrt tan tanh trunc"
)
_MATHS = {f"tirx.{name}": name for name in _SAME_NAME.split()} | {
    "prim.ceil": "ceil",
    "prim.clz": "clz",
    "prim.log2": "log2",
    "tirx.nearbyint": "rint",
    "tirx.popcount": "popc",
    "tirx.round": "rint",  # TVM rounds a tie to even.
}
_JUMPS = {"tirx.break_loop", "tirx.continue_loop", "tirx.thread_return"}
# By TVM's CallEffectKind. Every other kind has side effects.
_EFFECTS: dict[int, Literal["pure", "reads_memory", "side_effects"]] = {
    0: "pure",
    1: "pure",
    2: "reads_memory",
}


@cache
def _named_type(name: str) -> Type | None:
    if not name.isalnum():
        return None
    type_ = Type(name)
    return type_ if type_.bits > 0 or str(type_) in ("void", "handle") else None


def is_buffer(node: Any) -> bool:
    return isinstance(node, ir.Var) and isinstance(node.ty, tirx.BufferType)


class Marks:
    """What TVM tells apart and this IR's nodes do not. It ends up in `tvm.*` attributes."""

    def __init__(self) -> None:
        self.attrs: dict[str, Any] = {}
        self.position = 0
        """How many expression nodes of this block or function came before."""

    def add(self, key: str, *details: Any) -> None:
        entry = [self.position, *details] if details else self.position
        self.attrs.setdefault(f"tvm.{key}", []).append(entry)


class Values:
    def __init__(self) -> None:
        self.scope = Scope()
        self.marks = Marks()
        self.written: set[_core.Buffer] = set()
        """The buffers that are stored to, or whose address is taken."""
        self._let_values: dict[int, tuple[int, Expr]] = {}
        self._unused_lets: set[int] = set()

    @contextmanager
    def own_marks(self) -> Iterator[Marks]:
        outer, self.marks = self.marks, Marks()
        yield self.marks
        self.marks = outer

    def type(self, ty: Any) -> Type:
        if isinstance(ty, ir.PointerType):
            if ty.storage_scope not in ("", "global"):
                self.marks.add("pointer_scope", str(ty.storage_scope))
            return Type(f"{self.type(ty.element_type)}*")
        if isinstance(ty, ir.TupleType) and len(ty.fields) == 0:
            return Type("void")
        if not isinstance(ty, ir.PrimType):
            refuse(ty)
        name = str(ty.dtype) or "void"
        return _named_type(name) or refuse(ty, f"there is no type {name}")

    def define(self, var: Any) -> _core.Var:
        defined = _core.Var(self.scope.new_name(var.name), self.type(var.ty))
        self.scope.define(var, defined)
        return defined

    def tensor(self, buffer: Any) -> Tensor:
        if not is_buffer(buffer) or not isinstance(meaning := self.scope[buffer], Tensor):
            refuse(buffer, "it is accessed, but is no buffer")
        return meaning

    def exprs(self, nodes: Any) -> list[Expr]:
        return [self.expr(node) for node in nodes]

    def expr(self, node: Any) -> Expr:
        # Long sums lean left, and must not run into Python's recursion limit.
        chain = []
        while type(node) in _BINARY:
            chain.append(node)
            node = node.a
        self.marks.position += len(chain) + 1
        try:
            value = self._other(node)
        except BuildError as error:
            refuse(node, str(error))
        for link in reversed(chain):
            value = _BINARY[type(link)](value, self.expr(link.b))
        return value

    def _other(self, node: Any) -> Expr:
        match kind := type(node).__name__:
            case "Var":
                return self._use(node)
            case "IntImm":
                type_ = self.type(node.ty)
                if str(type_).startswith("int"):
                    return _core.IntImm(type_, node.value)
                return _core.UIntImm(type_, node.value % 2**64)
            case "FloatImm":
                return _core.FloatImm(self.type(node.ty), node.value)
            case "StringImm":
                return _core.StringImm(node.value)
            case "TensorLoad":
                return _core.Load(self.tensor(node.source), self.exprs(node.indices))
            case "Cast":
                return _core.Cast(self.type(node.ty), self.expr(node.value))
            case "Not":
                return _core.Not(self.expr(node.a))
            case "BitwiseNot":
                return _core.apply("bitwise_not", [self.expr(node.a)])
            case "Select":
                self.marks.add("Select")
                return _core.Select(
                    *self.exprs([node.condition, node.true_value, node.false_value])
                )
            case "Ramp":
                return _core.Ramp(self.expr(node.base), self.expr(node.stride), _lanes(node))
            case "Broadcast":
                return _core.Broadcast(self.expr(node.value), _lanes(node))
            case "Let":
                return self._let(node)
            case "Call":
                return self._call(node)
            case _ if kind in _BITWISE:
                return _core.apply(_BITWISE[kind], self.exprs([node.a, node.b]))
        refuse(node)

    def _use(self, var: Any) -> Expr:
        if (bound := self._let_values.get(identity(var))) is not None:
            self._unused_lets.discard(identity(var))
            self.marks.add("Let.use", bound[0])
            return bound[1]
        meaning = self.scope[var]
        if isinstance(meaning, Tensor):
            self.written.add(meaning.buffer)
            return _core.TensorOperand(meaning)
        return meaning

    def _let(self, node: Any) -> Expr:
        """This IR's Let is a statement, so here the value takes the place of each use."""
        self.marks.add("Let")
        position, key, outer = self.marks.position, identity(node.var), dict(self._let_values)
        self._let_values[key] = position, self.expr(node.value)
        self._unused_lets.add(key)
        body = self.expr(node.body)
        if key in self._unused_lets:
            refuse(node, f"its variable {node.var.name} is never used")
        calls = (part for part in body.walk() if isinstance(part, _core.Call))
        if any(call.effect == "side_effects" for call in calls):
            refuse(node, "it is an expression, and holds a call with side effects")
        self._let_values = outer
        return body

    def _call(self, node: Any) -> Expr:
        is_op = isinstance(node.op, ir.Op)
        if not is_op and not isinstance(node.op, ir.GlobalVar):
            refuse(node, f"its callee is a {type(node.op).__name__}")
        name = str(node.op.name if is_op else node.op.name_hint)
        if node.attrs is not None or len(node.ty_args) > 0:
            refuse(node, f"{name} has attributes or type arguments")
        if name in _JUMPS:
            refuse(node, f"{name} is a jump")
        type_, args = self.type(node.ty), self.exprs(node.args)
        if not is_op:
            if _core._is_builtin_callee(name):
                refuse(node, f"the function {name} has the name of a built-in one")
            return _core.Call(name, args, type=type_, call_type="cinn")
        match name, args:
            case "prim.if_then_else", [condition, a, b]:
                return _core.Select(condition, a, b)
            case "prim.likely", [condition]:
                self.marks.add("likely")
                return condition
            case "tirx.address_of", [_core.Load() as element]:
                self.written.add(element.tensor.buffer)
                return _core.IntrinsicOp("get_addr", [element], [type_])
            case "tirx.tvm_storage_sync", [_core.StringImm("shared" | "shared.dyn"), *_]:
                self.marks.add("sync", type_, *args)
                return _core.apply("__syncthreads")
        if name in _MATHS:
            if name == "tirx.round":
                self.marks.add("round")
            return _core.Call(_MATHS[name], args, type=type_, effect="pure")
        kind = node.op.get_attr("TCallEffectKind")
        effect = _EFFECTS.get(-1 if kind is None else int(kind), "side_effects")
        return _core.Call(name, args, type=type_, call_type="intrinsic", effect=effect)

    def attrs(self, owner: Any, annotations: Any, marks: Mapping[str, Any]) -> dict[str, Any]:
        # In sorted order, since converting a value may add a mark.
        pairs = sorted((str(key), value) for key, value in annotations.items())
        attrs = {key: self._attr(owner, value) for key, value in pairs}
        if reserved := [key for key in attrs if key.startswith("tvm.")]:
            refuse(owner, f"the key of its annotation {reserved[0]} is reserved")
        return attrs | dict(marks)

    def _attr(self, owner: Any, value: Any) -> Any:
        if isinstance(value, tvm_ffi.dtype):
            return self.type(ir.PrimType(value))
        if isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, Target):
            return {"tvm.target": str(value)}
        if isinstance(value, Sequence) and not isinstance(value, bytes):
            return [self._attr(owner, item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return self.attrs(owner, value, {})
        if is_buffer(value):
            return _core.TensorOperand(self.tensor(value))
        if isinstance(value, ir.Expr):
            return self.expr(value)
        refuse(owner, f"an annotation holds a {type(value).__name__}")


def _lanes(node: Any) -> int:
    if not isinstance(node.lanes, tirx.IntImm):
        refuse(node, "its lanes are not a number")
    return int(node.lanes.value)
