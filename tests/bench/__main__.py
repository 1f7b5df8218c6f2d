"""Compares spv2gcn with Mesa's RADV on those modules of a folder that spv2gcn supports.

Both compile each stage alone, for the same state, with arguments in user registers.

Times drift, so the compilers take turns on each module, and only one run's ratios mean anything.
A module on which any compiler fails is named, and makes the exit status 1.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import report
from .compilers import FAMILIES, CompileError, Compilers, Measurement, Unsupported


@dataclass
class Bench:
    compilers: Compilers
    wave: int
    unsupported: int = 0
    failures: int = 0

    def note_failure(self, module: Path, compiler: str, error: CompileError) -> None:
        print(f"{module.name}: {compiler}: {error}", file=sys.stderr)
        self.failures += 1

    def ours(self, module: Path, wave: int) -> Measurement | None:
        try:
            return self.compilers.spv2gcn(module, wave)
        except Unsupported:
            self.unsupported += 1
        except CompileError as error:
            self.note_failure(module, "spv2gcn", error)
        return None

    def peers(self, module: Path, names: Sequence[str]) -> dict[str, Measurement]:
        row: dict[str, Measurement] = {}
        for name in names:
            try:
                found = self.compilers.radv(module, self.wave, llvm=name == "LLVM")
                if any(other.wave != found.wave for other in row.values()):
                    raise CompileError("it chose another wave size")
                row[name] = found
            except CompileError as error:
                self.note_failure(module, name, error)
        return row

    def rows(self, modules: Sequence[Path],
             peers: Sequence[str]) -> Iterator[tuple[Path, report.Row]]:
        """spv2gcn's first run finds what it supports; its second has the peers' wave size."""
        for module in modules:
            if self.ours(module, self.wave):
                row = self.peers(module, peers)
                wave = next((found.wave for found in row.values()), self.wave)
                if ours := self.ours(module, wave):
                    yield module, {report.OURS: ours, **row}


def compare(bench: Bench, modules: Sequence[Path], peers: Sequence[str]) -> int:
    columns = [report.OURS, *peers]
    print(report.heading(columns))
    rows = []
    for module, row in bench.rows(modules, peers):
        print(report.module_line(module.stem, row, columns), flush=True)
        rows.append(row)
    for peer in peers:
        print("\n" + report.comparison(rows, peer))
    return len(rows)


def profile(bench: Bench, modules: Sequence[Path]) -> int:
    measurements = [found for module in modules if (found := bench.ours(module, bench.wave))]
    print(report.pass_table(measurements))
    return len(measurements)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of .spv files")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the timers are")
    parser.add_argument("--target", default="gfx1030")
    parser.add_argument("--wave", type=int, choices=(32, 64), default=64)
    parser.add_argument("--no-llvm", action="store_true", help="compare with ACO alone")
    parser.add_argument("--passes", action="store_true", help="show spv2gcn's time by pass")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    modules = sorted(arguments.corpus.expanduser().glob("*.spv"))
    if not modules:
        sys.exit(f"bench: no .spv file in {arguments.corpus}")
    bench = Bench(Compilers(arguments.build.resolve(), arguments.target), arguments.wave)
    if arguments.passes:
        measured = profile(bench, modules)
    elif bench.compilers.processor in FAMILIES:
        measured = compare(bench, modules, ["ACO"] if arguments.no_llvm else ["ACO", "LLVM"])
    else:
        sys.exit(f"bench: the target must be one of {', '.join(FAMILIES)}")
    print(f"\n{arguments.target}: {measured} of {len(modules)} modules measured, "
          f"{bench.unsupported} not supported, {bench.failures} failures")
    return 1 if bench.failures or not measured else 0


if __name__ == "__main__":
    sys.exit(main())
