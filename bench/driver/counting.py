"""Counts instructions under callgrind, which tells more work from a slower machine."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from driver.context import MeasurementError


class Instructions(float):
    """What a measure gives in place of seconds."""


def count(command: Sequence[str | Path], status: int, inside: str = "") -> Instructions:
    """Those of all of `command`, or of the function that matches `inside`."""
    # On one core, the library starts no threads of its own.
    core = str(min(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as folder:
        words = [
            *("taskset", "-c", core, "valgrind", "--tool=callgrind"),
            f"--callgrind-out-file={folder}/out",
            *([f"--toggle-collect={inside}"] if inside else []),
            *map(str, command),
        ]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    found = re.search(r"Collected : ([1-9]\d*)", done.stderr)
    if done.returncode != status or found is None:
        raise MeasurementError(f"exit {done.returncode} from {' '.join(words)}\n{done.stderr}")
    return Instructions(found[1])
