"""Rewrites the records, given the compiler's path, and prints how each has changed.

A module is made only where it is missing. Delete it to follow a change in its example.
"""

import subprocess
import sys
from pathlib import Path

from amber.shaders import compile_glsl
from cli import STAGES

from . import EXAMPLES, GPUS, SHADERS, changed_statistics, module_path, record, record_path


def make_module(shader: str) -> None:
    source = EXAMPLES / shader
    spirv = compile_glsl(source.read_text(), stage=STAGES.get(source.suffix, "compute"))
    module_path(shader).parent.mkdir(exist_ok=True)
    subprocess.run(["spirv-dis", "--raw-id", "--no-indent", "-o", module_path(shader), "-"],
                   input=spirv, check=True)


def update(compiler: Path, gpu: str, shader: str) -> None:
    path = record_path(gpu, shader)
    old, new = path.read_text() if path.exists() else "", record(compiler, gpu, shader)
    if new != old:
        path.parent.mkdir(exist_ok=True)
        path.write_text(new)
        print(f"{gpu} {shader}: {changed_statistics(old, new) if old else 'new'}")


def main() -> None:
    for shader in SHADERS:
        if not module_path(shader).exists():
            make_module(shader)
        for gpu in GPUS:
            update(Path(sys.argv[1]), gpu, shader)


main()
