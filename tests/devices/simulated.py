"""spv2gcn's output in the simulator, launched as docs/abi.md tells a loader to.

Only the ELF and `--info` are consulted, never the SPIR-V.
"""

import struct
from collections.abc import Sequence
from typing import Any

import sim

from .compiler import compile_shader
from .interface import Binding, Buffer, Device, DeviceError, Shader, Triple

# Dword 3 of a buffer descriptor, by the processor's name less its last two digits.
BUFFER_FORMAT_WORD = {"gfx9": 0x00027fac, "gfx10": 0x31016fac, "gfx11": 0x30016fac}


def round_up_to_dwords(size_bytes: int) -> int:
    return (size_bytes + 3) & ~3


class SimulatedBuffer(Buffer):
    def __init__(self, machine: sim.Device, data: bytes, name: str) -> None:
        self.size = len(data)
        self._memory = machine.allocate(data.ljust(round_up_to_dwords(self.size), b"\0"), name)
        self.address = self._memory.address

    def read(self) -> bytes:
        return self._memory.read()[:self.size]

    def write(self, data: bytes, offset: int = 0) -> None:
        self._memory.write(data, offset)


def buffer_descriptor(binding: Binding, processor: str) -> bytes:
    return struct.pack("<QII", binding.buffer.address + binding.offset,
                       round_up_to_dwords(binding.buffer.size - binding.offset),
                       BUFFER_FORMAT_WORD[processor[:-2]])


def descriptor_tables(layout: Sequence[dict[str, Any]], bindings: Sequence[Binding],
                      processor: str) -> dict[int, bytearray]:
    """A table for each declared set. What is declared but not bound gets a null descriptor."""
    tables: dict[int, bytearray] = {}
    for slot in layout:
        table = tables.setdefault(slot["set"], bytearray())
        end = slot["offset_bytes"] + slot["count"] * slot["stride_bytes"]
        table.extend(bytes(max(end - len(table), 0)))
        for binding in bindings:
            place = (binding.set, binding.binding)
            if place == (slot["set"], slot["binding"]) and binding.element < slot["count"]:
                descriptor = buffer_descriptor(binding, processor)
                start = slot["offset_bytes"] + binding.element * slot["stride_bytes"]
                table[start:start + len(descriptor)] = descriptor
    return tables


def kernel_arguments(kernel: sim.Kernel, values: dict[str, bytes]) -> bytes:
    """An argument with no value is a set without bindings, whose address may be 0."""
    block = bytearray(kernel.descriptor.kernarg_size)
    for argument in kernel.metadata[".args"]:
        start = argument[".offset"]
        value = values.get(argument[".name"], b"")[:argument[".size"]]
        block[start:start + len(value)] = value
    return bytes(block)


class SimulatedDevice(Device):
    def __init__(self, options: tuple[str, ...], wave: int, seed: int) -> None:
        self.subgroup_size = wave
        self._options = options
        self._seed = seed
        self._machine = sim.Device()
        self._kernels: dict[Shader, tuple[sim.Kernel, dict[str, Any]]] = {}

    def allocate(self, data: bytes, name: str) -> Buffer:
        return SimulatedBuffer(self._machine, data, name)

    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        try:
            kernel, info = self._load(shader)
            values = {"push_constants": push_constants,
                      "num_workgroups": struct.pack("<3I", *groups),
                      "base_workgroup": struct.pack("<3I", *base)}
            tables = descriptor_tables(info["bindings"], bindings, kernel.processor)
            for number, table in tables.items():
                memory = self._machine.allocate(bytes(table), f"set {number}", writable=False)
                values[f"set{number}"] = struct.pack("<Q", memory.address)
            self._machine.dispatch(kernel, kernel_arguments(kernel, values), groups,
                                   seed=self._seed)
        except sim.SimError as error:
            raise DeviceError(f"simulator: {error}") from None

    def _load(self, shader: Shader) -> tuple[sim.Kernel, dict[str, Any]]:
        if shader not in self._kernels:
            elf, info = compile_shader(shader, self._options)
            kernel = sim.Kernel(elf)
            if kernel.wave_size != self.subgroup_size:
                raise DeviceError(f"asked for wave{self.subgroup_size}, got {kernel.wave_size}")
            if list(info["workgroup_size"]) != list(kernel.metadata[".reqd_workgroup_size"]):
                raise DeviceError("--info and the metadata disagree on the workgroup size")
            self._kernels[shader] = kernel, info
        return self._kernels[shader]
