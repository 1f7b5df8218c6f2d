"""How LLVM's assembly spells operands and cache policies, for the samples of every format."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from .tool import (ABS, EXEC, M0, NEG, NONE, NULL, PART, SEXT, VCC, WORD1, Data, Flag, Inst, Kind,
                   Operand, Target)

SPECIAL_NAMES = {(VCC, 1): "vcc_lo", (VCC, 2): "vcc", (VCC + 1, 1): "vcc_hi", (M0, 1): "m0",
                 (NULL, 1): "null", (NULL, 2): "null", (EXEC, 1): "exec_lo", (EXEC, 2): "exec",
                 (EXEC + 1, 1): "exec_hi"}
POLICIES = (Flag.GLC, Flag.SLC, Flag.DLC, Flag.GLC | Flag.SLC, Flag.GLC | Flag.SLC | Flag.DLC)


class Sample(NamedTuple):
    inst: Inst
    text: str


def spell(operand: Operand, data: Data = Data.B32, true16: bool = False) -> str:
    bank, value = "v" if operand.kind == Kind.VGPR else "s", operand.value
    if operand.kind == Kind.NONE:
        text = "off"
    elif operand.kind == Kind.CONSTANT and data == Data.F64 and value != 0x3FC45F30:
        text = repr(struct.unpack("<d", struct.pack("<II", 0, value))[0])
    elif operand.kind == Kind.CONSTANT and data in (Data.I16X2, Data.F16X2) and value:
        text = f"lit({hex(value)})"
    elif operand.kind == Kind.CONSTANT:
        text = str(value - (value >> 31 << 32)) if data == Data.B64 else hex(value)
    elif bank == "s" and value >= VCC:
        text = SPECIAL_NAMES[value, operand.dwords]
    elif operand.dwords > 1:
        text = f"{bank}[{value}:{value + operand.dwords - 1}]"
    else:
        half = true16 and bank == "v" and data in (Data.F16, Data.I16)
        text = f"{bank}{value}"
        text += "" if not half else ".h" if operand.modifiers & PART == WORD1 else ".l"
    text = f"sext({text})" if operand.modifiers & SEXT else text
    text = f"abs({text})" if operand.modifiers & ABS else text
    return f"neg({text})" if operand.modifiers & NEG else text


def policy_text(target: Target, flags: int, access: str = "LOAD", returns: bool = False) -> str:
    """The access is LOAD, STORE or ATOMIC."""
    if target.major < 12:
        flags |= Flag.GLC if returns else 0
        return "".join(f" {name.lower()}" for name in ("GLC", "SLC", "DLC") if flags & Flag[name])
    hint = "_NT" * bool(flags & Flag.SLC) + "_RETURN" * returns
    return (f" th:TH_{access}{hint}" * bool(hint) + " scope:SCOPE_DEV" * bool(flags & Flag.GLC)
            + " dlc" * bool(flags & Flag.DLC))


def policies(target: Target, is_atomic: bool, loaded: Operand,
             stored: Operand) -> Iterator[tuple[int, str]]:
    """Flags, and how they are written. Before gfx12, an atomic's glc follows from its result."""
    access = "ATOMIC" if is_atomic else "LOAD" if stored == NONE else "STORE"
    for flags in (0, *POLICIES):
        given = flags & ~Flag.GLC if is_atomic and target.major < 12 else flags
        if target.major == 10 and stored != NONE:
            given &= ~Flag.DLC  # LLVM allows it, but it is unsafe
        yield given, policy_text(target, given, access, NONE not in (loaded, stored))
