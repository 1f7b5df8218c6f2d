"""The limits of SDWA, DPP, VOP3P and VOPD, and tables in the code.

Where the assembler refuses the wrong instruction, it is given as words.
"""

import pytest

from sim.snippets import (GFX8, GFX9, GFX10, GFX11, GFX12, GFX1150, assemble, assemble_pair,
                          assert_bites)

SDWA_ADD = "v_add_f32_sdwa v2, v0, v1"
DPP_ADD = "v_add_f32_e64_dpp v2, v0, v1 row_mirror"
DPP_ADD_OF_S20 = "0xd5030002, 0x000028fa, 0xff014000"
DUAL_ADD = "v_dual_add_f32 v2, v0, v0 :: v_dual_add_f32 v3, v1, v1"
MIRROR = "0xff014000"


def short_id(value):
    return "" if "v_" in str(value) or "0x" in str(value) else str(value)


@pytest.mark.parametrize("machine, message, right, words", [
    (GFX8, "SDWA with omod, a scalar", SDWA_ADD, "0x020402f9, 0x06860614"),  # source 0 is s20
    (GFX8, "SDWA with omod, a scalar", SDWA_ADD, "0x020402f9, 0x06064600"),  # mul:2
    (GFX8, "a named scalar result", "v_cmp_eq_u32_sdwa vcc, v0, v1", "0x7d9402f9, 0x06069400"),
    (GFX8, "take SDWA", "v_mac_f32_sdwa v2, v0, v1", "0x2c0402f9, 0x06060500"),  # dst_sel:WORD_1
    (GFX9, "take SDWA", SDWA_ADD, "0x2c0402f9, 0x06060600"),  # v_mac_f32
    (GFX9, "take SDWA", SDWA_ADD, "0x7e0404f9, 0x00060600"),  # v_readfirstlane_b32
    (GFX9, "a literal", SDWA_ADD, "0x300402f9, 0x06060600, 0"),  # v_madak_f32
    (GFX9, "a 64-bit operand", SDWA_ADD, "0x7e042cf9, 0x00060600"),  # v_cvt_f64_u32
    (GFX9, "sext on a float", SDWA_ADD, "0x020402f9, 0x060e0600"),
    (GFX9, "this dst_unused", SDWA_ADD, "0x020402f9, 0x06061e00"),
    (GFX9, "this SDWA selector", SDWA_ADD, "0x020402f9, 0x07060600"),
    (GFX9, "2 scalar sources", "v_add_f32_sdwa v2, s20, s20", "0x020428f9, 0x86860615"),
    (GFX11, "operand 249", "v_add_f32 v2, v0, v1", "0x060402f9, 0x06060600"),
    (GFX9, "64-bit operands", "v_mov_b32_dpp v2, v0 row_mirror", f"0x7e042cfa, {MIRROR}"),
    (GFX11, "take DPP", DPP_ADD, f"0xd72c0002, 0x000202fa, {MIRROR}"),  # v_mul_lo_u32
    (GFX11, "take DPP", DPP_ADD, f"0xcc0f4002, 0x180202fa, {MIRROR}"),  # v_pk_add_f16
    (GFX11, "source 1 must be a VGPR", DPP_ADD, DPP_ADD_OF_S20),
    (GFX12, "v0 and v4 are in the same", DUAL_ADD, "0xc9080100, 0x02020304"),  # first sources
    (GFX12, "v0 and v4 are in the same", DUAL_ADD, "0xc9080100, 0x02020901"),  # second sources
    (GFX12, "v1 and v3 are in the same",  # v_dual_fmamk's addend and v_dual_fmac's result
     "v_dual_fmamk_f32 v2, v0, 3.5, v0 :: v_dual_fmac_f32 v3, v1, v1",
     "0xc8800300, 0x02020301, 0"),
    (GFX11, "3 scalar sources", "v_dual_fmaak_f32 v2, s20, v0, 3.5 :: v_dual_mov_b32 v3, s20",
     "0xc8500014, 0x02020015, 0"),
    (GFX11, "operand 250", DUAL_ADD, f"0xc90800fa, 0x02020301, {MIRROR}"),
], ids=short_id)
def test_illegal_encoding_is_reported(machine, message, right, words):
    assert_bites(machine, f"s_nop 1; @<{right}|.long {words}>", "illegal-operand", message)


@pytest.mark.parametrize("machine, instruction", [
    (GFX1150, f".long {DPP_ADD_OF_S20}"),
    (GFX12, "v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v4"),
    (GFX12, "v_dual_add_f32 v2, v0, v0 :: v_dual_add_f32 v3, v6, v6"),
    (GFX11, "v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2"),
    (GFX10, "s_mov_b32 vcc_lo, 0; s_cbranch_vccz 0"),
], ids=short_id)
def test_a_rule_holds_only_on_its_own_processors(machine, instruction):
    assert assemble(machine, instruction).run()[1].waves == 1


def test_halves_of_a_dot_products_dword_cannot_be_chosen():
    assert_bites(GFX10, "@.long 0xcc174002, <0x1c020300|0x14020300>", "unsupported", "op_sel_hi 1")


@pytest.mark.parametrize("machine, kind, message, template", [
    (GFX11, "hazard", "VOPD interlock: v0 and v6",
     "@v_dual_add_f32 v2, v0, v0 :: v_dual_add_f32 v3, v<5|6>, v1"),
    (GFX1150, "hazard", "VOPD interlock: v0 and v6",
     "@v_dual_add_f32 v2, v0, v0 :: v_dual_add_f32 v3, v1, v<5|6>"),
    (GFX12, "hazard", "VOPD overwrite: the first half writes v2",
     "@v_dual_mov_b32 v2, v3 :: v_dual_add_f32 v3, v0, v<1|2>"),
    (GFX11, "illegal-operand", "VCC and another SGPR",
     "@v_dual_cndmask_b32 v2, <v0|s20>, v0 :: v_dual_mov_b32 v3, v1"),
], ids=short_id)
def test_dual_rule_holds_for_all_but_llvm_22(machine, kind, message, template):
    assert_bites(machine, template, kind, message)
    assert assemble_pair(machine, template)[1].run(llvm22_rules=True)[1].waves == 1


@pytest.mark.parametrize("machine, kind, message, template", [
    (GFX11, "pending-load", "reads v5", "global_load_b32 v5, v1, s[12:13]; <s_waitcnt vmcnt(0)|>;"
     "@v_dual_mov_b32 v2, v0 :: v_dual_fmac_f32 v5, v1, v1"),
    (GFX11, "register-count", "uses v17", "@v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v<15|17>, v1"),
    (GFX11, "hazard", "VALU trans use", f"v_rcp_f32 v6, v0; .rept <6|5>; {DUAL_ADD}; .endr;"
     "@v_mov_b32 v7, v6"),
    (GFX12, "hazard", "sa_sdst(0)", "v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, s20;"
     "s_mov_b32 s21, 0; <s_wait_alu 0xfffe|>; @s_mov_b32 s22, s21"),
], ids=short_id)
def test_a_pair_is_one_instruction_with_the_registers_of_both(machine, kind, message, template):
    assert_bites(machine, template, kind, message)


@pytest.mark.parametrize("machine, reader", [(GFX8, "s_cbranch_vccnz 0"),
                                             (GFX9, "s_mov_b32 s20, src_vccz")], ids=str)
def test_gcn_updates_vccz_only_for_a_write_of_all_of_vcc(machine, reader):
    assert_bites(machine, "s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 0; <s_mov_b64 vcc, vcc|s_nop 7>;"
                 f"@{reader}", "hazard", "stale VCCZ")


#: The table is far enough from the entry for its address to need a carry.
TABLE = """s_getpc_b64 s[20:21]; 1: s_add_u32 s20, s20, 2f-1b; {carry}; v_mov_b32 v2, 0; {access}
    s_endpgm; .fill 64, 4, 0; 2: .long 7"""
CARRY = "s_addc_u32 s21, s21, 0"


@pytest.mark.parametrize("kind, message, carry, access", [
    ("read-only", "writes to the code", CARRY, "@global_<load|store>_dword v2, v2, s[20:21]"),
    ("read-only", "writes to the code", CARRY, "s_mov_b64 s[8:9], s[20:21];"
     "@buffer_<load_dword|atomic_add> v2, off, s[8:11], 0"),
    ("global-bounds", "from the code", CARRY, "@s_load_dword s22, s[20:21], <4|0x400>"),
    ("global-bounds", "from the code", CARRY,
     "@global_load_dword v2, v2, s[20:21] offset:<0|-1024>"),
    ("global-bounds", "outside every buffer", f"<{CARRY}|>", "@s_load_dword s22, s[20:21], 0"),
], ids=["store", "atomic", "past the end", "before the start", "lost carry"])
def test_a_table_in_the_code_can_only_be_read(kind, message, carry, access):
    assert_bites(GFX9, TABLE.format(carry=carry, access=access), kind, message)
