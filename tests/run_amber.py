#!/usr/bin/python3
"""Runs Amber scripts through spv2gcn in the simulator, or on lavapipe.

Prints PASS, FAIL or SKIP for each file, and exits with 0 only if all pass. The environment
variable SPV2GCN names a compiler to use in place of building build/spv2gcn. GLSLANG and SPIRV_AS
name a glslangValidator and a spirv-as for the shaders that the installed ones are too old for.
"""

import argparse
import functools
import sys
from pathlib import Path

import amber
from devices import DeviceError, Target, compiler_path
from devices.parallel import ordered_map


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-t", "--target", required=True, help="lavapipe, or a target of spv2gcn")
    parser.add_argument("--wave", type=int, choices=(32, 64))
    parser.add_argument("-O", dest="level", type=int, choices=(0, 2), default=2)
    parser.add_argument("--max-vgprs", type=int, metavar="N")
    parser.add_argument("--abi", choices=("hsa", "pal"), default="hsa", help="of compute shaders")
    parser.add_argument("--seed", type=int, default=0,
                        help="decides the simulator's garbage and the order of its waves")
    parser.add_argument("-j", "--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="saves the last modules that each failing script ran")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.amber")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    target = Target(arguments.target, arguments.wave, arguments.level > 0, arguments.max_vgprs,
                    arguments.seed, arguments.abi == "pal")
    if not target.is_lavapipe:
        try:
            compiler_path()
        except DeviceError as error:
            sys.exit(f"run_amber.py: {error}")
    outcomes = ordered_map(functools.partial(amber.run_file, target=target), arguments.files,
                           arguments.jobs)
    all_passed = True
    for path, (verdict, reason, shaders) in zip(arguments.files, outcomes):
        print(f"{verdict} {path}" + (f": {' '.join(reason.split())}" if reason else ""), flush=True)
        if arguments.keep:
            for shader, suffix in zip(shaders, (".vert", ".frag") if len(shaders) > 1 else ("",)):
                kept = arguments.keep / f"{path.stem}{suffix}.spv"
                print("  " + target.keep(shader, kept), file=sys.stderr)
        all_passed &= verdict == "PASS"
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
