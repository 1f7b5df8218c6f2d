"""Gives the simulator's estimate of the cycles that spv2gcn's code and ACO's take, in wave64.

Both run each module in the same scenes of the sweep, and must give lavapipe's results. The shim for
RADV only draws, so the compute modules and examples have spv2gcn's figure alone.
"""

import argparse
import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from aco.device import AcoTarget
from devices import Target
from devices.parallel import ordered_map
from sweep import Status, check
from sweep.reflect import Module

from .compilers import TARGETS
from .features import WORKLOADS, simulate
from .report import markdown

WAVE = 64
STAGES = {"Vertex": "vertex", "Fragment": "fragment", "GLCompute": "compute"}


class Run(NamedTuple):
    stage: str
    status: Status
    reason: str
    ours: dict[str, int]  #: by the processor
    aco: dict[str, int]


def run_module(processors: Sequence[str], path: Path) -> Run:
    spirv = path.read_bytes()
    stage = STAGES.get(Module(spirv).stage, "")
    kinds = [Target] if stage == "compute" else [Target, AcoTarget]
    verdict = check(spirv, [kind(name, WAVE) for kind in kinds for name in processors])
    ours, aco = ({target.name: cycles for target, cycles in verdict.cycles.items()
                  if isinstance(target, AcoTarget) == is_aco} for is_aco in (False, True))
    return Run(stage, verdict.status, verdict.reason, ours, aco)


def stage_rows(stage: str, runs: Sequence[Run], processors: Sequence[str]) -> list[list[str]]:
    title = f"{len(runs)} {stage} modules"
    rows = [[f"{title}, sum", *(f"{sum(run.ours[name] for run in runs):,}" for name in processors)]]
    if runs[0].aco:
        ratios = (geometric_mean(run.ours[name] / run.aco[name] for run in runs)
                  for name in processors)
        rows += [[f"{title}, ACO's sum",
                  *(f"{sum(run.aco[name] for run in runs):,}" for name in processors)],
                 [f"{title}, mean over ACO's", *(f"{ratio:.3f}x" for ratio in ratios)]]
    return rows


def example_rows(processors: Sequence[str]) -> list[list[str]]:
    return [[f"`{workload.example}.comp`",
             *(f"{simulate(workload, ('-t', name, '--wave', str(WAVE)))['cycles']:,}"
               for name in processors)] for workload in WORKLOADS]


def main() -> int:
    parser = argparse.ArgumentParser(prog="cycles", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder with .spv files")
    parser.add_argument("--targets", type=str.split, default=TARGETS, help="parted by spaces")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth module")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    arguments = parser.parse_args()
    processors = arguments.targets
    paths = sorted(arguments.corpus.rglob("*.spv"))[::arguments.every] if arguments.corpus else []
    if arguments.corpus and not paths:
        sys.exit(f"cycles: no .spv file in {arguments.corpus}")

    runs = list(ordered_map(functools.partial(run_module, processors), paths, arguments.jobs))
    for path, run in zip(paths, runs):
        if run.status is not Status.COMPARED:
            print(f"{path.name}: {run.status.value}: {run.reason}")
    rows = [["Estimated cycles", *processors], *example_rows(processors)]
    for stage in STAGES.values():
        if chosen := [run for run in runs if run.status is Status.COMPARED and run.stage == stage]:
            rows += stage_rows(stage, chosen, processors)
    print(markdown(rows))
    return int(any(run.status is Status.DIFFERS for run in runs))


if __name__ == "__main__":
    sys.exit(main())
