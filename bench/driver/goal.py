"""A goal is one row of the table: two measurements, and a bound on their ratio."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from driver.context import MeasurementError, MissingPeerError
from driver.counting import Instructions

Measure = Callable[[], float]

# What "ten times the input takes about ten times as long" allows. Quadratic growth gives 100.
LINEAR_GROWTH = 15


class Unit(Enum):
    SECONDS = "seconds"
    BYTES = "bytes"
    COUNT = "count"
    INSTRUCTIONS = "instructions"


class Verdict(Enum):
    PASS = "pass"
    SHORT = "short"
    NO_PEER = "no peer"
    ERROR = "error"


@dataclass(frozen=True)
class Faster:
    """The peer costs at least `factor` times what we do."""

    factor: float

    def ratio(self, ours: float, peer: float) -> float:
        return peer / ours

    def holds(self, ratio: float) -> bool:
        return ratio >= self.factor

    def __str__(self) -> str:
        return f">= {self.factor:g}x faster"


@dataclass(frozen=True)
class AtMost:
    """We cost at most `factor` times what the peer does."""

    factor: float

    def ratio(self, ours: float, peer: float) -> float:
        return ours / peer

    def holds(self, ratio: float) -> bool:
        return ratio <= self.factor

    def __str__(self) -> str:
        return f"<= {self.factor:g}x the cost"


@dataclass(frozen=True)
class Goal:
    """Nothing is generated or run until a measure is called, so a filtered-out row is free."""

    name: str
    ours: Measure
    peer_name: str
    peer: Measure
    bound: Faster | AtMost
    unit: Unit = Unit.SECONDS

    @property
    def title(self) -> str:
        return f"{self.name} vs {self.peer_name}"


@dataclass(frozen=True)
class Result:
    goal: Goal
    verdict: Verdict
    ours: float | None = None
    peer: float | None = None
    ratio: float | None = None


def judge(goal: Goal) -> Result:
    ours = None
    try:
        ours = goal.ours()
        peer = goal.peer()
    except (MeasurementError, MissingPeerError) as error:
        print(f"{goal.title}: {error}", file=sys.stderr)
        missing = isinstance(error, MissingPeerError)
        return Result(goal, Verdict.NO_PEER if missing else Verdict.ERROR, ours)
    if isinstance(ours, Instructions) != isinstance(peer, Instructions):
        print(f"{goal.title}: only one side can be counted", file=sys.stderr)
        return Result(goal, Verdict.NO_PEER)
    if isinstance(ours, Instructions):
        goal = replace(goal, unit=Unit.INSTRUCTIONS)
    ratio = goal.bound.ratio(ours, peer)
    verdict = Verdict.PASS if goal.bound.holds(ratio) else Verdict.SHORT
    return Result(goal, verdict, ours, peer, ratio)
