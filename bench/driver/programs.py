"""Seeded irregular loop nests, in a form that belongs to no library.

A program's code is a sequence of integers in prefix order:

    body  = count stmt...
    stmt  = LOOP variable extent body | STORE tensor index... value
    value = INT n | FLOAT quarters | VAR variable | LOAD tensor index... | operator value value

native/common/description.h reads the same form.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache


class Op(IntEnum):
    LOOP = 0
    STORE = 1
    INT = 2
    FLOAT = 3
    VAR = 4
    LOAD = 5
    ADD = 6
    SUB = 7
    MUL = 8
    DIV = 9
    MIN = 10
    MAX = 11


_KERNEL_NODES = 30
_MAX_DEPTH = 6
_OPERATORS = (Op.ADD, Op.ADD, Op.ADD, Op.MUL, Op.MUL, Op.MUL, Op.SUB, Op.DIV, Op.MIN, Op.MAX)
_EXTENTS = (2, 3, 4, 7, 8, 16, 32, 64, 100, 128)


@dataclass(frozen=True, eq=False)
class Program:
    """Equal only to itself, so that it is a cheap key for caches."""

    shapes: tuple[tuple[int, ...], ...]
    loops: int
    code: tuple[int, ...]
    nodes: int
    leaves: tuple[int, ...]
    """Where each leaf of a store starts in `code`."""
    tensor_name: str = "A{}"
    variable_name: str = "i{}"

    def tensors(self) -> list[tuple[str, tuple[int, ...]]]:
        return [(self.tensor_name.format(i), shape) for i, shape in enumerate(self.shapes)]

    def variables(self) -> list[str]:
        return [self.variable_name.format(i) for i in range(self.loops)]


class _Generator:
    def __init__(self, rng: random.Random, nodes: int) -> None:
        self._rng = rng
        self._goal = nodes
        tensors = 3 if nodes < 1000 else 8
        self._shapes = tuple((1024,) * (1 + i % 3) for i in range(tensors))
        self._code: list[int] = []
        self._leaves: list[int] = []
        self._scope: list[int] = []
        self._nodes = 0
        self._loops = 0

    def program(self) -> Program:
        self._body(self._goal)
        return Program(
            self._shapes, self._loops, tuple(self._code), self._nodes, tuple(self._leaves)
        )

    def _below(self, limit: int) -> int:
        return int(self._rng.random() * limit)

    def _node(self, *words: int) -> None:
        self._code += words
        self._nodes += 1

    def _leaf(self, op: Op, value: int) -> None:
        self._leaves.append(len(self._code))
        self._node(op, value)

    def _body(self, most: int) -> None:
        count_at = len(self._code)
        self._code.append(0)
        for _ in range(most):
            self._code[count_at] += 1
            if self._below(_MAX_DEPTH) >= len(self._scope) + self._below(2) or not self._scope:
                self._loop()
            else:
                self._access(Op.STORE)
                self._value(self._below(4 if self._goal - self._nodes > 50 else 2))
            if self._nodes >= self._goal:
                break

    def _loop(self) -> None:
        self._node(Op.LOOP, self._loops, self._rng.choice(_EXTENTS))
        self._nodes += 2  # Its bounds.
        self._scope.append(self._loops)
        self._loops += 1
        self._body(self._rng.choice((1, 1, 1, 2, 2, 3, 4)))
        self._scope.pop()

    def _access(self, op: Op) -> None:
        tensor = self._below(len(self._shapes))
        self._node(op, tensor)
        for _ in self._shapes[tensor]:
            self._index()

    def _variable(self) -> None:
        self._leaf(Op.VAR, self._scope[self._below(len(self._scope))])

    def _index(self) -> None:
        form = self._below(10)
        if form < 5:
            self._variable()
        elif form < 6:
            self._leaf(Op.INT, self._below(8))
        elif form < 8:
            self._node(Op.ADD)
            self._variable()
            self._leaf(Op.INT, 1 + self._below(8))
        else:
            self._node(Op.ADD)
            self._node(Op.MUL)
            self._variable()
            self._leaf(Op.INT, 2 + self._below(6))
            self._variable()

    def _value(self, height: int, *, may_be_literal: bool = True) -> None:
        if height > 0:
            self._node(_OPERATORS[self._below(len(_OPERATORS))])
            # Never two literals, which TVMScript would fold into another program as it parses.
            self._value(height - 1, may_be_literal=False)
            self._value(self._below(height))
        elif not may_be_literal or self._below(10) < 6:
            self._access(Op.LOAD)
        else:
            self._leaf(Op.FLOAT, 1 + self._below(64))


@cache
def loop_nests(nodes: int) -> Program:
    """One function of `nodes` nodes, or as few more as finish its last statement."""
    return _Generator(random.Random(nodes), nodes).program()


@cache
def renamed(program: Program) -> Program:
    return replace(program, tensor_name="T{}", variable_name="v{}")


@cache
def suffixed(program: Program) -> Program:
    return replace(program, tensor_name="A{}_1", variable_name="i{}_1")


@cache
def with_changed_leaf(program: Program, fraction: float) -> Program:
    """Puts another literal in place of the leaf that lies `fraction` of the way through."""
    at = program.leaves[round(fraction * (len(program.leaves) - 1))]
    op, value = program.code[at : at + 2]
    leaf = (Op.INT, 0) if op == Op.VAR else (op, value + 1)
    return replace(program, code=program.code[:at] + leaf + program.code[at + 2 :])


@cache
def kernels(count: int) -> tuple[tuple[Program, ...], int]:
    """Small functions, half of them renamed repeats, and the number of distinct ones."""
    rng = random.Random(count)
    originals = [_Generator(rng, _KERNEL_NODES).program() for _ in range(count // 2)]
    programs = originals + [renamed(rng.choice(originals)) for _ in range(count - len(originals))]
    rng.shuffle(programs)
    # Variables are numbered in order, so programs that are equal up to renaming have equal code.
    return tuple(programs), len({program.code for program in originals})


def _counted(items: Sequence[object]) -> str:
    return " ".join([str(len(items)), *map(str, items)])


def serialize(programs: Sequence[Program]) -> Iterator[str]:
    """Words between blanks, with each list after its length."""
    yield str(len(programs))
    for program in programs:
        yield _counted([f"{name} {_counted(shape)}" for name, shape in program.tensors()])
        yield _counted(program.variables())
        yield _counted(program.code)
