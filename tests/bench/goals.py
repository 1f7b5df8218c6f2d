"""The figures by which spv2gcn is judged against ACO, and the goal for each."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

from .comparison import Comparison, Row
from .processes import Pair

STAGES = ("vertex", "fragment", "compute")
LARGE_INSTRUCTIONS = 100
SPEED_GOAL, INSTRUCTIONS_GOAL = 15, 0.97


class Figure(NamedTuple):
    value: float
    #: The modules that do most harm to it, worst first, or else how it came about.
    details: Sequence[str] = ()


class Goal(NamedTuple):
    title: str
    #: Gives None if no module bears on it.
    measure: Callable[[Comparison], Figure | None]
    style: str = "{:.3f}x"
    at_least: float | None = None
    at_most: float | None = None

    def is_met(self, value: float) -> bool:
        return ((self.at_least is None or value >= self.at_least)
                and (self.at_most is None or value <= self.at_most))


def describe(rows: Iterable[Row], figure: str) -> list[str]:
    """The highest ratio comes first."""
    pairs: list[tuple[float, float, Row]] = [
        (getattr(row.ours, figure), getattr(row.aco, figure), row) for row in rows]
    return [f"{row.module.stem} {round(ours, 1):g}:{round(aco, 1):g}" for ours, aco, row
            in sorted(pairs, key=lambda pair: -pair[0] / max(pair[1], 1))]


def mean_ratio(figure: str, comparison: Comparison, stage: str = "") -> Figure | None:
    """Leaves out a module for which either compiler's figure is 0."""
    rows = [row for row in comparison.rows if stage in ("", row.ours.stage)
            and getattr(row.ours, figure) and getattr(row.aco, figure)]
    if not rows:
        return None
    return Figure(geometric_mean(row.ratio(figure) for row in rows), describe(rows, figure))


def speed(summarize: Callable[[list[float]], float], comparison: Comparison) -> Figure:
    return Figure(summarize([row.speed for row in comparison.rows]),
                  describe(comparison.rows, "compile_us"))


def worst_large_module(comparison: Comparison) -> Figure | None:
    rows = [row for row in comparison.rows
            if max(row.ours.instructions, row.aco.instructions) >= LARGE_INSTRUCTIONS]
    if not rows:
        return None
    return Figure(max(row.ratio("instructions") for row in rows), describe(rows, "instructions"))


def lower_occupancy(comparison: Comparison) -> Figure:
    """The limit on a compute unit's workgroups binds any code alike, but RADV's figure omits it."""
    rows = [row for row in comparison.rows if row.ours.limiter != "workgroups"
            and row.ours.waves_per_simd < row.aco.waves_per_simd]
    return Figure(len(rows) / len(comparison.rows), describe(rows, "waves_per_simd")[::-1])


def lone_spills(comparison: Comparison) -> Figure:
    rows = [row for row in comparison.rows if row.ours.spills and not row.aco.spills]
    return Figure(len(rows), describe(rows, "spills"))


def wall_times(pair: Pair | None) -> Figure | None:
    return pair and Figure(pair.ratio, [f"{pair.first_us:.0f} us against {pair.second_us:.0f} us"])


def speed_over_llvm(comparison: Comparison) -> Figure | None:
    ratios = [row.llvm.compile_us / row.ours.compile_us for row in comparison.rows if row.llvm]
    return Figure(geometric_mean(ratios)) if ratios else None


def with_cycles(comparison: Comparison) -> Figure | None:
    count = sum(bool(row.ours.cycles) for row in comparison.rows)
    return Figure(count) if count else None


GOALS = (
    Goal("Modules", lambda comparison: Figure(len(comparison.rows)), "{:.0f}"),
    Goal("Compile speed", partial(speed, geometric_mean), "{:.1f}x", at_least=SPEED_GOAL),
    Goal("Compile speed, slowest module", partial(speed, min), "{:.1f}x", at_least=5),
    Goal("Compile speed over RADV with LLVM", speed_over_llvm, "{:.0f}x"),
    Goal("Instructions", partial(mean_ratio, "instructions"), at_most=INSTRUCTIONS_GOAL),
    *(Goal(f"Instructions, {stage}", partial(mean_ratio, "instructions", stage=stage), at_most=1)
      for stage in STAGES),
    Goal(f"Instructions, worst module of {LARGE_INSTRUCTIONS} or more", worst_large_module,
         at_most=1.25),
    Goal("Vector ALU instructions", partial(mean_ratio, "vector_alu"), at_most=1),
    Goal("Code bytes", partial(mean_ratio, "code_bytes")),
    Goal("Cycles estimated by llvm-mca", partial(mean_ratio, "cycles"), at_most=1),
    Goal("Modules with such an estimate", with_cycles, "{:.0f}"),
    Goal("Modules with lower occupancy", lower_occupancy, "{:.1%}", at_most=0.01),
    Goal("Modules that spill where ACO does not", lone_spills, "{:.0f}", at_most=0),
    Goal("A whole process over an empty C program",
         lambda comparison: wall_times(comparison.process), "{:.2f}x", at_most=2),
    Goal("Speed of `-j2` over `-j1`", lambda comparison: wall_times(comparison.threads), "{:.2f}x",
         at_least=1.8),
)
