"""Vertex shaders draw what lavapipe draws: attributes, draw parameters and built-in outputs."""

import contextlib
import re
import struct

import numpy as np
import pytest

from devices import (LAVAPIPE, Attribute, Binding, Geometry, Kind, Shape, State, Topology,
                     Unsupported, VertexBuffer, Viewport, texel_format)
from scenes import SIZE, assert_as_lavapipe, assert_scene, fragment, paint, random_texels, vertex

NUMERICS = ("UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT")
LAYOUTS = {
    **dict.fromkeys(("R8", "R8G8", "R8G8B8", "B8G8R8", "R8G8B8A8", "B8G8R8A8", "A8B8G8R8_PACK32",
                     "A2R10G10B10_PACK32", "A2B10G10R10_PACK32"), NUMERICS),
    **dict.fromkeys(("R16", "R16G16", "R16G16B16", "R16G16B16A16"), (*NUMERICS, "SFLOAT")),
    **dict.fromkeys(("R32", "R32G32", "R32G32B32", "R32G32B32A32"), ("UINT", "SINT", "SFLOAT")),
    "B10G11R11_PACK32": ("UFLOAT",)}
VECTORS = {"UINT": "uvec4", "SINT": "ivec4"}
VERTICES = 70
# A point for each value of `place`, in a pixel of its own.
POINT = """
    layout(location = 0) flat out vec4 value;
    void point(int place, vec4 shown) {
        gl_Position = vec4((vec2(place % 8, place / 8 % 8) + 0.5) / 4 - 1, 0, 1);
        gl_PointSize = 1;
        value = shown;
    }
"""
SHOW_VALUE = """
    layout(location = 0) flat in vec4 value;
    layout(location = 0) out vec4 color;
    void main() { color = value; }
"""
CORNER = "const vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1;"


def paint_points(device, text, geometry, bindings=(), **options):
    return paint(device, (vertex(POINT + text), fragment(SHOW_VALUE)),
                 Geometry(**geometry, topology=Topology.POINT_LIST), bindings, **options)


def fetch_attributes(device, attributes, data, stride, declarations, expressions):
    """Has each vertex store the expressions, and returns them by expression and vertex."""
    stores = "".join(f"results[{i}][gl_VertexIndex] = dvec4({expression});"
                     for i, expression in enumerate(expressions))
    results = device.buffer(np.zeros((len(expressions), VERTICES, 4)))
    paint_points(device, f"""{declarations}
        layout(binding = 0) buffer Results {{ dvec4 results[][{VERTICES}]; }};
        void main() {{ point(0, vec4(0)); {stores} }}""",
                 {"count": VERTICES,
                  "vertex_buffers": [VertexBuffer(device.buffer(data), stride, attributes)]},
                 [Binding(results, 0)])
    return results.array(np.float64).reshape(-1, VERTICES, 4)


@pytest.mark.parametrize("swizzle", ["xyzw", "zzxx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_attribute_formats(layout, swizzle):
    """Each attribute is aligned no more than Vulkan asks, and the last ends with the buffer."""
    names = [re.sub("(_PACK32|$)", rf"_{numeric}\1", layout, 1) for numeric in LAYOUTS[layout]]
    texel = texel_format(names[0])
    alignment = texel.size if "PACK" in layout else texel.size // len(texel.channels)
    columns = [random_texels(Shape(name, VERTICES), 0, seed) for seed, name in enumerate(names)]
    rows = np.hstack([np.full((VERTICES, alignment), 0x55, np.uint8),
                      *(np.frombuffer(column, np.uint8).reshape(VERTICES, -1)
                        for column in columns)])
    attributes = tuple(Attribute(i, name, alignment + i * texel.size)
                       for i, name in enumerate(names))
    declarations = "".join(f"layout(location = {i}) in {VECTORS.get(numeric, 'vec4')} a{i};"
                           for i, numeric in enumerate(LAYOUTS[layout]))
    expected = np.array([texel_format(name).decode(column)[:, list(map("xyzw".index, swizzle))]
                         for name, column in zip(names, columns)])

    def scene(device):
        return fetch_attributes(device, attributes, rows, rows.shape[1], declarations,
                                [f"a{i}.{swizzle}" for i in range(len(names))])

    assert_scene(scene, expected, 1e-6, names=names)
    # Lavapipe checks the host's decoding, for the formats that it has.
    with contextlib.suppress(Unsupported):
        assert_scene(scene, expected, 1e-6, [LAVAPIPE], names)


def test_double_and_matrix_attributes():
    generator = np.random.default_rng(4)
    rows = np.zeros(VERTICES, [("wide", "4f8"), ("odd", "3f8"), ("matrix", "4f4")])
    for name in rows.dtype.names:
        rows[name] = generator.normal(size=rows[name].shape)
    attributes = (Attribute(0, "R64G64B64A64_SFLOAT"), Attribute(2, "R64G64B64_SFLOAT", 32),
                  Attribute(5, "R32G32_SFLOAT", 56), Attribute(6, "R32G32_SFLOAT", 64))
    declarations = """layout(location = 0) in dvec4 wide; layout(location = 2) in dvec3 odd;
                      layout(location = 5) in mat2 matrix;"""
    expected = np.array([rows["wide"], rows["odd"][:, [2, 1, 0, 2]], rows["matrix"]])
    assert_scene(lambda device: fetch_attributes(device, attributes, rows, 72, declarations,
                                                 ["wide", "odd.zyxz", "matrix[0], matrix[1]"]),
                 expected)


DRAWS = {
    "plain": {"count": 5, "first": 2, "instances": 7, "first_instance": 3, "draw_index": 2},
    "indexed": {"count": 5, "first": 1, "indices": [0, 9, 4, 6, 4, 7], "vertex_offset": -3,
                "instances": 8, "first_instance": 11, "draw_index": 1}}
PLACE = "gl_VertexIndex + 8 * (gl_InstanceIndex - gl_BaseInstance)"


@pytest.mark.parametrize("draw", DRAWS)
def test_draw_parameters(draw):
    text = f"""void main() {{
        point({PLACE}, vec4(gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID)); }}"""
    assert_as_lavapipe(lambda device: paint_points(device, text, DRAWS[draw]))


@pytest.mark.parametrize("draw", DRAWS)
def test_instanced_attributes_follow_their_divisors(draw):
    divisors = None, 1, 3, 0, 4
    text = "".join(f"layout(location = {i}) in float a{i};" for i in range(5)) + f"""
        void main() {{ point({PLACE}, vec4(a0, a1, a2, a3 + 1000 * a4)); }}"""

    def scene(device):
        data = device.buffer(np.arange(200, dtype=np.float32))
        return paint_points(device, text, {**DRAWS[draw], "vertex_buffers": [
            VertexBuffer(data, 4 + 4 * i, (Attribute(i, "R32_SFLOAT", 4),), divisor, 8 * i)
            for i, divisor in enumerate(divisors)]})

    assert_as_lavapipe(scene)


def test_point_size_and_coordinates():
    shaders = vertex("""void main() {
        gl_Position = vec4(gl_VertexIndex * 0.875 - 0.5, gl_VertexIndex * 0.875 - 0.5, 0, 1);
        gl_PointSize = 2 + 3 * gl_VertexIndex; }"""), fragment("""
        layout(location = 0) out vec4 color;
        void main() { color = vec4(gl_PointCoord, gl_PrimitiveID, 2); }""")
    assert_as_lavapipe(lambda device: paint(device, shaders, Geometry(2, (), Topology.POINT_LIST)),
                       1e-5)


@pytest.mark.parametrize("clips, culls", [(1, 1), (3, 2), (5, 3)])
def test_clip_and_cull_distances(clips, culls):
    """The second instance is culled. The fragment shader reads the distances too."""
    arrays = f"float gl_ClipDistance[{clips}]; %s float gl_CullDistance[{culls}];"
    shaders = vertex(f"""out {arrays % "out"}
        void main() {{ {CORNER}
            gl_Position = vec4(corner, 0, 1);
            for (int i = 0; i < {clips}; i++)
                gl_ClipDistance[i] = dot(corner, vec2(cos(i * 1.3), sin(i * 1.3))) + 0.71;
            for (int i = 0; i < {culls}; i++)
                gl_CullDistance[i] = gl_InstanceIndex == 1 && i == {culls - 1} ? -2 : corner.x + i;
        }}"""), fragment(f"""in {arrays % "in"}
        layout(location = 0) out vec4 color;
        void main() {{ color = vec4(gl_ClipDistance[0], gl_ClipDistance[{clips - 1}],
                                    gl_CullDistance[0], gl_CullDistance[{culls - 1}]); }}""")
    assert_as_lavapipe(lambda device: paint(device, shaders, Geometry(3, instances=2)), 1e-2)


def test_layer_and_viewport():
    shaders = vertex(f"""void main() {{ {CORNER}
        gl_Position = vec4(corner, 0.5, 1);
        gl_Layer = gl_InstanceIndex % 3;
        gl_ViewportIndex = gl_InstanceIndex / 2; }}""", "ARB_shader_viewport_layer_array"
                     ), fragment("""layout(location = 0) out vec4 color;
        void main() { color = vec4(gl_Layer, gl_ViewportIndex, gl_FragCoord.z, 7); }""")
    state = State(viewports=[Viewport(0, 0, 4, 8), Viewport(4, 0, 4, 4, 0.5, 1),
                             Viewport(4, 4, 2, 4, 0, 0.25)])
    assert_as_lavapipe(lambda device: paint(device, shaders, Geometry(3, instances=6), state=state,
                                            layers=3))


@pytest.mark.parametrize("in_fragment", ["gl_ViewIndex", "5"])
def test_multiview(in_fragment):
    shaders = vertex(f"""layout(location = 0) flat out int view;
        void main() {{ {CORNER}
            gl_Position = vec4(corner + 0.25 * gl_ViewIndex, 0, 1);
            view = gl_ViewIndex; }}""", "EXT_multiview"), fragment(f"""
        layout(location = 0) flat in int view;
        layout(location = 0) out vec4 color;
        void main() {{ color = vec4(view, {in_fragment}, 0, 1); }}""", "EXT_multiview")
    assert_as_lavapipe(lambda device: paint(device, shaders, state=State(view_mask=0b1101),
                                            layers=4))


def test_every_varying_location_and_packed_components():
    declarations = """
        layout(location = 0) %s vec4 many[27];
        layout(location = 27, component = 1) flat %s ivec2 pair;
        layout(location = 27, component = 3) flat %s int last;
        layout(location = 28) flat %s dvec3 wide;"""
    shaders = vertex(declarations % (("out",) * 4) + f"""void main() {{ {CORNER}
        gl_Position = vec4(corner, 0, 1);
        for (int i = 0; i < 27; i++) many[i] = vec4(corner * i, i, corner.x - i);
        pair = ivec2(-3, gl_VertexIndex + 5); last = 77; wide = dvec3(1.5, 1e40lf, -2.25); }}
        """), fragment(declarations % (("in",) * 4) + """
        layout(location = 0) out vec4 color;
        void main() {
            int pixel = int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y);
            color = pixel < 54 ? many[pixel % 27] :
                    vec4(pair, last, wide.x + wide.y * 1e-39lf + wide.z); }""")
    assert_as_lavapipe(lambda device: paint(device, shaders), 1e-4)


def test_dynamic_buffers_and_push_constants_beyond_the_user_registers():
    blocks = """
        layout(set = 0, binding = 3) uniform A { vec4 value; } a[2];
        layout(set = 0, binding = 5) uniform B { vec4 value; } b;
        layout(set = 2, binding = 0) readonly buffer C { vec4 values[]; } c[3];
        layout(push_constant) uniform Push { vec4 values[14]; int index; } push;"""
    shaders = vertex(POINT + blocks + """void main() {
        point(gl_VertexIndex, a[1].value + 3 * b.value + 7 * c[push.index].values[gl_VertexIndex] +
                              push.values[gl_VertexIndex % 14] + c[0].values.length()); }
        """), fragment(blocks + """
        layout(location = 0) flat in vec4 value;
        layout(location = 0) out vec4 color;
        void main() {
            color = value + 11 * a[push.index - 1].value + c[1].values[0];
            for (int i = 0; i < 14; i++) color += (i + 1) * push.values[i]; }""")

    def scene(device):
        data = device.buffer(np.arange(1024, dtype=np.float32))
        return paint(device, shaders, Geometry(SIZE * SIZE, (), Topology.POINT_LIST), [
            *(Binding(data, 3, 0, i, 256 + 512 * i, Kind.UNIFORM_BUFFER_DYNAMIC) for i in range(2)),
            Binding(data, 5, offset=1024, kind=Kind.UNIFORM_BUFFER),
            *(Binding(data, 0, 2, i, 256 * (5 - i), Kind.STORAGE_BUFFER_DYNAMIC) for i in range(3))
        ], push_constants=struct.pack("<56fi", *range(100, 156), 2))

    assert_as_lavapipe(scene)


def test_many_waves_of_triangles_keep_their_order_and_ids():
    shaders = vertex("""layout(location = 0) flat out int provoking;
        void main() {
            int i = gl_VertexIndex + 3 * gl_InstanceIndex;
            ivec2 place = ivec2(i * i % 37, i * 11 % 41) * 7 + ivec2(1, 2);
            gl_Position = vec4(place / 128.0 - 1, 0, 1);
            provoking = i; }"""), fragment("""
        layout(location = 0) flat in int provoking;
        layout(location = 0) out vec4 color;
        void main() {
            if ((gl_PrimitiveID + int(gl_FragCoord.x) * 3 + int(gl_FragCoord.y)) % 11 != 0) discard;
            color = vec4(provoking, gl_PrimitiveID, gl_FrontFacing, 1); }""")
    geometry = Geometry(300, (), Topology.TRIANGLE_STRIP, instances=2)
    assert_as_lavapipe(lambda device: paint(device, shaders, geometry))
