"""What vertex shaders fetch and export in the simulator, beside what Vulkan says they should."""

import itertools
import re
import struct

import numpy as np
import pytest

import sim
from sim import draw

TARGETS = ["-t gfx803", "-t gfx900", "-t gfx1030", "-t gfx1030 --wave 64", "-t gfx1100",
           "-t gfx1100 --wave 64 -O0", "-t gfx1200"]
POINTS = draw.Topology.POINT_LIST
COUNT = 70  # more than a wave

pytestmark = pytest.mark.parametrize("options", TARGETS)

FIXED = ("UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT")
PREFIXES = ("R", "RG", "RGB", "RGBA")


def plain(orders, bits, numerics):
    return [f"{''.join(f'{letter}{bits}' for letter in order)}_{numeric}"
            for order in orders for numeric in numerics]


FORMATS = [*plain((*PREFIXES, "BGR", "BGRA"), 8, FIXED), *plain(PREFIXES, 16, (*FIXED, "SFLOAT")),
           *plain(PREFIXES, 32, ("UINT", "SINT", "SFLOAT")), "B10G11R11_UFLOAT_PACK32",
           *(f"{layout}_{numeric}_PACK32" for numeric in FIXED
             for layout in ("A8B8G8R8", "A2R10G10B10", "A2B10G10R10"))]


class Format:
    def __init__(self, name):
        self.name = name
        layout, self.numeric, *packed = name.split("_")
        channels = [(letter, int(bits)) for letter, bits in re.findall(r"(\D)(\d+)", layout)]
        self.channels = channels[::-1] if packed else channels
        self.size = sum(bits for _, bits in channels) // 8
        self.alignment = 4 if packed else channels[0][1] // 8
        self.prefix = {"UINT": "u", "SINT": "i"}.get(self.numeric, "")

    def convert(self, field, bits):
        signed = field - (field >> (bits - 1) << bits)
        if self.numeric.endswith("FLOAT"):
            as_half = field << {10: 5, 11: 4}.get(bits, 0)
            return np.uint32(field).view("f4") if bits == 32 else np.uint16(as_half).view("f2")
        return {"UNORM": field / (2**bits - 1), "SNORM": max(signed / (2**(bits - 1) - 1), -1),
                "USCALED": field, "UINT": field}.get(self.numeric, signed)

    def decode(self, data):
        word, components = int.from_bytes(data[:self.size], "little"), [0, 0, 0, 1]
        for letter, bits in self.channels:
            components["RGBA".index(letter)] = self.convert(word % 2**bits, bits)
            word >>= bits
        return components


class Bench:
    def __init__(self, shop, options, glsl, state=None):
        shop.add("shader.vert.spv", f"#version 460\n{glsl}")
        shop.write_state(state or {})
        self.shader = draw.load(
            shop.succeed(f"shader.vert.spv {options} --pipeline state.json --verify -o -"))
        self.device = sim.Device()

    def buffer(self, data, stride, offset=0):
        memory = self.device.allocate(bytes(offset) + data, writable=False)
        return draw.VertexBuffer(memory.address + offset, len(data), stride)

    def capture(self, geometry, view=0, **arguments):
        stage = draw.Stage(self.shader, self.shader.pack_arguments(arguments))
        return draw.capture(self.device, stage, geometry, view=view)


def vertex_input(bindings, attributes):
    return {"vertexBindingDescriptions": [{"binding": n, **fields}
                                          for n, fields in bindings.items()],
            "vertexAttributeDescriptions": [
                {"location": location, "binding": binding, "format": f"VK_FORMAT_{name}",
                 "offset": offset} for location, (binding, name, offset) in attributes.items()]}


def passing_on(formats, components):
    swizzle = "xyzw"[:components]
    lines = [f"layout(location = {n}) in {kind.prefix}vec4 in{n};"
             f"layout(location = {n}) out {kind.prefix}vec4 out{n};"
             for n, kind in enumerate(formats)]
    copies = [f"out{n}.{swizzle} = in{n}.{swizzle};" for n in range(len(formats))]
    return f"{''.join(lines)} void main() {{ {''.join(copies)} }}"


def check_attribute(kind, words, data, stride, components):
    got = words.view({"u": "u4", "i": "i4", "": "f4"}[kind.prefix])[:, :components]
    expected = np.array([kind.decode(data[n * stride:])[:components] for n in range(len(words))],
                        dtype="f8")
    np.testing.assert_allclose(got, expected, rtol=2e-7 * ("NORM" in kind.numeric),
                               err_msg=kind.name)


def batches():
    return [[Format(name) for name in FORMATS[start::3]] for start in range(3)]


@pytest.mark.parametrize("components", (1, 2, 3, 4))
def test_every_format_with_the_least_alignment_that_vulkan_allows(shop, options, components):
    for formats in batches():
        strides = [kind.size + kind.alignment for kind in formats]
        state = vertex_input({n: {"stride": stride} for n, stride in enumerate(strides)},
                             {n: (n, kind.name, 0) for n, kind in enumerate(formats)})
        bench = Bench(shop, options, passing_on(formats, components), state)
        # Each buffer ends with its last attribute, so a wider fetch would be caught.
        data = [np.random.default_rng(n).bytes(strides[n] * (COUNT - 1) + kind.size)
                for n, kind in enumerate(formats)]
        buffers = {n: bench.buffer(data[n], strides[n], kind.alignment)._replace(
            size=strides[n] * COUNT) for n, kind in enumerate(formats)}
        vertices = bench.capture(draw.Geometry(COUNT, POINTS, buffers))
        for n, kind in enumerate(formats):
            check_attribute(kind, vertices.varyings[n], data[n], strides[n], components)


def test_every_format_interleaved_and_beyond_the_offset_field(shop, options):
    for formats in batches():
        offsets = list(itertools.accumulate((-(-kind.size // 4) * 4 for kind in formats),
                                            initial=4000))
        stride = offsets.pop()
        state = vertex_input({5: {"stride": stride}},
                             {n: (5, kind.name, offsets[n]) for n, kind in enumerate(formats)})
        bench = Bench(shop, options, passing_on(formats, 4), state)
        data = np.random.default_rng(1).bytes(stride * 9)
        vertices = bench.capture(draw.Geometry(9, POINTS, {5: bench.buffer(data, stride, 4)}))
        for n, kind in enumerate(formats):
            check_attribute(kind, vertices.varyings[n], data[offsets[n]:], stride, 4)


def test_doubles_go_on_at_the_next_location(shop, options):
    glsl = """layout(location = 1) in dvec3 wide; layout(location = 3) in double last;
        layout(location = 0) out uvec2 words[4];
        void main() {
            for (int i = 0; i < 3; i++) words[i] = unpackDouble2x32(wide[i]);
            words[3] = unpackDouble2x32(last);
        }"""
    state = vertex_input({0: {"stride": 32}},
                         {1: (0, "R64G64B64_SFLOAT", 0), 3: (0, "R64_SFLOAT", 24)})
    bench = Bench(shop, options, glsl, state)
    values = np.random.default_rng(2).random((5, 4))
    vertices = bench.capture(draw.Geometry(5, POINTS, {0: bench.buffer(values.tobytes(), 32)}))
    assert np.hstack([vertices.varyings[n][:, :2] for n in range(4)]).tobytes() == values.tobytes()


@pytest.mark.parametrize("stride", (0, 8, 44, 8192))
def test_a_robust_fetch_is_zero_unless_all_of_the_attribute_is_in_the_buffer(shop, options, stride):
    places = {"R32G32B32_UINT": 0, "R16G16B16A16_SINT": 12, "R8G8B8_UINT": 21,
              "A2B10G10R10_SINT_PACK32": 24, "R32G32B32A32_UINT": 28, "R32G32_UINT": 4100}
    formats = [Format(name) for name in places]
    state = vertex_input({2: {"stride": stride}},
                         {n: (2, *place) for n, place in enumerate(places.items())})
    bench = Bench(shop, f"{options} --robust", passing_on(formats, 4), state)
    # The last three wrap around to the buffer's start when they are multiplied by some stride.
    indices = (0, 1, 2, 3, 2**19, 2**29, 2**30)
    for size in (1, 11, 12, 23, 24, 43, 2 * stride + 19, 2 * stride + 20, 4107, stride + 4108):
        data = np.random.default_rng(size).integers(1, 256, size, "u1").tobytes()
        buffers = {2: bench.buffer(data, stride)}
        vertices = bench.capture(
            draw.Geometry(len(indices), POINTS, buffers, indices=indices, robust=True))
        for n, (kind, offset) in enumerate(zip(formats, places.values())):
            fields = [data[index * stride + offset:][:kind.size] for index in indices]
            fetched = b"".join(field if len(field) == kind.size else bytes(kind.size)
                               for field in fields)
            check_attribute(kind, vertices.varyings[n], fetched, kind.size, 4)


def test_instances_divisors_and_draw_parameters(shop, options):
    divisors = (1, 0, 2, 3, 7, 0xfffffffd)
    glsl = """layout(location = 0) in uint element[7];
        layout(location = 0) out uint fetched[7]; layout(location = 7) out ivec4 indices;
        layout(location = 8) out int draw;
        void main() {
            fetched = element;
            indices = ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance);
            draw = gl_DrawID;
        }"""
    bindings = {n: {"stride": 4, "inputRate": "VK_VERTEX_INPUT_RATE_INSTANCE", "divisor": divisor}
                for n, divisor in enumerate(divisors)} | {6: {"stride": 4}}
    bench = Bench(shop, options, glsl,
                  vertex_input(bindings, {n: (n, "R32_UINT", 0) for n in bindings}))
    buffers = {n: bench.buffer((np.arange(40, dtype="u4") + 100 * n).tobytes(), 4)
               for n in bindings}
    vertices = bench.capture(draw.Geometry(2, POINTS, buffers, instances=23, first_instance=5,
                                           indices=(4, 1), vertex_offset=9, draw_index=3))
    corners = list(itertools.product(range(23), (13, 10)))
    for n, divisor in enumerate(divisors):
        assert vertices.varyings[n][:, 0].tolist() == \
            [100 * n + 5 + (divisor and instance // divisor) for instance, _ in corners]
    assert vertices.varyings[6][:, 0].tolist() == [600 + vertex for _, vertex in corners]
    assert vertices.varyings[7].tolist() == [[vertex, 5 + n, 9, 5] for n, vertex in corners]
    assert set(vertices.varyings[8][:, 0]) == {3}


def test_built_in_outputs(shop, options):
    glsl = """#extension GL_ARB_shader_viewport_layer_array : require
        #extension GL_EXT_fragment_shading_rate : require
        out float gl_ClipDistance[3]; out float gl_CullDistance[3];
        layout(location = 9, component = 1) out int y;
        layout(location = 9, component = 3) out int w;
        void main() {
            int i = gl_VertexIndex;
            gl_Position = vec4(i, -i, 0.5, 2); gl_PointSize = i + 1;
            gl_Layer = i; gl_ViewportIndex = i & 15;
            gl_PrimitiveShadingRateEXT = i % 3 + i / 3 % 3 * 4;
            for (int k = 0; k < 3; k++) gl_ClipDistance[k] = i + k;
            for (int k = 0; k < 3; k++) gl_CullDistance[k] = i + k + 3;
            y = 2 * i; w = 7;
        }"""
    vertices = Bench(shop, options, glsl).capture(draw.Geometry(COUNT, POINTS))
    index = np.arange(COUNT)
    assert vertices.position.tolist() == [[i, -i, 0.5, 2] for i in range(COUNT)]
    assert (vertices.point_size == index + 1).all()
    assert (vertices.layer == index).all() and (vertices.viewport == index & 15).all()
    assert (vertices.distances[:, :6] == index[:, None] + np.arange(6)).all()
    assert (vertices.varyings[33].view("f4") == vertices.distances[:, :4]).all()
    assert (vertices.varyings[37][:, 0] == index & 15).all()
    assert vertices.varyings[9][:, 1::2].tolist() == [[2 * i, 7] for i in range(COUNT)]
    clamped = np.minimum(index % 3, 1) + np.minimum(index // 3 % 3, 1) * 4
    assert re.search("gfx[89]", options) or (vertices.shading_rate == clamped).all()


def test_a_view_is_a_layer(shop, options):
    glsl = """#extension GL_EXT_multiview : require
        void main() { gl_Position = vec4(gl_ViewIndex); }"""
    vertices = Bench(shop, options, glsl, {"viewMask": 5}).capture(draw.Geometry(3), view=2)
    assert vertices.layer.tolist() == [2] * 3 and vertices.position.tolist() == [[2] * 4] * 3


@pytest.mark.parametrize("count, indices", [(3, None), (300, [i * i % 7 for i in range(300)]),
                                            (300, None)], ids=("one", "shared", "distinct"))
def test_waves_with_more_primitives_than_vertices_and_fewer(shop, options, count, indices):
    glsl = "layout(location = 0) out int index; void main() { index = gl_VertexIndex; }"
    vertices = Bench(shop, options, glsl).capture(draw.Geometry(count, indices=indices))
    assert vertices.varyings[0][:, 0].tolist() == (indices or list(range(count)))


def test_push_constants_in_registers_in_the_spill_table_and_by_index(shop, options):
    glsl = """#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(push_constant) uniform P { uint8_t bytes[4]; uint words[40]; };
        layout(location = 0) out uvec3 results;
        void main() {
            results = uvec3(bytes[0] + 256 * uint(bytes[2]), words[gl_VertexIndex], TOTAL);
        }""".replace("TOTAL", " + ".join(f"{i + 1} * words[{i}]" for i in range(40)))
    words = [i * i + 1 for i in range(40)]
    vertices = Bench(shop, options, glsl).capture(
        draw.Geometry(40, POINTS), push_constants=struct.pack("<4B40I", 1, 2, 3, 4, *words))
    total = sum((i + 1) * word for i, word in enumerate(words))
    assert vertices.varyings[0][:, :3].tolist() == [[0x301, word, total] for word in words]


def test_scratch_for_an_array_and_for_spills(shop, options):
    glsl = """layout(location = 0) in uvec4 data[8]; layout(location = 0) out uvec4 results[8];
        void main() {
            uint list[100];
            for (int i = 0; i <= gl_VertexIndex; i++) list[i] = i * gl_VertexIndex;
            for (int i = 0; i < 8; i++) results[i] = data[7 - i] + list[gl_VertexIndex / 2];
        }"""
    data = np.arange(8 * COUNT * 4, dtype="u4").reshape(8, COUNT, 4)
    index = np.arange(COUNT)
    bench = Bench(shop, f"{options} --max-vgprs 16", glsl)
    buffers = {n: bench.buffer(data[n].tobytes(), 16) for n in range(8)}
    vertices = bench.capture(draw.Geometry(COUNT, POINTS, buffers))
    for n in range(8):
        assert (vertices.varyings[n] == data[7 - n] + (index // 2 * index)[:, None]).all()
