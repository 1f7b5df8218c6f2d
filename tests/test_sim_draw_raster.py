"""The simulator's rasterizer, and what it loads into a pixel wave."""

import numpy as np
import pytest

from sim import draw
from sim.draw.registers import Register as R
from sim.draw.snippets import COVERING, GENERATIONS, fragment_stage, fragments, vertex_stage
from sim.snippets import GFX9, GFX10, GFX10_WAVE64, GFX11_WAVE64, GFX12_WAVE64

ALL = (*GENERATIONS, GFX10_WAVE64, GFX11_WAVE64, GFX12_WAVE64)
FIRST_INPUTS = "exp mrt0 v0, v1, v2, v3 done vm"
LATER_INPUTS = "exp mrt0 v2, v3, v4, v5 done vm"
PARAMETER = "".join(f"interpolate v{10 + i}, {channel}, v0; " for i, channel in enumerate("xyzw")) \
    + "exp mrt0 v10, v11, v12, v13 done vm"
MISC, DISTANCES = 1 << 21 | 1 << 24, 1 << 22 | 1 << 24
SLANTED = np.array([(-2, -2, 1, 2), (-1, 3, 0.25, 1), (12, -4, 3, 4)])


def colors(rows):
    return rows["colors"][:, 0].view(np.float32)


def pixels(rows):
    return sorted(zip(rows["x"].tolist(), rows["y"].tolist()))


def covered(*vectors, outputs=0, **options):
    return fragments(vertex_stage(GFX9, outputs=outputs), fragment_stage(GFX9, FIRST_INPUTS),
                     *vectors, **options)


def where(condition):
    return [(x, y) for x in range(8) for y in range(8) if condition(x, y)]


def on_screen(*points):
    return [(x / 4 - 1, y / 4 - 1, 0.5, 1) for x, y in points]


def weights(positions, rows):
    """Of the vertices at each pixel's centre: with perspective, and without."""
    places = np.stack([(rows["x"] + 0.5) / 4 - 1, (rows["y"] + 0.5) / 4 - 1, 0 * rows["x"] + 1], 1)
    over_w = places @ np.linalg.inv(positions[:, [0, 1, 3]])
    return over_w / over_w.sum(axis=1, keepdims=True), over_w * positions[:, 3]


def test_top_and_left_edges_are_inside():
    rows = covered(on_screen((1.5, 1.5), (5.5, 1.5), (1.5, 5.5)))
    assert pixels(rows) == where(lambda x, y: x >= 1 and y >= 1 and x + y < 6)


def test_a_fan_through_pixel_centres_covers_each_pixel_once():
    rim = [(-0.5, -0.5), (3.5, -4.5), (11.5, -0.5), (11.5, 3.5), (9.5, 9.5), (-2.5, 9.5)]
    rows = covered(on_screen((3.5, 3.5), *rim, rim[0]), topology=draw.Topology.TRIANGLE_FAN)
    assert pixels(rows) == where(lambda x, y: True)


@pytest.mark.parametrize("state, expected", [
    (draw.State(scissor=(1, 2, 3, 9)), where(lambda x, y: 1 <= x < 4 and y >= 2)),
    (draw.State(viewports=[draw.Viewport(1, 5, 3, -2)]),
     where(lambda x, y: 1 <= x < 4 and 3 <= y < 5)),
    (draw.State(cull=draw.Cull.BACK), where(lambda x, y: True)),
    (draw.State(cull=draw.Cull.FRONT), []),
    (draw.State(cull=draw.Cull.BACK, clockwise_is_front=True), [])])
def test_scissor_viewport_and_facing(state, expected):
    assert pixels(covered(state=state)) == expected


def test_near_and_far_planes_clip_unless_depth_is_clamped():
    ramp = [(x, y, x + 0.5, w) for x, y, _, w in COVERING]
    assert pixels(covered(ramp)) == where(lambda x, y: 2 <= x < 6)
    assert len(covered(ramp, state=draw.State(depth_clamp=True))) == 64


def test_clip_and_cull_distances():
    heights = [(1, y, -1, 0) for _, y, _, _ in COVERING]
    assert pixels(covered(COVERING, 0, heights, outputs=DISTANCES | 0x202)) \
        == where(lambda x, y: y >= 4)
    assert len(covered(COVERING, 0, heights, outputs=DISTANCES | 0x200)) == 64
    assert len(covered(COVERING, 0, heights, outputs=DISTANCES | 0x400)) == 0


@pytest.mark.parametrize("target", ALL, ids=str)
@pytest.mark.parametrize("positions", [
    SLANTED, np.array([(-1, -1, 0.5, 1), (1, -1, 0.5, 1), (0, 2, -1, -0.5)])],
    ids=["in front", "behind the eye"])
def test_perspective_and_linear_interpolation(target, positions):
    values = np.arange(12).reshape(3, 4) ** 2
    for kind, inputs in enumerate((1 << 1, 1 << 5)):
        rows = fragments(vertex_stage(target), fragment_stage(target, PARAMETER, inputs=inputs),
                         positions, values, seed=kind + 1)
        assert len(rows) > 16
        assert np.allclose(colors(rows), weights(positions, rows)[kind] @ values, atol=0.1)


def test_position():
    rows = fragments(vertex_stage(GFX9), fragment_stage(GFX9, LATER_INPUTS, inputs=0xf02), SLANTED)
    perspective, linear = weights(SLANTED, rows)
    assert np.allclose(colors(rows).T, [
        rows["x"] + 0.5, rows["y"] + 0.5, linear @ (SLANTED[:, 2] / SLANTED[:, 3]),
        perspective @ SLANTED[:, 3]])


def test_an_input_with_only_an_address_takes_vgprs_and_holds_garbage():
    shader = fragment_stage(GFX9, LATER_INPUTS, {R.SPI_PS_INPUT_ADDR: 0x302}, inputs=0x202)
    rows = fragments(vertex_stage(GFX9), shader)
    assert (colors(rows)[:, 0] != rows["x"] + 0.5).all()
    assert (colors(rows)[:, 1] == rows["y"] + 0.5).all()


@pytest.mark.parametrize("target", ALL, ids=str)
def test_many_primitives_in_a_wave_have_their_own_flat_values(target):
    corners = on_screen(*((x + dx, y + dy) for x, y in where(lambda x, y: True)
                          for dx, dy in ((0, 0), (1.2, 0), (0, 1.2))))
    shader = fragment_stage(target, PARAMETER, {R.SPI_PS_INPUT_CNTL_0: 1 << 10})
    rows = fragments(vertex_stage(target), shader, corners, np.arange(192)[:, None])
    assert rows["primitive"].tolist() == list(range(64))
    assert (colors(rows) == 3 * np.arange(64)[:, None]).all()


def test_rdna_rotates_triangles_and_says_by_how_much():
    body = """v_interp_mov_f32 v2, p0, attr0.x; v_interp_mov_f32 v3, p10, attr0.x
        s_and_b32 s1, s1, 3; v_cvt_f32_u32 v1, s1; exp mrt0 v1, v2, v3, off done vm"""
    seen = {0: set(), 1: set()}
    for in_order in seen:
        shader = fragment_stage(GFX10, body, {R.SPI_SHADER_PGM_RSRC1_PS: 1 << 27,
                                              R.SPI_PS_INPUT_CNTL_0: 0x420 | in_order << 11})
        for seed in range(12):
            rows = fragments(vertex_stage(GFX10), shader, COVERING, [[10], [11], [12]], seed=seed)
            seen[in_order].add(tuple(colors(rows)[0, :3]))
    assert seen[0] == {(0, 10, 11), (1, 12, 10), (2, 11, 12)}
    assert seen[1] == {(0, 10, 11), (1, 10, 11), (2, 10, 11)}


def test_helper_lanes_have_inputs_and_write_nothing():
    body = """s_wqm_b64 exec, exec; v_mov_b32 v4, v2; v_mov_b32 v5, v3; s_nop 4
        v_mov_b32 v2, v4 quad_perm:[0,0,0,0]; v_mov_b32 v3, v5 quad_perm:[0,0,0,0]; """
    rows = fragments(vertex_stage(GFX9), fragment_stage(GFX9, body + LATER_INPUTS, inputs=0x302),
                     on_screen((3, 5), (4.2, 5), (3, 6.2)))
    assert colors(rows).tolist() == [[2.5, 4.5, 3.5, 5.5]]


@pytest.mark.parametrize("control, front, back", [(0, 0x3f800000, 0xbf800000), (1 << 24, 1, 0)])
def test_front_face(control, front, back):
    shader = fragment_stage(GFX9, LATER_INPUTS, {R.SPI_BARYC_CNTL: control}, inputs=0x1002)
    rows = fragments(vertex_stage(GFX9), shader, [*COVERING, *COVERING[::-1]], size=1)
    assert rows["colors"][:, 0, 0].tolist() == [front, back]


def test_each_sample_is_shaded_at_its_place_and_told_the_pixels_coverage():
    shader = fragment_stage(GFX9, LATER_INPUTS, {
        R.PA_SC_MODE_CNTL_1: 1 << 16, R.SPI_BARYC_CNTL: 2 << 16}, inputs=0x6301)
    rows = fragments(vertex_stage(GFX9), shader, size=1, samples=4,
                     state=draw.State(sample_mask=0b1101))
    assert colors(rows)[:, :2].tolist() == [[0.375, 0.125], [0.125, 0.625], [0.625, 0.875]]
    assert (rows["colors"][:, 0, 2] >> 8 & 15).tolist() == [0, 2, 3]
    assert rows["colors"][:, 0, 3].tolist() == [0b1101] * 3
    assert rows["coverage"].tolist() == [1, 4, 8]


def test_the_centroid_is_at_a_covered_sample():
    corners = on_screen((0.75, 0), (0.75, 1), (2, 0))
    rows = fragments(vertex_stage(GFX9), fragment_stage(GFX9, PARAMETER, inputs=1 << 2), corners,
                     [(0.75, 0, 0, 0), (0.75, 1, 0, 0), (2, 0, 0, 0)], samples=8)
    assert rows["coverage"][0] == 0b10000100
    assert np.allclose(colors(rows)[0, :2], (0.8125, 0.5625))


@pytest.mark.parametrize("always", (False, True))
def test_the_centroid_of_whole_pixels_is_computed_only_on_request(always):
    shader = fragment_stage(GFX9, FIRST_INPUTS, {R.SPI_PS_IN_CONTROL: 1 | always << 14}, inputs=6)
    values = colors(fragments(vertex_stage(GFX9), shader))
    assert (values[:, :2] == values[:, 2:]).all() == always


def test_points_have_a_size_and_coordinates():
    shader = fragment_stage(GFX9, PARAMETER, {
        R.SPI_PS_INPUT_CNTL_0: 1 << 17, R.SPI_INTERP_CONTROL_0: 2 | 2 << 2 | 3 << 5 | 1 << 11})
    rows = fragments(vertex_stage(GFX9, outputs=MISC | 1 << 16), shader, on_screen((3, 5)), 0, 4,
                     topology=draw.Topology.POINT_LIST)
    assert pixels(rows) == where(lambda x, y: 1 <= x < 5 and 3 <= y < 7)
    assert np.allclose(colors(rows)[:, :2].T, [(rows["x"] - 0.5) / 4, (rows["y"] - 2.5) / 4])


@pytest.mark.parametrize("target", GENERATIONS, ids=str)
def test_each_view_goes_to_the_layer_and_viewport_that_it_exports(target):
    viewport = "v_mov_b32 v23, v22" if target.generation == 8 else "v_lshl_or_b32 v22, v22, 16, v22"
    vertex = vertex_stage(target, f"v_mov_b32 v22, s36; {viewport}", MISC | 3 << 18)
    state = draw.State([draw.Viewport(x, 0, 1, 1) for x in (4, 5, 6)], view_mask=0b110)
    rows = fragments(vertex, fragment_stage(target, LATER_INPUTS, inputs=0x2002), state=state)
    assert (rows["layer"].tolist(), rows["x"].tolist()) == ([1, 2], [5, 6])
    assert (rows["colors"][:, 0, 0] >> 16 & 0x1fff).tolist() == [1, 2]
