"""Names for TVM's variables. TVM tells them apart by identity, and this IR by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._core import Tensor, Var
from ._refusal import refuse


class Names:
    """Gives each name out once, adding a suffix when it is taken."""

    def __init__(self) -> None:
        self.taken: set[str] = set()
        self._suffixes: dict[str, int] = {}

    def take(self, hint: str) -> str:
        name = stem = str(hint) or "v"
        while name in self.taken:
            self._suffixes[stem] = self._suffixes.get(stem, 0) + 1
            name = f"{stem}_{self._suffixes[stem]}"
        self.taken.add(name)
        return name

    def release(self, names: list[str]) -> None:
        """Later scopes then use the same names, so an edit does not renumber all that follows."""
        if names:
            self.taken.difference_update(names)
            self._suffixes.clear()


class Scope:
    """The definitions in force. No name hides another, so no use can be captured."""

    def __init__(self) -> None:
        self._names = Names()
        self._given: list[str] = []
        # Keyed by address, since `==` on TVM's variables builds a node.
        self._meanings: dict[int, Var | Tensor] = {}
        self._hidden: list[tuple[int, Var | Tensor | None]] = []

    def new_name(self, hint: str) -> str:
        self._given.append(self._names.take(hint))
        return self._given[-1]

    def define(self, var: Any, meaning: Var | Tensor) -> None:
        self._hidden.append((identity(var), self._meanings.get(identity(var))))
        self._meanings[identity(var)] = meaning

    def __contains__(self, var: Any) -> bool:
        return identity(var) in self._meanings

    def __getitem__(self, var: Any) -> Var | Tensor:
        meaning = self._meanings.get(identity(var))
        if meaning is None:
            refuse(var, "it is used where nothing defines it")
        return meaning

    @contextmanager
    def nested(self) -> Iterator[None]:
        names, definitions = len(self._given), len(self._hidden)
        yield
        self._names.release(self._given[names:])
        del self._given[names:]
        while len(self._hidden) > definitions:
            key, hidden = self._hidden.pop()
            if hidden is None:
                del self._meanings[key]
            else:
                self._meanings[key] = hidden


def identity(node: Any) -> int:
    """Valid while the program that holds the node lives."""
    return int(node.__chandle__())
