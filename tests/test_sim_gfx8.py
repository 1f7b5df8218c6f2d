"""What sets gfx803 apart from gfx9."""

import struct

import pytest

from sim.snippets import GFX8, GFX9, assemble, assert_bites

ADDRESS = "v_mov_b32 v4, s12; v_mov_b32 v5, s13"
STORE_V2 = "s_waitcnt vmcnt(0); buffer_store_dword v2, off, s[8:11], 0 offset:512"
RECORDS = "s_mov_b32 s20, s8; s_or_b32 s21, s9, 4 << 16; s_mov_b32 s22, 8; s_mov_b32 s23, s11"


@pytest.mark.parametrize("kind, message, template", [
    ("lds-bounds", "M0 is 0", "<s_mov_b32 m0, -1|>; @ds_write_b32 v1, v0"),
    ("lds-bounds", "lane 63", "s_mov_b32 m0, <256|255>; @ds_read_b32 v2, v1"),
    ("misaligned", "8 bytes of LDS at 4",
     "s_mov_b32 m0, -1; v_mov_b32 v2, <8|4>; @ds_read_b64 v[2:3], v2"),
    ("pending-load", "vmcnt(1)", f"{ADDRESS}; flat_load_dword v2, v[4:5];"
     "flat_load_dword v3, v[4:5]; s_waitcnt vmcnt(<1|2>); @v_mov_b32 v6, v2"),
    ("pending-load", "lgkmcnt(0)", f"{ADDRESS}; s_mov_b32 m0, -1; ds_read_b32 v2, v1;"
     "flat_load_dword v3, v[4:5]; s_waitcnt lgkmcnt(<0|1>); @v_mov_b32 v6, v2"),
    ("pending-load", "vmcnt(15)", f"{ADDRESS}; flat_load_dword v2, v[4:5]; .rept 15;"
     "flat_store_dword v[4:5], v0; .endr; s_waitcnt vmcnt(<14|15>); @v_mov_b32 v6, v2"),
    ("pending-load", "writes v2", f"{ADDRESS}; flat_load_dword v2, v[4:5];"
     "@<buffer_load_dword v2, off, s[8:11], 0|flat_load_dword v2, v[4:5]>"),
    ("illegal-operand", "no segment, offset",  # gfx9's flat_load_dword v2, v[4:5] offset:4
     f"{ADDRESS}; @.long <0xdc500000|0xdc500004>, 0x02000004"),
    ("illegal-operand", "one offset",  # gfx9's s_load_dword s20, s[12:13], s0 offset:0
     "@.long <0xc0020506|0xc0024506>, 0"),
])
def test_fault_is_reported(kind, message, template):
    assert_bites(GFX8, template, kind, message)


def single(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


@pytest.mark.parametrize("body, on_gfx8, on_gfx9", [
    ("v_sin_f32 v2, 300.25", 0, single(1)),
    ("v_cos_f32 v2, 300.5", single(1), single(-1)),
    ("v_mov_b32 v2, 1; v_max_f32 v2, v2, v2", 1, 0),
    ("v_mov_b32 v2, -1; v_fma_f16 v2, 1.0, 1.0, 1.0", 0x4000, 0xffff4000),
    (f"{RECORDS}; v_mov_b32 v3, 2; buffer_load_dword v2, v3, s[20:23], 0 idxen", 0, 7),
    ("tbuffer_load_format_xyzw v[4:7], off, s[8:11], 0"
     " format:[BUF_DATA_FORMAT_2_10_10_10,BUF_NUM_FORMAT_SINT]; s_waitcnt vmcnt(0);"
     "v_mov_b32 v2, v7", 3, 0xffffffff),
])
def test_result_differs_from_gfx9s(body, on_gfx8, on_gfx9):
    results = [assemble(machine, f"{body}; {STORE_V2}").run([3 << 30, 0, 7])[0][128]
               for machine in (GFX8, GFX9)]
    assert results == [on_gfx8, on_gfx9]


def test_a_minimum_takes_omod_though_it_keeps_denormals():
    snippet = assemble(GFX8.where(ieee_mode=0), f"v_min_f32 v2, 1.0, 2.0 mul:4; {STORE_V2}")
    assert snippet.run()[0][128] == single(4)
