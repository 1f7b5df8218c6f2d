"""Carries out a script's commands on a device."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devices import Binding, Device, DeviceError, Kind, Shader, Target, Unsupported

from . import shaders
from .amberscript import AmberScriptParser
from .expectations import check_same, check_values
from .script import Command, Dispatch, ExpectSame, Pipeline, Script, ScriptError, Store
from .tokens import Tokens
from .vkscript import VkScriptParser

# The Vulkan CTS sets the SPIR-V version of the scripts in these folders from outside them.
SPIRV_1_4_FOLDERS = {"spirv1p4", "workgroup_memory_explicit_layout", "ptr_access_chain"}
OTHER_SUBGROUP_SIZE = "the script is written for another subgroup size"


class Outcome(NamedTuple):
    verdict: str  #: PASS, FAIL or SKIP
    reason: str = ""
    shader: Shader | None = None  #: of a script that failed, the last one dispatched


def parse(text: str, folder: Path) -> Script:
    tokens = Tokens(text)
    try:
        if text.startswith("#!amber"):
            return AmberScriptParser(tokens, folder).parse()
        return VkScriptParser(tokens).parse()
    except ScriptError as error:
        raise ScriptError(f"line {tokens.line}: {error}") from None


def build_shader(pipeline: Pipeline, default_environment: str) -> Shader:
    if not pipeline.source:
        raise ScriptError("the pipeline has no shader")
    language, text, environment = pipeline.source
    build = shaders.compile_glsl if language == "GLSL" else shaders.assemble
    spirv = build(text, environment or default_environment)
    if pipeline.optimizer_passes:
        spirv = shaders.optimize(spirv, pipeline.optimizer_passes)
    return Shader(spirv, pipeline.entry, tuple(pipeline.specialization.items()))


class Run:
    def __init__(self, script: Script, device: Device, folder: Path) -> None:
        for extension in script.extensions:
            device.require(extension)
        if script.subgroup_size not in (None, device.subgroup_size):
            raise Unsupported(OTHER_SUBGROUP_SIZE)
        self.device = device
        self.last_shader: Shader | None = None
        self.buffers = {name: device.buffer(bytes(data), name)
                        for name, data in script.buffers.items()}
        for name, other in script.addresses.items():
            self.buffers[name] = device.buffer(struct.pack("<Q", self.buffers[other].address), name)
        needs_1_4 = "VK_KHR_spirv_1_4" in script.extensions or SPIRV_1_4_FOLDERS & {*folder.parts}
        self.environment = "spv1.4" if needs_1_4 else "spv1.0"

    def execute(self, command: Command) -> str | None:
        """Returns what is wrong, if the command is an expectation that does not hold."""
        if isinstance(command, Dispatch):
            self.dispatch(command)
            return None
        memory = self.buffers[command.buffer].read()
        if isinstance(command, Store):
            changed = bytearray(memory)
            command.format.store(changed, command.offset, command.values)
            self.buffers[command.buffer].write(bytes(changed))
            return None
        if isinstance(command, ExpectSame):
            return check_same(command, memory, self.buffers[command.other].read())
        return check_values(command, memory)

    def dispatch(self, command: Dispatch) -> None:
        pipeline = command.pipeline
        bindings = [Binding(self.buffers[bind.buffer], binding, descriptor_set, element,
                            bind.offset, Kind.UNIFORM_BUFFER if bind.uniform else None)
                    for (descriptor_set, binding), binds in pipeline.bindings.items()
                    for element, bind in enumerate(binds)]
        push = self.buffers[pipeline.push_constants].read() if pipeline.push_constants else b""
        self.last_shader = build_shader(pipeline, self.environment)
        self.device.dispatch(self.last_shader, bindings, command.groups, push)

    def finish(self, commands: Sequence[Command]) -> Outcome:
        for command in commands:
            try:
                complaint = self.execute(command)
            except (ScriptError, shaders.ShaderError, DeviceError) as error:
                complaint = str(error)
            if complaint:
                return Outcome("FAIL", f"line {command.line}: {complaint}", self.last_shader)
        return Outcome("PASS")


def run_text(text: str, target: Target, folder: Path = Path()) -> Outcome:
    """`folder` is where the files that the script names are found."""
    try:
        script = parse(text, folder)
        if not any(isinstance(command, Dispatch) for command in script.commands):
            return Outcome("FAIL", "the script runs no shader")
        return Run(script, target.open(), folder).finish(script.commands)
    except Unsupported as reason:
        return Outcome("SKIP", str(reason))
    except (ScriptError, DeviceError) as error:
        return Outcome("FAIL", str(error))


def run_file(path: Path, target: Target) -> Outcome:
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        return Outcome("FAIL", str(error.strerror))
    return run_text(text, target, path.resolve().parent)
