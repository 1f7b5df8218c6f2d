"""Vertex and fragment shaders that need scratch memory, or make calls."""

import functools
from dataclasses import replace

import pytest

from devices import GENERATIONS, LAVAPIPE, Binding, Geometry, Sampler, Shape, Texture, View
from devices.compiler import compile_shader
from scenes import (FLOATS, GPUS, assert_scene, fragment, paint, random_image, vertex,
                    without_inlining)

# Forty values stay live through a loop, in a function that `main` calls.
CHURN = "uint churn(uint seed) {" + "".join(
    f"uint v{i} = seed * {2 * i + 3}u;" for i in range(40)) + """
    for (uint round = 0; round < 2 + seed % 3; round++) {""" + "".join(
    f"v{i} = v{i} * 5u + v{(i + 7) % 40};" for i in range(40)) + "} return (" + " ^ ".join(
    f"v{i}" for i in range(40)) + ") % 251u; }"
LOOK_UP = """uint churn(uint seed) {
    uint table[150];
    for (uint i = 0; i < 150; i++) table[(i * 7 + seed) % 150] = i * seed;
    return table[seed * 13 % 150] % 251u; }"""
VERTEX = """layout(location = 0) out vec3 value;
    void main() {
        vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 1.9375 - 0.875;
        value = vec3(corner, churn(gl_VertexIndex + 5) / 64.0);
        gl_Position = vec4(corner, churn(gl_VertexIndex) / 256.0, 1); }"""
# Helper lanes must come through the spills and the calls too, or the derivatives are wrong.
FRAGMENT = """layout(location = 0) in vec3 value;
    layout(location = 0) out vec4 color;
    layout(binding = 0) uniform sampler2D picture;
    float mixture(uint pixel) { return churn(pixel) + (pixel % 3 == 0 ? churn(pixel + 1) : 0); }
    void main() {
        uint pixel = uint(gl_FragCoord.x) + 8 * uint(gl_FragCoord.y);
        if (pixel % 7 == 0) demote;
        float mixed = mixture(pixel);
        color = texture(picture, gl_FragCoord.xy / 8 + 0.02) +
                vec4(SLOPES, value.z, gl_FragCoord.z); }"""
DERIVATIVES = "dFdxFine(mixed), dFdyFine(mixed)"
# Lavapipe's helper lanes do not go round loops, so there a lane works out its neighbours too.
DIFFERENCES = "mixture(pixel | 1) - mixture(pixel & ~1), mixture(pixel | 8) - mixture(pixel & ~8)"


def build(function, slopes):
    return vertex(function + VERTEX), fragment(function + FRAGMENT.replace("SLOPES", slopes),
                                               "EXT_demote_to_helper_invocation")


def draw(shaders, device):
    texture = Texture(View(random_image(device, Shape(FLOATS, 16, 16, levels=3))), Sampler())
    return paint(device, shaders, Geometry(3), [Binding(texture, 0)])


@pytest.mark.parametrize("calls", [False, True], ids=("inlined", "called"))
@pytest.mark.parametrize("function, registers, sign", [
    (CHURN, None, "vgprs"), (CHURN, 24, "scratch_bytes"), (LOOK_UP, None, "scratch_bytes")],
    ids=("registers", "spills", "array"))
def test_frames(function, registers, sign, calls):
    expected = draw(build(function, DIFFERENCES), LAVAPIPE.open())
    shaders = build(function, DERIVATIVES)
    if calls:
        shaders = tuple(map(without_inlining, shaders))
    for shader in shaders:
        options = replace(GENERATIONS[0], max_vgprs=registers).compiler_options()
        info = compile_shader(shader, options).info
        assert info[sign] >= 40 and any(each["called"] for each in info["functions"]) == calls
    assert_scene(functools.partial(draw, shaders), expected, 1e-3,
                 [replace(gpu, max_vgprs=registers) for gpu in GPUS])
