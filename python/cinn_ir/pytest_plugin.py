"""Shows the diff when `assert a == b` fails on IR, and provides the `ir_golden` fixture."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from . import _core
from ._inputs import Program, as_node
from .comparing import Options, ir_diff
from .errors import MismatchError

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FLAG = "--update-ir-golden"
_VARIABLE = "CINN_IR_UPDATE_GOLDEN"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("cinn-ir").addoption(
        _FLAG, action="store_true", help="write each golden IR file that differs or is missing"
    )


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    if op == "==" and isinstance(left, _core.Node) and isinstance(right, _core.Node):
        return ["the programs differ", *str(ir_diff(left, right)).splitlines()]
    return None


def _file_stem(test: str) -> str:
    """Parameters can be anything, and two tests must never share a file."""
    safe = re.sub(r"[^\w.\[\]-]", "_", test, flags=re.ASCII)[:150]
    return safe if safe == test else f"{safe}-{hashlib.sha256(test.encode()).hexdigest()[:8]}"


class Golden:
    """Compares programs with files in `golden/<test file>/`, beside the test file."""

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._folder = request.path.parent / "golden" / request.path.stem
        test, bracket, parameters = request.node.nodeid.partition("::")[2].partition("[")
        self._test = _file_stem(test.replace("::", ".") + bracket + parameters)
        self._update: bool = request.config.getoption(_FLAG)
        self._calls = 0

    def __call__(
        self, actual: Program, file: str | Path | None = None, **options: Unpack[Options]
    ) -> None:
        """By default the file has the test's name, with a number from the second call on."""
        __tracebackhide__ = True
        if file is None:
            self._calls += 1
            file = f"{self._test}.ir" if self._calls == 1 else f"{self._test}.{self._calls}.ir"
        with pytest.MonkeyPatch.context() as patch:
            if self._update:
                patch.setenv(_VARIABLE, "1")
            failure = _core._check_golden(as_node(actual), str(self._folder / file), options)
        if failure is not None:
            raise MismatchError(failure.replace(f"{_VARIABLE}=1", _FLAG))


@pytest.fixture
def ir_golden(request: pytest.FixtureRequest) -> Golden:
    """`ir_golden(program)` compares it with a stored file, which --update-ir-golden writes."""
    return Golden(request)
