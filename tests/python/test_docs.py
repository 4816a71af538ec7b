"""The manual's Python examples run."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/from-tvm.md"])
def test_the_examples_run(page):
    text = (Path(__file__).parents[2] / page).read_text()
    examples = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert examples
    exec(compile("\n".join(examples), page, "exec"), {})
