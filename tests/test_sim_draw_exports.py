"""What becomes of a fragment shader's exports in the simulator, and which ones it refuses."""

import re
import struct

import numpy as np
import pytest

import sim
from sim import draw
from sim.draw import Compare, Factor
from sim.draw.registers import Register as R
from sim.draw.snippets import (COVERING, GENERATIONS, fragment_stage, fragments, geometry,
                               vertex_stage)
from sim.snippets import GFX9, GFX10, GFX11, GFX12

FULL = "exp mrt0 v4, v5, v6, v7 done vm"
KILL, EARLY, FORCED_EARLY, RUN_IF_HIDDEN = 1 << 6, 1 << 4, 1 << 12, 1 << 9


def constants(*values):
    return "".join(f"v_mov_b32 v{4 + i}, {value}; " for i, value in enumerate(values))


def render(target, shader, formats, before, state=draw.State(), size=1, positions=COVERING,
           **options):
    """`formats` has the colour attachments, "D..." and "S...". Returns their contents."""
    device = sim.Device()
    surfaces = [draw.Surface(device.allocate(data), name) for name, data in zip(formats, before)]
    special = {surface.format[0]: surface for surface in surfaces}
    colors = [draw.Color(surface, **options) for surface in surfaces
              if surface.format[0] not in "DS"]
    draw.render(device, vertex_stage(target), shader, geometry(device, positions),
                draw.Framebuffer(size, size, colors, special.get("D"), special.get("S")), state)
    return [surface.memory.read() for surface in surfaces]


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
@pytest.mark.parametrize("export_format, low, high, attachment, expected", [
    (4, 0x38003c00, 0x34000000, "B8G8R8A8_UNORM", bytes([0, 128, 255, 64])),
    (4, 0x38003c00, 0x38000000, "R8G8B8A8_SRGB", bytes([255, 188, 0, 128])),
    (4, 0x00003c00, 0x3c000000, "A2B10G10R10_UNORM_PACK32", struct.pack("<I", 0xc00003ff)),
    (5, 0xffff1234, 0, "R16G16_UNORM", struct.pack("<I", 0xffff1234)),
    (6, 0x80011234, 0, "R16G16_SNORM", struct.pack("<I", 0x80011234)),
    (7, 0x00020001, 0x000400ff, "R8G8B8A8_UINT", bytes([1, 2, 255, 4])),
    (8, 0xfffe0001, 0, "R32G32_SINT", struct.pack("<2i", 1, -2))])
def test_16_bit_exports(target, export_format, low, high, attachment, expected):
    export = "v4, v5, off, off done" if target.generation >= 11 else "v4, v4, v5, v5 done compr vm"
    shader = fragment_stage(target, f"{constants(low, high)} exp mrt0 {export}",
                            {R.SPI_SHADER_COL_FORMAT: export_format})
    assert render(target, shader, [attachment], [bytes(len(expected))]) == [expected]


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_32_ar_has_its_alpha_in_w_on_gcn_and_in_y_after(target):
    sources = "v4, off, off, v5" if target.generation <= 9 else "v4, v5, off, off"
    shader = fragment_stage(target, f"{constants(7, 9)} exp mrt0 {sources} done vm",
                            {R.SPI_SHADER_COL_FORMAT: 3, R.CB_SHADER_MASK: 9})
    assert render(target, shader, ["R8G8B8A8_UINT"], [b"abcd"]) == [bytes([7, 0, 0, 9])]


def test_exports_skip_unused_targets_and_obey_write_masks():
    body = f"{constants(1, 2, 3, 4)} exp mrt0 v4, v5, v6, v7; exp mrt1 v7, v6, v5, v4 done vm"
    shader = fragment_stage(GFX9, body, {R.SPI_SHADER_COL_FORMAT: 0x99, R.CB_SHADER_MASK: 0xf0f})
    assert render(GFX9, shader, ["R8G8B8A8_UINT"] * 3, [b"abcd"] * 3, write_mask=0b0101) \
        == [b"\1b\3d", b"abcd", b"\4b\2d"]


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_two_sources_blend(target):
    body = "exp mrt0 v2, off, off, off; exp mrt1 v3, off, off, off done vm"
    if target.generation >= 11:
        # Each export has a pixel's x in its even lane, and its y in the odd one.
        body = """s_mov_b32 s2, 0xaaaaaaaa; v_add_f32 v6, 1.0, v2
            v_cndmask_b32 v4, v2, v3, s2; v_cndmask_b32 v5, v6, v3, s2
            exp dual_src_blend0 v4, off, off, off; exp dual_src_blend1 v5, off, off, off done"""
    shader = fragment_stage(target, body, {R.SPI_SHADER_COL_FORMAT: 0x11, R.CB_SHADER_MASK: 0x11},
                            inputs=0x302)
    blend = draw.Blend(Factor.ONE, Factor.ONE_MINUS_SRC1_COLOR, Factor.ONE, Factor.ZERO)
    out, = render(target, shader, ["R32_SFLOAT"], [struct.pack("<f", 10) * 4], size=2, blend=blend)
    assert struct.unpack("<4f", out) == (5.5, 6.5, -4.5, -3.5)


def test_blending_follows_the_order_of_primitives():
    shader = fragment_stage(GFX9, "interpolate v4, x, v0; v_mov_b32 v7, 0.5; " + FULL)
    device = sim.Device()
    out = device.allocate(4 * 40 * 40)
    color = draw.Color(draw.Surface(out, "R32_SFLOAT"), blend=draw.Blend(
        Factor.ONE, Factor.SRC_ALPHA, Factor.ONE, Factor.ZERO))
    shape = geometry(device, COVERING * 3, np.repeat([16, 2, 100], 3)[:, None])
    draw.render(device, vertex_stage(GFX9), shader, shape, draw.Framebuffer(40, 40, [color]))
    assert set(np.frombuffer(out.read(), np.float32)) == {105}


@pytest.mark.parametrize("compare", Compare)
def test_depth_comparisons(compare):
    before = np.array([0x7fff, 0x8000, 0x8001, 0], np.uint16)
    depths, colors = render(
        GFX9, fragment_stage(GFX9, constants(1) + FULL), ["D16_UNORM", "R8_UINT"],
        [before.tobytes(), bytes(4)], draw.State(depth_compare=compare, depth_write=True,
                                                 depth_bounds=(0.25, 1)), size=2)
    passes = [bool(compare & bit) for bit in (Compare.GREATER, Compare.EQUAL, Compare.LESS, 0)]
    assert list(colors) == passes
    assert depths == np.where(passes, 0x8000, before).astype(np.uint16).tobytes()


@pytest.mark.parametrize("control, clamp, depth, stencil", [
    (3, False, 0.25, 0x35), (3, True, 0.375, 0x35), (1, False, 0.25, 0x39),
    (3 | FORCED_EARLY, False, 0.625, 0x39)])
def test_depth_and_stencil_exports(control, clamp, depth, stencil):
    shader = fragment_stage(GFX9, f"{constants(0.25, 0x45)} exp mrtz v4, v5, off, off done vm", {
        R.SPI_SHADER_COL_FORMAT: 0, R.CB_SHADER_MASK: 0, R.SPI_SHADER_Z_FORMAT: 2,
        R.DB_SHADER_CONTROL: control})
    state = draw.State(
        [draw.Viewport(0, 0, 1, 1, 0.375, 0.875)], depth_compare=Compare.LESS, depth_write=True,
        depth_clamp=clamp,
        stencil=draw.Stencil(reference=9, on_pass=draw.StencilOp.REPLACE, write_mask=15))
    assert render(GFX9, shader, ["D32_SFLOAT", "S8_UINT"], [struct.pack("<f", 1), b"\x30"], state) \
        == [struct.pack("<f", depth), bytes([stencil])]


def test_the_sample_mask_export():
    shader = fragment_stage(GFX9, f"{constants(0b0110)} exp mrtz off, off, v4, off; {FULL}",
                            {R.SPI_SHADER_Z_FORMAT: 9, R.DB_SHADER_CONTROL: 1 << 8})
    rows = fragments(vertex_stage(GFX9), shader, size=1, samples=4,
                     state=draw.State(sample_mask=0b1100))
    assert rows["coverage"].tolist() == [0b0100]


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
@pytest.mark.parametrize("control, depths", [(KILL, [0.5, 1, 1, 0.5]),
                                             (KILL | FORCED_EARLY, [0.5] * 4)])
def test_killed_pixels_write_depth_only_if_the_test_is_early(target, control, depths):
    shader = fragment_stage(target, f"{constants(1)} s_and_b32 exec_lo, exec_lo, 9; {FULL}",
                            {R.DB_SHADER_CONTROL: control})
    assert render(target, shader, ["D32_SFLOAT", "R8_UINT"], [struct.pack("<f", 1) * 4, bytes(4)],
                  draw.State(depth_compare=Compare.LESS, depth_write=True), size=2) \
        == [struct.pack("<4f", *depths), bytes([1, 0, 0, 1])]


@pytest.mark.parametrize("control, has_depth, runs", [
    (RUN_IF_HIDDEN, True, True), (0, True, False), (RUN_IF_HIDDEN | EARLY, True, False),
    (1 << 10, False, True), (0, False, False)])
def test_a_shader_with_no_visible_effect_runs_only_on_request(control, has_depth, runs):
    device = sim.Device()
    depth = draw.Surface(device.allocate(4), "D32_SFLOAT") if has_depth else None
    rendered = draw.render(
        device, vertex_stage(GFX9), fragment_stage(GFX9, FULL, {R.DB_SHADER_CONTROL: control}),
        geometry(device, COVERING), draw.Framebuffer(1, 1, depth=depth),
        draw.State(depth_compare=Compare.LESS))
    assert rendered.statistics.waves == 1 + runs


def mistake(target, kind, message, body=FULL, inputs=2, **registers):
    return pytest.param(target, kind, message, body, inputs,
                        {R[name]: value for name, value in registers.items()}, id=message)


@pytest.mark.parametrize("target, kind, message, body, inputs, registers", [
    mistake(GFX9, "missing-export", "no export had `done`", FULL.replace(" done", "")),
    mistake(GFX10, "missing-export", "no export had `vm`", FULL.replace(" vm", "")),
    mistake(GFX11, "missing-export", "have not exported mrt1", SPI_SHADER_COL_FORMAT=0x99,
            CB_SHADER_MASK=0xff),
    mistake(GFX9, "missing-export", "have not exported mrtz", SPI_SHADER_Z_FORMAT=1,
            DB_SHADER_CONTROL=1),
    mistake(GFX9, "bad-export", "earlier export had `done`", f"{FULL}; {FULL}"),
    mistake(GFX9, "bad-export", "exported before", f"exp mrt0 v0, v0, v0, v0; {FULL}"),
    mistake(GFX9, "bad-export", "format is ZERO", FULL.replace("mrt0", "mrt1")),
    mistake(GFX9, "bad-export", "format is 32_GR", SPI_SHADER_COL_FORMAT=2, CB_SHADER_MASK=3),
    mistake(GFX9, "bad-export", "it is compressed", "exp mrt0 v4, v4, v5, v5 done compr vm"),
    mistake(GFX11, "bad-export", "format is FP16_ABGR", SPI_SHADER_COL_FORMAT=4),
    mistake(GFX9, "bad-export", "has no target 12", FULL.replace("mrt0", "pos0")),
    mistake(GFX11, "bad-export", "lacks KILL_ENABLE", f"s_mov_b32 exec_lo, 1; {FULL}"),
    mistake(GFX10, "bad-export", "ignores EXEC",
            "s_mov_b32 exec_lo, 0; exp null off, off, off, off done vm",
            SPI_SHADER_COL_FORMAT=0, CB_SHADER_MASK=0, DB_SHADER_CONTROL=KILL),
    mistake(GFX9, "bad-launch", "no barycentrics", inputs=0x100),
    mistake(GFX9, "bad-launch", "POS_W_FLOAT without", inputs=0x820),
    mistake(GFX9, "bad-launch", "and SPI_PS_INPUT_ADDR 0x1", SPI_PS_INPUT_ADDR=1),
    mistake(GFX9, "bad-launch", "has a gap", SPI_SHADER_COL_FORMAT=0x909),
    mistake(GFX9, "bad-launch", "gives target 0 the channels 0xf", SPI_SHADER_COL_FORMAT=1),
    mistake(GFX9, "bad-launch", "does not fit what", SPI_SHADER_Z_FORMAT=1, DB_SHADER_CONTROL=2),
    mistake(GFX9, "bad-launch", "counts 0 input(s)", SPI_PS_IN_CONTROL=0),
    mistake(GFX11, "bad-launch", "does not give to a primitive", SPI_PS_INPUT_CNTL_0=1 << 12),
    mistake(GFX12, "bad-launch", "0 input(s) for 1", SPI_SHADER_GS_OUT_CONFIG_PS=0,
            SPI_PS_IN_CONTROL=1),
    mistake(GFX12, "bad-launch", "counts the vertex stage's", SPI_SHADER_GS_OUT_CONFIG_PS=0x801),
    mistake(GFX12, "bad-launch", "differ in PS_ITER_SAMPLE", PA_SC_MODE_CNTL_1=1 << 16),
    mistake(GFX12, "bad-launch", "differ in CONSERVATIVE_Z_EXPORT", DB_SHADER_CONTROL=1 << 13),
    mistake(GFX12, "bad-launch", "ROUND below 2", PA_SC_HISZ_CONTROL=0),
])
def test_mistakes(target, kind, message, body, inputs, registers):
    with pytest.raises(sim.SimError, match=re.escape(message)) as caught:
        fragments(vertex_stage(target), fragment_stage(target, body, registers, inputs))
    assert caught.value.kind == kind


def test_an_export_format_must_suit_its_attachment():
    shader = fragment_stage(GFX9, FULL, {R.SPI_SHADER_COL_FORMAT: 4})
    with pytest.raises(sim.SimError, match="cannot feed an attachment of R8_UINT"):
        render(GFX9, shader, ["R8_UINT"], [b"\0"])
