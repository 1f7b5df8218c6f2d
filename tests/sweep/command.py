"""The command line of the sweep. It fails if a module differs, or if too few are compared."""

import argparse
import functools
from collections import defaultdict
from pathlib import Path

from devices import Target
from devices.parallel import ordered_map

from .check import Status, Verdict, check

LEAST_COMPARED = 0.9
EVERY_GENERATION = ("gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1150", "gfx1200")


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="sweep", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="modules, or folders of .spv files")
    parser.add_argument("-t", "--target", action="append", help="instead of one of each generation")
    parser.add_argument("--wave", type=int, choices=(32, 64))
    parser.add_argument("-O0", dest="optimize", action="store_false")
    parser.add_argument("--seed", type=int, default=0, help="chooses the inputs")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="a line for every module")
    options = parser.parse_args(arguments)
    for path in options.paths:
        if not (any(path.glob("*.spv")) if path.is_dir() else path.is_file()):
            parser.error(f"no module at {path}")
    return options


def check_file(targets: list[Target], seed: int, path: Path) -> Verdict:
    return check(path.read_bytes(), targets, seed)


def describe(verdict: Verdict) -> str:
    values, widened, excused, _ = verdict.tally
    return verdict.reason or (
        f"{values} values, {widened} widened, {excused} excused{', constant' * verdict.constant}")


def print_reasons(verdicts: dict[Path, Verdict]) -> None:
    by_reason = defaultdict(list)
    for path, verdict in verdicts.items():
        if verdict.reason and verdict.status is not Status.DIFFERS:
            by_reason[f"{verdict.status.value}: {verdict.reason}"].append(path.name)
    for reason, names in sorted(by_reason.items()):
        print(f"{len(names)} {reason}", *names, sep="\n    ")


def print_figures(compared: list[Verdict], targets: list[Target]) -> None:
    print(f"values: {sum(each.tally.values for each in compared)} written and defined, of which "
          f"{sum(each.tally.widened for each in compared)} needed a widened bound and "
          f"{sum(each.tally.excused for each in compared)} were excused as unstable")
    print(f"modules whose outputs are constant: {sum(each.constant for each in compared)}")
    print("estimated cycles:", ", ".join(
        f"{target} {sum(each.cycles[target] for each in compared)}" for target in targets))


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    targets = [Target(name, options.wave, options.optimize)
               for name in options.target or EVERY_GENERATION]
    paths = [file for path in options.paths
             for file in (sorted(path.glob("*.spv")) if path.is_dir() else [path])]
    verdicts = {}
    for path, verdict in zip(paths, ordered_map(
            functools.partial(check_file, targets, options.seed), paths, options.jobs)):
        verdicts[path] = verdict
        if options.verbose or verdict.status is Status.DIFFERS:
            print(f"{path.name}: {verdict.status.value}: {describe(verdict)}", flush=True)
    compared = [each for each in verdicts.values() if each.status is Status.COMPARED]
    differing = sum(each.status is Status.DIFFERS for each in verdicts.values())
    print_reasons(verdicts)
    print_figures(compared, targets)
    print(f"{len(compared)} of {len(verdicts)} modules match lavapipe "
          f"({len(compared) / len(verdicts):.1%}), {differing} differ")
    return int(differing > 0 or len(compared) < LEAST_COMPARED * len(verdicts))
