"""One shader's machine code."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from amber.shaders import cached
from devices import DeviceError, Shader, compiler_path
from devices.compiler import Compiled
from devices.simulated import SimulatedDevice
from isa.roundtrip import assemble
from litmus.running import link

HEAD = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
"""
BUFFERS = """layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
"""


def build(stage: str, source: str) -> bytes:
    return cached(["glslangValidator", "-V", "--quiet", "-S", stage, "--target-env", "spirv1.5"],
                  (HEAD + source).encode())


def compute(body: str, declarations: str = "", size: tuple[int, ...] = (64,)) -> bytes:
    """A shader with the buffers `a` and `b`, in which `i` is the local index."""
    sizes = ", ".join(f"local_size_{axis} = {count}" for axis, count in zip("xyz", size))
    return build("comp", f"layout({sizes}) in;\n{BUFFERS}{declarations}\n"
                         f"void main() {{ uint i = gl_LocalInvocationIndex; {body} }}")


def fragment(body: str, declarations: str = "") -> bytes:
    return build("frag", f"layout(location = 0) out vec4 color;\n{declarations}\n"
                         f"void main() {{ {body} }}")


def not_inlined(module: bytes) -> bytes:
    """Marks every function but the first as DontInline."""
    words, position, seen = np.frombuffer(module, np.uint32).copy(), 5, 0
    while position < len(words):
        if words[position] & 0xffff == 54:  # OpFunction
            words[position + 3] = 2 * (seen > 0)
            seen += 1
        position += int(words[position]) >> 16
    return words.tobytes()


class DamagedDevice(SimulatedDevice):
    """Runs one module from the assembly that is given."""

    def __init__(self, code: "Code", asm: str) -> None:
        super().__init__(code.options, code.info["wave"], 0)
        self._spirv, self._asm = code.spirv, asm

    def compile(self, shader: Shader, pipeline: dict[str, Any]) -> Compiled:
        whole = super().compile(shader, pipeline)
        if shader.spirv != self._spirv:
            return whole
        return Compiled((link if whole.info["abi"] == "hsa" else assemble)(self._asm), whole.info)


class Code:
    def __init__(self, spirv: bytes, options: str) -> None:
        self.spirv = spirv
        self.options = ("-t", *options.split())
        self.asm = self.emit("--emit", "asm", "-o", "-")
        self.info = json.loads(self.emit("--info", "-"))

    def emit(self, *arguments: str) -> str:
        return subprocess.run([compiler_path(), *self.options, "--verify", "-", *arguments],
                              input=self.spirv, stdout=subprocess.PIPE, check=True).stdout.decode()

    def lines(self, pattern: str = "") -> list[str]:
        """The instructions that start with the pattern."""
        return re.findall(rf"^\t(?=[a-z])((?:{pattern}).*)", self.asm.split(".Lend:")[0], re.M)

    def opcodes(self, pattern: str) -> list[str]:
        return [line.split()[0] for line in self.lines(pattern)]

    def device(self, seed: int = 0) -> SimulatedDevice:
        return SimulatedDevice(self.options, self.info["wave"], seed)

    def run(self, *arrays: NDArray[Any], seed: int = 0) -> list[NDArray[Any]]:
        return self.device(seed).run(Shader(self.spirv), *arrays)

    def reports_without(self, pattern: str, drive: Callable[[SimulatedDevice], object],
                        replacement: str = "") -> Iterator[str]:
        """What the simulator says when each match in turn is taken out."""
        for match in re.finditer(pattern, self.asm):
            damaged = self.asm[:match.start()] + replacement + self.asm[match.end():]
            try:
                drive(DamagedDevice(self, damaged))
            except DeviceError as error:
                yield str(error)
