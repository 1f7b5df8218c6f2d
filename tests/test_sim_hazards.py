"""Each hazard and clause rule: the code runs with its remedy, and is reported with one too weak."""

from dataclasses import replace

import pytest

from sim import SimError
from sim.snippets import (GFX9, GFX9_XNACK, GFX10, GFX10_WAVE64, GFX11, GFX11_WAVE64, Target,
                          assemble, assemble_pair, assert_bites)

DPP = "v_mov_b32_dpp v3, v2 row_shr:1"
MODE = "hwreg(HW_REG_MODE, 0, 2)"
VA_VDST = "s_waitcnt_depctr 0x0fff"
VA_SDST = "s_waitcnt_depctr 0xf1ff"
VA_VCC = "s_waitcnt_depctr 0xfffd"
SA_SDST = "s_waitcnt_depctr 0xfffe"
FILLER = "v_mov_b32 v9, 0;"
RELEASE = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
FLAT_SCRATCH = "s_add_u32 flat_scratch_lo, s6, s16; s_addc_u32 flat_scratch_hi, s7, 0"
FLAT_SCRATCH_GFX10 = ("s_add_u32 s6, s6, s16; s_addc_u32 s7, s7, 0;"
                      "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6;"
                      "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7")

WAIT_STATES = [
    ("VALU-written SGPR read by VMEM", "v_readfirstlane_b32 s20, v0; s_nop <4|3>;"
     "@buffer_load_dword v2, off, s[8:11], s20"),
    ("VALU-written lane select",
     "v_readfirstlane_b32 s20, v0; s_nop <3|2>; @v_readlane_b32 s21, v1, s20"),
    ("VALU-written lane select",
     "v_cmp_eq_u32 vcc, 0, v0; s_nop <3|2>; @v_writelane_b32 v2, 0, vcc_lo"),
    ("VALU-written VCC read by v_div_fmas",
     "v_cmp_eq_u32 vcc, 0, v0; s_nop <3|2>; @v_div_fmas_f32 v2, v2, v2, v2"),
    ("VALU-written VGPR read by DPP", f"v_mov_b32 v2, v0; s_nop <1|0>; @{DPP}"),
    ("VALU-written VGPR read by DPP", f"v_mov_b32 v2, v0; <s_nop 0|>; s_branch 1f; 1: @{DPP}"),
    ("VALU-written EXEC before DPP", f"v_cmpx_eq_u32 vcc, v0, v0; s_nop <4|3>; @{DPP}"),
    ("s_setreg", f"s_setreg_imm32_b32 {MODE}, 0; s_nop <1|0>; @s_getreg_b32 s20, {MODE}"),
    ("s_setreg", f"s_setreg_imm32_b32 {MODE}, 0; s_nop <1|0>; @s_setreg_imm32_b32 {MODE}, 1"),
    ("wide store's data overwritten",
     "global_store_dwordx3 v1, v[4:6], s[12:13]; <s_nop 0|>; @v_mov_b32 v6, 0"),
    ("wide store's data overwritten", "s_mov_b32 s20, 0;"
     "buffer_store_dwordx4 v[4:7], off, s[8:11], <s20|0>; @v_mov_b32 v4, 0"),
    ("SALU-written M0", "s_mov_b32 m0, 0; <s_nop 0|>; @s_movrels_b32 s20, s21"),
    ("SALU-written M0", "s_mov_b32 m0, 0; <s_nop 0|>; @ds_write_addtid_b32 v0"),
    ("VCCZ or EXECZ as data", "v_cmp_eq_u32 vcc, 0, v0; s_nop <4|3>; @v_mov_b32 v2, src_vccz"),
]


def forwarding(between_writes, before_reader, remedy=""):
    return (f"v_mov_b32 v2, 0; {between_writes}; s_mov_b64 exec, -1; v_mov_b32 v3, 0;"
            f"{before_reader}; {remedy}; @v_add_f32 v4, v2, v3")


GFX11_WAVE64_HAZARDS = [
    ("partial forwarding", forwarding("", "", f"<{VA_VDST}|>")),
    ("partial forwarding", forwarding(f"{FILLER * 2} <{FILLER}|>", FILLER * 4)),
    ("partial forwarding", forwarding(FILLER * 2, f"{FILLER * 4} <{FILLER}|>")),
    ("sa_sdst(0)", "v_cndmask_b32 v2, 0, 1, s[20:21]; s_mov_b32 s21, 0;"
     f"<{SA_SDST}|{VA_SDST}>; @s_mov_b32 s22, s21"),
    ("sa_sdst(0)", "v_div_fmas_f32 v2, v2, v2, v2; v_mov_b32 v3, s22; s_mov_b64 vcc, 0;"
     f"<{SA_SDST}|>; @v_mov_b32 v2, vcc_lo"),
    ("va_sdst(0)", "v_add_co_ci_u32 v2, vcc, 0, 1, s[20:21]; v_cmp_eq_u32 s[20:21], 0, v0;"
     f"<{VA_SDST}|{VA_VCC}>; @v_cndmask_b32 v2, 0, 1, s[20:21]"),
    ("va_vcc(0)", "v_cndmask_b32 v2, 0, v0, vcc; v_cmp_eq_u32 vcc, 0, v0;"
     f"<{VA_VCC}|{VA_SDST}>; @v_cndmask_b32 v2, 0, v0, vcc"),
]

TRANS, TRANS_USE = "v_rcp_f32 v2, v0", "@v_mov_b32 v3, v2"
RDNA_HAZARDS = [
    (GFX10, "float atomic before s_denorm_mode",
     "global_atomic_fmin v1, v0, s[12:13]; s_nop <2|1>; @s_denorm_mode 0"),
    (GFX10, "float atomic before s_denorm_mode",
     f"global_atomic_fmin v1, v0, s[12:13]; <{FILLER}|s_nop 0>; @s_denorm_mode 0"),
    (GFX10, "dlc on a store", "@global_store_dword v1, v0, s[12:13] <|dlc>"),
    (GFX11, "VALU trans use", f"{TRANS}; <{VA_VDST}|s_waitcnt_depctr 0x1fff>; {TRANS_USE}"),
    (GFX11, "VALU trans use", f"{TRANS}; {FILLER * 5} <{FILLER}|s_nop 7>; {TRANS_USE}"),
    (GFX11, "VALU trans use", f"{TRANS}; v_exp_f32 v4, v0; <v_exp_f32 v5, v0|>; {TRANS_USE}"),
    (GFX11, "VALU trans use", f"{TRANS}; <global_load_dword v4, v1, s[12:13]|>; {TRANS_USE}"),
    (GFX11, "VALU trans use",
     f"{TRANS}; <{VA_VDST}|>; @v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v5, v2"),
    (GFX11, "VCMPX and permlane",
     "v_cmpx_eq_u32 v0, v0; <v_mov_b32 v0, v0|v_nop>; @v_permlanex16_b32 v2, v0, 0, 0"),
    (GFX11_WAVE64, "VCMPX and permlane",
     "v_cmpx_eq_u32 v0, v0; <v_mov_b32 v0, v0|s_nop 7>; @v_permlane64_b32 v2, v0"),
    (GFX11, "64-bit multiply-add",  # the assembler refuses the second: v[2:3], null, v3, v0, 0
     "@<v_mad_u64_u32 v[4:5], null, v3, v0, 0|.long 0xd6fe7c02, 0x02020103>"),
    (GFX11, "64-bit multiply-add",  # v[4:5], null, v0, v0, v[4:5]
     "@<v_mad_u64_u32 v[4:5], null, v0, v0, v[2:3]|.long 0xd6fe7c04, 0x04120100>"),
    (GFX11, "it needs s_nop in front", f"<s_nop 0|>; @{RELEASE}"),
    (GFX11, "a scratch store is pending",
     f"scratch_store_b32 off, v0, off; <s_waitcnt_vscnt null, 0|>; s_nop 0; @{RELEASE}"),
    (GFX11, "has given its VGPRs away", f"s_nop 0; {RELEASE}; @<s_nop 0|{FILLER}>"),
    (GFX11, "scratch carry",
     "v_mov_b32 v2, 2; s_mov_b32 s20, <1|2>; @scratch_store_b8 v2, v0, s20"),
    (GFX9, "negative scratch offset",
     f"{FLAT_SCRATCH}; s_mov_b32 s20, 8; @scratch_store_dword off, v0, s20 offset:<4|-4>"),
    (GFX10, "negative scratch offset",
     f"{FLAT_SCRATCH_GFX10}; v_mov_b32 v2, 8; @scratch_store_byte v2, v0, off offset:<-4|-3>"),
]


@pytest.mark.parametrize("machine, message, template", [
    *((GFX9, *case) for case in WAIT_STATES),
    *((GFX11_WAVE64, *case) for case in GFX11_WAVE64_HAZARDS),
    *RDNA_HAZARDS], ids=lambda value: "" if "@" in str(value) else str(value))
def test_hazard_is_reported(machine, message, template):
    assert_bites(machine, template, "hazard", message)


@pytest.mark.parametrize("machine, template", [
    (GFX10_WAVE64, WAIT_STATES[0][1]), (GFX10_WAVE64, WAIT_STATES[4][1]),
    (GFX10_WAVE64, forwarding("", "")), (GFX11, forwarding("", "")),
    (GFX10, f"{TRANS}; {TRANS_USE}"),
    (GFX11, "v_cndmask_b32 v2, 0, 1, s20; s_mov_b32 s20, 0; s_mov_b32 s22, s20"),
    (GFX9, "global_load_dword v2, v1, s[12:13]; global_load_dword v1, v1, s[12:13]"),
    (GFX9_XNACK, "global_load_dword v1, v1, s[12:13]"),
], ids=lambda value: str(value) if isinstance(value, Target) else "")
def test_code_outside_a_rule_needs_no_remedy(machine, template):
    assert assemble_pair(machine, template)[1].run()[1].waves == 1


def test_multiply_add_onto_its_high_addend_spoils_the_high_result_on_gfx11():
    """The words are v_mad_u64_u32 v[4:5], null, v0, v0, v[3:4], which LLVM's assembler refuses."""
    snippet = assemble(GFX11, """s_mov_b64 exec, 8; v_mov_b32 v3, 1; v_mov_b32 v4, 0
        .long 0xd6fe7c04, 0x040e0100; global_store_b64 v1, v[4:5], s[12:13]""")
    lows, highs = zip(*(snippet.run(seed=seed)[0][3:5] for seed in range(3)))
    assert set(lows) == {10}
    assert len({0, *highs}) == 4


def test_wave32_on_gfx1100_needs_sixteen_initial_sgprs():
    assemble(Target("gfx1101", 32).where(user_sgpr_count=14), "").run()
    assemble(GFX11_WAVE64.where(user_sgpr_count=14), "").run()
    with pytest.raises(SimError, match="hazard: user SGPR init: .* has 15"):
        assemble(GFX11.where(user_sgpr_count=14), "").run()


@pytest.mark.parametrize("machine, dwords", [(GFX10, 48), (GFX11, 96)], ids=str)
def test_code_needs_padding_for_the_prefetcher(machine, dwords):
    assemble(replace(machine, padding_dwords=dwords), "").run()
    with pytest.raises(SimError, match="hazard: s_endpgm .* prefetch"):
        assemble(replace(machine, padding_dwords=dwords - 1), "").run()


LOAD = "global_load_dword v2, v1, s[12:13]"
STORE = "global_store_dword v1, v0, s[12:13]"


@pytest.mark.parametrize("machine", (GFX9_XNACK, Target("gfx900")), ids=str)
@pytest.mark.parametrize("message, template", [
    ("reads and writes v1", f"{LOAD}; <s_nop 0|>; @global_load_dword v1, v1, s[12:13]"),
    ("reads and writes v3", "v_mov_b32 v3, v1; global_load_dword v3, v3, s[12:13];"
     f"<{FILLER}|>; @{LOAD}"),
    ("reads and writes s12",
     "s_load_dword s20, s[12:13], 0; <s_nop 0|>; @s_load_dwordx2 s[12:13], s[4:5], 0"),
    ("a store joins", f"{STORE}; {LOAD}; <s_nop 0|>; @{STORE}"),
], ids=lambda value: "" if "@" in value else value)
def test_group_that_xnack_cannot_replay_is_reported(machine, message, template):
    assert_bites(machine, template, "xnack-clause", message)


@pytest.mark.parametrize("machine, message, template", [
    (GFX10, "the limit is 63", f"@s_clause <62|63>; .rept 64; {LOAD}; .endr"),
    (GFX11, "the limit is 32", f"@s_clause <31|32>; .rept 33; {LOAD}; .endr"),
    (GFX10, "cannot be inside", f"s_clause 2; {LOAD}; @<s_nop 0|s_waitcnt vmcnt(0)>; {LOAD}"),
    (GFX11, "cannot be inside", f"s_clause <1|2>; {LOAD}; {LOAD}; @s_mov_b32 s20, 0"),
    (GFX10, "another kind", f"s_clause 1; {LOAD}; @<{STORE}|s_load_dword s20, s[12:13], 0>"),
    (GFX11, "another kind",
     f"s_clause 1; {LOAD}; @<buffer_load_dword v3, off, s[8:11], 0|{STORE}>"),
    (GFX11, "another kind", f"s_clause 1; {STORE}; @<{STORE}|global_atomic_add v1, v0, s[12:13]>"),
], ids=lambda value: "" if "@" in str(value) else str(value))
def test_bad_hard_clause_is_reported(machine, message, template):
    assert_bites(machine, template, "hard-clause", message)


MASKED = "v_cndmask_b32 v2, v0, v1, s[20:21]"


@pytest.mark.parametrize("machine, kind, template", [
    (GFX10, "pending-load",
     f"s_mov_b32 exec_lo, 1; {LOAD}; s_mov_b32 exec_lo, <2|3>; @v_mov_b32 v2, 0"),
    (GFX9, "hazard", "v_mov_b32 v2, 0; @v_add_f32 v3, <v0, v2|v2, v0> quad_perm:[0,0,0,0]"),
    (GFX11_WAVE64, "hazard",
     f"{MASKED}; v_mov_b32 v3, <s22|v0>; s_mov_b32 s20, 0; @s_mov_b32 s23, s20"),
    (GFX11_WAVE64, "hazard",
     f"{MASKED}; <v_readfirstlane_b32 s20, v0|s_mov_b32 s20, 0>; @s_mov_b32 s23, s20"),
], ids=["other lanes", "DPP's second source", "forgotten mask", "VALU writes a mask"])
def test_mesa_rules_allow_only_what_aco_relies_on(machine, kind, template):
    assert_bites(machine, template, kind, "", mesa_rules=True)
    with pytest.raises(SimError, match=kind):
        assemble_pair(machine, template)[0].run()
