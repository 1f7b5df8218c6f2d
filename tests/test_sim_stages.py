"""Exports and interpolation: what they compute, and the waits and hazards that go with them."""

import pytest

from sim import SimError
from sim.snippets import (GENERATIONS, GFX9, GFX10, GFX11, GFX11_WAVE64, GFX1150, assemble,
                          assert_bites)

# Two primitives with two attributes. The second primitive begins at quad 2.
MASK = 1 << 17
PARAMETERS = [value for n in range(2 * 2 * 4) for value in (100 * n, n + 1, 0.5)]
INPUTS = {"parameters": PARAMETERS, "attributes": 2, "primitive_mask": MASK}
M0 = f"s_mov_b32 m0, {MASK}; s_nop 0"
BARYCENTRICS = "v_cvt_f32_u32 v2, v0; v_mov_b32 v3, 2.0"
COLOR, POSITION = "exp mrt0 v{0}, off, off, off", "exp pos0 v{0}, off, off, off"
PARAMETER_LOAD = "lds_param_load v{}, attr0.x wait_vdst:{}"
RING = "s_or_b32 s9, s9, 0xc0100000; s_mov_b32 s11, 0x0043ffac"


def component(lane):
    """attr1.z of the lane's primitive."""
    return 6 + 8 * (lane >= 8)


@pytest.mark.parametrize("machine, body", [
    *((machine, f"v_interp_p1_f32{form} v4, v2, attr1.z; v_interp_p2_f32{form} v4, v3, attr1.z")
      for machine in (GFX9, GFX10) for form in ("_e32", "_e64")),
    (GFX11, "lds_param_load v5, attr1.z; v_interp_p10_f32 v4, v5, v2, v5 wait_exp:0;"
     "v_interp_p2_f32 v4, v5, v3, v4"),
], ids=str)
def test_each_quad_interpolates_its_own_primitive(machine, body):
    snippet = assemble(machine, f"{M0}; {BARYCENTRICS}; {body}; {COLOR.format(4)}")
    assert snippet.run_as_stage(**INPUTS)[0][0] == [
        100 * component(lane) + (component(lane) + 1) * lane + 1 for lane in range(machine.wave)]


@pytest.mark.parametrize("machine", (GFX9, GFX10), ids=str)
def test_interp_mov_reads_each_term(machine):
    snippet = assemble(machine, f"""{M0}; v_interp_mov_f32 v2, p0, attr1.z
        v_interp_mov_f32 v3, p10, attr1.z; v_interp_mov_f32 v4, p20, attr1.z
        exp mrt0 v2, v3, v4, off""")
    assert [source[0] for source in snippet.run_as_stage(**INPUTS)[0]] == [600, 7, 0.5, 0]


def test_parameter_load_fills_whole_quads_and_no_others():
    snippet = assemble(GFX11, f"""{M0}; v_mov_b32 v5, -1.0; s_mov_b32 exec_lo, 0x80
        lds_param_load v5, attr1.z; s_mov_b32 exec_lo, -1; s_waitcnt expcnt(0)
        {COLOR.format(5)}""")
    lanes = snippet.run_as_stage(**INPUTS)[0][0]
    assert lanes[:12] == [-1] * 4 + [600, 7, 0.5, 0] + [-1] * 4


@pytest.mark.parametrize("machine", GENERATIONS, ids=str)
@pytest.mark.parametrize("message, template", [
    ("writes v2", f"{COLOR.format(2)}; <s_waitcnt expcnt(0)|>; @v_mov_b32 v2, 0"),
    ("writes v2", f"{COLOR.format(2)}; @global_load_dword <v3|v2>, v1, s[12:13]"),
    ("writes exec_lo", f"{COLOR.format(2)}; <s_waitcnt expcnt(0)|>; @s_mov_b32 exec_lo, 1"),
    ("expcnt(1)",
     f"{COLOR.format(2)}; {COLOR.format(3)}; s_waitcnt expcnt(<1|2>); @v_mov_b32 v2, 0"),
    ("expcnt(0)",
     f"{POSITION.format(2)}; {COLOR.format(3)}; s_waitcnt expcnt(<0|1>); @v_mov_b32 v2, 0"),
], ids=["VALU", "load", "EXEC", "in order", "two kinds"])
def test_export_guards_what_it_reads(machine, message, template):
    assert_bites(machine, template, "pending-export", message, as_stage=True)


@pytest.mark.parametrize("machine, kind, message, template", [
    (GFX9, "hazard", "SALU-written M0",
     f"s_mov_b32 m0, {MASK}; <s_nop 0|>; @v_interp_p1_f32 v4, v2, attr0.x"),
    (GFX10, "bad-parameter", "M0 is 0",
     f"s_mov_b32 m0, <{MASK}|0>; @v_interp_p1_f32 v4, v2, attr0.x"),
    (GFX10, "bad-parameter", "attribute 2", f"{M0}; @v_interp_mov_f32 v4, p0, attr<1|2>.x"),
    (GFX11, "bad-parameter", "M0 is 0",
     f"s_mov_b32 m0, <{MASK}|0>; @{PARAMETER_LOAD.format(5, 0)}"),
    (GFX11, "pending-load", "expcnt(1)",
     f"{M0}; {PARAMETER_LOAD.format(5, 0)}; {PARAMETER_LOAD.format(6, 0)};"
     "@v_interp_p10_f32 v4, v5, v2, v5 wait_exp:<1|2>"),
    (GFX11, "pending-load", "reads v5",
     f"{M0}; {PARAMETER_LOAD.format(5, 0)}; <s_waitcnt_expcnt null, 0|>; @v_mov_b32 v2, v5"),
    (GFX11, "hazard", "wait_vdst:1",
     f"{M0}; v_mov_b32 v2, v5; v_mov_b32 v3, 0; @{PARAMETER_LOAD.format(5, '<1|2>')}"),
    (GFX11_WAVE64, "hazard", "wait_vdst:0",
     f"{M0}; v_mov_b32 v5, 0; v_rcp_f32 v3, v0; @{PARAMETER_LOAD.format(5, '<0|1>')}"),
    (GFX11, "hazard", "vm_vsrc(0)",
     f"{M0}; global_store_b32 v1, v5, s[12:13]; <s_waitcnt_depctr 0xffe3|>;"
     f"@{PARAMETER_LOAD.format(5, 0)}"),
    (GFX11, "hazard", "vm_vsrc(0)",
     f"{M0}; ds_store_b32 v1, v5; <v_mov_b32 v2, 0|>; @{PARAMETER_LOAD.format(5, 0)}"),
    (GFX11, "hazard", "the position overtakes",
     f"{RING}; buffer_store_b128 v[4:7], v0, s[8:11], 0 idxen; <s_waitcnt_vscnt null, 0|>;"
     f"@{POSITION.format(2)} done"),
    (GFX11, "hazard", "has already left",
     f"{RING}; {POSITION.format(2)} <|done>; @buffer_store_b128 v[4:7], v0, s[8:11], 0 idxen"),
    (GFX11, "hazard", "given its VGPRs away",
     f"s_nop 0; <|s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)>; @{COLOR.format(2)}"),
    (GFX11, "illegal-operand", "no export target 32", "@.long <0xf8000001|0xf8000201>, 0"),
], ids=lambda value: "" if "@" in str(value) else str(value))
def test_broken_rule_is_reported(machine, kind, message, template):
    assert_bites(machine, template, kind, message, as_stage=True, **INPUTS)


def test_a_kernel_cannot_export():
    with pytest.raises(SimError, match="bad-export"):
        assemble(GFX10, COLOR.format(0)).run()


@pytest.mark.parametrize("direction, expected", [
    ((4, 1, 2), [0, -2, -1, 8]), ((-4, 1, 2), [1, 2, -1, -8]), ((1, 4, 2), [2, 1, 2, 8]),
    ((1, -4, 2), [3, 1, -2, -8]), ((1, 2, 2), [4, 1, -2, 4]), ((1, 2, -4), [5, -1, -2, -8]),
])
def test_cube_instructions_follow_vulkans_table_of_faces(direction, expected):
    moves = ";".join(f"v_mov_b32 v{8 + i}, {float(value)}" for i, value in enumerate(direction))
    parts = ";".join(f"v_cube{name}_f32 v{2 + i}, v8, v9, v10"
                     for i, name in enumerate(("id", "sc", "tc", "ma")))
    exports = assemble(GFX9, f"{moves}; {parts}; exp mrt0 v2, v3, v4, v5").run_as_stage()
    assert [source[0] for source in exports[0]] == expected


EXPORTED = f"s_setprio 2; {POSITION.format(2)}; {POSITION.format(3)}"
DRAIN = "s_waitcnt_expcnt null, 0"


@pytest.mark.parametrize("needed, template", [
    ("s_setprio 2", f"<s_setprio 2|>; @{COLOR.format(2)}; s_setprio 0; s_nop 0; s_nop 0"),
    ("s_setprio 0", f"{EXPORTED}; <s_setprio 0|>; @s_nop 0; s_nop 0"),
    ("two s_nop", f"{EXPORTED}; s_setprio 0; s_nop 0; <s_nop 0|>; @s_endpgm"),
    ("s_waitcnt_expcnt", f"{EXPORTED}; s_setprio 0; <{DRAIN}|>; s_nop 0; s_nop 0; @s_setprio 2"),
    ("s_setprio 2", f"{EXPORTED}; s_setprio 0; {DRAIN}; s_nop 0; s_nop 0; <s_setprio 2|>;"
     "@v_mov_b32 v4, 0"),
])
def test_gfx1150_lowers_its_priority_after_exports(needed, template):
    assert_bites(GFX1150, template, "hazard", f"export priority: it needs {needed}", as_stage=True)
