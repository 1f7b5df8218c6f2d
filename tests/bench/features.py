"""Shows what scheduling, clauses and LDS DMA each buy, by turning one off at a time.

The compute examples run in the simulator, whose cycles are an estimate: docs/simulator.md gives the
model. The modules of a corpus are only compiled, so they have no cycles.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from amber.shaders import compile_glsl
from devices import Shader, compiler_path
from devices.compiler import compile_shader
from devices.make import ROOT
from devices.simulated import SimulatedDevice

#: The options that turn each feature off. Everything is on before them.
SWITCHES = {"all on": (), "no scheduling": ("--disable-pass", "schedule"),
            "no clauses": ("--max-memory-clause", "1"), "no LDS DMA": ("--no-lds-dma",)}
COSTS = ("vgprs", "instructions")
LABEL_WIDTH, CELL_WIDTH = 30, 20

Figures = dict[str, int]


class Workload(NamedTuple):
    example: str
    buffers: Sequence[NDArray[Any]]
    groups: tuple[int, int, int]
    push_constants: Sequence[int]


WORKLOADS = (
    Workload("reduction", [np.ones(16384, np.uint32), np.zeros(1, np.uint32)], (4, 1, 1), [16384]),
    Workload("matrix_multiply", [np.ones((64, 64), np.float32)] * 3, (4, 4, 1), [64, 64, 64]),
    Workload("prefix_sum", [np.ones((4, 2048), np.uint32)] * 2, (4, 1, 1), [2048]),
)


def simulate(workload: Workload, options: tuple[str, ...]) -> Figures:
    shader = Shader(compile_glsl((ROOT / "examples" / f"{workload.example}.comp").read_text()))
    info = compile_shader(shader, options).info
    device = SimulatedDevice(options, info["wave"], 0)
    device.run(shader, *workload.buffers, groups=workload.groups,
               push_constants=b"".join(struct.pack("<I", n) for n in workload.push_constants))
    return {"cycles": device.cycles, **{cost: info[cost] for cost in COSTS}}


def sum_costs(modules: Sequence[Path], options: tuple[str, ...]) -> Figures:
    lines = subprocess.check_output([compiler_path(), *options, "-w", "--info", "-", *modules])
    kernels = [json.loads(line) for line in lines.splitlines()]
    return {cost: sum(kernel[cost] for kernel in kernels) for cost in COSTS}


def table_rows(name: str, columns: Sequence[Figures]) -> str:
    """Each figure, with its change from the first column."""
    def cells(cost: str) -> str:
        first, *others = (column[cost] for column in columns)
        texts = [str(first), *(f"{other} ({other / first - 1:+.1%})" for other in others)]
        return "".join(text.rjust(CELL_WIDTH) for text in texts)

    return "\n".join(f"{name} {cost}".ljust(LABEL_WIDTH) + cells(cost) for cost in columns[0])


def main() -> int:
    parser = argparse.ArgumentParser(prog="features", description=__doc__)
    parser.add_argument("compiler")
    parser.add_argument("--target", default="gfx1030")
    parser.add_argument("--wave", choices=("32", "64"), default="64")
    parser.add_argument("--corpus", type=Path, help="a folder of .spv files")
    arguments = parser.parse_args()
    os.environ["SPV2GCN"] = arguments.compiler
    variants = [("-t", arguments.target, "--wave", arguments.wave, "--lds-dma", *switch)
                for switch in SWITCHES.values()]
    modules = sorted(arguments.corpus.expanduser().glob("*.spv")) if arguments.corpus else []
    if arguments.corpus and not modules:
        sys.exit(f"features: no .spv file in {arguments.corpus}")

    print(f"{arguments.target}, wave{arguments.wave}".ljust(LABEL_WIDTH)
          + "".join(title.rjust(CELL_WIDTH) for title in SWITCHES))
    for workload in WORKLOADS:
        print(table_rows(workload.example, [simulate(workload, options) for options in variants]))
    if modules:
        print(table_rows(f"{len(modules)} modules",
                         [sum_costs(modules, options) for options in variants]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
