"""Times the command line as a build runs it: one process for a module, and one for a batch."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[str | Path]
RUNS_OF_ONE = 200
RUNS_OF_BATCH = 9


class Pair(NamedTuple):
    """The median wall times of two commands that took turns."""

    first_us: float
    second_us: float

    @property
    def ratio(self) -> float:
        return self.first_us / self.second_us


def time_by_turns(build: Path, runs: int, first: Command, second: Command) -> Pair:
    text = subprocess.check_output([build / "time-processes", str(runs), *first, "---", *second])
    times = [float(word) for word in text.split()]
    return Pair(median(times[0::2]), median(times[1::2]))


def compile_command(build: Path, target: str, wave: int) -> Command:
    return [build / "spv2gcn", "-t", target, "--wave", str(wave), "--abi", "pal", "-w"]


def against_empty_program(build: Path, command: Command, module: Path) -> Pair:
    with tempfile.TemporaryDirectory() as folder:
        return time_by_turns(build, RUNS_OF_ONE, [*command, module, "-o", Path(folder, "out")],
                             [build / "empty-program"])


def one_thread_against_two(build: Path, command: Command, modules: Sequence[Path]) -> Pair:
    """The inputs are linked under new names, since modules of several folders may share one."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = [Path(folder, f"{index}.spv") for index in range(len(modules))]
        for link, module in zip(inputs, modules):
            link.symlink_to(module.resolve())
        batch = [*command, "--out-dir", Path(folder, "out"), *inputs]
        return time_by_turns(build, RUNS_OF_BATCH, [*batch, "-j1"], [*batch, "-j2"])
