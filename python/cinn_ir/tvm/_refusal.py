"""The error for a node that cannot be converted."""

from typing import Any, NoReturn

from ..errors import ConversionError


def refuse(node: Any, why: str = "this IR has nothing like it") -> NoReturn:
    name = getattr(node, "name_hint", None) or getattr(node, "name", None)
    what = type(node).__name__ + (f" {name}" if isinstance(name, str) else "")
    raise ConversionError(f"cannot convert TVM's {what}: {why}")
