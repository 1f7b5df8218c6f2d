"""ACO's code, run in the simulator, must draw what lavapipe does.

No part of spv2gcn is involved, so this is what ties the simulator's launch state to a real driver.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest

import amber
from aco import ACO_TARGETS
from aco.radv import radv
from amber.shaders import compile_glsl
from devices import (LAVAPIPE, Attribute, Binding, Blend, Color, Compare, Cull, Factor, Framebuffer,
                     Geometry, Kind, Shader, Shape, State, Topology, Unsupported, VertexBuffer,
                     View, ViewType, Viewport)
from sweep import Status, check

SIZE = 16
HEAD = """#version 460
#extension GL_EXT_multiview : enable
layout(binding = 0) uniform Table { vec4 table[64]; };
"""
VERTEX = "layout(location = 0) in vec4 position; layout(location = 1) in vec4 value;\n"
PLAIN_VERTEX = """layout(location = 0) out vec4 v;
    void main() { gl_Position = position; v = value; }"""
SMOOTH, COLOR = "layout(location = 0) in vec4 v;", "layout(location = 0) out vec4 color;"
PLAIN_FRAGMENT = SMOOTH + COLOR + "void main() { color = v; }"
# In pixels, so that no sample is near an edge; then the depth and w.
CORNERS = [(0.3, 0.2, 0.2, 1), (14.9, 1.7, 0.5, 2), (1.2, 15.1, 0.9, 4), (15.6, 13.3, 0.4, 0.5),
           (3.3, 4.1, 0.1, 1), (12.7, 8.8, 0.8, 1)]


@dataclass(frozen=True)
class Case:
    vertex: str = PLAIN_VERTEX
    fragment: str = PLAIN_FRAGMENT
    geometry: dict = field(default_factory=dict)
    state: State = State()
    formats: tuple = ("R32G32B32A32_SFLOAT",)
    attribute: str = "R8G8B8A8_UNORM"
    divisor: int | None = None
    samples: int = 1
    layers: int = 1
    blend: Blend | None = None
    tolerance: float = 2e-3


CASES = {
    "interpolation modes": Case(
        """layout(location = 0) out vec2 a; layout(location = 1) noperspective out float b;
        layout(location = 2) flat out float c;
        void main() { gl_Position = position; a = value.xy; b = value.z; c = value.w; }""",
        COLOR + """layout(location = 0) in vec2 a; layout(location = 1) noperspective in float b;
        layout(location = 2) flat in float c; void main() { color = vec4(a, b, c); }"""),
    "position": Case(fragment=COLOR + "void main() { color = gl_FragCoord; }"),
    "facing and primitive id": Case(fragment=SMOOTH + COLOR + """
        void main() { color = vec4(gl_FrontFacing, gl_PrimitiveID, v.xy); }"""),
    "derivatives": Case(fragment=SMOOTH + COLOR + """
        void main() { color = vec4(dFdxFine(v.xy), dFdyFine(v.zw)); }"""),
    # Away from a pixel's centre, lavapipe divides by the wrong w.
    "at an offset": Case(fragment="layout(location = 0) noperspective in vec4 v;" + COLOR + """
        void main() { color = interpolateAtOffset(v, vec2(0.25, -0.375)); }"""),
    "each sample": Case(
        fragment="layout(location = 0) noperspective sample in vec4 v;" + COLOR + """void main() {
            color = vec4(v.x, gl_SampleID + 16 * gl_SampleMaskIn[0], gl_SamplePosition); }""",
        samples=4),
    "coverage and mask export": Case(fragment=COLOR + """void main() {
        color = vec4(gl_SampleMaskIn[0]); gl_SampleMask[0] = int(gl_FragCoord.x); }""", samples=4),
    "depth test": Case(state=State(depth_compare=Compare.LESS, depth_write=True),
                       formats=("R32G32B32A32_SFLOAT", "D32_SFLOAT")),
    "depth export and kill": Case(
        fragment=SMOOTH + COLOR + """void main() {
            if (int(gl_FragCoord.x) % 3 == 0) discard; color = v; gl_FragDepth = v.x; }""",
        state=State(depth_compare=Compare.GREATER, depth_write=True),
        formats=("R32G32B32A32_SFLOAT", "D16_UNORM")),
    "export formats": Case(
        fragment=SMOOTH + """layout(location = 0) out vec4 a; layout(location = 2) out uvec4 b;
        layout(location = 3) out vec4 c; layout(location = 4) out vec2 d;
        void main() { a = v; b = uvec4(gl_FragCoord.xyxy); c = -v; d = v.zw; }""",
        formats=("B8G8R8A8_UNORM", "R32_SFLOAT", "R16G16B16A16_UINT", "R16G16B16A16_SNORM",
                 "R32G32_SFLOAT"), tolerance=1.1 / 255),
    "two sources": Case(
        fragment=SMOOTH + COLOR + """layout(location = 0, index = 1) out vec4 second;
        void main() { color = v; second = v.wzyx; }""",
        blend=Blend(Factor.SRC1_COLOR, Factor.ONE_MINUS_SRC1_ALPHA, Factor.ONE, Factor.SRC_ALPHA)),
    "distances": Case("""layout(location = 0) out vec4 v; void main() {
        gl_Position = position; v = value; gl_ClipDistance[0] = position.x + 0.25 * position.w;
        gl_ClipDistance[1] = gl_ClipDistance[2] = gl_ClipDistance[3] = value.x;
        gl_CullDistance[0] = 2.5 - gl_VertexIndex; }"""),
    "flipped viewport and culling": Case(
        state=State([Viewport(0, SIZE, SIZE, -SIZE)], cull=Cull.BACK)),
    "indexed instances": Case("""layout(location = 0) out vec4 v; void main() {
        gl_Position = position + vec4(0.125 * position.w * (gl_InstanceIndex - 2), 0, 0, 0);
        v = value + vec4(gl_VertexIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID); }""",
                              geometry=dict(count=4, indices=[9, 2, 0, 1, 3], first=1, instances=3,
                                            vertex_offset=1, first_instance=2, draw_index=1),
                              attribute="A2B10G10R10_SNORM_PACK32", divisor=2),
    "subgroups of several waves": Case("""layout(location = 0) out vec4 v; void main() {
        int i = gl_InstanceIndex; v = table[i % 64] + value; gl_PointSize = 1;
        gl_Position = vec4((vec2(i % 16, i / 16) + 0.5) / 8 - 1, 0, 1); }""",
                                       geometry=dict(count=1, instances=250,
                                                     topology=Topology.POINT_LIST)),
    "points": Case("void main() { gl_Position = position; gl_PointSize = 3; }",
                   COLOR + "void main() { color = gl_PointCoord.xyxy; }",
                   geometry=dict(first=4, count=2, topology=Topology.POINT_LIST)),
    "views": Case("""layout(location = 0) out vec4 v;
        void main() { gl_Position = position; v = value + gl_ViewIndex; }""",
                  SMOOTH + COLOR + "void main() { color = v * gl_ViewIndex; }",
                  state=State(view_mask=0b110), layers=3),
    "scratch": Case(fragment=SMOOTH + COLOR + """void main() {
        vec4 kept[64]; for (int i = 0; i < 64; i++) kept[i] = table[i] * v;
        kept[int(gl_FragCoord.y)] += 1; color = kept[int(gl_FragCoord.x)]; }"""),
}


@pytest.fixture(autouse=True)
def known_mesa():
    try:
        radv("gfx900", 64)
    except Unsupported as reason:
        pytest.skip(str(reason))


def draw(case, target):
    device, random = target.open(), np.random.default_rng(1)
    positions = np.array([((2 * x / SIZE - 1) * w, (2 * y / SIZE - 1) * w, z * w, w)
                          for x, y, z, w in CORNERS], np.float32)
    buffers = [VertexBuffer(device.buffer(positions), 16, (Attribute(0, "R32G32B32A32_SFLOAT"),)),
               VertexBuffer(device.buffer(random.bytes(64)), 4, (Attribute(1, case.attribute),),
                            case.divisor)]
    geometry = Geometry(**{"count": len(CORNERS), "topology": Topology.TRIANGLE_STRIP,
                           "vertex_buffers": buffers, **case.geometry})
    shape = Shape("", SIZE, SIZE, layers=case.layers, samples=case.samples,
                  type=ViewType.D2_ARRAY)
    images = {name: device.image(replace(shape, format=name)) for name in case.formats}
    depth = next((image for name, image in images.items() if name[0] == "D"), None)
    if depth and case.state.depth_compare == Compare.LESS:
        depth.write(np.float32(1).tobytes())
    colors = [Color(View(image), blend=case.blend) for image in images.values()
              if image is not depth]
    table = device.buffer(random.random(256, np.float32))
    device.draw(Shader(compile_glsl(HEAD + VERTEX + case.vertex, stage="vertex")),
                Shader(compile_glsl(HEAD + case.fragment, stage="fragment")), geometry,
                Framebuffer(SIZE, SIZE, colors, depth and View(depth), layers=case.layers),
                [Binding(table, 0, kind=Kind.UNIFORM_BUFFER)], state=case.state)
    return np.array([image.values() for image in images.values()], np.float64)


@pytest.mark.parametrize("name", CASES)
def test_same_picture(name):
    expected = draw(CASES[name], LAVAPIPE)
    assert len(np.unique(expected)) > 4
    for target in ACO_TARGETS:
        found = draw(CASES[name], target)
        wrong = ~(abs(found - expected) <= CASES[name].tolerance * np.maximum(abs(expected), 1))
        assert not wrong.any(), f"{target}: {found[wrong][:8]} for {expected[wrong][:8]}"


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("cases").glob("gfx-*.amber")),
                         ids=lambda path: path.stem)
def test_script(path):
    for target in ACO_TARGETS:
        outcome = amber.run_file(path, target)
        assert outcome.verdict == "PASS", f"{target}: {outcome.reason}"


LONE_MODULES = {
    "vertex": """layout(push_constant) uniform Push { mat4 transform; int row; };
        layout(location = 0) in vec3 place; layout(location = 2) out vec3 tint;
        void main() { gl_Position = transform * vec4(place, 1); tint = table[row].xyz * place; }""",
    "fragment": """layout(set = 2, binding = 5) uniform samplerCube sky;
        layout(location = 1) in vec3 ray; layout(location = 0) out vec4 tint;
        void main() { tint = table[3] * texture(sky, ray - 0.5); }"""}


@pytest.mark.parametrize("stage", LONE_MODULES)
def test_a_lone_module_with_generated_inputs(stage):
    verdict = check(compile_glsl(HEAD + LONE_MODULES[stage], stage=stage), ACO_TARGETS)
    assert verdict.status is Status.COMPARED, verdict.reason
