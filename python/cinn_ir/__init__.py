"""A loop-level tensor IR: parse, build, compare, schedule, run and prove it."""

import typing as _typing

# The node classes come from the C++ declarations, so they are not listed again here.
from ._core import *  # noqa: F403
from ._core import __version__ as __version__
from .comparing import *  # noqa: F403
from .errors import *  # noqa: F403
from .proving import *  # noqa: F403
from .running import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from . import tvm as tvm
else:

    def __getattr__(name: str) -> object:
        """Imports `cinn_ir.tvm` on first use, since TVM is optional and slow to load."""
        if name != "tvm":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import importlib

        return importlib.import_module(".tvm", __name__)
