"""Touching a register that a load has yet to write is reported, by each counter's own order."""

import pytest

from sim.snippets import GENERATIONS, GFX9, GFX10, GFX11, assemble, assert_bites

LOAD = "global_load_dword {}, v1, s[12:13]"
LOAD_V2, LOAD_V3 = LOAD.format("v2"), LOAD.format("v3")
STORE = "global_store_dword v1, v0, s[12:13]"
SCALAR_LOAD = "s_load_dword s20, s[12:13], 0"
FLAT_LOAD = "v_mov_b32 v4, s12; v_mov_b32 v5, s13; flat_load_dword v2, v[4:5]"
USE = "@v_mov_b32 v6, v2"

EVERYWHERE = {
    "load": (f"{LOAD_V2}; <s_waitcnt vmcnt(0)|>; {USE}", "reads v2, which global_load_"),
    "other counter": (f"{LOAD_V2}; s_waitcnt <vmcnt(0)|lgkmcnt(0)>; {USE}", "vmcnt(0)"),
    "loads are in order": (f"{LOAD_V2}; {LOAD_V3}; s_waitcnt vmcnt(<1|2>); {USE}", "vmcnt(1)"),
    "high count": (f"{LOAD_V2}; .rept 40; {LOAD_V3}; .endr; s_waitcnt vmcnt(<40|41>); {USE}",
                   "vmcnt(40)"),
    "overwritten": (f"{LOAD_V2}; <s_waitcnt vmcnt(0)|>; @v_mov_b32 v2, 0", "writes v2"),
    "last of four": ("buffer_load_dwordx4 v[4:7], v1, s[8:11], 0 offen; <s_waitcnt vmcnt(0)|>;"
                     "@v_mov_b32 v2, v7", "reads v7"),
    "as an address": (f"{LOAD_V2}; <s_waitcnt vmcnt(0)|>; @ds_read_b32 v3, v2", "reads v2"),
    "returning atomic": ("global_atomic_add v2, v1, v0, s[12:13] glc; <s_waitcnt vmcnt(0)|>;"
                         + USE, "vmcnt(0)"),
    "no lane is active": (f"s_mov_b64 exec, 0; {LOAD_V2}; <s_waitcnt vmcnt(0)|>; {USE}", "v2"),
    "round a loop": (f"s_mov_b32 s20, 1; 1: {USE}; {LOAD_V2}; <s_waitcnt vmcnt(0)|>;"
                     "s_sub_u32 s20, s20, 1; s_cbranch_scc0 1b", "reads v2"),
    "LDS is in order": ("ds_read_b32 v2, v1; ds_write_b32 v1, v0; s_waitcnt lgkmcnt(<1|2>);" + USE,
                        "lgkmcnt(1)"),
    "permute": (f"ds_bpermute_b32 v2, v1, v0; <s_waitcnt lgkmcnt(0)|>; {USE}", "lgkmcnt(0)"),
    "two paths to one register": (f"{LOAD_V2}; <s_waitcnt vmcnt(0)|>; @ds_read_b32 v2, v1",
                                  "writes v2"),
    "scalar loads are out of order": (
        f"{SCALAR_LOAD}; s_load_dword s21, s[12:13], 4; s_waitcnt lgkmcnt(<0|1>);"
        "@s_mov_b32 s22, s20", "reads s20"),
    "scalar load does not push LDS along": (
        f"ds_read_b32 v2, v1; {SCALAR_LOAD}; s_waitcnt lgkmcnt(<0|1>); {USE}", "lgkmcnt(0)"),
    "two scalar loads to one register": (
        f"{SCALAR_LOAD}; <s_waitcnt lgkmcnt(0)|>; @{SCALAR_LOAD}", "writes s20"),
    "a long run of scalar loads": (
        f"{SCALAR_LOAD}; .rept 70; s_dcache_inv; .endr; <s_waitcnt lgkmcnt(0)|>;"
        "@s_mov_b32 s22, s20", "has yet to write s20"),
    "branch on a loaded VCC": (
        "s_load_dwordx2 vcc, s[12:13], 0; <s_waitcnt lgkmcnt(0)|>; @s_cbranch_vccz 0", "vcc_lo"),
    "flat needs lgkmcnt": (f"{FLAT_LOAD}; s_waitcnt vmcnt(0) <lgkmcnt(0)|>; {USE}", "lgkmcnt(0)"),
    "flat needs vmcnt": (f"{FLAT_LOAD}; s_waitcnt <vmcnt(0)|> lgkmcnt(0); {USE}", "vmcnt(0)"),
}


@pytest.mark.parametrize("machine", GENERATIONS, ids=str)
@pytest.mark.parametrize("name", EVERYWHERE)
def test_missing_wait_is_reported(machine, name):
    template, message = EVERYWHERE[name]
    assert_bites(machine, template, "pending-load", message)


def test_gfx9_counts_stores_with_loads():
    assert_bites(GFX9, f"{LOAD_V2}; {STORE}; s_waitcnt vmcnt(<1|2>); {USE}",
                 "pending-load", "vmcnt(1)")


@pytest.mark.parametrize("machine", (GFX10, GFX11), ids=str)
def test_rdna_counts_stores_apart(machine):
    assert_bites(machine, f"{LOAD_V2}; {STORE}; s_waitcnt vmcnt(<0|1>); {USE}",
                 "pending-load", "vmcnt(0)")


def test_pending_flat_load_allows_only_a_wait_for_zero_on_gfx9():
    assert_bites(GFX9, f"{FLAT_LOAD}; {LOAD_V3}; s_waitcnt vmcnt(<0|1>) lgkmcnt(0); {USE}",
                 "pending-load", "vmcnt(0)")


@pytest.mark.parametrize("machine", GENERATIONS, ids=str)
def test_the_second_of_two_loads_to_a_register_wins_without_a_wait(machine):
    snippet = assemble(machine, f"""{LOAD_V2}; {LOAD_V2} offset:256; s_waitcnt vmcnt(0)
        global_store_dword v1, v2, s[12:13] offset:512""")
    assert {snippet.run([1] * 64 + [2] * 64, seed=seed)[0][128] for seed in range(50)} == {2}


@pytest.mark.parametrize("machine", GENERATIONS, ids=str)
def test_a_store_has_read_its_data_when_it_issues(machine):
    snippet = assemble(machine, f"{STORE}; v_mov_b32 v0, -1")
    assert {snippet.run(seed=seed)[0][5] for seed in range(50)} == {5}
