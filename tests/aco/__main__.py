"""Runs ACO's code for vertex and fragment modules, and for Amber scripts, in the simulator.

A module must draw what it does on lavapipe, and a script must meet its own expectations.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import amber
from devices import Target
from devices.parallel import ordered_map
from sweep import Status, Verdict, check
from sweep.reflect import Module

from .device import ACO_TARGETS

STATUSES = {"PASS": Status.COMPARED, "SKIP": Status.NOT_COMPARED, "FAIL": Status.DIFFERS}


def run_script(path: Path, target: Target) -> Verdict:
    outcome = amber.run_file(path, target)
    return Verdict(STATUSES[outcome.verdict], f"{target}: {outcome.reason}")


def run(path: Path) -> tuple[str, Verdict]:
    """What sort of file it is, and its worst verdict on any target."""
    if path.suffix == ".amber":
        verdicts = [run_script(path, target) for target in ACO_TARGETS]
        return "script", max(verdicts, key=lambda each: [*STATUSES.values()].index(each.status))
    spirv = path.read_bytes()
    stage = Module(spirv).stage
    if stage not in ("Vertex", "Fragment"):
        return "", Verdict(Status.NOT_COMPARED)
    return stage.lower(), check(spirv, ACO_TARGETS)


def main() -> int:
    parser = argparse.ArgumentParser(prog="aco", description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N")
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE-OR-FOLDER")
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in (
        sorted([*path.rglob("*.spv"), *path.rglob("*.amber")]) if path.is_dir() else [path])]
    counts: dict[str, Counter[Status]] = {}
    for file, (sort, verdict) in zip(files, ordered_map(run, files, arguments.jobs)):
        if sort:
            counts.setdefault(sort, Counter())[verdict.status] += 1
        if sort and verdict.status is not Status.COMPARED:
            print(f"{file.name}: {verdict.status.value}: {verdict.reason}", flush=True)
    for sort, count in sorted(counts.items()):
        print(f"{sort}: {count[Status.COMPARED]} match, {count[Status.DIFFERS]} differ, "
              f"{count[Status.NOT_COMPARED]} not compared")
    total = sum(counts.values(), Counter[Status]())
    return 0 if total[Status.COMPARED] and not total[Status.DIFFERS] else 1


if __name__ == "__main__":
    sys.exit(main())
