"""Garbage, the order of waves, the rules that differ between processors, and the statistics."""

import pytest

import sim
from sim.snippets import (GENERATIONS, GFX9, GFX10, GFX10_WAVE64, GFX11, GFX11_WAVE64, Target,
                          assemble)

each_generation = pytest.mark.parametrize("machine", GENERATIONS, ids=str)
OUTPUT = "s_waitcnt vmcnt(0) lgkmcnt(0); global_store_dword v1, v2, s[12:13]"
LOAD = "global_load_dword v2, v1, s[12:13]"


def result(machine, body, contents=(), **options):
    """Each lane's v2."""
    return assemble(machine, f"{body}; {OUTPUT}").run(contents, **options)[0][:machine.wave]


@pytest.mark.parametrize("machine, body", [
    (GFX9, ""), (GFX9, "v_mov_b32 v2, s30"), (GFX9, "ds_read_b32 v2, v1"),
    (GFX9, "buffer_load_dword v2, off, s[0:3], s16"), (GFX11, "scratch_load_b32 v2, off, off"),
], ids=["VGPR", "SGPR", "LDS", "scratch", "architected scratch"])
def test_initial_state_is_garbage_that_the_seed_decides(machine, body):
    snippet = assemble(machine, f"{body}; {OUTPUT}")
    values = [snippet.run(seed=seed)[0][0] for seed in (1, 2, 3, 1)]
    assert values[0] == values[3]
    assert len({0, *values}) == 4


@pytest.mark.parametrize("groups, waves", [(3, 1), (1, 3)])
def test_seeds_give_every_order_of_waves_and_each_repeats(groups, waves):
    snippet = assemble(GFX9, """v_readfirstlane_b32 s20, v0; s_lshr_b32 s20, s20, 6
        s_add_u32 s20, s20, s15; s_mov_b64 exec, 1; v_mov_b32 v3, 0; v_mov_b32 v4, 4
        global_atomic_add v2, v3, v4, s[12:13] glc; v_mov_b32 v5, s20; s_waitcnt vmcnt(0)
        global_store_dword v2, v5, s[12:13] offset:4""")
    first, again = ([snippet.run(groups=groups, waves=waves, seed=seed)[0][1:4]
                     for seed in range(100)] for _ in range(2))
    assert first == again
    assert len(set(first)) == 6


def test_more_workgroups_than_are_resident_all_run():
    snippet = assemble(GFX10, "v_mov_b32 v2, s15; global_atomic_add v1, v2, s[12:13]")
    dwords, statistics = snippet.run(groups=100, waves=2)
    assert dwords[:65] == (sum(range(100)),) * 64 + (0,)
    assert statistics.waves == 200


@pytest.mark.parametrize("machine, reach", [(GFX9, 64), (GFX10_WAVE64, 32), (GFX11_WAVE64, 32)],
                         ids=str)
def test_bpermute_stays_within_a_half_on_rdna(machine, reach):
    lanes = result(machine, "ds_bpermute_b32 v2, v1, v0 offset:4")
    assert lanes == tuple(lane - lane % reach + (lane + 1) % reach for lane in range(64))


@each_generation
@pytest.mark.parametrize("ieee, denormals, expected", [
    (0, 0, 0x40800000), (1, 0, 0x40000000), (0, 3, 0x40000000)])
def test_omod_works_only_without_ieee_mode_and_denormals(machine, ieee, denormals, expected):
    machine = machine.where(ieee_mode=ieee, float_denorm_mode_32=denormals)
    assert result(machine, "v_add_f32 v2, 1.0, 1.0 mul:2")[0] == expected


def test_div_fmas_rounds_a_denormal_quotient_once():
    """Before scaling, the sum is a tie between two denormals plus far less than 64 bits show."""
    assert result(GFX10, """s_mov_b32 vcc_lo, -1; v_mov_b32 v4, 0; v_mov_b32 v5, 0x01800000
        v_mov_b32 v6, 2; v_mov_b32 v7, 0x07f00000
        v_div_fmas_f64 v[2:3], v[4:5], 1.0, v[6:7]""")[0] == 1


def test_d16_load_destroys_the_other_half_only_with_sram_ecc():
    body = "v_mov_b32 v2, 0x12345678; global_load_short_d16 v2, v1, s[12:13]"
    assert result(Target("gfx906:sramecc-:xnack-"), body, [0xabcd])[0] == 0x1234abcd
    for name in ("gfx906:sramecc+:xnack-", "gfx906:xnack-"):
        upper, lower = divmod(result(Target(name), body, [0xabcd])[0], 0x10000)
        assert lower == 0xabcd and upper != 0x1234


@each_generation
def test_buffer_range_is_checked_dword_by_dword(machine):
    dwords, _ = assemble(machine, """s_mov_b32 s10, 24
        buffer_load_dwordx4 v[4:7], off, s[8:11], 4 offset:12; s_waitcnt vmcnt(0)
        v_mov_b32 v2, 0; global_store_dwordx4 v2, v[4:7], s[12:13] offset:32
        buffer_store_dwordx2 v[4:5], off, s[8:11], 0 offset:20""").run([*range(10, 18), 1, 1, 1, 1])
    assert dwords[4:12] == (14, 14, 16, 17, 14, 15, 0, 0)


def test_statistics_count_what_ran_and_not_what_was_skipped():
    _, statistics = assemble(GFX11, """s_mov_b32 s20, 2
        1: v_dual_mov_b32 v2, v0 :: v_dual_add_f32 v3, v1, v1; s_sub_u32 s20, s20, 1
        s_cbranch_scc0 1b; s_endpgm; v_sin_f32 v2, v0""").run(waves=2)
    assert statistics.instructions == 2 * (4 + 1 + 3 * 3 + 1)
    assert statistics.opcodes == {
        "s_load_b128", "s_load_b64", "v_lshlrev_b32", "s_waitcnt", "s_mov_b32", "v_dual_mov_b32",
        "v_dual_add_f32", "s_sub_u32", "s_cbranch_scc0", "s_endpgm"}
    assert statistics.opcodes < sim.mnemonics("gfx1100")


def test_mnemonics_follow_the_processor():
    assert "v_mad_mix_f32" in sim.mnemonics("gfx900") - sim.mnemonics("gfx906")
    assert "v_fma_mix_f32" in sim.mnemonics("gfx906") - sim.mnemonics("gfx900")


def cycles(machine, body, **options):
    return assemble(machine, body).run(**options)[1].cycles


@pytest.mark.parametrize("machine, body, expected", [
    (GFX9, "v_mov_b32 v2, v0; v_mov_b32 v3, v2", 8),
    (GFX10, "v_mov_b32 v2, v0; v_mov_b32 v3, v0", 2),
    (GFX10, "v_mov_b32 v2, v0; v_mov_b32 v3, v2", 6),
    (GFX10_WAVE64, "v_rcp_f32 v2, v0", 8),
    (GFX10, "s_branch 0", 17),
    (GFX10, f"{LOAD}; s_waitcnt vmcnt(0)", 325),
    (GFX10, f"{LOAD}; .rept 100; v_mov_b32 v3, v0; .endr; s_waitcnt vmcnt(0)", 325),
    (GFX10, f"{LOAD}; {LOAD}; s_waitcnt vmcnt(0)", 330),
    (GFX10, f"s_clause 1; {LOAD}; {LOAD}; s_waitcnt vmcnt(0)", 327),
    (GFX9, f"{LOAD}; {LOAD}; s_waitcnt vmcnt(0)", 332),
    (GFX11, "v_mov_b32 v2, v0; v_mov_b32 v3, v2", 10),
    (GFX11, "v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, 0", 1),
    (GFX11, "v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, 0; v_mov_b32 v4, v3", 10),
    (GFX11, "v_mov_b32 v2, v0; s_delay_alu instid0(VALU_DEP_1); v_mov_b32 v3, v2", 6),
    (GFX11, "s_delay_alu instskip(NEXT) | instid1(VALU_DEP_1); v_mov_b32 v2, v0;"
     "v_mov_b32 v3, v2", 6),
    (GFX10, f"{LOAD}; s_waitcnt vmcnt(0); {LOAD}; s_waitcnt vmcnt(0)", 650),
])
def test_cycles_follow_the_documented_model(machine, body, expected):
    assert cycles(machine, body) - cycles(machine, "") == expected


def test_waves_leave_a_barrier_at_the_cycle_of_the_last_whatever_the_seed():
    body = "v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0; s_cbranch_scc0 1f; {}; 1: s_barrier"
    slow = body.format(f"{LOAD}; s_waitcnt vmcnt(0)")
    assert {cycles(GFX10, slow, waves=2, seed=seed) for seed in range(3)} == {
        2 * cycles(GFX10, slow)}
