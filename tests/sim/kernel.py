"""A kernel of an AMDHSA code object, known from the ELF alone."""

import struct
import weakref
from typing import Any, NamedTuple

import msgpack

from . import library
from .elf import Elf
from .library import SimError

# EF_AMDGPU_MACH, from LLVM's User Guide for AMDGPU Backend.
PROCESSORS = {
    0x2a: "gfx803", 0x2c: "gfx900", 0x2d: "gfx902", 0x2f: "gfx906", 0x32: "gfx90c",
    0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033", 0x3e: "gfx1034",
    0x3d: "gfx1035", 0x45: "gfx1036",
    0x41: "gfx1100", 0x46: "gfx1101", 0x47: "gfx1102", 0x44: "gfx1103",
    0x43: "gfx1150", 0x4a: "gfx1151", 0x55: "gfx1152", 0x58: "gfx1153",
    0x48: "gfx1200", 0x4e: "gfx1201",
}
FEATURE_ANY = 1
FEATURE_ON = 3
CODE_ADDRESS = 0x6000_8000_0000
#: gfx12's s_getpc_b64 leaves out the sign extension, which shows only in the upper half.
HIGH_CODE_ADDRESS = 0xffff_e000_8000_0000


class Descriptor(NamedTuple):
    group_segment_fixed_size: int
    private_segment_fixed_size: int
    kernarg_size: int
    entry_offset: int
    rsrc3: int
    rsrc1: int
    rsrc2: int
    properties: int


def may_be_on(flags: int, shift: int) -> bool:
    """Code built for "any" setting of a feature has to be right when it is on."""
    return (flags >> shift) & 3 in (FEATURE_ANY, FEATURE_ON)


class Kernel:
    """`name` chooses among several kernels. Decoded code is kept, so reuse the object."""

    def __init__(self, elf: bytes | Elf, name: str | None = None) -> None:
        reader = elf if isinstance(elf, Elf) else Elf(elf)
        if reader.flags & 0xff not in PROCESSORS:
            raise SimError("unsupported", f"unknown processor {reader.flags & 0xff:#x}")
        self.processor = PROCESSORS[reader.flags & 0xff]
        self.xnack = may_be_on(reader.flags, 8)
        self.sram_ecc = may_be_on(reader.flags, 10)
        #: The whole note, and this kernel's entry in its `amdhsa.kernels`.
        self.note: dict[str, Any] = msgpack.unpackb(reader.metadata_note())
        self.metadata: dict[str, Any] = self._choose(name)
        self.descriptor_offset = reader.symbol(self.metadata[".symbol"])
        image = reader.image()
        self.descriptor = Descriptor(
            *struct.unpack_from("<III4xq20xIIIH", image, self.descriptor_offset))
        self.wave_size = 32 if self.descriptor.properties & 1 << 10 else 64
        base = HIGH_CODE_ADDRESS if self.processor.startswith("gfx12") else CODE_ADDRESS
        entry = self.descriptor_offset + self.descriptor.entry_offset
        #: A multiple of 4 GiB follows the entry closely, so that a sum with the program counter
        #: which drops its carry leaves the code.
        self.address: int = (base | 0xffff_ffff) + 1 - (entry & ~255) - 256
        self.program: int = library.load().sim_program_create(library.Code(
            self.processor.encode(), self.xnack, self.sram_ecc, image, len(image),
            reader.code_end(), self.descriptor_offset, self.address, reader.loaded_ranges()))
        if not self.program:
            raise MemoryError
        weakref.finalize(self, library.load().sim_program_destroy, self.program)

    def _choose(self, name: str | None) -> dict[str, Any]:
        kernels: list[dict[str, Any]] = [
            kernel for kernel in self.note["amdhsa.kernels"] if name in (None, kernel[".name"])]
        if len(kernels) != 1:
            raise SimError("bad-elf", f"{len(kernels)} kernels match the name {name}")
        return kernels[0]
