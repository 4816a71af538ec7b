"""A loop-level tensor IR: parse, build, compare, schedule, run and prove it."""

# The node classes come from the C++ declarations, so they are not listed again here.
from ._core import *  # noqa: F403
from ._core import __version__ as __version__
from .comparing import *  # noqa: F403
from .errors import *  # noqa: F403
from .running import *  # noqa: F403
