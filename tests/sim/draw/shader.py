"""A shader as the hardware knows it: code and register values."""

import struct
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgpack

from .. import library
from ..elf import EM_AMDGPU, NT_AMDGPU_METADATA, SHT_RELA, padded
from ..kernel import CODE_ADDRESS, HIGH_CODE_ADDRESS, PROCESSORS, may_be_on
from .registers import STAGES, read_registers, require

ELFOSABI_AMDGPU_PAL = 65
SHT_NOTE = 7
SHF_EXECINSTR = 4
SHT_REL = 9
NO_DESCRIPTOR = 0xffffffff


class Shader:
    """`stage` is "cs", "vs", "gs" or "ps". Decoded code is kept, so reuse the object.

    `varyings` has the slot of each parameter or interpolant, and `arguments` the places of the
    launch arguments. `scratch_bytes` is for a lane. `mesa_rules` is for ACO's code alone.
    """

    def __init__(self, processor: str, stage: str, code: bytes, registers: Mapping[int, int], *,
                 scratch_bytes: int = 0, varyings: Sequence[int] = (),
                 arguments: Sequence[Mapping[str, Any]] = (), xnack: bool = False,
                 sram_ecc: bool = False, mesa_rules: bool = False) -> None:
        self.processor = processor
        self.generation = int(processor[3:-2])
        self.stage = stage
        self.layout = STAGES[stage]
        self.registers = read_registers(self.generation, registers)
        self.wave_size = (
            32 if self.generation > 9 and self.registers.field(*self.layout.wave32) else 64)
        self.scratch_bytes = scratch_bytes
        self.varyings = list(varyings)
        self.arguments = arguments
        # ACO makes a buffer descriptor of its program counter, where a sign would set the swizzle.
        is_high = self.generation == 12 and not mesa_rules
        self.address = HIGH_CODE_ADDRESS if is_high else CODE_ADDRESS
        self.mesa_rules = mesa_rules
        self.llvm22_rules = False  #: as in `Device.dispatch`
        self.program: int = library.load().sim_program_create(library.Code(
            processor.encode(), xnack, sram_ecc, code, len(code), len(code), NO_DESCRIPTOR,
            self.address, ((0, len(code)),)))
        require(self.program, f"unknown processor {processor}", "unsupported")
        weakref.finalize(self, library.load().sim_program_destroy, self.program)

    @property
    def vgprs(self) -> int:
        return (self.registers.field(self.layout.rsrc1, 0, 6) + 1) * 256 // self.wave_size

    def pack_arguments(self, values: Mapping[str, bytes]) -> bytes:
        """The block of launch arguments, from their values by name. The others are zeros."""
        size = max((place[".offset"] + place[".size"] for place in self.arguments), default=0)
        block = bytearray(size)
        for place in self.arguments:
            value = values.get(place[".name"], b"")[:place[".size"]]
            block[place[".offset"]:place[".offset"] + len(value)] = value
        return bytes(block)


@dataclass(frozen=True)
class Stage:
    shader: Shader
    arguments: bytes = b""  #: user data entry N is dword N


def read_sections(elf: bytes) -> list[tuple[int, int, bytes]]:
    """The type, flags and contents of each."""
    table, count = struct.unpack_from("<Q", elf, 40)[0], struct.unpack_from("<H", elf, 60)[0]
    return [(kind, flags, elf[offset:offset + size]) for _, kind, flags, _, offset, size
            in struct.iter_unpack("<IIQQQQ24x", elf[table:table + 64 * count])]


def read_pipeline(notes: bytes) -> dict[str, Any]:
    while notes:
        name_size, size, kind = struct.unpack_from("<III", notes)
        body = notes[12 + padded(name_size):]
        if (notes[12:12 + name_size], kind) == (b"AMDGPU\0", NT_AMDGPU_METADATA):
            return dict(msgpack.unpackb(body[:size], strict_map_key=False)["amdpal.pipelines"][0])
        notes = body[padded(size):]
    raise library.SimError("bad-elf", "no NT_AMDGPU_METADATA note")


def load(elf: bytes, registers: Mapping[int, int] | None = None) -> Shader:
    """The one shader of an AMDPAL object. `registers` adds to those of its metadata."""
    require(len(elf) >= 64 and elf[:8] == b"\x7fELF\x02\x01\x01" + bytes([ELFOSABI_AMDGPU_PAL])
            and struct.unpack_from("<H", elf, 18)[0] == EM_AMDGPU,
            "not an AMDPAL object", "bad-elf")
    flags = struct.unpack_from("<I", elf, 48)[0]
    require(flags & 0xff in PROCESSORS, f"unknown processor {flags & 0xff:#x}", "unsupported")
    sections = read_sections(elf)
    require(not any(kind in (SHT_REL, SHT_RELA) and data for kind, _, data in sections),
            "the object has relocations", "unsupported")
    code = [data for _, section_flags, data in sections if section_flags & SHF_EXECINSTR]
    pipeline = read_pipeline(b"".join(data for kind, _, data in sections if kind == SHT_NOTE))
    stages = pipeline.get(".hardware_stages", {})
    require(len(code) == len(stages) == 1, "the object does not hold exactly one shader", "bad-elf")
    (name, facts), = stages.items()
    require(name[1:] in STAGES, f"the hardware stage {name}", "unsupported")
    shader = Shader(PROCESSORS[flags & 0xff], name[1:], code[0],
                    {**pipeline.get(".registers", {}), **(registers or {})},
                    scratch_bytes=facts.get(".scratch_memory_size", 0),
                    varyings=pipeline.get("spv2gcn.varyings", ()),
                    arguments=pipeline.get("spv2gcn.arguments", ()),
                    xnack=may_be_on(flags, 8), sram_ecc=may_be_on(flags, 10))
    require(facts.get(".wavefront_size", shader.wave_size) == shader.wave_size,
            f"the registers launch wave{shader.wave_size}, and .wavefront_size differs", "bad-elf")
    return shader
