"""Every row of the opcode table, on every generation and wave size, against llvm-mc."""

import random
import re
import subprocess

import pytest

from isa import check_roundtrip, mnemonics
from isa.graphics_samples import PACKED
from isa.samples import alu_text, samples
from isa.tool import (ABS, EXEC, EXHAUSTIVE, GENERATIONS, M0, NEG, NONE, NULL, VCC, Flag, Inst,
                      Kernel, Kind, Property, Target, build, constant, encode_each, rows, sgpr,
                      vgpr)

GFX8, GFX9, GFX10 = Target("gfx803"), Target("gfx900"), Target("gfx1030", 32)
GFX11, GFX11_5, GFX12 = Target("gfx1100", 32), Target("gfx1150", 32), Target("gfx1200", 32)
SHARE = 1 if EXHAUSTIVE else 0.4
UNITS = ("SALU", "VALU", "SMEM", "VMEM", "DS", "EXPORT", "PARAM_LOAD")
MIRRORED = {"LT": "GT", "GT": "LT", "LE": "GE", "GE": "LE", "NLT": "NGT", "NGT": "NLT",
            "NLE": "NGE", "NGE": "NLE", "SUB": "SUBREV", "SUBREV": "SUB"}
COMMUTES = re.compile(
    r"[SV]_(PK_)?(ADDC?3?|MUL|MA[CD]|FMAC?|MIN3?|MAX3?|AND|OR3?|XOR|XNOR)_(?!NOT|SAVE).*"
    r"|V_DOT4_.32_.8|V_(MED3|XAD|XOR3)_.*"
    r"|[SV]_CMPX?_(EQ|NE|LG|O|U|NEQ|NLG)_.*")


def assemble_each(target, lines):
    """LLVM's mnemonic and bytes for each line, or None if it is empty or in error."""
    true16 = ",+real-true16" if target.major >= 11 else ""
    result = subprocess.run(
        ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={target.chip}", "-show-encoding",
         f"-mattr=+wavefrontsize{target.wave}{true16}"],
        input="\n".join(lines), capture_output=True, text=True, check=False)
    failed = {int(line) for line in re.findall(r"^<stdin>:(\d+):\d+: error", result.stderr, re.M)}
    failed |= {number for number, line in enumerate(lines, start=1) if not line}
    found = re.findall(r"^\t(\w+?)(?:_e32|_e64|_sdwa)?(?:_dpp)? .*; encoding: \[(.*)\]",
                       result.stdout, re.M)
    assert len(found) + len(failed) == len(lines), result.stderr[-2000:]
    encodings = ((name, bytes.fromhex(re.sub("0x|,", "", text))) for name, text in found)
    return [None if line in failed else next(encodings) for line in range(1, len(lines) + 1)]


def exchanged(name):
    """The opcode that means the same with its first two sources exchanged, going by its name."""
    if COMMUTES.fullmatch(name):
        return name
    if re.match("S_SUB|V_PK_SUB|S_CMP_L[TE]_F32", name):
        return ""
    mirrored = "_".join(MIRRORED.get(part, part) for part in name.split("_"))
    return mirrored if mirrored != name and re.match("[SV]_", name) else ""


def exchanged_text(target, inst):
    row = rows(target).get(exchanged(inst.op))
    if not row or not row.properties & Property.VALU or inst.flags & Flag.DPP:
        return ""
    return alu_text(target, row, inst._replace(srcs=(inst.srcs[1], inst.srcs[0], *inst.srcs[2:])))


def everything(target, *insts):
    return Kernel(insts).with_all_registers(target)


def chosen_samples(target, row):
    """The first two, which are the plainest, and the same share of the rest on every run."""
    chance = random.Random(f"{target} {row.name}")
    return [sample for place, sample in enumerate(samples(target, row))
            if place < 2 or chance.random() < SHARE]


def units(row):
    return [unit for unit in UNITS if row.properties & Property[unit]]


@pytest.mark.parametrize("target, unit", [
    (target, unit) for target in GENERATIONS for unit in UNITS
    if unit != "PARAM_LOAD" or target.major >= 11] + [(GFX11_5, "SALU")] * (not EXHAUSTIVE),
    ids=str)
def test_rows_encode_as_llvm_does_and_refuse_what_it_refuses(target, unit):
    table = {name: row for name, row in rows(target).items()
             if units(row)[-1:] == [unit]
             and not row.properties & Property.BRANCH
             and name not in ("CALL", "TABLE_ADDRESS", "V_DUAL")}
    cases = [sample for row in table.values() for sample in chosen_samples(target, row)]
    ours = encode_each(target, everything(target, *(case.inst for case in cases)))
    direct = assemble_each(target, [case.text for case in cases])
    mirrored = assemble_each(target, [exchanged_text(target, case.inst) for case in cases])

    faults, legal = [], []
    for case, mine, theirs, other in zip(cases, ours, direct, mirrored, strict=True):
        if theirs:
            assert theirs[0] == table[case.inst.op].mnemonic, "the mnemonic is only an alias"
        choices = [encoding[1] for encoding in (theirs, other) if encoding]
        expected = min(choices, key=len, default=None)
        if expected != (mine if isinstance(mine, bytes) else None):
            shown = [x.hex(" ", 4) if isinstance(x, bytes) else x for x in (mine, expected)]
            faults.append(f"{case.text}: ours {shown[0]}, LLVM's {shown[1]}")
        elif expected:
            legal.append(case.inst)
    if faults:
        pytest.fail(f"{len(faults)} differ:\n" + "\n".join(faults[:20]))
    assert {inst.op for inst in legal} == set(table)
    check_roundtrip(*build(target, everything(target, *legal))[:2])


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_every_row_belongs_to_one_unit_but_lds_dma_to_two(target):
    for name, row in rows(target).items():
        if "_LDS_" in name:
            assert units(row) == ["VALU", "VMEM"]
            assert Property.LDS_DMA | Property.READS_M0 in row.properties
        else:
            assert len(units(row)) == (name != "LABEL"), name


def test_swapped_column_agrees_with_the_names():
    for target in GENERATIONS:
        for name, row in rows(target).items():
            assert row.swapped == exchanged(name), name


def test_mnemonics_are_those_of_the_generation():
    assert {"v_add_u32", "ds_read_b32"} <= set(mnemonics("gfx900"))
    assert {"v_add_nc_u32", "ds_read_b32"} <= set(mnemonics("gfx1030"))
    assert {"v_add_nc_u32", "ds_load_b32"} <= set(mnemonics("gfx1100"))
    assert {"v_add_u32", "flat_load_dword"} <= set(mnemonics("gfx803"))
    assert {"v_min_num_f32", "ds_load_b32"} <= set(mnemonics("gfx1200"))
    assert "s_clause" not in mnemonics("gfx900")
    assert "s_add_f32" in set(mnemonics("gfx1150")) - set(mnemonics("gfx1100"))


@pytest.mark.parametrize("target", (GFX10, GFX11, GFX12), ids=str)
def test_literals_that_look_like_inline_constants_stay_literals(target):
    insts = [Inst("V_LDEXP_F16", (vgpr(0),), (vgpr(1), constant(0x3C00)))]
    for value in (1, 64, -1, -16):
        for modifiers in (0, NEG, ABS, NEG | ABS):
            literal = constant(value, 2)._replace(modifiers=modifiers)
            insts += [Inst("V_CEIL_F64", (vgpr(0, 2),), (literal,)),
                      Inst("V_ADD_F64", (vgpr(0, 2),), (vgpr(2, 2), literal))]
    kernel = everything(target, *insts)
    for inst, code in zip(insts, encode_each(target, kernel), strict=True):
        assert code[-4:] == inst.srcs[-1].value.to_bytes(4, "little")
    check_roundtrip(*build(target, kernel)[:2])


def test_a_mixed_multiply_add_takes_inline_floats():
    insts = [Inst("V_FMA_MIX_F32", (vgpr(0),), (vgpr(1), constant(value), vgpr(2)))
             for value in (0x3F800000, 0xBF000000, -1)]
    check_roundtrip(*build(GFX10, everything(GFX10, *insts))[:2])


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_calls_reach_their_labels_from_either_side(target):
    pair = sgpr(30, 2)
    back = Inst("S_SETPC_B64", (), (pair,))
    insts = (Inst("LABEL", imm=0), back, Inst("CALL", (pair,), imm=0), Inst("CALL", (pair,), imm=1),
             Inst("LABEL", imm=1), Inst("CALL", (pair,), imm=2), Inst("S_BRANCH", imm=2),
             Inst("S_NOP", repeats=33000), Inst("LABEL", imm=2), Inst("CALL", (pair,), imm=0), back)
    built = build(target, Kernel(insts, labels=3, sgprs=32))
    check_roundtrip(built.asm, built.elf)
    assert built.facts["instructions"] == len(re.findall(r"^\ts_", built.asm, re.M))
    assert ("s_waitcnt_depctr" in built.asm) == (target == Target("gfx1100", 64))
    assert ("s_sext_i32_i16 s31, s31" in built.asm) == (target.major >= 12)
    assert built.asm.count("s_wait_alu") == (3 * 4 if target.major >= 12 else 0)


V, S, V2, S4 = vgpr(1), sgpr(1), vgpr(2, 2), sgpr(4, 4)
S8, X_2D = sgpr(8, 8), 0x11


@pytest.mark.parametrize("target, inst, reason", [
    (GFX9, Inst("S_CLAUSE"), "no such opcode"),
    (GFX10, Inst("V_FMA_MIX_F32", (V,), (V, constant(0x4321), V)), "literal"),
    (GFX10, Inst("V_MOV_B32", (V,)), "missing"),
    (GFX10, Inst("V_MOV_B32", (V,), (V2,)), "wrong size"),
    (GFX10, Inst("V_MOV_B32", (V,), (V, vgpr(2))), "too many"),
    (GFX10, Inst("V_ADD_F32", (V, S), (V, V)), "too many"),
    (GFX10, Inst("V_MOV_B32", (V,), (sgpr(110),)), "no such SGPR"),
    (GFX10, Inst("V_MOV_B32", (V,), (V._replace(modifiers=NEG),)), "modifier"),
    (GFX10, Inst("S_MOV_B32", (S,), (S._replace(modifiers=ABS),)), "modifier"),
    (GFX10, Inst("V_MOV_B32", (V,), (V,), flags=Flag.CLAMP), "flag"),
    (GFX10, Inst("V_MOV_B32", (V,), (V,), flags=Flag.BOUND_CTRL), "flag"),
    (GFX10, Inst("V_CMP_EQ_U32", (sgpr(VCC, 2),), (V, V)), "wrong size"),
    (GFX10, Inst("V_CMP_EQ_U32", (sgpr(VCC),), (V, V), 0x111, Flag.DPP), "no DPP form"),
    (GFX10, Inst("V_CNDMASK_B32", (V,), (V, V, constant(0))), "must be an SGPR"),
    (GFX10, Inst("V_FMAC_F32", (V,), (V, V, vgpr(2))), "accumulate"),
    (GFX10, Inst("V_SWAP_B32", (V, vgpr(2)), (V, vgpr(2))), "registers that it writes"),
    (GFX10, Inst("V_ADD_F16", (V,), (constant(-1), V)), "zero-extended"),
    (GFX10, Inst("S_MOV_B64", (sgpr(2, 2),), (constant(65, 2),)), "inline constant"),
    (GFX10, Inst("S_MOV_B64", (sgpr(2, 2),), (constant(0x3F800000, 2),)), "inline constant"),
    (GFX10, Inst("S_MOV_B64", (sgpr(M0, 2),), (sgpr(EXEC, 2),)), "wrong size"),
    (GFX10, Inst("S_NOP", imm=0x10000), "beyond 16 bits"),
    (GFX10, Inst("V_ADD_CO_U32", (V, sgpr(M0)), (V, V)), "M0"),
    (GFX10, Inst("BUFFER_LOAD_B32", (V,), (S4,), 4096), "out of range"),
    (GFX10, Inst("BUFFER_LOAD_B32", (V,), (S4,), -4), "out of range"),
    (GFX10, Inst("BUFFER_STORE_B32", (), (S4, NONE, V), flags=Flag.DLC), "only a load"),
    (GFX10, Inst("GLOBAL_ATOMIC_OR_B32", (V,), (NONE, V2, V), flags=Flag.DLC), "only a load"),
    (GFX9, Inst("V_CVT_F64_F32", (V2,), (V,), 0x111, Flag.DPP), "no DPP form"),
    (GFX10, Inst("DS_ADD_U32", (V,), (V, V)), "too many"),
    (GFX10, Inst("DS_LOAD_B32", (V,), (V,), flags=Flag.GLC), "flag"),
    (GFX10, Inst("BUFFER_ATOMIC_ADD_U32", (V,), (S4, NONE, vgpr(2))), "replace the data"),
    (GFX10, Inst("BUFFER_ATOMIC_ADD_U32", (), (S4, NONE, V), flags=Flag.GLC), "return a value"),
    (GFX10, Inst("GLOBAL_LOAD_B32", (V,), (sgpr(NULL, 2), V)), "special register"),
    (GFX10, Inst("GLOBAL_LOAD_B32", (), (NONE, V2)), "must be a VGPR"),
    (GFX10, Inst("GLOBAL_LOAD_B32", (V,), (NONE, V2), flags=Flag.IDXEN), "flag"),
    (GFX10, Inst("BUFFER_STORE_B32", (), (S4, NONE, V), flags=Flag.TFE), "flag"),
    (GFX9, Inst("BUFFER_LOAD_LDS_B32", (V,), (S4, V)), "too many"),
    (GFX9, Inst("IMAGE_LOAD", (V,), (S8, V), X_2D), "wrong size"),
    (GFX9, Inst("IMAGE_LOAD", (V,), (S8,), X_2D, addresses=(V, vgpr(2))), "no list"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8,), X_2D, addresses=(V, V, V)), "wrong length"),
    (GFX10, Inst("IMAGE_SAMPLE_D", (V,), (S8, NONE, NONE, S4), X_2D, addresses=(V,) * 6),
     "wrong length"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8, V2), X_2D, addresses=(V, V)), "too many"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8, V2), X_2D & ~1), "dmask"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8, V2), 0x81), "no such dimension"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8, V2), X_2D, Flag.TFE), "wrong size"),
    (GFX10, Inst("IMAGE_LOAD", (V,), (S8, V2, NONE, S4), X_2D), "too many"),
    (GFX10, Inst("IMAGE_STORE", (), (S8, V2, V), X_2D, Flag.DLC), "only a load"),
    (GFX10, Inst("IMAGE_ATOMIC_CMPSWAP", (), (S8, V2, V), X_2D), "dmask"),
    (GFX10, Inst("IMAGE_ATOMIC_ADD", (V,), (S8, V2, vgpr(4)), X_2D), "replace the data"),
    (GFX10, Inst("IMAGE_ATOMIC_ADD", (), (S8, V2, V), X_2D, Flag.GLC), "return a value"),
    (GFX10, Inst("V_INTERP_P2_F32", (V,), (V, NONE, vgpr(2))), "accumulate"),
    (GFX10, Inst("V_INTERP_P1_F32", (V,), (V,), 32 << 2), "no such attribute"),
    (GFX11, Inst("V_INTERP_P10_F32", (V,), (V, V, V), 8), "out of range"),
    (GFX11, Inst("LDS_PARAM_LOAD", (V,), (), 16 << 8), "out of range"),
    (GFX11, Inst("EXP", (), (V, V, V), PACKED), "too many"),
    (GFX11, Inst("S_ADD_F32", (S,), (S, S)), "no such opcode"),
    (GFX11, Inst("S_SENDMSG_RTN_B64", (sgpr(2, 2),), imm=256), "no such message"),
    (GFX11, Inst("V_PK_ADD_U16", (V,), (V._replace(modifiers=NEG), V)), "modifier"),
    (GFX11_5, Inst("S_ADD_F32", (S,), (S._replace(modifiers=NEG), S)), "modifier"),
    (GFX9, Inst("V_PK_ADD_F16", (V,), (constant(0x3C00), V)), "no literal"),
    (GFX8, Inst("V_ADD_NC_U32", (V,), (V, V)), "no such opcode"),
    (GFX12, Inst("S_WAITCNT"), "no such opcode"),
    (GFX12, Inst("GLOBAL_INV", flags=Flag.SLC), "flag"),
    (GFX12, Inst("IMAGE_SAMPLE_C_D", (V,), (S8, NONE, NONE, S4), 0x41, addresses=(V,) * 5),
     "wrong length"),
], ids=lambda value: value.op if isinstance(value, Inst) else str(value))
def test_refusals_that_llvm_cannot_judge(target, inst, reason):
    (message,) = encode_each(target, everything(target, inst))
    assert isinstance(message, str) and reason in message


@pytest.mark.parametrize("operand", (vgpr(4), sgpr(6), sgpr(VCC)))
def test_a_register_that_the_kernel_does_not_declare_is_refused(operand):
    last = operand._replace(value=3 if operand.kind == Kind.VGPR else 5)
    moves = tuple(Inst("V_MOV_B32", (V,), (source,)) for source in (last, operand))
    inside, beyond = encode_each(GFX9, Kernel(moves, vgprs=4, sgprs=6))
    assert isinstance(inside, bytes) and "the kernel" in beyond
