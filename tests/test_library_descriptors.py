"""With descriptors from the helpers of spv2gcn.h, the simulator gives what lavapipe gives."""

import functools
import re
import struct
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from devices import (LAVAPIPE, Address, Binding, Compare, Filter, Kind, Sampler, Shape, Target,
                     Texture, View, ViewType, descriptors)
from devices.make import ROOT
from devices.resources import Border, TexelBuffer
from library.descriptors import IMAGE_TILED, ROBUST, Helpers, Refusal, load_library
from scenes import FLOATS, evaluate, random_image, random_texels

GPUS = "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"
FORMAT_NUMBERS = {name: int(number) for name, number in re.findall(
    r"^FORMAT\((\w+), *(\d+)", (ROOT / "ir/formats.def").read_text(), re.M)}
PLANE = Shape(FLOATS, 22, 9, levels=3)
CUBES = Shape(FLOATS, 8, 8, layers=18, levels=2, type=ViewType.CUBE_ARRAY)
LAYERS = replace(PLANE, layers=4, type=ViewType.D2_ARRAY)
POINT = "(vec3(at, at.x - at.y) * 0.31 - 0.59)"
# GLSL's type, the image, the view's first level and layer, and the coordinates.
TEXTURES = [
    ("1D", replace(PLANE, height=1, type=ViewType.D1), 1, 0, "P.x"),
    ("1DArray", replace(LAYERS, height=1, type=ViewType.D1_ARRAY), 0, 1, "vec2(P.x, at.y)"),
    ("2D", PLANE, 0, 0, "P.xy"), ("2DArray", LAYERS, 1, 2, "vec3(P.xy, at.x - 2)"),
    ("3D", replace(PLANE, depth=5, type=ViewType.D3), 0, 0, "P"),
    ("Cube", replace(CUBES, layers=6, type=ViewType.CUBE), 0, 0, "P"),
    ("CubeArray", CUBES, 1, 6, "vec4(P, at.x % 2)")]
SAMPLERS = [
    *(Sampler(address=(mode, Address.REPEAT, mode), border=Border.FLOAT_OPAQUE_WHITE)
      for mode in Address),
    Sampler(address=(Address.CLAMP_TO_BORDER,) * 3, border=Border.FLOAT_OPAQUE_BLACK),
    Sampler(mag_filter=Filter.LINEAR), Sampler(min_filter=Filter.LINEAR, max_lod=1000),
    Sampler(mip_filter=Filter.LINEAR, min_lod=0.5, max_lod=1.25), Sampler(lod_bias=-1)]
FORMATS = ("R8_UNORM", "R8G8_SNORM", "B8G8R8A8_UNORM", "R16_SFLOAT", "R16G16_UNORM", "R32_SFLOAT",
           "R16G16B16A16_SFLOAT", "A2R10G10B10_UNORM_PACK32", "R32G32_SFLOAT", FLOATS)


@pytest.fixture(scope="module")
def library(compiler, tmp_path_factory):
    return load_library(compiler.parent / "libspv2gcn.a", tmp_path_factory.mktemp("library"))


@pytest.fixture(params=GPUS)
def helpers(request, library):
    return Helpers(library, request.param, {**FORMAT_NUMBERS, "D32_SFLOAT": 126})


@pytest.fixture
def gpu(helpers, monkeypatch):
    """A simulated device, all of whose descriptors come from the helpers."""
    monkeypatch.setattr(descriptors, "descriptor", lambda _, binding: helpers.of_binding(binding))
    return Target(helpers.target).open()


def run(device, types, expressions, bindings):
    declarations = "".join(f"layout(binding = {number}{text} r{number};"
                           for number, text in enumerate(types))
    return evaluate(device, "compute", f"{declarations} void prepare() {{}}",
                    [text.replace("P", POINT) for text in expressions], bindings)


def textures(device):
    bindings = [Binding(Texture(View(random_image(device, shape), level, layer), Sampler()), i)
                for i, (_, shape, level, layer, _) in enumerate(TEXTURES)]
    expressions = [text for i, (*_, point) in enumerate(TEXTURES) for text in (
        f"textureLod(r{i}, {point}, at.y % 3)", f"textureSize(r{i}, 0), vec4(0)",
        f"textureQueryLevels(r{i})")]
    return run(device, [f") uniform sampler{name}" for name, *_ in TEXTURES], expressions, bindings)


def samplers(device):
    view = View(random_image(device, PLANE))
    shadow = Texture(View(random_image(device, replace(PLANE, format="D32_SFLOAT"))),
                     Sampler(compare=Compare.GREATER))
    last = len(SAMPLERS)
    expressions = [f"textureLod(r{i}, P.xy, at.x % 3)" for i in range(last)]
    bindings = [Binding(Texture(view, sampler), i) for i, sampler in enumerate(SAMPLERS)]
    return run(device, [") uniform sampler2D"] * last + [") uniform sampler2DShadow"],
               [*expressions, f"textureLod(r{last}, P, 0)"], [*bindings, Binding(shadow, last)])


def image_formats(device):
    names = (*FORMATS, "B8G8R8A8_SRGB", "B10G11R11_UFLOAT_PACK32")
    bindings = [Binding(Texture(View(random_image(device, Shape(name, 70, 8))), Sampler()), i)
                for i, name in enumerate(names)]
    return run(device, [") uniform sampler2D"] * len(names),
               [f"texelFetch(r{i}, at, 0)" for i in range(len(names))], bindings)


def texel_buffers(device):
    names = (*FORMATS, "R32G32B32_SFLOAT")
    bindings = [Binding(TexelBuffer(device.buffer(random_texels(Shape(name, 64), 0)), name), i)
                for i, name in enumerate(names)]
    expressions = [text for i in range(len(names))
                   for text in (f"texelFetch(r{i}, at.x + 8 * at.y)", f"textureSize(r{i})")]
    return run(device, [") uniform samplerBuffer"] * len(names), expressions, bindings)


def storage(device):
    cubes = View(random_image(device, replace(CUBES, levels=1)))
    samples = View(random_image(device, Shape(FLOATS, 8, 8, samples=4)))
    data = device.buffer(np.arange(100, dtype=np.float32))
    return run(device, [", rgba32f) uniform imageCubeArray", ") uniform sampler2DMS",
                        ") buffer Data { float data[]; }"],
               ["imageLoad(r0, ivec3(at, at.x + at.y))", "imageSize(r0), 0",
                "texelFetch(r1, at, at.x % 4)", "textureSamples(r1)",
                "r2.data[at.x + 8 * at.y]", "r2.data.length()"],
               [Binding(cubes, 0), Binding(Texture(samples, Sampler()), 1),
                Binding(data, 2, offset=64)])


@functools.cache
def on_lavapipe(scene):
    return scene(LAVAPIPE.open())


@pytest.mark.parametrize("scene", [textures, samplers, image_formats, texel_buffers, storage])
def test_as_lavapipe(gpu, scene):
    """The tolerance allows for the hardware's eight bits of a filter's weight."""
    assert_allclose(scene(gpu), on_lavapipe(scene), 0, 0.05 if scene is samplers else 0.005)


def test_view_of_some_layers_with_a_swizzle(gpu, helpers):
    identity, one, red, blue = 0, 2, 3, 5
    helpers.view_fields = {"layer_count": 2, "components": (blue, identity, one, red)}
    image = random_image(gpu, replace(LAYERS, width=8, height=8, format="B8G8R8A8_UNORM"))
    texels, sizes = run(gpu, [") uniform sampler2DArray"],
                        ["textureLod(r0, vec3((at + 0.5) / 8, 9), 0)", "textureSize(r0, 0), 0"],
                        [Binding(Texture(View(image, base_layer=1), Sampler()), 0)])
    r, g, b, _ = image.values()[2].reshape(64, 4).T
    assert_allclose(texels, np.stack([b, g, np.ones(64), r], axis=1), 0, 1e-6)
    assert_array_equal(sizes[0], (8, 8, 2, 0))


def test_view_of_one_level(gpu, helpers):
    helpers.view_fields = {"level_count": 1}
    image = random_image(gpu, replace(PLANE, width=16, height=16))
    texels, levels = run(gpu, [") uniform sampler2D"],
                         ["textureLod(r0, (at + 0.5) / 8, 9)", "textureQueryLevels(r0)"],
                         [Binding(Texture(View(image, base_level=1), Sampler()), 0)])
    assert_array_equal(texels, image.values(1).reshape(64, 4))
    assert (levels == 1).all()


def test_unnormalized_coordinates(gpu):
    image = random_image(gpu, Shape(FLOATS, 8, 8))
    sampler = Sampler(unnormalized=True, max_lod=0, address=(Address.CLAMP_TO_EDGE,) * 3)
    texels, = run(gpu, [") uniform sampler2D"], ["textureLod(r0, at + 0.5, 0)"],
                  [Binding(Texture(View(image), sampler), 0)])
    assert_array_equal(texels, image.values().reshape(64, 4))


def test_sampler_reduction(gpu, helpers):
    helpers.sampler_fields = {"reduction_mode": 2}
    image = random_image(gpu, Shape(FLOATS, 2, 2))
    texture = Texture(View(image), Sampler(mag_filter=Filter.LINEAR))
    texels, = run(gpu, [") uniform sampler2D"], ["textureLod(r0, vec2(0.5), 0)"],
                  [Binding(texture, 0)])
    assert_array_equal(texels[0], image.values().reshape(4, 4).max(axis=0))


def test_every_format_is_numbered_as_the_harness_does(helpers):
    generation = descriptors.generation_of(helpers.target)
    memory = Target(helpers.target).open().buffer(bytes(100))
    accepted = set()
    for name in FORMAT_NUMBERS:
        view = TexelBuffer(memory, name)
        try:
            actual = helpers.of_binding(Binding(view, 0, kind=Kind.UNIFORM_TEXEL_BUFFER))
        except Refusal:
            continue
        accepted.add(name)
        plain = TexelBuffer(memory, name.replace("R64_", "R32G32_"))
        assert actual == descriptors.texel_buffer_descriptor(generation, plain), name
    assert len(accepted) > 75 and "R64_UINT" in accepted


@pytest.mark.parametrize("gpu_name, stride, flags, records, last", [
    ("gfx803", 12, 0, 100, 0x00024fac), ("gfx900", 12, 0, 9, 0x00024fac),
    ("gfx1030", 12, 0, 9, 0x11014fac), ("gfx1030", 0, 0, 100, 0x31014fac),
    ("gfx1100", 12, ROBUST, 100, 0x10014fac), ("gfx1200", 12, 0, 9, 0x10014fac)])
def test_vertex_buffer_is_as_the_abi_says(library, gpu_name, stride, flags, records, last):
    actual = Helpers(library, gpu_name, {}).buffer("vertex_buffer", 0xffff800012345678, 100,
                                                   stride, flags)
    assert struct.unpack("<4I", actual) == (0x12345678, stride << 16 | 0x8000, records, last)


def test_fields_that_the_simulator_does_not_model(helpers):
    image = helpers.image(format=37, view_type=1, width=64, flags=IMAGE_TILED, tile_mode=27,
                          pitch_texels=128)
    assert struct.unpack("<8I", image)[3] >> 20 & 31 == 27
    first, _, third, _ = struct.unpack("<4I", helpers.sampler(min_filter=1, max_anisotropy=12))
    assert (first >> 9 & 7, third >> 20 & 3, third >> 22 & 3) == (3, 2, 3)


@pytest.mark.parametrize("fields, words", [
    ({"address": 128}, "256"), ({"format": 23}, "format"), ({"format": 106}, "format"),
    ({"format": 0}, "format"), ({"view_type": 7}, "type"), ({"width": 0}, "size"),
    ({"width": 16385}, "limit"), ({"depth": 2}, "size"), ({"first_level": 1}, "levels"),
    ({"layer_count": 2, "view_type": 5}, "layers"), ({"view_type": 6, "layers": 7}, "layers"),
    ({"samples": 3}, "samples"), ({"samples": 2, "levels": 2}, "one level"),
    ({"components": (7, 0, 0, 0)}, "component"), ({"pitch_texels": 128}, "pitch")])
def test_impossible_image_is_refused(library, fields, words):
    with pytest.raises(Refusal, match=words):
        Helpers(library, "navi21", {}).image(**{"format": 37, "view_type": 1, "width": 8, **fields})


@pytest.mark.parametrize("call, words", [
    (lambda helpers: helpers.buffer("buffer", 2, 16), "multiple of 4"),
    (lambda helpers: helpers.buffer("buffer", 0, 2**32 - 2**16 + 1), "too large"),
    (lambda helpers: helpers.buffer("texel_buffer", 0, 16, 43), "format"),
    (lambda helpers: helpers.buffer("vertex_buffer", 0, 16, 1 << 14, 0), "stride"),
    (lambda helpers: helpers.buffer("vertex_buffer", 0, 2**32 - 4095, 4, ROBUST), "too large"),
    (lambda helpers: helpers.sampler(address_modes=(0, 0, 5)), "address mode"),
    (lambda helpers: helpers.sampler(border_color=1000287003), "border"),
    (lambda helpers: Helpers(helpers.library, "gfx1", {}).sampler(), "no such GPU")])
def test_other_refusals(library, call, words):
    with pytest.raises(Refusal, match=words):
        call(Helpers(library, "gfx1100", {}))
