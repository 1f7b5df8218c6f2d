"""Loads the assembler's object as it is. Starting a linker would double what a snippet costs."""

import struct

from .elf import PF_X, PT_LOAD, PT_NOTE, SHT_RELA, Elf
from .library import SimError

ET_REL = 1
SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_NOTE = 7
SHF_ALLOC = 2
SHF_EXECINSTR = 4
R_AMDGPU_REL64 = 5
#: Leaves a gap between any two sections that an offset of an instruction can show.
SECTION_ALIGNMENT = 0x1000


class Unlinked(Elf):
    """Each section becomes a segment. Only kernel descriptors may need relocating."""
    KIND = ET_REL
    SYMBOLS = SHT_SYMTAB

    def load(self) -> None:
        self.addresses: dict[int, int] = {}
        address = SECTION_ALIGNMENT
        for index, (_, kind, flags, _, offset, size, *_) in enumerate(self.sections):
            if kind in (SHT_PROGBITS, SHT_NOTE) and flags & SHF_ALLOC:
                self.addresses[index] = address
                self.segments.append((PT_NOTE if kind == SHT_NOTE else PT_LOAD,
                                      PF_X if flags & SHF_EXECINSTR else 0,
                                      offset, address, address, size, size, 0))
                address += (size // SECTION_ALIGNMENT + 2) * SECTION_ALIGNMENT
        self.data = self.relocated()

    def relocated(self) -> bytes:
        data = bytearray(self.data)
        for _, kind, _, _, offset, size, symbols, target, _, _ in self.sections:
            entries = self.data[offset:offset + size] if kind == SHT_RELA else b""
            for place, how, symbol, addend in struct.iter_unpack("<QIIq", entries):
                if how != R_AMDGPU_REL64:
                    raise SimError("unsupported", f"a relocation of type {how}")
                section, value = struct.unpack_from(
                    "<6xHQ", self.data, self.sections[symbols][4] + 24 * symbol)
                distance = self.address_of(section, value) - self.address_of(target, place)
                struct.pack_into("<q", data, self.sections[target][4] + place, distance + addend)
        return bytes(data)

    def address_of(self, section: int, value: int) -> int:
        return self.addresses[section] + value
