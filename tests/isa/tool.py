"""Instructions and kernels as Python values, and isa-tool, which encodes them."""

import functools
import json
import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag
from pathlib import Path
from typing import Any, NamedTuple

from devices.make import program

# These follow the enums of isa/inst.h and isa/format.h.
Kind = IntEnum("Kind", "NONE SGPR VGPR CONSTANT", start=0)
Data = IntEnum("Data", "UNUSED B32 B64 I16 F16 F32 F64 MASK I16X2 F16X2", start=0)
Format = IntEnum(
    "Format", "NONE SOP1 SOP2 SOPC SOPK SOPP VOP1 VOP2 VOPC VOP3 VOP3P VOPD SMEM MUBUF GLOBAL "
    "SCRATCH DS MTBUF MIMG VINTRP VINTERP LDSDIR EXP SEQUENCE", start=0)
Flag = IntFlag("Flag", "CLAMP GLC SLC DLC DPP BOUND_CTRL IDXEN TFE")
Property = IntFlag(
    "Property",
    "SALU VALU SMEM VMEM DS MAY_LOAD MAY_STORE READS_SCC WRITES_SCC WRITES_EXEC BRANCH ORDERED "
    "TRANS SHORT_FORM READS_MASK ONE_LANE ACCUMULATES BUFFER SHIFT64 SATURATES NO_VOP3 "
    "NO_IMMEDIATE TWO_OFFSETS COMPARE_STORE IMAGE SAMPLES EXPORT INTERPOLATES PARAM_LOAD LDS_DMA "
    "READS_M0")
VCC, M0, NULL, EXEC = 106, 124, 125, 126
NEG, ABS = 1, 2
BYTE0, BYTE1, BYTE2, BYTE3, WORD0, WORD1, PART, SEXT = range(4, 36, 4)
SCALE = 3


class ToolError(Exception):
    """isa/ refused, with this message."""


class Target(NamedTuple):
    name: str
    wave: int = 64

    def __str__(self) -> str:
        return f"{self.name}-wave{self.wave}"

    @property
    def chip(self) -> str:
        return self.name.partition(":")[0]

    @property
    def major(self) -> int:
        return int(self.chip[3:-2])


#: `make check-isa` tries every sample on every wave size; `make check` a share of them.
EXHAUSTIVE = bool(os.environ.get("ISA_EXHAUSTIVE"))
GENERATIONS = (Target("gfx803"), Target("gfx900"), Target("gfx1030", 32), Target("gfx1030"),
               Target("gfx1100", 32), Target("gfx1100"), Target("gfx1200", 32),
               *[Target("gfx1150", 32), Target("gfx1150"), Target("gfx1200")] * EXHAUSTIVE)


class Type(NamedTuple):
    data: Data
    dwords: int
    only_vgpr: bool
    no_vgpr: bool
    literal: bool


class Row(NamedTuple):
    name: str  # the enumerator
    mnemonic: str
    swapped: str
    number: int
    format: Format
    properties: Property
    results: tuple[Type, ...]
    sources: tuple[Type, ...]


class Operand(NamedTuple):
    kind: Kind = Kind.NONE
    dwords: int = 0
    modifiers: int = 0
    value: int = 0


NONE = Operand()


def sgpr(number: int, dwords: int = 1) -> Operand:
    return Operand(Kind.SGPR, dwords, 0, number)


def vgpr(number: int, dwords: int = 1) -> Operand:
    return Operand(Kind.VGPR, dwords, 0, number)


def constant(value: int, dwords: int = 1) -> Operand:
    return Operand(Kind.CONSTANT, dwords, 0, value & 0xFFFFFFFF)


class Inst(NamedTuple):
    op: str
    defs: tuple[Operand, ...] = ()
    srcs: tuple[Operand, ...] = ()
    imm: int = 0
    flags: int = 0
    repeats: int = 1
    addresses: tuple[Operand, ...] = ()


class Argument(NamedTuple):
    name: str
    offset: int
    size: int
    is_address: bool = False


@dataclass(frozen=True)
class Kernel:
    insts: tuple[Inst, ...] = (Inst("S_ENDPGM"),)
    name: str = "main"
    labels: int = 0
    workgroup_size: tuple[int, int, int] = (64, 1, 1)
    arguments: tuple[Argument, ...] = ()
    vgprs: int = 1
    sgprs: int = 2
    spills: tuple[int, int] = (0, 0)  # VGPRs, SGPRs
    lds_bytes: int = 0
    scratch_bytes: int = 0
    reads_workgroup_id: tuple[bool, bool, bool] = (False, False, False)
    local_id_axes: int = 1
    wgp_mode: bool = False
    uses_vcc: bool = False
    float32: tuple[bool, bool] = (False, False)  # keep denormals, round toward zero
    float16_64: tuple[bool, bool] = (False, False)

    def with_all_registers(self, target: Target) -> "Kernel":
        return replace(self, vgprs=256, sgprs=102 if target.major <= 9 else 106, uses_vcc=True)


class Built(NamedTuple):
    asm: str
    elf: bytes
    facts: dict[str, Any]


def run_tool(*arguments: object, stdin: str = "") -> list[str]:
    result = subprocess.run([program("isa-tool"), *map(str, arguments)], input=stdin, text=True,
                            capture_output=True, check=False)
    if result.returncode:
        raise ToolError(result.stderr.strip())
    return result.stdout.splitlines()


def unpack_types(target: Target, types: list[int]) -> tuple[Type, ...]:
    return tuple(Type(Data(bits & 15), bits >> 9 or target.wave // 32, bool(bits & 16),
                      bool(bits & 32), bool(bits & 128)) for bits in types if bits)


@functools.cache
def rows(target: Target) -> dict[str, Row]:
    """The rows of isa/opcodes.def that the target has, by enumerator."""
    table = {}
    for line in run_tool("rows", *target):
        name, mnemonic, swapped, *fields = line.split()
        number, form, properties, *types = map(int, fields)
        table[name] = Row(name, mnemonic, swapped.strip("-"), number, Format(form),
                          Property(properties), unpack_types(target, types[:2]),
                          unpack_types(target, types[2:]))
    return table


def mnemonics(chip: str) -> list[str]:
    """LLVM's name on that chip, without an encoding suffix, of each opcode that we can emit."""
    return [row.mnemonic for row in rows(Target(chip)).values()
            if row.name not in ("LABEL", "V_DUAL", "CALL", "TABLE_ADDRESS")]


@functools.cache
def enumerators() -> dict[str, int]:
    """They are the same everywhere, so that a test can ask for one that the chip lacks."""
    return {name: row.number for target in GENERATIONS for name, row in rows(target).items()}


def describe(kernel: Kernel) -> str:
    def line(*words: object) -> str:
        return " ".join(str(int(word) if isinstance(word, int) else word) for word in words) + "\n"

    lines = [line("settings", kernel.labels, *kernel.workgroup_size, kernel.vgprs, kernel.sgprs,
                  *kernel.spills, kernel.lds_bytes, kernel.scratch_bytes,
                  *kernel.reads_workgroup_id, kernel.wgp_mode, kernel.uses_vcc, *kernel.float32,
                  *kernel.float16_64, kernel.local_id_axes, kernel.name)]
    lines += [line("argument", *argument[1:], argument.name) for argument in kernel.arguments]
    known = enumerators()
    for inst in kernel.insts:
        operands = (*(*inst.defs, NONE, NONE)[:2], *(*inst.srcs, *[NONE] * 4)[:4], *inst.addresses)
        lines.append(line("inst", inst.repeats, known[inst.op], inst.flags, inst.imm,
                          len(inst.addresses),
                          *(field for operand in operands for field in operand)))
    return "".join(lines)


def encode_each(target: Target, kernel: Kernel) -> list[bytes | str]:
    """The bytes of each instruction, or the message that refuses it."""
    results: list[bytes | str] = []
    for line in run_tool("each", *target, stdin=describe(kernel)):
        outcome, _, rest = line.partition(" ")
        results.append(rest if outcome == "refused" else
                       b"".join(struct.pack("<I", int(word, 16)) for word in rest.split()))
    return results


def build(target: Target, kernel: Kernel) -> Built:
    with tempfile.TemporaryDirectory() as folder:
        elf, asm = Path(folder) / "kernel.elf", Path(folder) / "kernel.s"
        (facts,) = run_tool("kernel", *target, elf, asm, stdin=describe(kernel))
        return Built(asm.read_text(), elf.read_bytes(), json.loads(facts))
