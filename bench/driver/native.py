"""Runs the Google Benchmark cases in native/, each in a process of its own."""

import json
import subprocess
from functools import cache
from typing import Any

from driver import counting
from driver.context import Context, MeasurementError, MissingPeerError
from driver.programs import Program


def _command(context: Context, library: str, case: str) -> list[str]:
    binary = context.binary(f"bench-{library}")
    if not binary.exists():
        error = MeasurementError if library == "ours" else MissingPeerError
        raise error(f"{binary} was not built")
    return [str(binary), f"--benchmark_filter=^{case}(/|$)"]


@cache
def _repetitions(context: Context, library: str, case: str, *settings: str) -> list[dict[str, Any]]:
    command = [
        *_command(context, library, case),
        f"--benchmark_min_time={context.min_seconds}",
        f"--benchmark_repetitions={context.repetitions}",
        "--benchmark_format=json",
        *settings,
    ]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=context.timeout_seconds, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise MeasurementError(str(error)) from error
    if done.returncode != 0:
        raise MeasurementError(f"exit {done.returncode} from {' '.join(command)}\n{done.stderr}")
    return [run for run in json.loads(done.stdout)["benchmarks"] if run["run_type"] == "iteration"]


def _words(context: Context, settings: dict[str, object]) -> list[str]:
    return [
        f"{key}={context.program_file(value) if isinstance(value, Program) else value}"
        for key, value in sorted(settings.items())
    ]


def _run(
    context: Context, library: str, case: str, settings: dict[str, object]
) -> list[dict[str, Any]]:
    return _repetitions(context, library, case, *_words(context, settings))


def _cost(
    context: Context, library: str, case: str, settings: dict[str, object], clock: str
) -> float:
    if context.counts:
        command = [*_command(context, library, case), "count=1", *_words(context, settings)]
        return counting.count(command, 0, "cinn_ir::bench::CountedCall*")
    return min(float(run[clock]) for run in _run(context, library, case, settings)) * 1e-9


def cpu_seconds(context: Context, library: str, case: str, **settings: object) -> float:
    return _cost(context, library, case, settings, "cpu_time")


def wall_seconds(context: Context, library: str, case: str, **settings: object) -> float:
    return _cost(context, library, case, settings, "real_time")


def bytes_per_node(context: Context, library: str, program: Program) -> float:
    # Only the first repetition finds no freed memory to reuse.
    first = _run(context, library, "Memory", {"left": program})[0]
    return float(first["bytes"]) / program.nodes


def operations(context: Context, library: str, case: str, **settings: object) -> float:
    return float(_run(context, library, case, settings)[0]["operations"])


def counter(context: Context, case: str, name: str, **settings: object) -> float:
    return float(_run(context, "ours", case, settings)[0][name])
