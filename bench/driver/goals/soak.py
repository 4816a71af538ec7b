"""Memory stays flat in a process that builds, schedules and drops functions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from driver import native
from driver.context import Context
from driver.goal import AtMost, Goal, Unit


def goals(context: Context) -> Iterator[Goal]:
    seconds = 3 if context.quick else 600
    patient = replace(context, extra_seconds=seconds)
    late, early = (
        partial(native.counter, patient, "Soak", name, seconds=seconds)
        for name in ("late", "early")
    )
    yield Goal(
        f"soak, memory after {seconds} s", late, "after a fifth", early, AtMost(1.1), Unit.BYTES
    )
