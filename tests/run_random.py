#!/usr/bin/python3
"""Compiles random programs, runs them in the simulator and compares with the host's results.

Each seed gives one program and one target, on which it runs at -O0, at -O2 and with few
registers. A few of the failures are reduced, printed and saved as Amber scripts.
`-t lavapipe` checks the generator and the host's evaluation themselves. The environment
variable SPV2GCN names a compiler to use in place of building build/spv2gcn.
"""

import argparse
import functools
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from devices import OUTER_TARGETS, TARGETS, DeviceError, Target, compiler_path
from devices.make import BUILD
from devices.parallel import ordered_map
from programs.check import Trial
from programs.generate import generate
from programs.listing import listing
from programs.reduce import reduce
from programs.script import amber_script
from programs.tree import Program, Undefined

ROTATION = tuple(dict.fromkeys(
    (*TARGETS, *OUTER_TARGETS, Target("gfx906:xnack-", 64), Target("gfx1103", 32))))
FEW_VGPRS = 24


class Failure(NamedTuple):
    seed: int
    target: Target
    fault: str


def configurations(seed: int, chosen: Target | None) -> list[Target]:
    target = replace(chosen or ROTATION[seed % len(ROTATION)], seed=seed)
    if target.is_lavapipe:
        return [target]
    return [replace(target, optimize=False), target, replace(target, max_vgprs=FEW_VGPRS)]


def try_seed(seed: int, chosen: Target | None = None) -> Failure | None:
    trial = Trial(generate(seed))
    for target in configurations(seed, chosen):
        try:
            fault = trial.fault(target)
        except Undefined as error:
            fault = f"the generator made an undefined program: {error}"
        if fault:
            return Failure(seed, target, fault)
    return None


def fault_kind(fault: str) -> str:
    """The part of a message that stays the same while its program shrinks."""
    if fault.startswith("wrong result"):
        return "wrong result"
    if fault.startswith("simulator"):
        return ":".join(fault.split(":")[:2])
    return re.sub(r"\d+", "N", fault.splitlines()[0])[:90]


def smallest(failure: Failure) -> Trial:
    def fails_alike(program: Program) -> bool:
        return fault_kind(Trial(program).fault(failure.target) or " ") == fault_kind(failure.fault)
    return Trial(reduce(generate(failure.seed), fails_alike))


def report(failure: Failure, folder: Path) -> str:
    trial, target = smallest(failure), failure.target
    path = folder / f"seed-{failure.seed}.amber"
    inspect = target.keep(trial.shader, path.with_suffix(".spv"))
    path.write_text(amber_script(trial, target.open().subgroup_size), encoding="ascii")
    return "\n".join([
        f"\nSeed {failure.seed} on {target}, reduced:", listing(trial.program),
        str(trial.fault(target)),
        f"  tests/run_amber.py {' '.join(target.compiler_options())} --seed {target.seed} {path}",
        f"  {inspect}"])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("-n", "--count", type=int, default=100, metavar="N")
    parser.add_argument("-t", "--target", help="lavapipe, or a target to use for every seed")
    parser.add_argument("--wave", type=int, choices=(32, 64))
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--reduce", type=int, default=3, metavar="N",
                        help="reduces at most this many failures, of different kinds first (3)")
    parser.add_argument("--keep", type=Path, default=BUILD / "random", metavar="DIR",
                        help="where reduced programs are saved (build/random)")
    parser.add_argument("--show", action="store_true", help="prints the programs and runs nothing")
    arguments = parser.parse_args()
    if arguments.wave and not arguments.target:
        parser.error("--wave needs --target")
    return arguments


def search(seeds: range, chosen: Target | None, jobs: int) -> list[Failure]:
    failures = []
    for failure in ordered_map(functools.partial(try_seed, chosen=chosen), seeds, jobs):
        if failure:
            print(f"FAIL seed {failure.seed} on {failure.target}: {failure.fault}", flush=True)
            failures.append(failure)
    return failures


def varied_first(failures: list[Failure]) -> list[Failure]:
    """The first of each kind, then the second of each, and so on."""
    seen: Counter[str] = Counter()
    ranks = {}
    for failure in failures:
        seen[fault_kind(failure.fault)] += 1
        ranks[failure] = seen[fault_kind(failure.fault)]
    return sorted(failures, key=ranks.__getitem__)


def main() -> int:
    arguments = parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.show:
        print("\n\n".join(listing(generate(seed)) for seed in seeds))
        return 0
    chosen = Target(arguments.target, arguments.wave) if arguments.target else None
    try:
        if not (chosen and chosen.is_lavapipe):
            compiler_path()
    except DeviceError as error:
        sys.exit(f"run_random.py: {error}")
    failures = search(seeds, chosen, arguments.jobs)
    print(f"{len(seeds) - len(failures)} of {len(seeds)} programs passed")
    for kind, count in Counter(fault_kind(failure.fault) for failure in failures).most_common():
        print(f"{count:6} {kind}", flush=True)
    for text in ordered_map(functools.partial(report, folder=arguments.keep),
                            varied_first(failures)[:arguments.reduce], arguments.jobs):
        print(text, flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
