"""Writes the type stub of the extension module, from the signatures that it holds."""

import importlib
import sys
from pathlib import Path

from nanobind.stubgen import StubGen


class _Generator(StubGen):
    def put_value(
        self, value: object, name: str, parent: object = None, abbrev: bool = True
    ) -> None:
        if name == "__match_args__":
            # A type checker follows a `match` only through a bare tuple of names.
            self.write_ln(f"{name} = {value!r}\n")
        else:
            super().put_value(value, name, parent, abbrev)


def main() -> None:
    package = Path(sys.argv[1])
    sys.path.insert(0, str(package.parent))
    module = importlib.import_module("cinn_ir._core")
    generator = _Generator(module, include_private=True)
    generator.put(module)
    (package / "_core.pyi").write_text(generator.get() + "\n__version__: str\n")


if __name__ == "__main__":
    main()
