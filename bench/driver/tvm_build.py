"""Builds a Program as TVM's TIR."""

import importlib
from functools import cache
from typing import Any

from driver.context import MissingPeerError
from driver.programs import Op, Program


@cache
def module(name: str) -> Any:
    """Imports a part of TVM on first use, since it is optional and slow to load."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise MissingPeerError(str(error)) from error


@cache
def _operators() -> dict[int, Any]:
    tir = module("tvm.tirx")
    return {
        Op.ADD: tir.Add,
        Op.SUB: tir.Sub,
        Op.MUL: tir.Mul,
        Op.DIV: tir.Div,
        Op.MIN: tir.Min,
        Op.MAX: tir.Max,
    }


class _Builder:
    """Calls the nodes' own constructors, because TVM's operators fold constants."""

    def __init__(self, program: Program) -> None:
        self._tir = module("tvm.tirx")
        self._int32 = module("tvm.ir").PrimType("int32")
        self._float32 = module("tvm.ir").PrimType("float32")
        self._operators = _operators()
        self._next = iter(program.code).__next__
        self._shapes = program.shapes
        # The default layout is more nodes to compare, of a kind that the other libraries lack.
        self._buffers = [
            self._tir.decl_buffer(shape, "float32", name, layout=None)
            for name, shape in program.tensors()
        ]
        self._variables = [self._tir.Var(name, self._int32) for name in program.variables()]

    def function(self) -> Any:
        return self._tir.PrimFunc(self._buffers, self._body())

    def _body(self) -> Any:
        stmts = [
            self._loop() if self._next() == Op.LOOP else self._store() for _ in range(self._next())
        ]
        return stmts[0] if len(stmts) == 1 else self._tir.SeqStmt(stmts)

    def _int(self, value: int) -> Any:
        return self._tir.IntImm(self._int32, value)

    def _loop(self) -> Any:
        variable = self._variables[self._next()]
        extent = self._int(self._next())
        return self._tir.For(variable, self._int(0), extent, self._tir.ForKind.SERIAL, self._body())

    def _access(self) -> tuple[Any, list[Any]]:
        tensor = self._next()
        return self._buffers[tensor], [self._value() for _ in self._shapes[tensor]]

    def _store(self) -> Any:
        buffer, indices = self._access()
        return self._tir.BufferStore(buffer, self._value(), indices)

    def _value(self) -> Any:
        match op := self._next():
            case Op.VAR:
                return self._variables[self._next()]
            case Op.INT:
                return self._int(self._next())
            case Op.FLOAT:
                return self._tir.FloatImm(self._float32, self._next() / 4)
            case Op.LOAD:
                return self._tir.BufferLoad(*self._access())
            case _:
                return self._operators[op](self._value(), self._value())


def build(program: Program) -> Any:
    """A new PrimFunc, which shares no statement, value or variable with any other."""
    return _Builder(program).function()
