"""The golden binaries: what each example compiles to, on one GPU of each generation.

modules/ has the examples' SPIR-V as text, so that a new glslang moves nothing. A record, in the
GPU's folder, pins the code object by its hash. It also has the statistics, the registers and the
assembly, so that a diff shows what a change does.
"""

import difflib
import hashlib
import json
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER.parents[1] / "examples"
GPUS = "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1150", "gfx1200"
SHADERS = sorted(path.name for path in EXAMPLES.iterdir()
                 if path.suffix in (".comp", ".vert", ".frag"))
STATISTICS = ("instructions", "code_bytes", "vgprs", "sgprs", "spilled_vgprs", "spilled_sgprs",
              "lds_bytes", "scratch_bytes", "waves_per_simd")


def module_path(shader: str) -> Path:
    return FOLDER / "modules" / f"{shader}.spvasm"


def record_path(gpu: str, shader: str) -> Path:
    return FOLDER / gpu / f"{shader}.txt"


def code_lines(assembly: str) -> list[str]:
    """The instructions and their labels, without the directives."""
    lines = assembly.partition("\t.amdgpu_metadata")[0].partition("\t.amdgpu_pal_metadata")[0]
    return [line for line in lines.splitlines()
            if line.startswith(".L") or (line.startswith("\t") and line[1:2].isalpha())]


def record(compiler: Path, gpu: str, shader: str) -> str:
    state = (EXAMPLES / shader).with_suffix(".json")
    command = [str(compiler), "-t", gpu, str(module_path(shader))]
    command += ["--pipeline", str(state)] if state.exists() else []

    def output(*options: str) -> bytes:
        return subprocess.check_output([*command, *options])

    info = json.loads(output("--info", "-"))
    lines = [f"; sha256 {hashlib.sha256(output('-o', '-')).hexdigest()}",
             *(f"; {name} {info[name]}" for name in STATISTICS),
             *(f"; {name} {value:#x}" for name, value in info["registers"].items()),
             *code_lines(output("--emit", "asm", "-o", "-").decode())]
    return "\n".join(lines) + "\n"


def facts(text: str) -> dict[str, str]:
    return {line.split()[1]: line.split()[2] for line in text.splitlines() if line.startswith("; ")}


def changed_statistics(old: str, new: str) -> str:
    before, after = facts(old), facts(new)
    changes = [f"{name} {before.get(name)} -> {after[name]}" for name in STATISTICS
               if before.get(name) != after[name]]
    return ", ".join(changes) or "the same statistics"


def difference(old: str, new: str) -> str:
    diff = difflib.unified_diff(old.splitlines(), new.splitlines(), "golden", "now", lineterm="")
    return "\n".join([*diff, changed_statistics(old, new)])
