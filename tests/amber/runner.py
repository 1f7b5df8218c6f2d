"""Gives a script its verdict."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devices import Device, DeviceError, Shader, Target, Unsupported

from .amberscript import AmberScriptParser
from .execution import Execution
from .script import RUNS, Command, Script, ScriptError
from .shaders import ShaderError
from .tokens import Tokens
from .vkscript import VkScriptParser

# The Vulkan CTS sets the SPIR-V version of the scripts in these folders from outside them.
SPIRV_1_4_FOLDERS = {"spirv1p4", "workgroup_memory_explicit_layout", "ptr_access_chain"}
# Mistakes in the CTS's scripts, each as a pattern and what takes its place. This one expects red
# and blue in each other's places, which shows once a colour's TOLERANCE counts steps of 1/255.
ERRATA = {"texel_buffer/uniform/snorm/b8g8r8-snorm.amber":
          (r"EQ_RGBA +(\d+) +(\d+) +(\d+)", r"EQ_RGBA \3 \2 \1")}
OTHER_SUBGROUP_SIZE = "the script is written for another subgroup size"


class Outcome(NamedTuple):
    verdict: str  #: PASS, FAIL or SKIP
    reason: str = ""
    shaders: tuple[Shader, ...] = ()  #: of a script that failed, the last ones that ran


def parse(text: str, folder: Path) -> Script:
    tokens = Tokens(text)
    try:
        if text.startswith("#!amber"):
            return AmberScriptParser(tokens, folder).parse()
        return VkScriptParser(tokens).parse()
    except ScriptError as error:
        raise ScriptError(f"line {tokens.line}: {error}") from None


def start(script: Script, device: Device, folder: Path) -> Execution:
    for name in (*script.extensions, *script.features):
        device.require(name)
    if script.subgroup_size not in (None, device.subgroup_size):
        raise Unsupported(OTHER_SUBGROUP_SIZE)
    needs_1_4 = "VK_KHR_spirv_1_4" in script.extensions or SPIRV_1_4_FOLDERS & {*folder.parts}
    return Execution(script, device, "spv1.4" if needs_1_4 else "spv1.0")


def finish(execution: Execution, commands: Sequence[Command]) -> Outcome:
    for command in commands:
        try:
            complaint = execution.execute(command)
        except (ScriptError, ShaderError, DeviceError) as error:
            complaint = str(error)
        if complaint:
            return Outcome("FAIL", f"line {command.line}: {complaint}", execution.last_shaders)
    return Outcome("PASS")


def run_text(text: str, target: Target, folder: Path = Path()) -> Outcome:
    """`folder` is where the files that the script names are found."""
    try:
        script = parse(text, folder)
        if not any(isinstance(command, RUNS) for command in script.commands):
            return Outcome("FAIL", "the script runs no shader")
        return finish(start(script, target.open(), folder), script.commands)
    except Unsupported as reason:
        return Outcome("SKIP", str(reason))
    except (ScriptError, DeviceError) as error:
        return Outcome("FAIL", str(error))


def run_file(path: Path, target: Target) -> Outcome:
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        return Outcome("FAIL", str(error.strerror))
    for name, (pattern, replacement) in ERRATA.items():
        if path.resolve().match(name):
            text = re.sub(pattern, replacement, text)
    return run_text(text, target, path.resolve().parent)
