"""What compute and fragment shaders find when they are launched by PAL's convention."""

import struct

import numpy as np
import pytest

import sim
from sim import draw

TARGETS = ["-t gfx803", "-t gfx900", "-t gfx1030 --wave 32", "-t gfx1030 --wave 64 -O0",
           "-t gfx1100 --wave 32", "-t gfx1100 --wave 64", "-t gfx1200"]
BUFFER_FORMAT_WORD = {"gfx8": 0x00027fac, "gfx9": 0x00027fac, "gfx10": 0x31016fac,
                      "gfx11": 0x30016fac, "gfx12": 0x30016fac}
SIZE = 8
# Two triangles that cover the framebuffer, the second facing the other way.
SQUARE = """
    const vec2 corners[6] = vec2[](vec2(-1, -1), vec2(-1, 1), vec2(1, -1),
                                   vec2(1, 1), vec2(-1, 1), vec2(1, -1));
    void main() { gl_Position = vec4(corners[gl_VertexIndex], 0.25, 1) * 2; MORE }"""

pytestmark = pytest.mark.parametrize("options", TARGETS)


def load(shop, name, glsl, options, state=None):
    shop.add(name, f"#version 460\n{glsl}")
    shop.write_state(state or {})
    return draw.load(
        shop.succeed(f"{name} {options} --abi pal --pipeline state.json --verify -o -"))


def descriptor(shader, buffer):
    return struct.pack("<QII", buffer.address, buffer.size,
                       BUFFER_FORMAT_WORD[shader.processor[:-2]])


@pytest.mark.parametrize("pushed", (1, 20))
def test_compute_with_dynamic_buffers_scratch_and_a_spill_table(shop, options, pushed):
    glsl = f"""layout(local_size_x = 40, local_size_y = 2) in;
        layout(binding = 0) buffer A {{ uint results[]; }};
        layout(set = 1, binding = 0) readonly buffer B {{ uint bias; }};
        layout(push_constant) uniform P {{ uint p[20]; }};
        void main() {{
            uint list[80], i = gl_LocalInvocationIndex;
            for (uint k = 0; k <= i; k++) list[k] = k * gl_WorkGroupID.z;
            results[80 * gl_WorkGroupID.z + i] = list[i / 2] + bias + gl_NumWorkGroups.z +
                {" + ".join(f"{n + 1} * p[{n}]" for n in range(pushed))};
        }}"""
    layouts = [{"bindings": [{"binding": 0, "descriptorType": f"VK_DESCRIPTOR_TYPE_{kind}"}]}
               for kind in ("STORAGE_BUFFER_DYNAMIC", "STORAGE_BUFFER")]
    shader = load(shop, "shader.spv", glsl, options, {"setLayouts": layouts})
    device = sim.Device()
    results, bias = device.allocate(4 * 240), device.allocate(struct.pack("<I", 1000))
    table = device.allocate(descriptor(shader, bias), writable=False)
    draw.dispatch(device, draw.Stage(shader, shader.pack_arguments({
        "set1": struct.pack("<Q", table.address), "dynamic_buffers": descriptor(shader, results),
        "push_constants": struct.pack("<20I", *range(5, 25)),
        "num_workgroups": struct.pack("<3I", 1, 1, 3)})), (1, 1, 3))
    constant = 1003 + sum((n + 1) * (n + 5) for n in range(pushed))
    assert np.frombuffer(results.read(), "u4").tolist() == \
        [i // 2 * group + constant for group in range(3) for i in range(80)]


def test_the_three_workgroup_ids(shop, options):
    shader = load(shop, "shader.spv", """#extension GL_EXT_buffer_reference : require
        layout(local_size_x = 1) in;
        layout(buffer_reference) buffer Results { uvec4 ids[4][3][2]; };
        layout(push_constant) uniform P { Results results; };
        void main() {
            uvec3 id = gl_WorkGroupID;
            results.ids[id.z][id.y][id.x] = uvec4(id, 9);
        }""", options)
    device = sim.Device()
    results = device.allocate(16 * 24)
    arguments = shader.pack_arguments({"push_constants": struct.pack("<Q", results.address)})
    draw.dispatch(device, draw.Stage(shader, arguments), (2, 3, 4))
    assert np.frombuffer(results.read(), "u4").reshape(-1, 4).tolist() == \
        [[x, y, z, 9] for z in range(4) for y in range(3) for x in range(2)]


def shade(shop, options, body, more="", state=None, declarations="", **framebuffer):
    extension = "#extension GL_ARB_shader_viewport_layer_array : require\n"
    shaders = [load(shop, "shader.vert.spv",
                    extension + declarations.replace("INOUT", "out") + SQUARE.replace("MORE", more),
                    options, state),
               load(shop, "shader.frag.spv", declarations.replace("INOUT", "in") +
                    f"layout(location = 0) out vec4 color; void main() {{ {body} }}",
                    options, state)]
    stages = [draw.Stage(shader, shader.pack_arguments({})) for shader in shaders]
    fragments = draw.render(sim.Device(), *stages, draw.Geometry(6),
                            draw.Framebuffer(SIZE, SIZE, **framebuffer), draw.State(),
                            record=True).fragments
    assert len(fragments) >= SIZE * SIZE
    return fragments, np.ascontiguousarray(fragments["colors"][:, 0]).view("f4")


def test_frag_coord(shop, options):
    fragments, colors = shade(shop, options, "color = gl_FragCoord;")
    np.testing.assert_allclose(colors, [[x + 0.5, y + 0.5, 0.25, 0.5]
                                        for x, y in zip(fragments["x"], fragments["y"])], rtol=1e-6)


def test_facing_layer_and_scratch(shop, options):
    body = """float list[64];
        for (int i = 0; i < gl_FragCoord.x + 8; i++) list[i] = i * gl_FragCoord.y;
        color = vec4(gl_FrontFacing, gl_Layer, list[int(gl_FragCoord.x)], 0);"""
    fragments, colors = shade(shop, options, body, "gl_Layer = 2;", layers=3)
    assert colors.tolist() == [[row["primitive"] == 0, 2, row["x"] * (row["y"] + 0.5), 0]
                               for row in fragments]


def test_sample_index_and_coverage(shop, options):
    fragments, colors = shade(shop, options, "color = vec4(gl_SampleID, gl_SampleMaskIn[0], 0, 0);",
                              state={"rasterizationSamples": 4}, samples=4)
    assert len(fragments) == 4 * SIZE * SIZE
    assert (2**colors[:, 0] == fragments["coverage"]).all()
    assert (colors[:, 1] == fragments["coverage"]).all()


@pytest.mark.parametrize("with_varyings", (False, True))
def test_primitive_id_and_varyings_that_do_not_line_up(shop, options, with_varyings):
    declarations = "layout(location = 2) INOUT float unread; layout(location = 7) INOUT float read;"
    fragments, colors = shade(
        shop, options, f"color = vec4(gl_PrimitiveID, {'read' if with_varyings else 4}, 0, 0);",
        "unread = 3; read = 4;" * with_varyings, {"exportPrimitiveId": True},
        declarations * with_varyings)
    assert set(fragments["primitive"]) == {0, 1}
    assert colors.tolist() == [[primitive, 4, 0, 0] for primitive in fragments["primitive"]]


def test_barycentrics_and_per_vertex_inputs_are_in_the_primitives_order(shop, options):
    vertex = load(shop, "shader.vert.spv", """layout(location = 0) out int corner;
        void main() {
            corner = gl_VertexIndex % 3;
            gl_Position = vec4(corner == 1 ? 3 : -1, corner == 2 ? 3 : -1, 0, 1);
        }""", options)
    fragment = load(shop, "shader.frag.spv", """
        #extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 0) pervertexEXT in int corner[3]; layout(location = 0) out vec4 color;
        void main() { color = vec4(gl_BaryCoordEXT, corner[1] + 3 * corner[2] - corner[0]); }""",
                    f"{options} -w")
    warnings = shop.run(f"shader.frag.spv {options} -o -").errors
    assert ("any vertex" in warnings) == ("gfx8" in options or "gfx9" in options)
    stages = [draw.Stage(shader, shader.pack_arguments({})) for shader in (vertex, fragment)]
    # The simulator rotates each of the eight triangles at random.
    fragments = draw.render(sim.Device(), *stages, draw.Geometry(24), draw.Framebuffer(SIZE, SIZE),
                            draw.State(), record=True).fragments
    second, third = ((fragments[axis] + 0.5) / (2 * SIZE) for axis in "xy")
    assert len(fragments) == 8 * SIZE * SIZE
    np.testing.assert_allclose(
        np.ascontiguousarray(fragments["colors"][:, 0]).view("f4").T,
        [1 - second - third, second, third, np.full(len(fragments), 7)], atol=1e-6)
