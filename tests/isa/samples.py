"""Sample instructions for a row of the opcode table, legal and illegal, each with its assembly.

The assembly is written here, apart from isa/'s printer, and names no encoding. So llvm-mc judges
what each operand means, whether it is allowed, and which encoding is the shortest.
"""

import itertools
import struct
from collections.abc import Iterator
from typing import TypeVar

from .graphics_samples import GRAPHICS_SAMPLERS
from .spelling import POLICIES, SPECIAL_NAMES, Sample, policies, policy_text, spell
from .tool import (ABS, BYTE0, BYTE1, BYTE2, BYTE3, M0, NEG, NONE, PART, SCALE, SEXT, VCC, WORD0,
                   WORD1, Data, Flag, Format, Inst, Kind, Operand, Property, Row, Target, Type,
                   constant, sgpr, vgpr)

Address = TypeVar("Address")

FLOATS = (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.25, 8.0, 1.5, -0.0)
INTEGERS = (0, 1, 64, 65, -1, -16, -17)
HALVES = [struct.unpack("<H", struct.pack("<e", x))[0] for x in FLOATS] + [0x3118, 0xB118]
SINGLES = [struct.unpack("<I", struct.pack("<f", x))[0] for x in FLOATS] + [0x3E22F983, 0xBE22F983]
DOUBLES = [struct.unpack("<II", struct.pack("<d", x))[1] for x in FLOATS] + [0x3FC45F30]
CONSTANTS = {
    Data.B32: [*INTEGERS, *SINGLES],
    Data.F32: [*INTEGERS, *SINGLES],
    Data.B64: [0, 1, 64, -1, -16],
    Data.F64: [0, *DOUBLES],
    Data.I16: [x & 0xFFFF for x in INTEGERS],
    Data.F16: [x & 0xFFFF for x in INTEGERS] + HALVES,
    Data.MASK: [],
    Data.I16X2: [0, 1, 0x10001, -1, 0x3F800000],
    Data.F16X2: [0, 1, 0x3C00, 0x3C003C00, -1],
}
FLOAT_DATA = (Data.F16, Data.F32, Data.F64, Data.F16X2)
DPP_CONTROLS = {
    0x01B: "quad_perm:[3,2,1,0]", 0x0B1: "quad_perm:[1,0,3,2]", 0x101: "row_shl:1",
    0x111: "row_shr:1", 0x11F: "row_shr:15", 0x128: "row_ror:8", 0x130: "wave_shl:1",
    0x134: "wave_rol:1", 0x138: "wave_shr:1", 0x13C: "wave_ror:1", 0x140: "row_mirror",
    0x141: "row_half_mirror", 0x142: "row_bcast:15", 0x143: "row_bcast:31", 0x15F: "row_share:15",
    0x161: "row_xmask:1", 0x110: "row_shr:0",
}
SELECTS = {BYTE0: "BYTE_0", BYTE1: "BYTE_1", BYTE2: "BYTE_2", BYTE3: "BYTE_3", WORD0: "WORD_0",
           WORD1: "WORD_1", 0: "DWORD"}
SHORT_FORMATS = (Format.VOP1, Format.VOP2, Format.VOPC)


def is_sdwa(target: Target, row: Row, inst: Inst) -> bool:
    if inst.flags & Flag.DPP or target.major >= 11 or row.format not in SHORT_FORMATS:
        return False
    return any(bits & PART for bits in (inst.imm, *(x.modifiers for x in inst.srcs)))


def sdwa_text(row: Row, inst: Inst) -> str:
    rest = "SEXT" if inst.imm & SEXT else "PAD"
    text = f" dst_sel:{SELECTS[inst.imm & PART]} dst_unused:UNUSED_{rest}"
    return text * (row.format != Format.VOPC) + "".join(
        f" src{i}_sel:{SELECTS[x.modifiers & PART]}" for i, x in enumerate(inst.srcs[:2]))


def op_sel_text(target: Target, row: Row, inst: Inst) -> str:
    parts = [source.modifiers & PART for source in inst.srcs]
    high = [int(part == WORD1) for part in parts]
    if "_DOT4_" in row.name:
        return " neg_lo:[1,1,0]" * (row.name.endswith("_I8") and target.major >= 11)
    if "_MIX" in row.name:
        return f" op_sel:{high} op_sel_hi:{[int(part != 0) for part in parts]}"
    if row.format == Format.VOP3P:
        return f" op_sel:{high} op_sel_hi:{[int(part != WORD0) for part in parts]}"
    return f" op_sel:{high + [0]}" * (any(high) and target.major < 11 and row.format == Format.VOP3)


def alu_text(target: Target, row: Row, inst: Inst) -> str:
    written = 0 if row.name == "V_SWAP_B32" else 2 if row.properties & Property.ACCUMULATES else 3
    operands = [*zip(inst.defs, row.results), *zip(inst.srcs[:written], row.sources)]
    negations = [source.modifiers & NEG for source in inst.srcs]
    is_pair = row.format == Format.VOP3P and "_MIX" not in row.name
    if is_pair:
        operands = [(x._replace(modifiers=x.modifiers & ~NEG), kind) for x, kind in operands]
    text = ", ".join(spell(operand, kind.data, target.major >= 11) for operand, kind in operands)
    text += op_sel_text(target, row, inst)
    if is_pair and any(negations):
        text += f" neg_lo:{negations} neg_hi:{negations}"
    text += " clamp" if inst.flags & Flag.CLAMP else ""
    if inst.flags & Flag.DPP:
        text += f" {DPP_CONTROLS[inst.imm & 0xFFF]} row_mask:{inst.imm >> 12 & 15}"
        text += f" bank_mask:{inst.imm >> 16}"
        text += " bound_ctrl:1" if inst.flags & Flag.BOUND_CTRL else ""
    else:
        text += ("", " mul:2", " mul:4", " div:2")[inst.imm & SCALE]
    if is_sdwa(target, row, inst):
        return f"{row.mnemonic}_sdwa {text}{sdwa_text(row, inst)}"
    # Left to itself, the assembler would fold a modifier into its constant.
    folds = any(source.kind == Kind.CONSTANT and source.modifiers for source in inst.srcs)
    return f"{row.mnemonic}{'_e64' if folds and row.format != Format.VOP3P else ''} {text}"


def usual_operand(row: Row, kind: Type, place: int) -> Operand:
    if kind.data == Data.MASK:
        return sgpr(VCC, kind.dwords)
    if kind.literal:
        return constant(0x4321)
    is_scalar = kind.no_vgpr or row.properties & Property.SALU
    return sgpr(4 + 4 * place, kind.dwords) if is_scalar else vgpr(3 + 19 * place, kind.dwords)


def other_registers(kind: Type) -> list[Operand]:
    size = kind.dwords
    specials = [sgpr(number, size) for number, dwords in SPECIAL_NAMES if dwords == size]
    return [vgpr(0, size), vgpr(127, size), vgpr(128, size), vgpr(256 - size, size), sgpr(0, size),
            sgpr(31, size), sgpr(102 - size, size), sgpr(104, size), *specials]


def changed(operands: tuple[Operand, ...], place: int, operand: Operand) -> tuple[Operand, ...]:
    return (*operands[:place], operand, *operands[place + 1:])


def one_operand_changed(row: Row, usual: Inst, free_sources: int) -> Iterator[Inst]:
    for place, kind in enumerate(row.results):
        for operand in other_registers(kind):
            # LLVM refuses M0 as a VALU result except for a mask; we refuse it there too.
            if (kind.data, operand) != (Data.MASK, sgpr(M0)):
                yield usual._replace(defs=changed(usual.defs, place, operand))
    for place, kind in enumerate(row.sources[:free_sources]):
        # On gfx12 LLVM spells this shift count with 16 bits. Only five of them count.
        constants = (0, 1, 31, 65) if (row.name, place) == ("V_ALIGNBIT_B32", 2) \
            else CONSTANTS[kind.data]
        operands = other_registers(kind) + [constant(x, kind.dwords) for x in constants]
        if kind.data in FLOAT_DATA and row.properties & Property.VALU:
            bases = (usual.srcs[place], sgpr(8, kind.dwords), constant(CONSTANTS[kind.data][-3]),
                     constant(0))
            operands += [x._replace(modifiers=m) for x in bases for m in (NEG, ABS, NEG | ABS)]
        for operand in operands:
            yield usual._replace(srcs=changed(usual.srcs, place, operand))


def crowded_bus(row: Row, usual: Inst, free_sources: int) -> Iterator[Inst]:
    """Every mix of VGPRs, two SGPRs and two literals."""
    def choices(kind: Type, operand: Operand) -> list[Operand]:
        values = () if kind.data in (Data.B64, Data.MASK) else (0x4321, 0x1234)
        shift = 16 if kind.data == Data.F64 else 0
        return [operand, sgpr(20, kind.dwords), sgpr(24, kind.dwords),
                *(constant(value << shift, kind.dwords) for value in values)]

    for srcs in itertools.product(*map(choices, row.sources[:free_sources], usual.srcs)):
        yield usual._replace(srcs=(*srcs, *usual.srcs[free_sources:]))


def with_dpp(row: Row, usual: Inst) -> Iterator[Inst]:
    for index, control in enumerate(DPP_CONTROLS):
        flags = Flag.DPP | Flag.BOUND_CTRL if index % 2 else Flag.DPP
        yield usual._replace(imm=control | index % 16 << 12 | 15 - index % 16 << 16, flags=flags)
    shifted = usual._replace(imm=0xFF111, flags=Flag.DPP)
    for place, kind in enumerate(row.sources[:2]):
        operands = [vgpr(200, kind.dwords), sgpr(8, kind.dwords)]
        if kind.data in (Data.F16, Data.F32):
            operands += [vgpr(n)._replace(modifiers=m) for n in (5, 205) for m in (NEG, ABS)]
        for operand in operands:
            yield shifted._replace(srcs=changed(usual.srcs, place, operand))


def with_part(inst: Inst, place: int, modifiers: int) -> Inst:
    return inst._replace(
        srcs=changed(inst.srcs, place, inst.srcs[place]._replace(modifiers=modifiers)))


def with_sdwa(row: Row, usual: Inst) -> Iterator[Inst]:
    selected = with_part(usual, 0, BYTE2)
    for place, kind in enumerate(row.sources[:2]):
        extras = (0, NEG, ABS) if kind.data in FLOAT_DATA else (0, SEXT)
        for index, part in enumerate((BYTE0, BYTE1, BYTE3, WORD0, WORD1)):
            yield with_part(usual, place, part | extras[index % len(extras)])
        for operand in (sgpr(9), constant(3), constant(0x1234), vgpr(200)):
            yield with_part(usual._replace(srcs=changed(usual.srcs, place, operand)), 0, WORD1)
    for place, kind in enumerate(row.results):
        if kind.data == Data.MASK:
            yield selected._replace(defs=changed(usual.defs, place, sgpr(8, kind.dwords)))
        else:
            yield from (usual._replace(imm=part) for part in (BYTE1, WORD1, WORD0 | SEXT))
        if kind.data in FLOAT_DATA:
            yield from (selected._replace(imm=3), selected._replace(flags=Flag.CLAMP))


def with_words(row: Row, usual: Inst) -> Iterator[Inst]:
    for place, kind in enumerate(row.sources):
        if row.format == Format.VOP3P and kind.data != Data.B32:
            yield from (with_part(usual, place, word) for word in (WORD0, WORD1))
        elif kind.data in (Data.F16, Data.I16):
            yield with_part(usual, place, WORD1)
            yield with_part(usual, place, WORD1 | NEG * (kind.data == Data.F16))
            beyond = usual._replace(srcs=changed(usual.srcs, place, vgpr(200)))
            yield with_part(beyond, place, WORD1)


def alu_insts(target: Target, row: Row) -> Iterator[Inst]:
    usual = Inst(row.name, tuple(usual_operand(row, x, i) for i, x in enumerate(row.results)),
                 tuple(usual_operand(row, x, i + 2) for i, x in enumerate(row.sources)))
    free = 2 if row.properties & Property.ACCUMULATES else 3
    yield usual
    yield from one_operand_changed(row, usual, free)
    yield from crowded_bus(row, usual, free)
    if row.properties & Property.SATURATES or any(x.data in FLOAT_DATA for x in row.results):
        yield usual._replace(flags=Flag.CLAMP)
    if row.properties & Property.VALU and any(x.data in FLOAT_DATA for x in row.results[:1]):
        yield from (usual._replace(imm=scale) for scale in (1, 2, 3))
    # gfx8 alone has v_mac with SDWA; we give it to no opcode that accumulates.
    if row.format in SHORT_FORMATS and target.major < 11 and free == 3:
        yield from with_sdwa(row, usual)
    elif row.properties & Property.VALU:
        yield from with_words(row, usual)
    # LLVM lets a few conversions to doubles have DPP on gfx9; we give it to no 64-bit operand.
    if row.format in (Format.VOP1, Format.VOP2) and row.results[0].dwords == 1:
        yield from with_dpp(row, usual)


def looks_inline(operand: Operand) -> bool:
    return operand.kind == Kind.CONSTANT and operand.value in (1, 0x3C00, 0x3F800000, 0xFFFFFFFF)


def alu_samples(target: Target, row: Row) -> Iterator[Sample]:
    for inst in alu_insts(target, row):
        if target.major == 9 and row.format == Format.VOP3P and any(map(looks_inline, inst.srcs)):
            continue  # gfx9 has no such literal, but LLVM drops its word without a complaint
        if "_MIX" in row.name and any(x.kind == Kind.CONSTANT and x.value > 64 for x in inst.srcs):
            continue  # LLVM reads every constant as 16 bits
        if row.properties & Property.ACCUMULATES:
            inst = inst._replace(srcs=(*inst.srcs[:2], inst.defs[0]))
        if row.name == "V_SWAP_B32":
            inst = inst._replace(srcs=inst.defs[::-1])
        yield Sample(inst, alu_text(target, row, inst))


def immediate_samples(_: Target, row: Row) -> Iterator[Sample]:
    if row.properties & Property.NO_IMMEDIATE:
        yield Sample(Inst(row.name), row.mnemonic)
        return
    defs = (sgpr(7),) if row.results else ()
    register = "" if row.format == Format.SOPP else "s7, " if defs else "null, "
    for imm in (0, 1, 9, 0x91, 0x3F70, 0x7FFF, 0xC07F, 0xFC07, 0xFF9E, 0xFFFF):
        yield Sample(Inst(row.name, defs, imm=imm), f"{row.mnemonic} {register}{imm}")


def barrier_samples(_: Target, row: Row) -> Iterator[Sample]:
    yield Sample(Inst(row.name), f"{row.mnemonic} -1")


def message_samples(_: Target, row: Row) -> Iterator[Sample]:
    for first, message in ((0, 128), (100, 131), (3, 131)):
        result = sgpr(first, 2)
        yield Sample(Inst(row.name, (result,), imm=message),
                     f"{row.mnemonic} {spell(result)}, {message}")


def clock_samples(_: Target, row: Row) -> Iterator[Sample]:
    for result in (sgpr(0, 2), sgpr(100, 2), sgpr(3, 2), sgpr(VCC, 2)):
        yield Sample(Inst(row.name, (result,)), f"{row.mnemonic} {spell(result)}")


def invalidation_samples(_: Target, row: Row) -> Iterator[Sample]:
    yield Sample(Inst(row.name), f"{row.mnemonic} scope:SCOPE_SE")
    yield Sample(Inst(row.name, flags=Flag.GLC), f"{row.mnemonic} scope:SCOPE_DEV")


def smem_samples(target: Target, row: Row) -> Iterator[Sample]:
    size, base_size = row.results[0].dwords, 4 if row.properties & Property.BUFFER else 2

    def sample(data: int = 16, base: int = 4, offset: Operand = NONE, imm: int = 0,
               flags: int = 0) -> Sample:
        inst = Inst(row.name, (sgpr(data, size),), (sgpr(base, base_size), offset), imm, flags)
        where = imm if offset == NONE else spell(offset) + (f" offset:{imm}" if imm else "")
        return Sample(inst, f"{row.mnemonic} {spell(inst.defs[0])}, {spell(inst.srcs[0])}, "
                            f"{where}{policy_text(target, flags)}")

    yield from (sample(data=number) for number in (0, 1, 2, 84))
    yield from (sample(base=number) for number in (0, 1, 2, 96))
    yield from (sample(flags=flags) for flags in POLICIES)
    for offset in (NONE, sgpr(101), sgpr(M0), sgpr(VCC)):
        for imm in (0, 4, 0xFFFFC, 0x100000, -4, -0x100000, -0x100004, 0x7FFFFC, 0x800000,
                    -0x800000, -0x800004):
            yield sample(offset=offset, imm=imm)


def data_variants(row: Row, first: int) -> Iterator[tuple[Operand, Operand]]:
    """What is loaded and what is stored. An atomic comes with and without its result."""
    loaded = vgpr(first, row.results[0].dwords) if row.results else NONE
    stored = vgpr(first, row.sources[0].dwords) if row.sources else NONE
    yield loaded, stored
    if row.results and row.sources:
        yield NONE, stored


def each_once(addresses: list[Address],
              flags: Iterator[tuple[int, str]]) -> list[tuple[Address, tuple[int, str]]]:
    """Each address with the first policy, and each other policy with the first address."""
    plain, *others = flags
    return [(address, plain) for address in addresses] + [(addresses[0], x) for x in others]


def buffer_text(target: Target, row: Row, inst: Inst, policy: str) -> str:
    descriptor, vector, stored, scalar = inst.srcs
    zero = "null" if target.major >= 12 else "0"
    operands = [spell(vector), spell(descriptor),
                zero if scalar in (NONE, constant(0)) else spell(scalar)]
    if not row.properties & Property.LDS_DMA:
        operands.insert(0, spell(inst.defs[0] if stored == NONE else stored))
    indexed = bool(inst.flags & Flag.IDXEN)
    modes = f" format:{inst.imm >> 16}" if row.format == Format.MTBUF else ""
    modes += " idxen" * indexed + " offen" * (vector.dwords > indexed)
    modes += f" offset:{inst.imm & 0xFFFF if row.format == Format.MTBUF else inst.imm}"
    if row.name == "BUFFER_STORE_LDS_B32":
        return f"{row.mnemonic} {', '.join(operands[vector == NONE:])}{modes} lds{policy}"
    return (f"{row.mnemonic} {', '.join(operands)}{modes}{policy}"
            + " lds" * bool(row.properties & Property.LDS_DMA)
            + " tfe" * bool(inst.flags & Flag.TFE))


def buffer_samples(target: Target, row: Row) -> Iterator[Sample]:
    if row.properties & Property.ORDERED:
        yield Sample(Inst(row.name), row.mnemonic)
        return
    addresses = [(4, NONE, NONE, 0, 0), (96, vgpr(255), sgpr(101), 4095, 0),
                 (8, vgpr(1), NONE, 0, 0), (8, NONE, constant(64), 16, 0),
                 (8, NONE, constant(65), 0, 0), (8, NONE, sgpr(M0), 1, 0), (6, vgpr(1), NONE, 0, 0),
                 (8, vgpr(3), NONE, 4, Flag.IDXEN), (8, vgpr(254, 2), sgpr(2), 0, Flag.IDXEN),
                 (8, NONE, NONE, 0, Flag.IDXEN), (8, vgpr(2, 2), NONE, 0, 0),
                 (8, NONE, constant(0), 0, 0)]
    if target.major >= 12 and row.format == Format.MUBUF:
        addresses += [(8, NONE, NONE, imm, 0) for imm in (0x7FFFFF, 0x800000)]
    if row.format == Format.MTBUF:
        addresses += [(8, vgpr(3), NONE, 8 | x << 16, Flag.IDXEN) for x in (1, 22, 77, 127, 128)]
    elif not row.properties & Property.MAY_STORE:
        addresses += [(8, vgpr(3), NONE, 0, Flag.IDXEN | Flag.TFE)]
    for loaded, stored in (*data_variants(row, 7), *data_variants(row, 251)):
        for (descriptor, vector, scalar, imm, modes), (flags, policy) in each_once(
                addresses, policies(target, bool(row.results and row.sources), loaded, stored)):
            result = loaded._replace(dwords=loaded.dwords + bool(modes & Flag.TFE))
            inst = Inst(row.name, (result,), (sgpr(descriptor, 4), vector, stored, scalar), imm,
                        flags | modes)
            yield Sample(inst, buffer_text(target, row, inst, policy))


def flat_samples(target: Target, row: Row) -> Iterator[Sample]:
    if row.format == Format.SCRATCH:
        bases = [(NONE, NONE), (sgpr(101), NONE), (NONE, vgpr(255)), (sgpr(3), vgpr(1))]
    else:
        bases = [(NONE, vgpr(253, 2)), (sgpr(100, 2), vgpr(1)), (sgpr(VCC, 2), vgpr(1)),
                 (sgpr(3, 2), vgpr(1)), (NONE, vgpr(1)), (sgpr(2, 2), vgpr(2, 2))]
    offsets = (2047, 2048, 4095, 4096, -1, -2048, -2049, -4096, -4097, 0x7FFFFF, 0x800000,
               -0x800000, -0x800001)
    addresses = [(*base, 0) for base in bases] + [(*bases[0], imm) for imm in offsets]
    lds = " lds" if row.properties & Property.LDS_DMA else ""
    for loaded, stored in data_variants(row, 131):
        loaded = loaded._replace(value=200) if loaded != NONE else NONE
        for (base, vector, imm), (flags, policy) in each_once(
                addresses, policies(target, bool(row.results and row.sources), loaded, stored)):
            operands = [*{loaded} - {NONE}, vector, *{stored} - {NONE}]
            operands += [base] if target.major > 8 or base != NONE else []
            yield Sample(Inst(row.name, (loaded,), (base, vector, stored), imm, flags),
                         f"{row.mnemonic} {', '.join(map(spell, operands))} offset:{imm}{policy}"
                         + lds)


def ds_samples(target: Target, row: Row) -> Iterator[Sample]:
    for first, imm in ((1, 0), (200, 0x0102), (3, 0xFFFF), (3, 0x10000)):
        defs = tuple(vgpr(first, kind.dwords) for kind in row.results)
        data = [vgpr(first + 20 + 10 * i, kind.dwords) for i, kind in enumerate(row.sources)]
        written = data[::-1] if "CMPSTORE" in row.name and target.major < 11 else data
        offset = f"offset0:{imm & 255} offset1:{imm >> 8}" if "2ADDR" in row.name else \
            f"offset:{imm}"
        operands = ", ".join(map(spell, (*defs, vgpr(first + 9), *written)))
        yield Sample(Inst(row.name, defs, (vgpr(first + 9), *data), imm),
                     f"{row.mnemonic} {operands} {offset}")


SAMPLERS = {Format.SOPK: immediate_samples, Format.SOPP: immediate_samples,
            Format.SMEM: smem_samples, Format.MUBUF: buffer_samples, Format.MTBUF: buffer_samples,
            Format.GLOBAL: flat_samples, Format.SCRATCH: flat_samples, Format.DS: ds_samples,
            **GRAPHICS_SAMPLERS}
UNUSUAL_ROWS = {"S_BARRIER_SIGNAL": barrier_samples, "S_BARRIER_WAIT": barrier_samples,
                "S_SENDMSG_RTN_B64": message_samples, "S_MEMTIME": clock_samples,
                "S_MEMREALTIME": clock_samples, "GLOBAL_INV": invalidation_samples}


def samples(target: Target, row: Row) -> list[Sample]:
    """For any row but LABEL, CALL, TABLE_ADDRESS, V_DUAL and the branches."""
    sampler = UNUSUAL_ROWS.get(row.name, SAMPLERS.get(row.format, alu_samples))
    return list(sampler(target, row))
