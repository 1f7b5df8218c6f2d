"""Builds SPIR-V with glslang and SPIRV-Tools. Results are kept under build/, by content."""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from devices import Unsupported
from devices.make import BUILD

from .glsl import compile_in_process

CACHE = BUILD / "shader-cache"
# The SPIR-V version that each of Amber's TARGET_ENV names stands for.
VERSIONS = {**{f"spv1.{minor}": f"1.{minor}" for minor in range(7)},
            "vulkan1.0": "1.0", "vulkan1.1": "1.3", "vulkan1.1spv1.4": "1.4", "vulkan1.2": "1.5",
            "vulkan1.3": "1.6"}
STAGE_SUFFIXES = {"compute": "comp", "vertex": "vert", "fragment": "frag"}
# For each tool, an extension that Debian 12's lacks, and the variable that names a newer build.
# Only shaders that use the extension go to that one.
NEWER_TOOLS = {"glslangValidator": ("GL_EXT_maximal_reconvergence", "GLSLANG"),
               "spirv-as": ("SPV_EXT_long_vector", "SPIRV_AS")}
TOO_OLD = {tool: f"this {tool} lacks {extension}; set {variable} to a newer one"
           for tool, (extension, variable) in NEWER_TOOLS.items()}


class ShaderError(Exception):
    """A tool is missing, or rejected a shader."""


@functools.cache
def tool_identity(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise ShaderError(f"{name} is not installed; `make setup` installs it")
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def run_tool(command: Sequence[str], source: bytes) -> bytes:
    """Runs a tool that takes `INPUT -o OUTPUT` after `command`."""
    with tempfile.TemporaryDirectory(prefix="spv2gcn-") as folder:
        Path(folder, "shader").write_bytes(source)
        result = subprocess.run([*command, "shader", "-o", "out.spv"], cwd=folder, check=False,
                                capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise ShaderError(f"{command[0]}: {(result.stdout + result.stderr).strip()}")
        return Path(folder, "out.spv").read_bytes()


def cached(command: Sequence[str], source: bytes) -> bytes:
    key = repr((tool_identity(command[0]), command)).encode() + source
    path = CACHE / f"{hashlib.sha256(key).hexdigest()[:32]}.spv"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # Parallel runs share the cache, so an entry appears whole or not at all.
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(compile_in_process(command, source) or run_tool(command, source))
        partial.replace(path)
    return path.read_bytes()


def translate(tool: str, options: Sequence[str], source: str) -> bytes:
    extension, variable = NEWER_TOOLS[tool]
    if extension not in source:
        return cached([tool, *options], source.encode())
    newer = os.environ.get(variable)
    try:
        return cached([newer or tool, *options], source.encode())
    except ShaderError:
        if newer:
            raise
        raise Unsupported(TOO_OLD[tool]) from None


def compile_glsl(source: str, environment: str = "vulkan1.2", stage: str = "compute") -> bytes:
    return translate("glslangValidator", ["-V", "--quiet", "-S", STAGE_SUFFIXES[stage],
                                          "--target-env", f"spirv{VERSIONS[environment]}"], source)


def assemble(source: str, environment: str = "vulkan1.2") -> bytes:
    return translate("spirv-as", ["--target-env", f"spv{VERSIONS[environment]}"], source)


def optimize(spirv: bytes, passes: Sequence[str] = ("-O",)) -> bytes:
    return cached(["spirv-opt", *passes], spirv)
