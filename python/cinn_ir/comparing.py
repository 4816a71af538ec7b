"""Structural equality, hashes and diffs. Each takes nodes, text or TVM objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _core
from ._inputs import Program, as_node

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Diff",
    "Groups",
    "Options",
    "assert_ir_equal",
    "deduplicate",
    "ir_diff",
    "ir_equal",
    "ir_hash",
]


class Options(TypedDict, total=False):
    """What may differ between equal programs. By default nothing may."""

    names: Literal["exact", "suffix", "alpha"]
    suffix_pattern: str
    map_free_variables: bool
    ignore_annotations: bool
    ignore_constant_data: bool
    commutative: bool
    match_sharing: bool


class Diff:
    """Every difference between two programs. It is false if there is none."""

    def __init__(self, a: _core.Node, b: _core.Node, options: Options) -> None:
        self._given = a, b, options
        self._report = _core._compare(a, b, options)
        self.differences = self._report.differences()
        self.hint = self._report.hint()
        """Which further options would accept the two programs, if any would."""

    def __len__(self) -> int:
        return len(self.differences)

    def __iter__(self) -> Iterator[_core.Difference]:
        return iter(self.differences)

    def __getitem__(self, index: int) -> _core.Difference:
        return self.differences[index]

    def __str__(self) -> str:
        return self._report.text()

    def __repr__(self) -> str:
        return str(self) or "<no differences>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Diff, self._given

    def to_json(self) -> str:
        return self._report.json()

    def to_html(self) -> str:
        """A whole page, which needs no other file and runs no script."""
        return self._report.html()

    def _repr_html_(self) -> str:
        import html

        # In a frame, the page's style cannot leak into the notebook.
        style = "width: 100%; height: 26em; border: 0; resize: vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'


class Groups(NamedTuple):
    """Programs grouped by `ir_equal`. Groups are numbered in order of first appearance."""

    group_of: tuple[int, ...]
    """For each program, the number of its group."""
    first_of: tuple[int, ...]
    """For each group, the index of its first program."""


def ir_equal(a: Program, b: Program, **options: Unpack[Options]) -> bool:
    """Whether the two have the same structure."""
    return _core._equal(as_node(a), as_node(b), options)


def ir_hash(program: Program, **options: Unpack[Options]) -> int:
    """64 bits that agree with `ir_equal`, in every process with the same HASH_VERSION."""
    return _core._hash(as_node(program), options)


def ir_diff(a: Program, b: Program, **options: Unpack[Options]) -> Diff:
    """Empty exactly when `ir_equal` is true."""
    return Diff(as_node(a), as_node(b), options)


def assert_ir_equal(a: Program, b: Program, **options: Unpack[Options]) -> None:
    """Raises MismatchError, an AssertionError that shows the diff, unless `ir_equal` is true."""
    __tracebackhide__ = True
    _core._assert_equal(as_node(a), as_node(b), options)


def deduplicate(
    programs: Iterable[Program], *, threads: int = 0, **options: Unpack[Options]
) -> Groups:
    """The result does not depend on `threads`; 0 means one for each core."""
    if isinstance(programs, str):
        raise TypeError("expected several programs, got one str")
    return Groups(*_core._deduplicate(map(as_node, programs), options, threads))
