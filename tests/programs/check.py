"""Runs a program on a device, and compares its buffers with what the host works out."""

import struct

import numpy as np

from amber.shaders import run_tool
from devices import Binding, Device, DeviceError, Kind, Shader, Target

from .emit import assembly
from .evaluate import evaluate, initial_cells
from .tree import ADDRESSED, BUFFERS, Lanes, Memory, Program, Space

ENVIRONMENT = "spv1.5"


class Trial:
    """A program, made ready for any number of devices. Raises `Undefined` for a bad one."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.assembly = assembly(program)
        self._shader: Shader | None = None
        self._expected: dict[int, dict[Memory, Lanes]] = {}

    @property
    def shader(self) -> Shader:
        self._shader = self._shader or Shader(
            run_tool(["spirv-as", "--target-env", ENVIRONMENT], self.assembly.encode()))
        return self._shader

    def expected(self, wave: int) -> dict[Memory, Lanes]:
        if wave not in self._expected:
            self._expected[wave] = evaluate(self.program, wave)
        return self._expected[wave]

    def run(self, device: Device) -> dict[Memory, Lanes]:
        buffers, bindings, push_constants = {}, [], b""
        for number, memory in enumerate(self.program.memories):
            if memory.space is Space.PUSH:
                push_constants = initial_cells(self.program, memory).tobytes()
            elif memory.space in BUFFERS:
                bound = device.buffer(initial_cells(self.program, memory), memory.name)
                buffers[memory] = bound
                if memory.space in ADDRESSED:
                    bound = device.buffer(struct.pack("<Q", bound.address), f"&{memory.name}")
                kind = Kind.STORAGE_BUFFER if memory.space is Space.STORAGE else Kind.UNIFORM_BUFFER
                bindings.append(Binding(bound, number, kind=kind))
        device.dispatch(self.shader, bindings, (self.program.groups, 1, 1), push_constants)
        return {memory: buffer.array(memory.type.dtype).reshape(-1, memory.slots)
                for memory, buffer in buffers.items()}

    def fault(self, target: Target) -> str | None:
        """What goes wrong on the target, if anything."""
        device = target.open()
        expected = self.expected(device.subgroup_size)
        try:
            actual = self.run(device)
        except DeviceError as error:
            return str(error)
        for memory, cells in expected.items():
            wrong = np.argwhere(actual[memory] != cells)
            if len(wrong):
                owner, slot = wrong[0]
                return (f"wrong result: {memory.name}[{slot}] of {memory.owner} {owner} is "
                        f"{actual[memory][owner, slot]:#x}, expected {cells[owner, slot]:#x} "
                        f"({len(wrong)} of {cells.size} values differ)")
        return None
