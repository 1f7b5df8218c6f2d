"""Checks that every module of a folder compiles with --verify for each generation and wave size,
that llvm-mc assembles its listing to our bytes, and that --info's pipeline gives them again.

Starting llvm-mc takes longer than assembling a shader, so one run takes all the code of a target.
A file can hold only one kernel's metadata; that is compared once for each form that it takes.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from devices import GENERATIONS, OUTER_TARGETS
from isa.roundtrip import assemble, check_roundtrip, require_equal, sections

Options = tuple[str, ...]
#: What went wrong, by the module's name.
Problems = dict[str, str]
Check = Callable[[Path, Sequence[Path], Options], Problems]

LISTING = re.compile(r"(?P<command>[^\n]*\n).*?\t\.text\n(?P<code>.*?)"
                     r"(?P<metadata>\t\.(rodata|amdgpu_pal_metadata)\n.*)", re.S)


class Kernel(NamedTuple):
    asm: str
    elf: bytes

    def part(self, name: str) -> str:
        listing = LISTING.fullmatch(self.asm)
        if not listing:
            raise ValueError("the assembly does not have code followed by metadata")
        return listing[name]


def compile_all(compiler: Path, modules: Sequence[Path],
                options: Options) -> tuple[dict[str, bytes], Problems]:
    """Each module's output, or what the compiler said in its place."""
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([compiler, *options, "-w", "--out-dir", folder, *modules],
                             capture_output=True, text=True, errors="replace", check=False)
        outputs = {path.stem: path.read_bytes() for path in Path(folder).iterdir()}
    said = {Path(place).stem: message
            for place, _, message in (line.partition(": ") for line in run.stderr.splitlines())}
    left = [module for module in modules if module.stem not in outputs.keys() | said.keys()]
    problems = {module.stem: said[module.stem] for module in modules if module.stem in said}
    if left:
        problems[left[0].stem] = f"the compiler ended with status {run.returncode}"
    if left[1:]:
        more_outputs, more_problems = compile_all(compiler, left[1:], options)
        return outputs | more_outputs, problems | more_problems
    return outputs, problems


def own_section(kernel: Kernel, index: int) -> str:
    """The kernel's code in a section of its own, with labels that no other kernel has."""
    code = kernel.part("code")
    for symbol in re.findall(r"^(\w+):", code, re.M):
        code = re.sub(rf"\b{symbol}\b", f"{symbol}_{index}", code)
    return f'\t.section .text.{index},"ax"\n' + code.replace(".L", f".L{index}_")


def check_code(kernels: Mapping[str, Kernel]) -> Problems:
    """A batch that fails is halved until the kernels at fault stand alone."""
    batch = list(kernels.items())
    if not batch:
        return {}
    try:
        theirs = sections(assemble(batch[0][1].part("command") + "".join(
            own_section(kernel, index) for index, kernel in enumerate(kernels.values()))))
        for index, kernel in enumerate(kernels.values()):
            require_equal("the code", sections(kernel.elf)[".text"], theirs[f".text.{index}"])
    except AssertionError as error:
        if len(batch) == 1:
            return {batch[0][0]: " ".join(str(error).split())}
        half = len(batch) // 2
        return check_code(dict(batch[:half])) | check_code(dict(batch[half:]))
    return {}


def check_kernels(kernels: Mapping[str, Kernel]) -> Problems:
    problems = check_code(kernels)
    forms = {re.sub(r"\b(0x)?\d\w*", "", kernel.part("metadata")): name
             for name, kernel in kernels.items() if name not in problems}
    for name in forms.values():
        try:
            check_roundtrip(*kernels[name])
        except AssertionError as error:
            problems[name] = " ".join(str(error).split())
    return problems


def check_target(compiler: Path, modules: Sequence[Path], options: Options) -> Problems:
    objects, problems = compile_all(compiler, modules, (*options, "--verify"))
    compiled = [module for module in modules if module.stem in objects]
    listings, unprintable = compile_all(compiler, compiled, (*options, "--emit", "asm"))
    return problems | unprintable | check_kernels(
        {name: Kernel(listing.decode(), objects[name]) for name, listing in listings.items()})


def check_feedback(compiler: Path, modules: Sequence[Path], options: Options) -> Problems:
    """Modules that do not compile at all are left to check_target()."""
    problems = {}
    with tempfile.TemporaryDirectory() as folder:
        info = Path(folder, "info")
        for module in modules:
            command: list[str | Path] = [compiler, *options, "-w", module, "-o", "-"]
            first = subprocess.run([*command, "--info", info], capture_output=True, check=False)
            if first.returncode:
                continue
            state = json.dumps(json.loads(info.read_bytes())["pipeline"]).encode()
            second = subprocess.run([*command, "--pipeline", "-"], input=state,
                                    capture_output=True, check=False)
            if second.stdout != first.stdout:
                problems[module.stem] = second.stderr.decode().strip() or "the bytes differ"
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="corpus", description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("corpus", type=Path, help="a folder of .spv files")
    arguments = parser.parse_args()
    modules = sorted(arguments.corpus.expanduser().glob("*.spv"))
    if not modules:
        sys.exit(f"corpus: no .spv file in {arguments.corpus}")
    checks: dict[str, tuple[Check, Options]] = {
        str(target): (check_target, target.compiler_options())
        for target in (*GENERATIONS, *OUTER_TARGETS)}
    checks["--info as --pipeline"] = (check_feedback, ("-t", "gfx1030"))
    failures = 0
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = {title: pool.submit(check, arguments.compiler.resolve(), modules, options)
                   for title, (check, options) in checks.items()}
        for title, result in results.items():
            for name, problem in sorted(result.result().items()):
                print(f"{title}: {name}: {problem}")
            failures += len(result.result())
            print(f"{title}: {len(result.result())} of {len(modules)} modules fail", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
