"""A kernel is stopped when it uses what it does not own, or does what hardware cannot."""

import pytest

from sim import Kernel, SimError
from sim.snippets import (GENERATIONS, GFX9, GFX9_XNACK, GFX10, GFX11, GFX11_WAVE64, assemble,
                          assert_bites)

FIRST_WAVE = "v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0"
EVERYWHERE = [
    ("register-count", "uses v16", "@v_mov_b32 v<15|16>, 0"),
    ("register-count", "uses v16", "@ds_read_b64 v[<14:15|15:16>], v1"),
    ("lds-bounds", "4 bytes at 509", "v_mov_b32 v2, 500; @ds_write_b32 v2, v0 offset:<8|9>"),
    ("lds-bounds", "at 512", "v_mov_b32 v2, 0; @ds_read2st64_b32 v[2:3], v2 offset1:<1|2>"),
    ("global-bounds", "offset 1024 from the buffer, of 1024 bytes",
     "v_mov_b32 v2, 1020; @global_store_dword v2, v0, s[12:13] offset:<0|4>"),
    ("global-bounds", "offset -4 from", "@global_load_dword v2, v1, s[12:13] offset:<0|-4>"),
    ("global-bounds", "outside every buffer",  # the buffer straddles a multiple of 4 GiB
     "s_add_u32 s12, s12, 512; <s_addc_u32 s13, s13, 0|>; @global_load_dword v2, v1, s[12:13]"),
    ("global-bounds", "8 bytes", "@s_load_dwordx2 s[20:21], s[12:13], <1016|1020>"),
    ("global-bounds", "offset 1024", "<|s_mov_b32 s10, 2048>;"
     "@buffer_load_dword v2, off, s[8:11], 0 offset:1024"),
    ("read-only", "the kernel arguments",
     "v_mov_b32 v2, 0; @global_store_dword v2, v0, s[<12:13|4:5>]"),
    ("misaligned", "an atomic", "@ds_add_u32 v1, v0 offset:<4|2>"),
    ("misaligned", "an atomic", "@global_atomic_add v1, v0, s[12:13] offset:<4|2>"),
    ("bad-descriptor", "dword 3", "<|s_mov_b32 s11, 0>; @buffer_load_dword v2, off, s[8:11], 0"),
    ("bad-jump", "no code at", "s_getpc_b64 s[20:21]; s_add_u32 s20, s20, 8;"
     "@s_setpc_b64 s[<20:21|12:13>]"),
    ("step-limit", "after 100000 instructions", "1: @<s_nop 0|s_branch 1b>"),
    ("trap", "must not get here", "@<s_nop 0|s_trap 2>"),
    ("unknown-instruction", "0xffffffff", "@<s_nop 0|.long -1>"),
    ("unsupported", "v_msad_u8 is not", "@<v_sad_u8|v_msad_u8> v2, v0, v0, v0"),
]
SCRATCH_STORE = "buffer_store_dword v0, off, s[0:3]"
ON_SOME = [
    (GFX9.where(next_free_sgpr=26), "register-count", "s30 and 2 reserved",
     "s_mov_b64 vcc, 0; @s_mov_b32 s<29|30>, 0"),
    (GFX9_XNACK.where(next_free_sgpr=26), "register-count", "s28 and 4 reserved",
     "@s_mov_b32 s<27|28>, 0"),
    (GFX10, "register-count", "uses v16", "s_mov_b32 m0, <5|6>; @v_movreld_b32 v10, v0"),
    *((machine, "scratch-bounds", message, template) for machine in (GFX9, GFX10)
      for message, template in [
          ("at 16, but the kernel declares 16", f"@{SCRATCH_STORE}, s16 offset:<12|16>"),
          ("bytes at -", f"@{SCRATCH_STORE}, <s16|0>"),
          ("mixes up the lanes", f"s_add_u32 s16, s16, <256|4>; @{SCRATCH_STORE}, s16")]),
    (GFX9, "scratch-bounds", "FLAT_SCRATCH", "s_add_u32 flat_scratch_lo, s6, <s16|0>;"
     "s_addc_u32 flat_scratch_hi, s7, 0; s_mov_b32 s20, 0; @scratch_store_dword off, v0, s20"),
    (GFX11, "scratch-bounds", "8 bytes at 12", "@scratch_load_b64 v[2:3], off, off offset:<8|12>"),
    # The assembler refuses these, so the wrong ones are given as words.
    (GFX9, "illegal-operand", "2 scalar sources",
     "@<v_add_f32_e64 v2, s20, s20|.long 0xd1010002, 0x2a14>"),
    (GFX10, "illegal-operand", "3 scalar sources",
     "@<v_fma_f32 v2, s20, s21, s21|.long 0xd54b0002, 0x582a14>"),
    (GFX9, "illegal-operand", "a literal", "@<s_nop 0|.long 0xd1010002, 0x200ff, 0x12345678>"),
    (GFX9, "illegal-operand", "cannot begin at s21", "@<s_mov_b64 s[20:21], 0|.long 0xbe950180>"),
    (GFX11, "illegal-operand", "same VGPR bank",
     "@<v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1|.long 0xca100100, 0x02020104>"),
    (GFX11_WAVE64, "illegal-operand", "VOPD needs wave32",
     "@<s_nop 0|.long 0xca100100, 0x02020101>"),
    (GFX10, "illegal-operand", "no DPP control 0x142",
     "@<v_mov_b32_dpp v2, v0 row_mirror|.long 0x7e0402fa, 0xff014200>"),
]


@pytest.mark.parametrize(
    "machine, kind, message, template",
    [*((machine, *case) for machine in GENERATIONS for case in EVERYWHERE), *ON_SOME],
    ids=lambda value: "" if "@" in str(value) else str(value))
def test_overstep_is_reported(machine, kind, message, template):
    assert_bites(machine, template, kind, message)


def test_scratch_on_gfx11_has_to_be_enabled():
    with pytest.raises(SimError, match="scratch-bounds: .* FLAT_SCRATCH"):
        assemble(GFX11.where(enable_private_segment=0), "scratch_store_b32 off, v0, off").run()


@pytest.mark.parametrize("machine", GENERATIONS, ids=str)
def test_barrier_that_a_wave_skips_is_reported_whichever_wave_is_first(machine):
    assemble(machine, f"{FIRST_WAVE}; s_barrier").run(waves=2)
    skipping = assemble(machine, f"{FIRST_WAVE}; s_cbranch_scc1 1f; s_barrier; 1:")
    first_words = set()
    for seed in range(20):
        with pytest.raises(SimError, match="^barrier: ") as caught:
            skipping.run(waves=2, seed=seed)
        first_words.add(str(caught.value).split()[1])
    assert first_words == {"s_barrier", "s_endpgm"}


def test_workgroup_larger_than_the_hardware_has_is_refused():
    assemble(GFX9, "").run(waves=16)
    with pytest.raises(SimError, match="bad-launch: .* 1088 lanes"):
        assemble(GFX9, "").run(waves=17)


def test_file_that_is_no_code_object_is_refused():
    with pytest.raises(SimError, match="bad-elf"):
        Kernel(b"\x7fELF" + bytes(100))
