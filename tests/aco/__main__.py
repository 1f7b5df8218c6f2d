"""Runs ACO's code for vertex and fragment modules, and for Amber scripts, in the simulator.

A module must draw what it does on lavapipe, and a script must meet its own expectations.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import amber
from devices.parallel import ordered_map

from .compare import Verdict, compare
from .device import ACO_TARGETS
from .reflect import Module
from .scene import FRAGMENT_MODEL, VERTEX_MODEL

STAGES = {VERTEX_MODEL: "vertex", FRAGMENT_MODEL: "fragment"}
WORDS = {"PASS": "same", "FAIL": "differs", "SKIP": "skipped"}


def run(path: Path) -> tuple[str, list[Verdict]]:
    """What sort of file it is, and a verdict for each target."""
    if path.suffix == ".amber":
        outcomes = [amber.run_file(path, target) for target in ACO_TARGETS]
        return "script", [Verdict(WORDS[each.verdict], each.reason) for each in outcomes]
    spirv = path.read_bytes()
    stage = STAGES.get(Module(spirv).model, "")
    return stage, compare(spirv, ACO_TARGETS) if stage else []


def main() -> int:
    parser = argparse.ArgumentParser(prog="aco", description=__doc__)
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N")
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE-OR-FOLDER")
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in (
        sorted([*path.rglob("*.spv"), *path.rglob("*.amber")]) if path.is_dir() else [path])]
    counts: dict[tuple[str, str], Counter[str]] = {}
    for file, (sort, verdicts) in zip(files, ordered_map(run, files, arguments.jobs)):
        for target, verdict in zip(ACO_TARGETS, verdicts):
            counts.setdefault((sort, str(target)), Counter())[verdict.word] += 1
        for verdict in sorted(set(verdicts) - {Verdict("same")}):
            names = [str(target) for target, its in zip(ACO_TARGETS, verdicts) if its == verdict]
            where = "" if len(names) == len(verdicts) else f" on {', '.join(names)}"
            print(f"{verdict.word} {file.name}{where}: {verdict.reason}", flush=True)
    for (sort, name), count in sorted(counts.items()):
        print(f"{sort:9}{name:15}", ", ".join(f"{count[word]} {word}" for word in WORDS.values()))
    total = sum(counts.values(), Counter[str]())
    return 0 if total["same"] and not total["differs"] else 1


if __name__ == "__main__":
    sys.exit(main())
