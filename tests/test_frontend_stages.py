"""Vertex and fragment shaders: inputs and outputs of every shape, interpolation and discarding."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from amber.shaders import cached
from devices import (GENERATIONS, LAVAPIPE, UNOPTIMIZED, Attribute, Binding, Blend, Color, Factor,
                     Framebuffer, Geometry, Shader, Shape, VertexBuffer, View)

USAGE, UNSUPPORTED = 2, 3
POSITION, DEPTH, SAMPLE_MASK = 32, 42, 44  # slots
SIZE = 8
Y, X = np.mgrid[:SIZE, :SIZE]
HEAD = "#version 460\n" + "".join(f"#extension GL_{name} : require\n" for name in (
    "EXT_shader_explicit_arithmetic_types", "EXT_demote_to_helper_invocation",
    "EXT_fragment_shader_barycentric", "KHR_shader_subgroup_quad", "EXT_debug_printf"))
# One triangle covers the picture. `corner` is in pixels, and `w` differs by vertex if asked to.
CORNER = """vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 16;
    float w = 1 + SLANT * corner.x / 16;
    gl_Position = vec4(corner / 4 - 1, 0.5, 1) * w;"""


@pytest.fixture(params=(LAVAPIPE, GENERATIONS[0], GENERATIONS[1], GENERATIONS[4], UNOPTIMIZED[2]),
                ids=str)
def target(request):
    return request.param


def build(stage, source):
    return cached(["glslangValidator", "-V", "--quiet", "-S", stage, "--target-env", "spirv1.5"],
                  (HEAD + source).encode())


def vertex(declarations="", body="", slant=0):
    corner = CORNER.replace("SLANT", str(slant))
    return build("vert", f"{declarations} void main() {{ {corner} {body} }}")


def fragment(declarations="", body=""):
    return build("frag", f"""{declarations} layout(location = 0) out vec4 color;
        void main() {{ vec2 p = floor(gl_FragCoord.xy); {body} }}""")


def draw(device, first, second, bindings=(), buffers=(), samples=1, blend=None):
    """The picture, as rows, pixels, samples if there are several, and channels. It starts as -1."""
    picture = device.image(Shape("R32G32B32A32_SFLOAT", SIZE, SIZE, samples=samples),
                           np.full(4, -1, "f4"))
    device.draw(Shader(first), Shader(second), Geometry(3, buffers),
                Framebuffer(SIZE, SIZE, [Color(View(picture), blend=blend)]), bindings)
    return picture.values().squeeze()


def pixels(*channels):
    return np.stack(np.broadcast_arrays(*channels, X)[:-1], axis=-1)


def read(shop, spirv, options=""):
    (shop / "in.spv").write_bytes(spirv)
    return shop.succeed(f"-t gfx1030 --verify --emit ir in.spv -o - {options}").decode()


def refuse(shop, status, spirv, options=""):
    (shop / "in.spv").write_bytes(spirv)
    return shop.fail(status, f"-t gfx1030 in.spv -o out {options}")


def outputs(ir):
    return re.findall(r"^ *output \S+, (\S+)", ir, re.M)


def test_shapes_of_varyings(device):
    varyings = """struct Pair { float a; vec2 b[2]; };
        layout(location = 1) WAY Block { mat2x3 m; flat ivec2 n; Pair pairs[2]; } block;
        layout(location = 12, component = 2) WAY vec2 high[2];
        layout(location = 12) WAY float low[2];"""
    picture = draw(device, vertex(varyings.replace("WAY", "out"), """
        block.m = mat2x3(1, 2, 3, 4, 5, 6);
        block.n = ivec2(-7, 8);
        for (int i = 0; i < 4 + gl_InstanceIndex; i++) {
            block.pairs[i / 2].a = 10 * (i / 2);
            block.pairs[i / 2].b[i % 2] = vec2(i, corner.x);
        }
        high = vec2[](vec2(20, 21), vec2(22, 23));
        low[gl_InstanceIndex] = 30;
        low[1] = low[gl_InstanceIndex] + high[1].y;"""), fragment(varyings.replace("WAY", "in"), """
        int x = int(p.x), y = int(p.y);
        vec2 b = block.pairs[x % 2].b[y % 2];
        color = vec4(block.m[x % 2][y % 3] + block.n[x % 2], b.x + block.pairs[y % 2].a, b.y,
                     high[x % 2][y % 2] + low[y % 2]);"""))
    assert_allclose(picture, pixels(1 + X % 2 * 3 + Y % 3 + np.where(X % 2, 8, -7),
                                    X % 2 * 2 + Y % 2 * 11, X + 0.5,
                                    20 + X % 2 * 2 + Y % 2 + np.where(Y % 2, 53, 30)), atol=1e-4)


def test_narrow_and_wide_values(device, target):
    if target.is_lavapipe:
        pytest.skip("lavapipe has no 64-bit attributes")
    varyings = """layout(location = 0) WAY f16vec2 halves;
        layout(location = 1) flat WAY i16vec2 shorts;
        layout(location = 2) flat WAY dvec3 doubles;
        layout(location = 3, component = 2) flat WAY int64_t long_one;"""
    data = device.buffer(np.tile([1, 2, 1 + 2.0**-40], 3))
    first = vertex(varyings.replace("WAY", "out") + """
        layout(location = 1) in dvec3 given;""", """
        halves = f16vec2(corner); shorts = i16vec2(-3, 4);
        doubles = given; long_one = -5l << 33;""")
    second = fragment(varyings.replace("WAY", "in"), """
        color = vec4(halves.y, shorts.x, (doubles.z - doubles.x) * exp2(40) + doubles.y,
                     long_one >> 32);""")
    picture = draw(device, first, second,
                   buffers=[VertexBuffer(data, 24, (Attribute(1, "R64G64B64_SFLOAT"),))])
    assert_allclose(picture, pixels(Y + 0.5, -3, 3, -10), atol=1e-2)


def test_interpolation_modes(device):
    varyings = """layout(location = 0) WAY float a; layout(location = 1) noperspective WAY float b;
        layout(location = 2) flat WAY float c;"""
    picture = draw(
        device, vertex(varyings.replace("WAY", "out"), "a = b = c = corner.x + 1;", slant=1),
        fragment(varyings.replace("WAY", "in"),
                 "color = vec4(a, b, c, interpolateAtOffset(b, vec2(-0.25, 0.125)));"))
    along = (X + 0.5) / 16
    assert_allclose(picture, pixels(1 + 8 * along / (1 - along / 2), X + 1.5, 1, X + 1.25),
                    atol=1e-4)


def test_samples(device):
    picture = draw(device, vertex("layout(location = 0) out vec2 at;", "at = corner;"),
                   fragment("layout(location = 0) sample in vec2 at;", """
        color = vec4(at.x - p.x, gl_SamplePosition.y, gl_SampleMaskIn[0], -9);
        if (p.x == 1) color.w = interpolateAtSample(at, 3 - gl_SampleID).y - p.y;"""), samples=4)
    across, down = np.array([[6, 14, 2, 10], [2, 6, 10, 14]]) / 16
    for x, last in ((0, [-9] * 4), (1, down[::-1])):
        assert_allclose(picture[3, x].T, [across, down, [1, 2, 4, 8], last], atol=1e-4)


def test_vertex_weights(device, target):
    if target.name in ("lavapipe", "gfx900"):
        pytest.skip("it does not offer barycentrics")
    picture = draw(device, vertex("layout(location = 0) out vec2 at;", "at = corner + 1;"),
                   fragment("layout(location = 0) pervertexEXT in vec2 at[3];",
                            "color = vec4(gl_BaryCoordEXT, at[int(p.x) % 3].y);"))
    i, j = (X + 0.5) / 16, (Y + 0.5) / 16
    assert_allclose(picture, pixels(1 - i - j, i, j, np.where(X % 3 == 2, 17, 1)), atol=1e-5)


def test_derivatives_and_quads(device):
    picture = draw(device, vertex(), fragment(body="""float v = p.x * p.y;
        color = vec4(dFdxFine(v), dFdyFine(v), fwidthFine(-v),
                     subgroupQuadBroadcast(v, 3));"""))
    assert_array_equal(picture, pixels(Y, X, X + Y, (X | 1) * (Y | 1)))


def test_distances(device):
    distances = "float gl_ClipDistance[2], gl_CullDistance[1];"
    picture = draw(device, vertex("out " + distances, """
        for (int i = 0; i < 2 + gl_InstanceIndex; i++) gl_ClipDistance[i] = corner[i] - 2 - i;
        gl_CullDistance[0] = 7;"""), fragment("in " + distances, """
        color = vec4(gl_ClipDistance[0], gl_ClipDistance[1], gl_CullDistance[0], 0);"""))
    inside = ((X >= 2) & (Y >= 3))[..., None]
    assert_allclose(picture, np.where(inside, pixels(X - 1.5, Y - 2.5, 7, 0), -1), atol=1e-4)


def test_second_source(device):
    blend = Blend(Factor.ONE, Factor.SRC1_COLOR, Factor.ONE, Factor.SRC1_ALPHA)
    picture = draw(device, vertex(), fragment("layout(location = 0, index = 1) out vec4 second;",
                   "color = vec4(p, 1, 1); second = vec4(0, 0.25, 0.5, 1);"), blend=blend)
    assert_array_equal(picture, pixels(X, Y - 0.25, 0.5, 0))


@pytest.mark.parametrize("leave", [
    "if (dies) discard;", "if (dies) demote;", "if (!dies) v += 0; else discard;",
    "if (dies) { marks[index] += 4; discard; }", "clip(dies);"])
def test_discarded_lanes_serve_derivatives_and_store_nothing(device, leave):
    marks = device.buffer(np.zeros(SIZE * SIZE, "u4"))
    picture = draw(device, vertex(), fragment("""layout(binding = 0) buffer B { uint marks[]; };
        void clip(bool dies) { if (dies) discard; }""", f"""
        int index = int(p.y) * {SIZE} + int(p.x);
        bool dies = index % 3 == 0;
        float v = p.x * p.y;
        {leave}
        atomicAdd(marks[index], 1);
        marks[index] += 1;
        color = vec4(dFdxFine(v), dFdyFine(v), gl_HelperInvocation, 0);"""), [Binding(marks, 0)])
    dies = (Y * SIZE + X) % 3 == 0
    assert_array_equal(picture, np.where(dies[..., None], -1, pixels(Y, X, 0, 0)))
    assert_array_equal(marks.array("u4"), np.where(dies, 4 * ("+= 4" in leave), 2).flat)


def test_a_discard_ends_an_endless_loop(device):
    picture = draw(device, vertex(), fragment(body="""int n = int(p.x);
        for (; n != 3; n++) if (n > 5) discard;
        color = vec4(n); if (p.y < 0) color = dFdx(color);"""))
    assert_array_equal(picture[..., 0], np.where(X <= 3, 3, -1))


@pytest.mark.parametrize("rest", [
    "v = dFdx(p.x); for (int i = int(p.x); i != 2; i--) v += 0.0 * i;",
    "while (atomicCompSwap(lock, 0, 0) != 0 || gl_HelperInvocation) ; v = 1 + 0.0 * dFdx(p.y);"])
def test_a_discarded_lane_does_not_loop_for_ever(device, target, rest):
    if target.is_lavapipe:
        pytest.skip("lavapipe keeps discarded lanes running")
    picture = draw(device, vertex(), fragment("layout(binding = 0) buffer B { uint lock; };",
                   f"precise float v; if (p.x < 2) discard; {rest} color = vec4(v);"),
                   [Binding(device.buffer(bytes(4)), 0)])
    assert_array_equal(picture[..., 0], np.where(X < 2, -1, 1))


def test_a_listed_input_asks_for_samples_though_it_is_not_read(shop):
    assert "per_sample" in read(shop, fragment("layout(location = 0) sample in float idle;"))
    assert "per_sample" not in read(shop, fragment("layout(location = 0) in float idle;"))


def test_only_what_is_written_is_output(shop):
    ir = read(shop, vertex("layout(location = 2) out vec4 partly; layout(location = 3) out int no;",
                           'if (corner.x > 1) partly.yw = corner; debugPrintfEXT("%f", w);'))
    assert outputs(ir) == ["2.y", "2.w", *(f"{POSITION}.{name}" for name in "xyzw")]
    assert "distances" not in ir


def test_built_ins_of_a_draw(shop):
    extensions = "".join(f"#extension GL_{name} : require\n" for name in (
        "EXT_multiview", "ARB_shader_viewport_layer_array", "EXT_fragment_shading_rate",
        "ARB_shader_stencil_export"))
    ir = read(shop, vertex(extensions, """gl_Layer = gl_BaseVertex; gl_ViewportIndex = gl_DrawID;
        gl_PrimitiveShadingRateEXT = gl_ViewIndex; gl_PointSize = gl_BaseInstance;"""))
    sources = {place: re.search(rf"{value}:b32 = (\w+ \w*)", ir)[1]
               for value, place in re.findall(r"output (\S+), (3[5-8])", ir)}
    assert sources == {"35": "sint_to_float ", "36": "draw_value base_vertex",
                       "37": "draw_value draw_index", "38": "draw_value view_index"}
    ir = read(shop, fragment(extensions, """gl_FragStencilRefARB = gl_PrimitiveID;
        color = vec4(gl_PointCoord.y, gl_ViewportIndex, gl_ShadingRateEXT, gl_FrontFacing);"""))
    assert set(re.findall(r"(?:vertex_input|interpolate .*,) (\d+\.\w)", ir)) == {
        "37.x", "39.x", "40.y"}
    assert "43.x" in outputs(ir) and "shading_rate" in ir and "front_facing" in ir


def test_depth_and_sample_mask(shop):
    ir = read(shop, fragment("layout(depth_greater) out float gl_FragDepth;",
                             "gl_SampleMask[0] = 1; gl_FragDepth = p.x;"))
    assert outputs(ir) == [f"{DEPTH}.x", f"{SAMPLE_MASK}.x"] and "greater" in ir


@pytest.mark.parametrize("body, guarded", [("", False), ("color = dFdx(p.xyxy);", True)])
def test_stores_are_guarded_only_where_there_are_helpers(shop, body, guarded):
    ir = read(shop, fragment("layout(binding = 0) buffer B { vec2 last; };", "last = p;" + body))
    assert ("branch" in ir) == guarded and "writes_memory" in ir


@pytest.mark.parametrize("qualifier, exact", [("", False), ("invariant gl_Position;", True)])
def test_an_invariant_output_is_computed_exactly(shop, qualifier, exact):
    assert (" exact" in read(shop, vertex(qualifier, slant=2))) == exact


@pytest.mark.parametrize("stage, source, name", [
    ("geom", "layout(points) in; layout(points, max_vertices = 1) out;", "Geometry"),
    ("tesc", "layout(vertices = 3) out;", "TessellationControl"),
    ("tese", "layout(triangles) in;", "TessellationEvaluation"),
    ("task", "#extension GL_EXT_mesh_shader : require\n", "TaskEXT"),
    ("rgen", "#extension GL_EXT_ray_tracing : require\n", "RayGeneration")])
def test_other_stages_are_refused_by_name(shop, stage, source, name):
    assert re.search(f"the {name}\\w* stage",
                     refuse(shop, UNSUPPORTED, build(stage, source + "void main() {}")))


def test_state_that_contradicts_the_shader(shop):
    shop.write_state({
        "vertexBindingDescriptions": [{"binding": 0, "stride": 8}],
        "vertexAttributeDescriptions": [
            {"location": 0, "binding": 0, "format": "VK_FORMAT_R32G32_SINT", "offset": 0}],
        "colorAttachments": [{"format": "VK_FORMAT_R8_UINT"}],
        "pushConstantRanges": [{"offset": 0, "size": 4}],
        "setLayouts": [{"bindings": [{"binding": 0, "descriptorCount": 1,
                                      "descriptorType": "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER"}]}]})
    for declaration, use, message in [
            ("layout(location = 0) in float x;", "x", "0 the format VK_FORMAT_R32G32_SINT"),
            ("layout(location = 1) in float x;", "x", "has no location 1"),
            ("layout(push_constant) uniform P { float a, x; };", "x", "end at byte 4"),
            ("layout(set = 1, binding = 0) uniform U { float x; };", "x", "no set 1"),
            ("layout(binding = 1) uniform U { float x; };", "x", "setLayouts[0] has no binding 1"),
            ("layout(binding = 0) readonly buffer B { float x; };", "x", "needs STORAGE_BUFFER"),
            ("layout(binding = 0) uniform U { float x; } u[2];", "u[0].x", "descriptorCount of 1")]:
        assert message in refuse(shop, USAGE, vertex(declaration, f"gl_PointSize = {use};"),
                                 "--pipeline state.json")
        read(shop, vertex(declaration), "--pipeline state.json")
    assert "colorAttachments[0]" in refuse(shop, USAGE, fragment(body="color = vec4(1);"),
                                           "--pipeline state.json")
