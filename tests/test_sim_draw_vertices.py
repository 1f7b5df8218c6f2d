"""The simulator launches compute and vertex stages from registers, and judges their exports."""

import re
import struct

import numpy as np
import pytest

import sim
from sim import draw
from sim.draw import launch
from sim.draw.registers import Register as R
from sim.draw.snippets import ALLOCATE, GENERATIONS, ONE_POSITION, geometry, stage, vertex_stage
from sim.snippets import GFX8, GFX9, GFX10, GFX10_WAVE64, GFX11, GFX11_WAVE64, GFX12, GFX12_WAVE64

ALL = (*GENERATIONS, GFX10_WAVE64, GFX11_WAVE64, GFX12_WAVE64)
MISC = 1 << 21 | 1 << 24
NUMBERED = np.arange(4 * 700, dtype=np.float32).reshape(-1, 4)


def capture(vertex, **options):
    device = sim.Device()
    return draw.capture(device, vertex, geometry(device, NUMBERED, -NUMBERED, **options))


@pytest.mark.parametrize("target", ALL, ids=str)
def test_more_groups_than_are_resident_keep_their_vertices_apart(target):
    out = capture(vertex_stage(target), topology=draw.Topology.POINT_LIST)
    assert (out.position == NUMBERED).all()
    assert (out.varyings[0].view(np.float32) == -NUMBERED).all()


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
@pytest.mark.parametrize("options, expected", [
    (dict(count=7, first=2), [2, 3, 4, 5, 6, 7]),
    (dict(count=5, topology=draw.Topology.TRIANGLE_STRIP), [0, 1, 2, 1, 3, 2, 2, 3, 4]),
    (dict(count=4, topology=draw.Topology.TRIANGLE_FAN), [1, 2, 0, 2, 3, 0]),
    (dict(count=6, first=1, indices=[0, 9, 8, 7, 7, 8, 5], vertex_offset=-3), [6, 5, 4, 4, 5, 2])])
def test_assembly(target, options, expected):
    assert list(capture(vertex_stage(target), **options).position[:, 0] / 4) == expected


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_instances_and_draw_values(target):
    body = "v_mov_b32 v16, v8; v_mov_b32 v17, s35; v_mov_b32 v18, s36; v_mov_b32 v19, s37"
    device = sim.Device()
    shape = geometry(device, NUMBERED[:3], instances=2, first_instance=5, draw_index=7)
    out = draw.capture(device, vertex_stage(target, body), shape, view=3)
    assert out.varyings[0].tolist() == [[0, 5, 3, 7]] * 3 + [[1, 5, 3, 7]] * 3


@pytest.mark.parametrize("target, registers", [
    (GFX9, {R.SPI_SHADER_PGM_RSRC1_VS: 0}), (GFX10, {R.SPI_SHADER_PGM_RSRC2_GS: 2 << 16}),
    (GFX12, {R.SPI_SHADER_PGM_RSRC2_GS: 0})], ids=str)
def test_an_instance_id_that_is_not_asked_for_is_garbage(target, registers):
    out = capture(vertex_stage(target, "v_mov_b32 v16, v8", registers=registers), count=3)
    assert out.varyings[0][:, 0].all()


@pytest.mark.parametrize("target, rate", [(GFX10, 1 << 2), (GFX11, 4 << 2), (GFX12, 4 << 2)],
                         ids=str)
def test_the_misc_vector(target, rate):
    body = f"v_mov_b32 v20, 2.0; v_mov_b32 v21, {rate}; v_mov_b32 v22, 0x30005"
    out = capture(vertex_stage(target, body, MISC | 0x100d0000), count=3)
    assert (out.point_size[0], out.shading_rate[0], out.layer[0], out.viewport[0]) == (2, 4, 5, 3)


def test_gfx803_has_the_viewport_in_w():
    body = "v_mov_b32 v22, 0x20005; v_mov_b32 v23, 3"
    out = capture(vertex_stage(GFX8, body, MISC | 3 << 18), count=3)
    assert (out.layer[0], out.viewport[0]) == (5, 3)


def test_gfx12_waits_for_a_store_to_the_ring_that_follows_the_position():
    late = f"{ONE_POSITION}; buffer_store_b32 v12, v9, s[28:31], s5 idxen scope:SCOPE_DEV"
    out = capture(vertex_stage(GFX12, edit=(ONE_POSITION, late)), count=3)
    assert (out.varyings[0].view(np.float32)[:, 0] == NUMBERED[:3, 0]).all()


def test_gfx12_refuses_a_register_at_its_earlier_offset():
    with pytest.raises(sim.SimError, match="moved register 0xa2d5 to 0xa2a6"):
        draw.Shader("gfx1200", "gs", bytes(4), {R.VGT_SHADER_STAGES_EN: 0})


def mistake(target, kind, message, **options):
    return pytest.param(target, kind, message, options, id=f"{target}-{message}")


@pytest.mark.parametrize("target, kind, message, options", [
    mistake(GFX9, "bad-export", "lacks `done`", edit=(" done", "")),
    mistake(GFX9, "missing-export", "has not exported pos0", edit=(ONE_POSITION, "")),
    mistake(GFX9, "bad-export", "has no pos1", edit=("pos0", "pos1")),
    mistake(GFX9, "bad-export", "lists another", outputs=MISC, edit=("v15; exp", "v15 done; exp")),
    mistake(GFX9, "bad-export", "uses 0x4", outputs=MISC | 1 << 18, edit=("v22, v23", "off, off")),
    mistake(GFX9, "bad-export", "counts 1 parameter", edit=("param0", "param1")),
    mistake(GFX9, "bad-export", "has no target 0", edit=("param0", "mrt0")),
    mistake(GFX9, "bad-export", "EXEC is 0x1,", body="s_mov_b64 exec, 1"),
    mistake(GFX9, "bad-launch", "must be 0x44", outputs=MISC,
            registers={R.SPI_SHADER_POS_FORMAT: 4}),
    mistake(GFX9, "bad-launch", "misc vector, which is off", outputs=1 << 22 | 1 << 16),
    mistake(GFX9, "bad-launch", "distance whose vector is off", outputs=1 << 22 | 1 << 4),
    mistake(GFX10, "bad-launch", "SIDE_BUS", outputs=1 << 22),
    mistake(GFX10, "ngg-allocation", "before GS_ALLOC_REQ", edit=(ALLOCATE, "")),
    mistake(GFX10, "ngg-allocation", "only once", body=ALLOCATE),
    mistake(GFX10, "ngg-allocation", "asks for 3 vertices and 2 primitives",
            edit=("s1, s1, 12", "s1, s1, 13")),
    mistake(GFX11, "ngg-allocation", "no request is sent", body=ALLOCATE),
    mistake(GFX10, "missing-export", "its primitives",
            edit=("exp prim v0, off, off, off done", "")),
    mistake(GFX10, "bad-export", "with `done`", edit=("off done", "off")),
    mistake(GFX10, "bad-export", "names vertex 3 of 3",
            edit=("exp prim", "v_or_b32 v0, 3, v0; exp prim")),
    mistake(GFX10, "bad-export", "lanes with a primitive are 0x1",
            edit=("exp prim", "s_mov_b32 exec_lo, 7; exp prim")),
    mistake(GFX10, "bad-launch", "IDX_FORMAT", registers={R.SPI_SHADER_IDX_FORMAT: 0}),
    mistake(GFX10, "bad-launch", "PRIMGEN_EN", registers={R.VGT_SHADER_STAGES_EN: 0}),
    mistake(GFX11, "bad-launch", "GE_MAX_OUTPUT", registers={R.GE_MAX_OUTPUT_PER_SUBGROUP: 8}),
    mistake(GFX8, "bad-export", "uses 0x8", outputs=MISC | 1 << 19, edit=("v23 done", "off done")),
    mistake(GFX8, "bad-launch", "VGT_REUSE_OFF", outputs=MISC | 1 << 19,
            registers={R.VGT_REUSE_OFF: 0}),
    mistake(GFX8, "bad-launch", "counts 22 user SGPRs",
            registers={R.SPI_SHADER_PGM_RSRC2_VS: 16 << 1}),
    mistake(GFX12, "bad-export", "names vertex 4 of 3",
            edit=("exp prim", "v_mov_b32 v0, 2 << 10; exp prim")),
    mistake(GFX12, "bad-launch", "has more than", registers={R.VGT_SHADER_STAGES_EN: 0x2010}),
    mistake(GFX12, "bad-launch", "counts the fragment stage's",
            registers={R.SPI_SHADER_GS_OUT_CONFIG_PS: 1 << 11}),
    mistake(GFX11, "hazard", "needs vscnt(0)", edit=("s_waitcnt_vscnt null, 0", "")),
    mistake(GFX11, "attribute-ring", "after the position", outputs=MISC, edit=(
        "exp pos1", "buffer_store_dword v12, v9, s[28:31], s5 idxen; s_waitcnt_vscnt null, 0; "
        "exp pos1")),
])
def test_mistakes(target, kind, message, options):
    with pytest.raises(sim.SimError, match=re.escape(message)) as caught:
        capture(vertex_stage(target, **options), count=3)
    assert caught.value.kind == kind


def test_a_store_that_ignores_its_place_in_the_ring_is_lost():
    out = capture(vertex_stage(GFX11, edit=("s5 idxen", "0 idxen")), count=3)
    assert not (out.varyings[0].view(np.float32) == -NUMBERED[:3]).any()


def compute_stage(target, user_data, arguments=b"", source="", **registers):
    values = {R.COMPUTE_NUM_THREAD_X + axis: size for axis, size in enumerate((100, 1, 1))}
    values |= {R[name]: value for name, value in registers.items()}
    return stage(target, "cs", source, values, user_data, arguments)


@pytest.mark.parametrize("target", (GFX9, GFX10, GFX11_WAVE64), ids=str)
def test_compute_user_data_spill_table_and_ids(target):
    device = sim.Device()
    out = device.allocate(4 * 100 * 20)
    source = """s_getpc_b64 s[8:9]; s_mov_b32 s8, s2; s_load_dword s10, s[8:9], 0
        s_waitcnt lgkmcnt(0); s_barrier; s_mul_i32 s3, s3, 100; v_mad_u32_u24 v1, v0, 1, s3
        v_mul_u32_u24 v2, s10, v1; v_lshlrev_b32 v1, 2, v1; global_store_dword v1, v2, s[0:1]"""
    draw.dispatch(device, compute_stage(
        target, (1, 2, launch.SPILL_TABLE), struct.pack("<IQ", 3, out.address), source,
        COMPUTE_PGM_RSRC2=1 << 7), [20])
    assert np.frombuffer(out.read(), np.uint32).tolist() == list(range(0, 6000, 3))


@pytest.mark.parametrize("user_data, registers, message", [
    ((2,), {}, "entry 2 is beyond the 8 bytes"),
    ((launch.BASE_VERTEX,), {}, "has no user data 0x10000003"),
    ((), {"COMPUTE_USER_DATA_0": 0}, "RSRC2 counts 0")])
def test_bad_user_data(user_data, registers, message):
    with pytest.raises(sim.SimError, match=message):
        draw.dispatch(sim.Device(), compute_stage(GFX9, user_data, bytes(8), **registers), [1])
