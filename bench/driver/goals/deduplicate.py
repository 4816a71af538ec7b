"""Grouping many small kernels up to renaming."""

from collections.abc import Callable, Iterator

from driver import native, programs, tvm_cases
from driver.context import Context
from driver.goal import Faster, Goal, Measure


def goals(context: Context) -> Iterator[Goal]:
    count = context.large(100_000)

    def ours(clock: Callable[..., float], threads: int) -> Measure:
        def measure() -> float:
            kernels, distinct = programs.kernels(count)
            file = context.input_file(
                programs, f"kernels-{count}.txt", lambda: programs.serialize(kernels)
            )
            return clock(
                context, "ours", "Deduplicate", kernels=file, distinct=distinct, threads=threads
            )

        return measure

    name = f"deduplicate {count:,} kernels"
    yield Goal(
        f"{name}, one thread",
        ours(native.cpu_seconds, 1),
        "TVM",
        lambda: tvm_cases.deduplicate(context, *programs.kernels(count)),
        Faster(20),
    )
    yield Goal(
        f"{name}, two threads",
        ours(native.wall_seconds, 2),
        "one thread",
        ours(native.wall_seconds, 1),
        Faster(1.7),
    )
