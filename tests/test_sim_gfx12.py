"""What sets gfx12 apart: its counters, barriers, SGPR hazards, launch state and scalar units."""

import struct

import pytest

from sim import Device, SimError
from sim.snippets import GFX12, GFX12_WAVE64, assemble, assemble_pair, assert_bites

LOAD, STORE = "global_load_b32 v{}, v1, s[12:13]", "global_store_b32 v1, v{}, s[12:13]"
SAMPLE = "image_sample_lz v{}, [v0, v1], s[20:27], s[28:31] dmask:1 dim:SQ_RSRC_IMG_2D"
NULL_IMAGE = "s_mov_b64 s[20:21], 0; s_mov_b32 s22, 0"
USE = "@v_mov_b32 v6, v2"
SIGNAL, WAIT = "s_barrier_signal -1", "s_barrier_wait -1"
SA_SDST, VA_SDST, VA_VCC = "s_wait_alu 0xfffe", "s_wait_alu 0xf1ff", "s_wait_alu 0xfffd"
SALU_WRITE = "v_mov_b32 v2, s20; s_mov_b32 s21, 0"
VALU_WRITE = "v_mov_b32 v2, s20; v_readfirstlane_b32 s21, v0"


@pytest.mark.parametrize("message, template", [
    ("loadcnt(1)", f"{LOAD.format(2)}; {LOAD.format(3)}; s_wait_loadcnt <1|2>; {USE}"),
    ("loadcnt(1)", f"{LOAD.format(2)}; global_inv scope:SCOPE_SE; s_wait_loadcnt <1|2>; {USE}"),
    ("loadcnt(0)", f"{LOAD.format(2)}; {SAMPLE.format(3)}; s_wait_loadcnt <0|1>; {USE}"),
    ("loadcnt(0)", f"{LOAD.format(2)}; s_wait_<load|store>cnt_dscnt 0; {USE}"),
    ("samplecnt(0)", f"{SAMPLE.format(2)}; s_wait_<sample|load>cnt 0; {USE}"),
    ("dscnt(0)", f"ds_load_b32 v2, v1; s_wait_loadcnt_dscnt <0x100|0x1>; {USE}"),
    ("kmcnt(0)", "s_load_u8 s24, s[12:13], 1; s_wait_<km|ds>cnt 0; @s_mov_b32 s25, s24"),
    ("kmcnt(0)", "s_sendmsg_rtn_b64 s[24:25], sendmsg(MSG_RTN_GET_REALTIME); s_wait_kmcnt <0|1>;"
     "@s_mov_b32 s26, s25"),
    ("writes v2", f"{LOAD.format(2)}; <s_wait_loadcnt 0|>; @{LOAD.format(2)}"),
])
def test_each_counter_covers_its_own_results(message, template):
    assert_bites(GFX12, f"{NULL_IMAGE}; {template}", "pending-load", message)


@pytest.mark.parametrize("machine, message, template", [
    (GFX12, "sa_sdst(0)", f"{SALU_WRITE}; <{SA_SDST}|{VA_SDST}>; @s_mov_b32 s22, s21"),
    (GFX12_WAVE64, "sa_sdst(0)", f"{SALU_WRITE}; <{SA_SDST}|s_nop 7>; @v_mov_b32 v3, s21"),
    (GFX12, "sa_sdst(0)", f"{SALU_WRITE}; {SA_SDST}; s_mov_b32 s<22|21>, 1; @v_mov_b32 v3, s21"),
    (GFX12, "sa_sdst(0)",
     f"{SALU_WRITE}; <s_load_b32 s24, s[12:13], 0|{LOAD.format(4)}>; @v_mov_b32 v3, s21"),
    (GFX12, "sa_sdst(0)",
     f"v_mov_b32 v2, vcc_lo; s_mov_b32 vcc_lo, 0; <{SA_SDST}|>; @s_cbranch_vccnz 0"),
    (GFX12, "va_sdst(0)", f"{VALU_WRITE}; <{VA_SDST}|{VA_VCC}>; @v_mov_b32 v3, s21"),
    (GFX12, "va_sdst(0)", f"{VALU_WRITE}; s_mov_b32 s22, <s21|0>; @v_mov_b32 v3, s21"),
    (GFX12, "va_vcc(0)", "v_cndmask_b32 v2, 0, v0, vcc_lo; v_cmp_eq_u32 vcc_lo, 0, v0;"
     f"<{VA_VCC}|{VA_SDST}>; @v_cndmask_b32 v2, 0, v0, vcc_lo"),
    (GFX12, "VCMPX and permlane",
     "v_cmpx_eq_u32 v0, v0; <v_mov_b32 v0, v0|v_nop>; @v_permlanex16_b32 v2, v0, 0, 0"),
], ids=str)
def test_hazard_is_reported(machine, message, template):
    assert_bites(machine, template, "hazard", message)


def test_parameter_load_waits_for_a_store_that_reads_its_register():
    assert_bites(GFX12, f"s_mov_b32 m0, 0; {STORE.format(2)};"
                 "@ds_param_load v2, attr0.x wait_va_vdst:0 wait_vm_vsrc:<0|1>", "hazard",
                 "LDS direct after VMEM", as_stage=True, parameters=[0] * 12, attributes=1)


def test_attribute_ring_takes_device_scope():
    assert_bites(GFX12, "s_or_b32 s9, s9, 0xc0100000; s_mov_b32 s11, 0x0043ffac;"
                 "@buffer_store_b128 v[4:7], v0, s[8:11], null idxen scope:SCOPE_<DEV|SE>",
                 "hazard", "attribute ring")


@pytest.mark.parametrize("message, template", [
    ("has not signalled", f"<{SIGNAL}|>; @{WAIT}"),
    ("has not waited", f"{SIGNAL}; <{WAIT}|>; @{SIGNAL}; {WAIT}"),
    ("has not waited", f"{SIGNAL}; <{WAIT}|>; @s_endpgm"),
])
def test_barrier_halves_must_alternate(message, template):
    assert_bites(GFX12, template, "barrier", message, waves=2)


@pytest.mark.parametrize("before, after, agree", [(WAIT, "", True), ("", WAIT, False)])
def test_only_the_wait_holds_a_wave_back(before, after, agree):
    snippet = assemble(GFX12, f"""ds_store_b32 v1, v0; v_xor_b32 v2, 128, v1; s_wait_dscnt 0
        {SIGNAL}; {before}; ds_load_b32 v3, v2; s_wait_dscnt 0; {after}; {STORE.format(3)}""")
    swapped = tuple(lane ^ 32 for lane in range(64))
    assert all(snippet.run(waves=2, seed=seed)[0][:64] == swapped for seed in range(50)) == agree


def test_program_counter_needs_its_sign_before_it_addresses_data():
    assert_bites(GFX12, "s_getpc_b64 s[20:21]; <s_sext_i32_i16 s21, s21|>;"
                 "@s_load_b32 s22, s[20:21], 0", "global-bounds", "outside every buffer")


def test_workgroup_and_wave_numbers_are_in_ttmps():
    machine = GFX12.where(system_sgpr_workgroup_id_y=1, system_sgpr_workgroup_id_z=1)
    snippet = assemble(machine, """s_bfe_u32 s20, ttmp8, 0x50019; v_mov_b32 v2, ttmp9
        v_mov_b32 v3, ttmp7; v_mov_b32 v4, s20; v_mov_b32 v5, 0
        global_atomic_max_u32 v5, v2, s[12:13]; global_atomic_max_u32 v5, v3, s[12:13] offset:4
        global_atomic_max_u32 v5, v4, s[12:13] offset:8""")
    device = Device()
    out = device.allocate(12)
    device.dispatch(snippet.kernel, struct.pack("<Q", out.address), (2, 3, 4), [160])
    assert struct.unpack("<3I", out.read()) == (1, 2 | 3 << 16, 4)


@pytest.mark.parametrize("body, expected", [
    ("s_load_i8 s20, s[12:13], 3", 0xffffff84),
    ("s_load_u16 s20, s[12:13], 2", 0x8483),
    ("s_mov_b32 s10, 3; s_buffer_load_u8 s20, s[8:11], 2", 0x83),
    ("s_mov_b32 s10, 3; s_buffer_load_u16 s20, s[8:11], 2", 0),
    ("s_mov_b32 s23, 7; s_load_b96 s[20:22], s[12:13], 0; s_wait_kmcnt 0;"
     "s_add_co_u32 s20, s22, s23", 10),
    ("s_mov_b32 s21, 2.0; s_fmamk_f32 s20, s21, 0x40400000, 1.0", 0x40e00000),
    ("s_mov_b32 s21, 0x7f800001; s_min_num_f32 s20, s21, 1.0", 0x3f800000),
    ("s_mov_b32 s21, 0x7f800001; s_minimum_f32 s20, s21, 1.0", 0x7fc00001),
    ("s_mov_b32 exec_lo, 0; v_s_rcp_f32 s20, 4.0; s_mov_b32 exec_lo, 1", 0x3e800000),
])
def test_scalar_result(body, expected):
    snippet = assemble(GFX12, f"{body}; s_wait_kmcnt 0; v_mov_b32 v2, s20; {STORE.format(2)}"
                       " offset:512")
    assert snippet.run([0x84838281, 2, 3])[0][128] == expected


@pytest.mark.parametrize("encoding", [
    0x7e023983,  # v_mov_b16 v1.l, v3.h
    0x7e02cd83,  # v_swap_b16 v1.l, v3.h
])
def test_instruction_that_only_names_halves(encoding):
    snippet = assemble(GFX12, f"""v_mov_b32 v2, v1; v_mov_b32 v1, 0x11112222
        v_mov_b32 v3, 0x33334444; .long {encoding}; global_store_b32 v2, v1, s[12:13]""")
    assert snippet.run()[0][0] == 0x11113333


@pytest.mark.parametrize("lifetime, reader", [(10, "s_mov_b32 s22"), (11, "v_mov_b32 v3")])
def test_a_salu_write_expires_under_mesa_rules_alone(lifetime, reader):
    template = (f"{SALU_WRITE}; .rept <{lifetime}|{lifetime - 1}>; s_mov_b32 s23, 0; .endr;"
                f"@{reader}, s21")
    assert_bites(GFX12, template, "hazard", "sa_sdst(0)", mesa_rules=True)
    with pytest.raises(SimError, match="sa_sdst"):
        assemble_pair(GFX12, template)[0].run()


@pytest.mark.parametrize("template", [
    "<|v_mov_b32 v2, s20>; v_s_rcp_f32 s20, s20; @v_mov_b32 v3, s20",
    f"{VALU_WRITE}; s_mov_b32 <s22|m0>, 0; @v_mov_b32 v3, s21",
], ids=["the writer's own read", "a SALU write between"])
def test_mesa_rules_alone_excuse_a_valu_write(template):
    assert_bites(GFX12, template, "hazard", "va_sdst(0)", mesa_rules=True)
    with pytest.raises(SimError, match="va_sdst"):
        assemble_pair(GFX12, template)[0].run()
