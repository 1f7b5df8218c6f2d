"""Formatted and swizzled buffers, LDS DMA, XNACK's replay, and the scope of a whole-line store."""

import struct

import pytest

from sim import SimError
from sim.snippets import (GENERATIONS, GFX9, GFX9_XNACK, GFX10, GFX11, assemble, assemble_pair,
                          assert_bites)

each_generation = pytest.mark.parametrize("machine", GENERATIONS, ids=str)
with_dma = pytest.mark.parametrize("machine", (GFX9, GFX10), ids=str)
LD, DS = "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)"
M0 = "s_mov_b32 m0, 16; s_nop 0"
DMA = "buffer_load_dword v1, s[8:11], 0 offen lds"


def bits(*values):
    return tuple(struct.unpack("<I", struct.pack("<f", value))[0] if isinstance(value, float)
                 else value & 0xffffffff for value in values)


def typed(machine, name):
    """LLVM's assembler supplies the format's number."""
    layout, number = name.rsplit("_", 1)
    if machine.generation == 9:
        return f"format:[BUF_DATA_FORMAT_{layout},BUF_NUM_FORMAT_{number}]"
    return f"format:[BUF_FMT_{name}]"


ELEMENTS = {
    "8_8_8_8_UNORM": ([0xff803300], (0.0, 0.2, 128 / 255, 1.0)),
    "8_8_SNORM": ([0x7f81], (-1.0, 1.0, 0.0, 0.0)),
    "16_16_SSCALED": ([0x0003fffe], (-2.0, 3.0, 0.0, 0.0)),
    "16_16_16_16_FLOAT": ([0xc0003c00, 0x00017c00], (1.0, -2.0, float("inf"), 2.0 ** -24)),
    "2_10_10_10_SINT": ([0x80300bff], (-1, 2, 3, -2)),
    "10_11_11_FLOAT": ([0x3c0 | 0x400 << 11 | 0x1d0 << 22], (1.0, 2.0, 0.75, 0.0)),
    "32_32_32_UINT": ([1, 2, 0xffffffff], (1, 2, 0xffffffff, 0)),
}


@each_generation
@pytest.mark.parametrize("name", ELEMENTS)
def test_typed_element_converts_both_ways(machine, name):
    memory, values = ELEMENTS[name]
    dwords, _ = assemble(machine, f"""s_mov_b64 exec, 1
        tbuffer_load_format_xyzw v[4:7], off, s[8:11], 0 {typed(machine, name)}; {LD}
        buffer_store_dwordx4 v[4:7], off, s[8:11], 0 offset:16
        tbuffer_store_format_xyzw v[4:7], off, s[8:11], 0 {typed(machine, name)} offset:32
        """).run(memory)
    assert dwords[4:8] == bits(*values)
    assert dwords[8:12] == dwords[:4]


@each_generation
def test_texel_buffer_takes_format_swizzle_and_range_from_its_descriptor(machine):
    rgba8_uint = {9: 10 << 15 | 4 << 12, 10: 60 << 12 | 1 << 24, 11: 46 << 12}[machine.generation]
    dwords, _ = assemble(machine, f"""s_or_b32 s9, s9, 4 << 16; s_mov_b32 s10, 2
        s_mov_b32 s11, {rgba8_uint | 0o1456}; v_lshlrev_b32 v2, 4, v0
        buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen; {LD}
        global_store_dwordx4 v2, v[4:7], s[12:13]""").run([0x04030201, 0x08070605, 0xffffffff])
    assert dwords[:12] == (3, 2, 1, 1, 7, 6, 5, 1, 0, 0, 0, 1)


@each_generation
def test_d16_components_share_registers(machine):
    dwords, _ = assemble(machine, f"""s_mov_b64 exec, 1
        tbuffer_load_format_d16_xy v4, off, s[8:11], 0 {typed(machine, "8_8_SNORM")}; {LD}
        buffer_store_dword v4, off, s[8:11], 0""").run([0x7f81])
    assert dwords[0] == 0x3c00bc00


def test_swizzled_buffer_interleaves_records_by_element():
    """Records of 32 bytes, elements of 16, and groups of 8."""
    dwords, _ = assemble(GFX11, """s_or_b32 s9, s9, 0xc0200000; s_mov_b32 s11, 0x0003ffac
        v_add_nc_u32 v2, 1, v0; buffer_store_b32 v2, v0, s[8:11], 0 idxen offset:20""").run()
    assert {at: value for at, value in enumerate(dwords) if value} == {
        index // 8 * 64 + 32 + index % 8 * 4 + 1: index + 1 for index in range(32)}


@pytest.mark.parametrize("machine, kind, message, template", [
    (GFX10, "misaligned", "an element of 8 bytes", "@tbuffer_load_format_x v4, off, s[8:11], 0 "
     "format:[BUF_FMT_16_16_16_16_UINT] offset:<4|2>"),
    (GFX11, "illegal-operand", "no buffer format",
     "@tbuffer_load_format_x v4, off, s[8:11], 0 format:<20|0>"),
    (GFX9, "bad-descriptor", "1 channel(s)",
     "@buffer_load_format_<x v4|xy v[4:5]>, off, s[8:11], 0"),
    (GFX11, "misaligned", "crosses an element", "s_or_b32 s9, s9, 0xc0200000;"
     "@buffer_store_b64 v[4:5], v0, s[8:11], 0 idxen offset:<8|12>"),
    (GFX9, "hazard", "SALU-written M0", f"s_mov_b32 m0, 0; <s_nop 0|>; @{DMA}"),
    (GFX9, "hazard", "VALU-written SGPR read by VMEM", f"{M0}; v_readfirstlane_b32 s20, v0;"
     "s_nop <4|3>; @buffer_load_dword v1, s[8:11], s20 offen lds"),
    (GFX9, "hazard", "VCCZ or EXECZ as data", f"{M0}; v_cmp_eq_u32 vcc, v0, v0; s_nop <4|3>;"
     "@buffer_load_dword v1, s[8:11], vccz offen lds"),
    (GFX10, "hazard", "float atomic", f"{M0}; global_atomic_fmin v1, v0, s[12:13];"
     f"<v_nop|{DMA}>; @s_denorm_mode 0"),
    (GFX10, "lds-bounds", "at 512", f"s_mov_b32 m0, <384|388>; @{DMA}"),
    (GFX10, "misaligned", "M0", f"s_mov_b32 m0, <4|2>; @{DMA}"),
], ids=lambda value: "" if "@" in str(value) else str(value))
def test_broken_rule_is_reported(machine, kind, message, template):
    assert_bites(machine, template, kind, message)


@with_dma
@pytest.mark.parametrize("load", ["buffer_load_dword v1, s[8:11], 0 offen offset:8 lds",
                                  "global_load_dword v1, s[12:13] offset:8 lds"])
def test_dma_fills_the_dwords_of_active_lanes(machine, load):
    snippet = assemble(machine, f"""ds_write_b32 v1, v0 offset:24; {DS}; {M0}
        s_mov_b64 exec, 6; {load}; s_mov_b64 exec, 15; {LD}
        ds_read_b32 v2, v1 offset:24; {DS}; global_store_dword v1, v2, s[12:13]""")
    assert {snippet.run(range(100, 110), seed=seed)[0][:4] for seed in range(20)} == {
        (0, 103, 104, 3)}


def test_store_from_lds_adds_the_lane_to_both_addresses():
    dwords, _ = assemble(GFX9, f"""ds_write_b32 v1, v0 offset:24; {DS}; {M0}
        s_or_b32 s9, s9, 8 << 16; s_mov_b32 s11, 0x00800fac
        buffer_store_lds_dword s[8:11], 0 offset:8 lds""").run()
    assert dwords[2:130:2] == tuple(range(64))


@with_dma
@pytest.mark.parametrize("message, template", [
    ("vmcnt(0)", f"{DMA}; <{LD}|{DS}>; @ds_read_b32 v2, v1 offset:16"),
    ("vmcnt(1)", f"{DMA}; global_load_dword v3, v1, s[12:13]; s_waitcnt vmcnt(<1|2>);"
     "@ds_write_b32 v1, v0 offset:16"),
    ("at 16", f"{DMA}; s_mov_b64 exec, 1; @ds_read_b32 v2, v1 offset:<12|16>"),
    ("lgkmcnt(0)", f"ds_read_b32 v2, v1; <{DS}|>; @{DMA}"),
], ids=["read", "write", "other bytes", "overwrites a read"])
def test_race_with_dma_is_reported(machine, message, template):
    assert_bites(machine, f"{M0}; {template}", "pending-lds", message)


@with_dma
def test_another_wave_needs_the_wait_before_the_barrier(machine):
    assert_bites(machine, f"""{M0}; v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0
        s_cbranch_scc0 1f; {DMA}; <{LD}|>; s_barrier; s_endpgm
        1: s_barrier; {LD}; v_mov_b32 v3, 16; @ds_read_b32 v2, v3""",
                 "pending-lds", "in wave 0 has", waves=2)


@pytest.mark.parametrize("template", [
    f"v_mov_b32 v3, 0; global_load_dword v2, v3, s[12:13]; <s_nop 0|>;"
    f"global_load_dword v3, v3, s[12:13]; {LD}",
    f"s_mov_b32 s21, 0; s_load_dword s20, s[12:13], s21; <s_nop 0|>;"
    f"s_load_dword s21, s[12:13], 0; {DS}; v_mov_b32 v2, s20",
    f"v_mov_b32 v3, 0; v_mov_b32 v4, 7; global_load_dword v2, v3, s[12:13]; <s_nop 0|>;"
    f"global_store_dword v3, v4, s[12:13]; {LD}",
], ids=["vector address", "scalar address", "store"])
def test_replay_spoils_an_unsafe_clause_for_some_seeds(template):
    right, wrong = assemble_pair(
        GFX9_XNACK, f"s_mov_b64 exec, 1; {template}; global_store_dword v1, v2, s[12:13] offset:8")
    outcomes = [{snippet.run([4, 7], seed=seed, unchecked_replay=True)[0][2] for seed in range(60)}
                for snippet in (right, wrong)]
    assert outcomes == [{4}, {4, 7}]


@pytest.mark.parametrize("store", [
    "global_store_dword v1, v0, s[12:13] <glc|>",
    "s_mov_b32 exec_lo, <0xfffe|-1>; global_store_dword v1, v0, s[12:13]",
], ids=["glc", "part of a line"])
def test_whole_line_store_without_glc_has_no_device_scope_on_gfx10(store):
    right, wrong = assemble_pair(GFX10, f"""s_cmp_eq_u32 s15, 0; s_cbranch_scc0 1f; {store}
        s_endpgm; 1: global_load_dword v2, v1, s[12:13] glc dlc""")
    for seed in range(20):
        right.run(groups=8, seed=seed)
    with pytest.raises(SimError, match="store-scope"):
        for seed in range(20):
            wrong.run(groups=8, seed=seed)
