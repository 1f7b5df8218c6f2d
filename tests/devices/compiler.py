"""Calls the spv2gcn command."""

import functools
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .interface import DeviceError, Shader
from .make import make

TIMEOUT_SECONDS = 60


class Compiled(NamedTuple):
    elf: bytes
    info: dict[str, Any]


@functools.cache
def compiler_path() -> Path:
    """The binary that SPV2GCN names, else build/spv2gcn after bringing it up to date."""
    named = os.environ.get("SPV2GCN")
    return Path(named).resolve() if named else make("build/spv2gcn")


def specialization_text(value: np.generic) -> str:
    if isinstance(value, np.bool_):
        return "true" if value else "false"
    return repr(value.item())


def shader_options(shader: Shader) -> list[str]:
    return ["--verify", "--entry", shader.entry,
            *(f"--spec={spec_id}={specialization_text(value)}"
              for spec_id, value in shader.specialization)]


def listing_command(shader: Shader, options: tuple[str, ...], path: Path) -> str:
    """A command that shows the code of a shader whose module is saved at `path`."""
    return shlex.join([str(compiler_path()), *options, *shader_options(shader), str(path),
                       "--emit", "asm", "-o", "-"])


def compile_shader(shader: Shader, options: tuple[str, ...],
                   pipeline: dict[str, Any] | None = None) -> Compiled:
    with tempfile.TemporaryDirectory(prefix="spv2gcn-") as folder:
        command = [str(compiler_path()), *options, *shader_options(shader), "shader.spv",
                   "-o", "shader.elf", "--info", "info.json"]
        Path(folder, "shader.spv").write_bytes(shader.spirv)
        if pipeline:
            Path(folder, "state.json").write_text(json.dumps(pipeline), encoding="ascii")
            command += ["--pipeline", "state.json"]
        try:
            result = subprocess.run(command, cwd=folder, check=False, capture_output=True,
                                    text=True, errors="replace", timeout=TIMEOUT_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise DeviceError(f"compiler: {error}") from None
        if result.returncode:
            raise DeviceError(f"compiler status {result.returncode}: {result.stderr.strip()}")
        return Compiled(Path(folder, "shader.elf").read_bytes(),
                        json.loads(Path(folder, "info.json").read_bytes()))
