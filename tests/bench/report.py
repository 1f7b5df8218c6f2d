"""The benchmark's tables."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

from .comparison import Comparison
from .compilers import Measurement
from .goals import GOALS, Figure, Goal

WORST_SHOWN = 3
COLUMNS = ("compile_us", "instructions", "vector_alu", "code_bytes", "cycles", "waves_per_simd",
           "spills")


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def goal_text(goal: Goal) -> str:
    if goal.at_least is not None:
        return f"{goal.style.format(goal.at_least)} or more"
    if goal.at_most is not None:
        return f"{goal.style.format(goal.at_most)} or less" if goal.at_most else "none"
    return ""


def cell(goal: Goal, figure: Figure | None) -> str:
    if figure is None:
        return "-"
    text = goal.style.format(figure.value)
    if not goal_text(goal):
        return text
    return f"{text} met" if goal.is_met(figure.value) else f"{text} **missed**"


def summary(comparisons: Sequence[Comparison]) -> str:
    """The Markdown table of docs/performance.md."""
    rows = [["Figure", "Goal", *(comparison.target for comparison in comparisons)]]
    for goal in GOALS:
        figures = [goal.measure(comparison) for comparison in comparisons]
        if any(figures):
            rows.append([goal.title, goal_text(goal), *(cell(goal, each) for each in figures)])
    return markdown(rows)


def worst_modules(comparison: Comparison) -> Iterator[str]:
    yield f"{comparison.target}: the worst modules, as ours:ACO's"
    for goal in filter(goal_text, GOALS):
        figure = goal.measure(comparison)
        if figure and figure.details:
            yield f"  {goal.title}: {cell(goal, figure).replace('*', '')}"
            yield f"      {', '.join(figure.details[:WORST_SHOWN])}"


def write_modules(path: Path, comparisons: Sequence[Comparison]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["target", "module", "stage", "wave",
                         *(f"{side}_{column}" for column in COLUMNS for side in ("our", "aco"))])
        writer.writerows(
            [comparison.target, row.module, row.ours.stage, row.ours.wave,
             *(getattr(side, column) for column in COLUMNS for side in (row.ours, row.aco))]
            for comparison in comparisons for row in comparison.rows)


def pass_table(measurements: Sequence[Measurement]) -> str:
    """Large modules rule the sum. The mean share is what moves a geometric mean."""
    times, shares = defaultdict(list), defaultdict(list)
    for measurement in measurements:
        for name, time in measurement.pass_us.items():
            times[name].append(time)
            shares[name].append(time / sum(measurement.pass_us.values()))
    total = sum(sum(each) for each in times.values())
    lines = [f"{sum(times[name]):10.1f} {sum(times[name]) / total:7.1%} "
             f"{mean(shares[name]):11.1%}  {name}" for name in times]
    return "\n".join([f"{'sum, us':>10} {'of sum':>7} {'mean share':>11}  pass", *lines,
                      f"{total:10.1f} over {len(measurements)} modules"])
