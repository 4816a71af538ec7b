"""Converts buffers, their views and their regions."""

from typing import Any

import tvm_ffi
from tvm import ir, tirx

from .. import _core
from .._core import Expr, Tensor
from ._refusal import refuse
from ._values import Values, is_buffer

# TVM's defaults become this IR's, which the text leaves out.
_DEFAULT_ALIGNMENT = 64
_DEFAULT_OFFSET_FACTOR = 1


def is_literal(node: Any, value: int) -> bool:
    return isinstance(node, tirx.IntImm) and node.value == value


def end_of(begin: Expr, extent: Expr) -> Expr:
    """TVM gives a range by its extent, and this IR by its end."""
    if isinstance(begin, _core.IntImm) and begin.value == 0:
        return extent
    if isinstance(begin, _core.IntImm) and isinstance(extent, _core.IntImm):
        end = begin.value + extent.value
        if abs(end) < 2 ** (extent.type.bits - 1):
            return _core.IntImm(extent.type, end)
    return _core.Add(begin, extent)


def _require_plain(buffer: Any) -> None:
    ty = buffer.ty
    if len(ty.allocated_addr) > 0:
        refuse(buffer, "it has a fixed address")
    if ty.layout is not None and not tvm_ffi.structural_equal(
        ty.layout, tirx.decl_buffer(ty.shape, "float32").ty.layout
    ):
        refuse(buffer, "its layout is not row-major")


def define_buffer(values: Values, buffer: Any) -> _core.Buffer:
    _require_plain(buffer)
    ty = buffer.ty
    defined = _core.Buffer(
        values.scope.new_name(buffer.name),
        values.type(ty.dtype),
        values.exprs(ty.shape),
        strides=values.exprs(ty.strides),
        offset=None if is_literal(ty.elem_offset, 0) else values.expr(ty.elem_offset),
        offset_factor=0 if ty.offset_factor == _DEFAULT_OFFSET_FACTOR else ty.offset_factor,
        alignment=0 if ty.data_alignment == _DEFAULT_ALIGNMENT else ty.data_alignment,
        scope=ty.storage_scope,
    )
    values.scope.define(buffer, Tensor(defined.name, defined.type, defined.shape, defined))
    return defined


def define_view(values: Values, declaration: Any) -> Tensor:
    """A DeclBuffer on the data of another buffer."""
    view, data = declaration.buffer, declaration.data
    _require_plain(view)
    is_data = isinstance(data, ir.Call) and getattr(data.op, "name", "") == "tirx.buffer_data"
    if not is_data or not is_buffer(data.args[0]):
        refuse(declaration, f"{view.name} does not view another buffer")
    base, ty = values.tensor(data.args[0]), view.ty
    if base.buffer.strides or base.buffer.offset is not None:
        refuse(declaration, f"{view.name} views a buffer with strides or an offset")
    if len(ty.strides) > 0 or not is_literal(ty.elem_offset, 0):
        refuse(declaration, f"the view {view.name} has strides or an offset")
    stated = [str(ty.storage_scope), ty.data_alignment, ty.offset_factor]
    if stated != [base.buffer.scope or "global", _DEFAULT_ALIGNMENT, _DEFAULT_OFFSET_FACTOR]:
        values.marks.add("view", *stated)
    if base.name != base.buffer.name:
        values.marks.add("view_of_view", _core.TensorOperand(base))
    name = values.scope.new_name(view.name)
    tensor = Tensor(name, values.type(ty.dtype), values.exprs(ty.shape), base.buffer)
    values.scope.define(view, tensor)
    return tensor


def convert_region(values: Values, region: Any) -> _core.BufferRange:
    tensor = values.tensor(region.source)
    if tensor.name != tensor.buffer.name:
        values.marks.add("region_of_view", _core.TensorOperand(tensor))
    ranges = []
    for one in region.region:
        begin = values.expr(one.min)
        if is_literal(one.extent, 1):
            ranges.append(_core.Range(begin))
        else:
            ranges.append(_core.Range(begin, begin, end_of(begin, values.expr(one.extent))))
    return _core.BufferRange(tensor.buffer, ranges)
