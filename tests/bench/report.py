"""The benchmark's tables."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import geometric_mean, mean
from typing import NamedTuple

from .compilers import Measurement

OURS = "ours"
STAGES = ("vertex", "fragment", "compute")
STAGE_WIDTH, SUMMARY_WIDTH = 8, 14
#: One module's results by compiler. A compiler that failed on it is absent.
Row = Mapping[str, Measurement]


class Metric(NamedTuple):
    title: str
    attribute: str
    width: int  #: of each compiler's column

    def of(self, row: Row, compiler: str) -> float | None:
        return getattr(row[compiler], self.attribute) if compiler in row else None


TIME = Metric("compile time, us", "compile_us", 7)
SIZES = (Metric("instructions", "instructions", 6), Metric("code bytes", "code_bytes", 6),
         Metric("waves/SIMD", "waves_per_simd", 5))
SPILLS = Metric("spills", "spills", 5)
METRICS = (TIME, *SIZES, SPILLS)


def line(wave: str, groups: Iterable[str], label: str) -> str:
    return " |".join([f"{wave:>4}", *groups, f" {label}"]).rstrip()


def figures(metric: Metric, values: Iterable[float | None]) -> str:
    return "".join(("-" if value is None else f"{value:.0f}").rjust(metric.width)
                   for value in values)


def heading(compilers: Sequence[str]) -> str:
    titles = (metric.title[:metric.width * len(compilers)].rjust(metric.width * len(compilers))
              for metric in METRICS)
    names = ("".join(name.rjust(metric.width) for name in compilers) for metric in METRICS)
    return line("", titles, "") + "\n" + line("wave", names, "module")


def module_line(name: str, row: Row, compilers: Sequence[str]) -> str:
    groups = (figures(metric, (metric.of(row, compiler) for compiler in compilers))
              for metric in METRICS)
    return line(str(row[OURS].wave), groups, name)


def mean_ratio(rows: Sequence[Row], metric: Metric, peer: str) -> float | None:
    """The geometric mean of ours over the peer's, or None if the peer does not give the figure."""
    pairs = [(metric.of(row, OURS), metric.of(row, peer)) for row in rows]
    ratios = [ours / theirs for ours, theirs in pairs if ours and theirs]
    return geometric_mean(ratios) if len(ratios) == len(rows) else None


def summary_line(label: str, rows: Sequence[Row], peer: str) -> str:
    time = mean_ratio(rows, TIME, peer)
    ratios = [time and 1 / time, *(mean_ratio(rows, metric, peer) for metric in SIZES)]
    ours, theirs = (sum(row[compiler].spills for row in rows) for compiler in (OURS, peer))
    cells = [str(len(rows)), *(f"{ratio:.3f}x" if ratio else "-" for ratio in ratios),
             f"{ours} : {theirs}"]
    return label.ljust(STAGE_WIDTH) + "".join(cell.rjust(SUMMARY_WIDTH) for cell in cells)


def comparison(all_rows: Sequence[Row], peer: str) -> str:
    rows = [row for row in all_rows if peer in row]
    if not rows:
        return f"against {peer}: no module to compare"
    groups = {stage: [row for row in rows if row[OURS].stage == stage] for stage in STAGES}
    titles = ["modules", "compile speed", *(metric.title for metric in SIZES), SPILLS.title]
    return "\n".join([
        f"against {peer}: geometric means of ours over its, and the sums of spilled registers",
        " " * STAGE_WIDTH + "".join(title.rjust(SUMMARY_WIDTH) for title in titles),
        *(summary_line(stage, group, peer) for stage, group in groups.items() if group),
        summary_line("all", rows, peer)])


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
