"""Times whole command lines."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from driver import counting
from driver.context import Context, MeasurementError

_TIMED_OUT = 124


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: bytes


def run(context: Context, status: int, *command: str | Path, silent: bool = False) -> Run:
    """Runs `command` once. It must exit with `status`, and print something unless `silent`."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryFile() as output:
        # A direct child would inherit this large process's peak memory, so GNU time measures it.
        wrapper = ["time", "-qf%M", "-o", usage.name, "timeout", str(context.timeout_seconds)]
        start = time.perf_counter()
        done = subprocess.run(
            wrapper + words,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "LC_ALL": "C"},
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != status or (output.tell() == 0 and not silent):
            cause = "a time-out" if done.returncode == _TIMED_OUT else f"exit {done.returncode}"
            raise MeasurementError(f"{cause} from {' '.join(words)}\n{done.stderr[:1000]}")
        output.seek(0)
        return Run(seconds, int(usage.read()) * 1024, output.read())


@cache
def best(
    context: Context, repetitions: int, status: int, *command: str | Path, silent: bool = False
) -> Run:
    """The shortest time and the highest peak of several runs, which must all print the same."""
    runs = [run(context, status, *command, silent=silent) for _ in range(repetitions)]
    if any(other.output != runs[0].output for other in runs):
        raise MeasurementError(f"{command[0]} printed different answers")
    return Run(min(r.seconds for r in runs), max(r.peak_bytes for r in runs), runs[0].output)


def seconds(context: Context, status: int, *arguments: str | Path, silent: bool = False) -> float:
    """The best time of `cinn-ir` with these arguments."""
    if context.counts:
        return counting.count([context.binary("cinn-ir"), *arguments], status)
    return best(
        context, context.repetitions, status, context.binary("cinn-ir"), *arguments, silent=silent
    ).seconds
