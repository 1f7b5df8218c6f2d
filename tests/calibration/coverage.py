"""Which opcodes spv2gcn can emit for a processor, and which of them no calibration has run."""

import re
from pathlib import Path

from . import assembly, compiled, llvm
from .spelling import spell
from .targets import GENERATIONS, TARGETS

OPCODE_TABLE = Path(__file__).resolve().parents[2] / "isa/opcodes.def"

#: What each processor lacks. The assembler cannot tell a missing instruction from one that
#: `spelling` fails to rename, so absences are declared here, and a test has it confirm them.
BEFORE_GFX11 = ["s_delay_alu", "v_permlane64_b32"]
BEFORE_GFX10 = [*BEFORE_GFX11, r"s_\w+_saveexec_b32", "s_waitcnt_vscnt", "s_waitcnt_depctr",
                "s_clause", "buffer_gl[01]_inv", "v_permlanex?16_b32"]
ABSENT = {
    "gfx900": [*BEFORE_GFX10, "v_fmac_f32"],
    "gfx906": BEFORE_GFX10,
    "gfx1030": [*BEFORE_GFX11, "buffer_wbinvl1"],
    "gfx1100": ["buffer_wbinvl1"],
}


def targets_of(processor):
    return [target for target in TARGETS if target.processor == processor]


def listed(processor):
    """The table's names, and nothing else from it: the references must not share its faults."""
    names = re.findall(r"^OP\(([A-Z0-9_]+)", OPCODE_TABLE.read_text(), re.MULTILINE)
    # Before gfx11, spv2gcn reaches scratch through buffer instructions.
    unused = ("LABEL",) if GENERATIONS[processor] >= 11 else ("LABEL", "SCRATCH_")
    return {name.lower() for name in names if not name.startswith(unused)}


def declared_absent(processor):
    return {name for name in listed(processor) if re.fullmatch("|".join(ABSENT[processor]), name)}


def unknown_to_assembler(processor):
    spelled = {name: spell(name, GENERATIONS[processor]) for name in listed(processor)}
    complaints = llvm.rejections(targets_of(processor)[0], spelled.values())
    return {name for name, mnemonic in spelled.items()
            if llvm.is_unknown_instruction(complaints.get(mnemonic, ""))}


def calibrated(processor):
    outcomes = [outcome for target in targets_of(processor)
                for outcome in (*compiled.run(target), *(o for _, o in assembly.run(target)))]
    return set().union(*(outcome.opcodes for outcome in outcomes if not outcome.fault))


def uncalibrated(processor):
    emitted = listed(processor) - declared_absent(processor)
    return sorted({spell(name, GENERATIONS[processor]) for name in emitted} - calibrated(processor))
