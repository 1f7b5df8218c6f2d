"""Compares spv2gcn with Mesa's ACO on those modules under a folder that both compile.

Both compile each stage alone, for the same state, with arguments in user registers.

Times drift, so the compilers take turns on each module, and only one run's ratios mean anything.
A module on which spv2gcn fails without refusing it is named, and makes the exit status 1. A goal
that is missed does not.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from . import plot, report
from .comparison import Comparison, compare
from .compilers import FAMILIES, TARGETS, Spv2gcn


def show_passes(build: Path, target: str, wave: int, modules: Sequence[Path]) -> bool:
    tally, timer = Comparison(target), Spv2gcn(build, target)
    found = [each for module in modules if (each := tally.measure_ours(timer, module, wave))]
    timer.stop()
    print(f"{target}\n{report.pass_table(found)}\n")
    return bool(found) and not tally.failures


def show_comparisons(arguments: argparse.Namespace, modules: Sequence[Path]) -> bool:
    comparisons = []
    for target in arguments.targets:
        comparison = compare(arguments.build, target, arguments.wave, modules, arguments.llvm)
        skipped = "".join(f", {count} {reason}" for reason, count in comparison.skipped.items())
        print(f"{target}: {len(comparison.rows)} of {len(modules)} modules measured{skipped}, "
              f"{comparison.failures} failures")
        if not comparison.rows:
            return False
        print(*report.worst_modules(comparison), "", sep="\n", flush=True)
        comparisons.append(comparison)
    folder = arguments.out_dir or arguments.build / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    report.write_modules(folder / "modules.csv", comparisons)
    (folder / "performance.svg").write_text(plot.draw(comparisons))
    print(f"{report.summary(comparisons)}\n\nmodules.csv and performance.svg are in {folder}/.")
    return not any(comparison.failures for comparison in comparisons)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with .spv files, at any depth")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the timers are")
    parser.add_argument("--out-dir", type=Path, help="for the plot and each module's figures")
    parser.add_argument("--targets", type=str.split, default=TARGETS, help="parted by spaces")
    parser.add_argument("--wave", type=int, choices=(32, 64), default=64)
    parser.add_argument("--llvm", action="store_true", help="time RADV's LLVM back end too")
    parser.add_argument("--passes", action="store_true", help="show spv2gcn's time by pass")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    modules = sorted(arguments.corpus.expanduser().rglob("*.spv"))
    if not modules:
        sys.exit(f"bench: no .spv file in {arguments.corpus}")
    if arguments.passes:
        return 0 if all([show_passes(arguments.build, target, arguments.wave, modules)
                         for target in arguments.targets]) else 1
    if any(Comparison(target).processor not in FAMILIES for target in arguments.targets):
        sys.exit(f"bench: a target must be one of {', '.join(FAMILIES)}")
    return 0 if show_comparisons(arguments, modules) else 1


if __name__ == "__main__":
    sys.exit(main())
