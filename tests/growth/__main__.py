"""Shows how spv2gcn's time and memory grow from 10,000 to 100,000 instructions, for each shape."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from . import MIXES, SHAPES, generate

SIZES = 10_000, 100_000
MOST_TIME_RATIO, MOST_MEMORY_RATIO, MOST_MIB = 14, 12, 200
SAMPLES = 3
#: A pass is listed if it has this share of the larger module's time or memory.
NOTABLE_SHARE = 0.04


class Cost(NamedTuple):
    ms: float
    mib: float


class Measurement(NamedTuple):
    total: Cost
    passes: dict[str, Cost]  #: with the memory that each adds to the peak
    instructions: int


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="growth", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="DIR",
                        help="has measure-growth, and gets the modules in growth/")
    parser.add_argument("--target", default="gfx1030")
    parser.add_argument("--passes", action="store_true", help="also lists the costly passes")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    parser.add_argument("shapes", nargs="*", default=[*SHAPES, *MIXES], metavar="SHAPE")
    return parser.parse_args()


def module_path(build: Path, shape: str, size: int) -> Path:
    """Writes the module, unless it is newer than the generator."""
    path = build / "growth" / f"{shape}-{size}.spv"
    changed = max(source.stat().st_mtime for source in Path(__file__).parent.glob("*.py"))
    if not path.exists() or path.stat().st_mtime < changed:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(generate(shape, size).spirv())
    return path


def measure(arguments: argparse.Namespace, shape: str, size: int) -> Measurement:
    """Samples of both sizes last about as long, so that a busy machine disturbs them alike."""
    command = [arguments.build / "measure-growth", arguments.target,
               module_path(arguments.build, shape, size), str(max(SIZES) // size)]
    report = json.loads(subprocess.run(command, check=True, capture_output=True, text=True,
                                       timeout=arguments.timeout).stdout)
    passes, peak = {}, 0
    for name, (nanoseconds, held) in report["passes"].items():
        passes[name] = Cost(nanoseconds / 1e6, max(held - peak, 0) / 2**20)
        peak = max(peak, held)
    return Measurement(Cost(report["ns"] / 1e6, peak / 2**20), passes, report["instructions"])


def total_ms(sample: Measurement) -> float:
    return sample.total.ms


def row(name: str, small: Cost, large: Cost) -> str:
    memory_ratio = f"{large.mib / small.mib:6.1f}x" if small.mib else " " * 7
    return (f"{name:22}{small.ms:8.2f}{large.ms:9.1f}{large.ms / small.ms:6.1f}x"
            f"{small.mib:9.1f}{large.mib:8.1f}{memory_ratio}")


def verdict(small: Cost, large: Cost) -> str:
    misses = {"time": large.ms > MOST_TIME_RATIO * small.ms,
              "memory": large.mib > MOST_MEMORY_RATIO * small.mib, "size": large.mib >= MOST_MIB}
    missed = [bound for bound, is_missed in misses.items() if is_missed]
    return "MISSED: " + ", ".join(missed) if missed else "ok"


def report_shape(arguments: argparse.Namespace, shape: str) -> bool:
    """Returns whether both modules compiled."""
    try:
        samples = [[measure(arguments, shape, size) for size in SIZES] for _ in range(SAMPLES)]
    except subprocess.TimeoutExpired:
        print(f"{shape:22}took over {arguments.timeout:g} s")
        return False
    except subprocess.CalledProcessError as error:
        print(f"{shape:22}status {error.returncode}: {error.stderr.strip()}")
        return False
    small, large = (min(each, key=total_ms) for each in zip(*samples))
    print(row(shape, small.total, large.total), f"{small.instructions:8}{large.instructions:8} ",
          verdict(small.total, large.total), flush=True)
    for name, cost in large.passes.items() if arguments.passes else ():
        if max(cost.ms / large.total.ms, cost.mib / large.total.mib) >= NOTABLE_SHARE:
            print(row(f"  {name}", small.passes[name], cost))
    return True


def main() -> int:
    arguments = parse_arguments()
    print(f"From {SIZES[0]:,} to {SIZES[1]:,} SPIR-V instructions on {arguments.target}. The "
          f"bounds: {MOST_TIME_RATIO}x the time, {MOST_MEMORY_RATIO}x the memory, {MOST_MIB} MiB.")
    print(f"{'':22}{'CPU time, ms':>24}{'peak heap, MiB':>24}{'machine code':>17}")
    compiled = [report_shape(arguments, shape) for shape in arguments.shapes]
    return 0 if all(compiled) else 1


if __name__ == "__main__":
    raise SystemExit(main())
