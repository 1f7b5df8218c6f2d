"""Which opcodes spv2gcn can emit for a processor, and which of them no calibration has run."""

import re
from pathlib import Path

import sim

from . import assembly, compiled, graphics, lds_dma, llvm
from .spelling import spell
from .targets import GENERATIONS, TARGETS

OPCODE_TABLE = Path(__file__).resolve().parents[2] / "isa/opcodes.def"

#: What each processor lacks. The assembler cannot tell a missing instruction from one that
#: `spelling` fails to rename, so absences are declared here, and a test has it confirm them.
BEFORE_GFX12 = ["global_inv", r"s_barrier_\w+", r"s_wait_\w+", "s_(buffer_)?load_(b96|u8|u16)"]
BEFORE_GFX1150 = [*BEFORE_GFX12, r"s_\w+_f32(_[iu]32)?"]
BEFORE_GFX11 = [*BEFORE_GFX1150, "s_delay_alu", "v_permlane64_b32", "lds_param_load",
                "v_interp_p10_f32", "v_interp_p2_f32_inreg", "s_sendmsg_rtn_b64",
                "(buffer|global)_atomic_add_f32", "v_dot4_i32_iu8"]
BEFORE_GFX10 = [*BEFORE_GFX11, r"s_\w+_saveexec_b32", "s_waitcnt_vscnt", "s_waitcnt_depctr",
                "s_clause", "buffer_gl[01]_inv", "v_permlanex?16_b32", "v_fma[am]k_f32",
                "v_xor3_b32", "s_waitcnt_expcnt", "(buffer|global)_atomic_(min|max)_f32"]
BEFORE_GFX906 = [*BEFORE_GFX10, "v_fmac_f32", r"v_dot\w+", r"v_fma_mix\w+"]
BEFORE_GFX9 = [*BEFORE_GFX906, r"v_pk_\w+", "v_pack_b32_f16", r"v_\w+_nc_u32",
               "v_(add3|lshl_add|add_lshl|xad)_u32", "v_(lshl_or|and_or|or3|swap)_b32",
               r"s_lshl\d_add_u32", "s_mul_hi_[iu]32", "s_and_not0_saveexec_b64",
               "global_load_lds_b32"]
AFTER_GFX9 = ["buffer_wbinvl1", "v_ma(c|d|d[am]k)_f32", "buffer_store_lds_b32"]
AFTER_GFX10 = [*AFTER_GFX9, r"\w+_load_lds_b32", "v_interp_(mov|p1|p2)_f32", "s_mem(real)?time"]
AFTER_GFX11 = [*AFTER_GFX10, "s_waitcnt_(vs|exp)cnt", "s_barrier", "buffer_gl[01]_inv"]
ABSENT = {
    "gfx803": BEFORE_GFX9,
    "gfx900": BEFORE_GFX906,
    "gfx906": BEFORE_GFX10,
    "gfx1030": [*BEFORE_GFX11, *AFTER_GFX9],
    "gfx1100": [*BEFORE_GFX1150, *AFTER_GFX10],
    "gfx1150": [*BEFORE_GFX12, *AFTER_GFX10],
    "gfx1200": AFTER_GFX11,
}
#: Rows that share their mnemonic with another. Only operands tell the assembler which is meant.
VARIANTS = {
    "buffer_load_lds_b32": "buffer_load_dword off, s[0:3], 0 lds",
    "global_load_lds_b32": "global_load_dword v0, s[0:1] lds",
    "scratch_load_lds_b32": "scratch_load_dword v0, off lds",
    "v_interp_p2_f32": "v_interp_p2_f32 v0, v1, attr0.x",
    "v_interp_p2_f32_inreg": "v_interp_p2_f32 v0, v1, v2, v3",
}
#: Rows that are no instruction. An address is s_getpc_b64 and additions; a call adds s_swappc_b64.
#: V_DUAL stands for any pair, and `uncalibrated_forms` asks for every half.
PSEUDO = ["LABEL", "CALL", "TABLE_ADDRESS", "V_DUAL"]
#: The rows that a generation has and spv2gcn does not use there. Before gfx11 it reaches
#: scratch through buffer instructions. Its messages are NGG's and gfx11's; on GCN the simulator
#: refuses them, as it does gfx12's s_waitcnt. From gfx11, v_dot4_i32_i8 is only the assembler's
#: alias of v_dot4_i32_iu8.
UNUSED = {**dict.fromkeys((8, 9), [r"SCRATCH_\w+", "S_SENDMSG"]), 10: [r"SCRATCH_\w+"],
          11: ["V_DOT4_I32_I8"], 12: ["V_DOT4_I32_I8", "S_WAITCNT"]}
#: By wave size, what makes sense only in the other.
OTHER_WAVE = {32: r"s_\w+_saveexec_b64|v_permlane64_b32", 64: r"s_\w+_saveexec_b32"}


#: The encodings and modifiers that a generation has, by the names of their `Form`s.
FORMS = {
    range(8, 13): ["vop3", "neg and abs", "clamp", "omod", "dpp", "dpp with neg and abs"],
    range(8, 11): ["sdwa", "sdwa with clamp"],
    range(9, 11): ["sdwa of an sgpr", "sdwa of a constant", "sdwa with omod"],
    range(9, 13): ["op_sel", "packed op_sel", "mix"],
    range(11, 13): ["vop3 dpp", "true16 e32", "true16 e64", "signs"],
}


def targets_of(processor):
    return [target for target in TARGETS if target.processor == processor]


def listed(processor):
    """The table's names, and nothing else from it: the references must not share its faults."""
    names = re.findall(r"^OP\(([A-Z0-9_]+)", OPCODE_TABLE.read_text(), re.MULTILINE)
    unused = "|".join(PSEUDO + UNUSED[GENERATIONS[processor]])
    return {name.lower() for name in names if not re.fullmatch(unused, name)}


def declared_absent(processor):
    return {name for name in listed(processor) if re.fullmatch("|".join(ABSENT[processor]), name)}


def unknown_to_assembler(processor):
    spelled = {name: VARIANTS.get(name) or spell(name, GENERATIONS[processor])
               for name in listed(processor)}
    complaints = llvm.rejections(targets_of(processor)[0], spelled.values())
    return {name for name, line in spelled.items() if line in complaints
            and (name in VARIANTS or llvm.is_unknown_instruction(complaints[line]))}


def calibrated(processor, wave):
    outcomes = [outcome for target in targets_of(processor) if target.wave == wave
                for outcome in (*compiled.run(target), *graphics.run(target),
                                *(o for _, o in assembly.run(target)))]
    return set().union(*(outcome.opcodes | {outcome.name} & set(lds_dma.LOADS)
                         for outcome in outcomes if not outcome.fault))


def uncalibrated_forms(target):
    """A form that the assembler rejects is dropped, so a misspelled one would go unnoticed."""
    passed = {case.form or spell(case.name, target.generation)
              for case, outcome in assembly.run(target) if not outcome.fault}
    wanted = [name for generations, names in FORMS.items() for name in names
              if target.generation in generations]
    if target.wave == 32:
        wanted += [name for name in sim.mnemonics(target.processor) if name.startswith("v_dual_")]
    return sorted(set(wanted) - passed)


def reported_name(name, processor):
    """A load to LDS keeps its row's name, so that a plain load cannot stand in for it."""
    if "_load_lds_" in name:
        return name
    return spell(name.removesuffix("_inreg"), GENERATIONS[processor])


def uncalibrated(processor):
    """An opcode must have run in each of the processor's wave sizes."""
    emitted, missing = listed(processor) - declared_absent(processor), set()
    for wave in {target.wave for target in targets_of(processor)}:
        missing |= {reported_name(name, processor) for name in emitted
                    if not re.fullmatch(OTHER_WAVE[wave], name)} - calibrated(processor, wave)
    return sorted(missing)
