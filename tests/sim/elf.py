"""Reads what a loader needs from a 64-bit little-endian ELF shared object."""

import struct
from collections.abc import Iterator

from .library import MAX_SEGMENTS, SimError

EM_AMDGPU = 224
ET_DYN = 3
PT_LOAD = 1
PT_NOTE = 4
PF_X = 1
SHT_RELA = 4
SHT_DYNSYM = 11
NT_AMDGPU_METADATA = 32


def padded(size: int) -> int:
    return (size + 3) & ~3


class Elf:
    KIND = ET_DYN
    SYMBOLS = SHT_DYNSYM

    def __init__(self, data: bytes) -> None:
        if data[:6] != b"\x7fELF\x02\x01" or len(data) < 64:
            raise SimError("bad-elf", "not a 64-bit little-endian ELF file")
        kind, machine, _, _, phoff, shoff, flags, _, _, phnum, _, shnum = struct.unpack_from(
            "<HHIQQQIHHHHH", data, 16)
        if (kind, machine) != (self.KIND, EM_AMDGPU):
            raise SimError("bad-elf", "not an AMDGPU shared object")
        self.data = data
        self.flags: int = flags
        self.segments = list(struct.iter_unpack("<IIQQQQQQ", data[phoff:phoff + 56 * phnum]))
        self.sections = list(struct.iter_unpack("<IIQQQQIIQQ", data[shoff:shoff + 64 * shnum]))
        self.load()

    def load(self) -> None:
        if any(section[1] == SHT_RELA and section[5] for section in self.sections):
            raise SimError("unsupported", "the code object has dynamic relocations")

    def image(self) -> bytes:
        """The loadable segments, each at its virtual address."""
        image = bytearray()
        for kind, _, offset, address, _, file_size, memory_size, _ in self.segments:
            if kind == PT_LOAD:
                image.extend(bytes(max(0, address + memory_size - len(image))))
                image[address:address + file_size] = self.data[offset:offset + file_size]
        return bytes(image)

    def loaded_ranges(self) -> tuple[tuple[int, int], ...]:
        """The address and size of each loadable segment."""
        ranges = tuple((address, size) for kind, _, _, address, _, _, size, _ in self.segments
                       if kind == PT_LOAD)
        if len(ranges) > MAX_SEGMENTS:
            raise SimError("unsupported", f"the code object has {len(ranges)} loadable segments")
        return ranges

    def code_end(self) -> int:
        """The address at which the executable segment ends."""
        ends = [address + size for kind, flags, _, address, _, _, size, _ in self.segments
                if kind == PT_LOAD and flags & PF_X]
        if not ends:
            raise SimError("bad-elf", "no segment is executable")
        return int(max(ends))

    def notes(self) -> Iterator[tuple[bytes, int, bytes]]:
        for kind, _, offset, _, _, size, _, _ in self.segments:
            end = offset + size
            while kind == PT_NOTE and offset < end:
                name_size, body_size, note_type = struct.unpack_from("<III", self.data, offset)
                body = offset + 12 + padded(name_size)
                name = self.data[offset + 12:offset + 12 + name_size]
                yield name, note_type, self.data[body:body + body_size]
                offset = body + padded(body_size)

    def metadata_note(self) -> bytes:
        for name, note_type, body in self.notes():
            if (name, note_type) == (b"AMDGPU\0", NT_AMDGPU_METADATA):
                return body
        raise SimError("bad-elf", "no NT_AMDGPU_METADATA note")

    def symbol(self, wanted: str) -> int:
        """The address of a dynamic symbol."""
        for _, kind, _, _, offset, size, link, _, _, _ in self.sections:
            if kind != self.SYMBOLS:
                continue
            strings = self.sections[link][4]
            for entry in struct.iter_unpack("<IBBHQQ", self.data[offset:offset + size]):
                if self.data.startswith(wanted.encode() + b"\0", strings + entry[0]):
                    return self.address_of(entry[3], entry[4])
        raise SimError("bad-elf", f"no dynamic symbol {wanted}")

    def address_of(self, section: int, value: int) -> int:
        return value
