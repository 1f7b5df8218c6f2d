"""Measures spv2gcn and RADV on the same modules, for one target."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from . import processes
from .compilers import CompileError, Measurement, Radv, Refused, Spv2gcn
from .mca import estimate_cycles


class Row(NamedTuple):
    module: Path
    ours: Measurement
    aco: Measurement
    llvm: Measurement | None = None

    def ratio(self, figure: str) -> float:
        return float(getattr(self.ours, figure) / getattr(self.aco, figure))

    @property
    def speed(self) -> float:
        return 1 / self.ratio("compile_us")


@dataclass
class Comparison:
    target: str
    rows: list[Row] = field(default_factory=list)
    #: How many modules were left out, by the reason.
    skipped: Counter[str] = field(default_factory=Counter)
    #: Faults of spv2gcn or of the benchmark.
    failures: int = 0
    process: processes.Pair | None = None
    threads: processes.Pair | None = None

    @property
    def processor(self) -> str:
        return self.target.partition(":")[0]

    def note_failure(self, module: Path, message: str) -> None:
        print(f"{self.target}: {module.name}: {message}", file=sys.stderr)
        self.failures += 1

    def measure_ours(self, timer: Spv2gcn, module: Path, wave: int) -> Measurement | None:
        try:
            return timer.measure(module, wave)
        except Refused:
            self.skipped["refused by spv2gcn"] += 1
        except CompileError as error:
            self.note_failure(module, str(error))
        return None

    def check_counting(self, row: Row) -> None:
        """Our count comes from a listing, so the same rule must give ACO's own from its listing."""
        if row.aco.listing.is_whole() and row.aco.listing.vector_alu() != row.aco.vector_alu:
            self.note_failure(row.module, "ACO counts its vector ALU instructions differently")


def take_turns(comparison: Comparison, modules: Sequence[Path], wave: int, ours: Spv2gcn,
               peers: Sequence[Radv]) -> Iterator[Row]:
    """spv2gcn runs again if ACO chose another wave size."""
    for module in modules:
        found = comparison.measure_ours(ours, module, wave)
        if not found:
            continue
        try:
            theirs = [peer.measure(module) for peer in peers]
        except CompileError:
            comparison.skipped["refused by RADV"] += 1
            continue
        if theirs[0].wave != found.wave:
            found = comparison.measure_ours(ours, module, theirs[0].wave)
        if found:
            yield Row(module, found, *theirs)


def add_cycles(comparison: Comparison, wave: int) -> None:
    """llvm-mca goes once through the text, so it misjudges loops; and it overcharges barriers."""
    rows = comparison.rows
    chosen = [index for index, row in enumerate(rows)
              if row.aco.wave == wave and row.aco.listing.is_whole()
              and row.aco.listing.runs_straight() and row.ours.listing.runs_straight()]
    sides = [[rows[index].ours.listing for index in chosen],
             [rows[index].aco.listing for index in chosen]]
    with ThreadPoolExecutor() as pool:
        estimates = pool.map(lambda side: estimate_cycles(side, comparison.processor, wave), sides)
    for index, ours, aco in zip(chosen, *estimates):
        row = rows[index]
        if not ours:
            comparison.note_failure(row.module, "llvm-mca cannot read our listing")
        elif aco:
            rows[index] = row._replace(ours=replace(row.ours, cycles=ours),
                                       aco=replace(row.aco, cycles=aco))


def add_process_times(comparison: Comparison, build: Path, wave: int) -> None:
    """The median module is that of spv2gcn's compile times."""
    modules = [row.module for row in sorted(comparison.rows, key=lambda row: row.ours.compile_us)]
    command = processes.compile_command(build, comparison.target, wave)
    comparison.process = processes.against_empty_program(build, command, modules[len(modules) // 2])
    comparison.threads = processes.one_thread_against_two(
        build, command, [row.module for row in comparison.rows])


def compare(build: Path, target: str, wave: int, modules: Sequence[Path],
            with_llvm: bool) -> Comparison:
    comparison = Comparison(target)
    ours = Spv2gcn(build, target)
    peers = [Radv(build, comparison.processor, wave, llvm)
             for llvm in ([False, True] if with_llvm else [False])]
    comparison.rows = list(take_turns(comparison, modules, wave, ours, peers))
    for timer in (ours, *peers):
        timer.stop()
    for row in comparison.rows:
        comparison.check_counting(row)
    for size in (32, 64):
        add_cycles(comparison, size)
    if comparison.rows:
        add_process_times(comparison, build, wave)
    return comparison
