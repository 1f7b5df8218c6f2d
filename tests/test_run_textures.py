"""Every way to sample each type of texture gives what lavapipe gives.

Coordinates move two texels a pixel, and stay clear of the edges of texels, so that the choice of
level and of texel never hangs on rounding.
"""

from dataclasses import replace

import numpy as np
import pytest

from devices import (LAVAPIPE, Address, Binding, Compare, Filter, Kind, Sampler, Shape, Texture,
                     View, ViewType)
from scenes import FLOATS, assert_as_lavapipe, assert_scene, evaluate, random_image

PLANE = Shape(FLOATS, 16, 32, levels=4)
CUBE = replace(PLANE, height=16, layers=6, type=ViewType.CUBE)
SHAPES = {
    "1D": replace(PLANE, height=1, type=ViewType.D1),
    "1DArray": replace(PLANE, height=1, layers=3, type=ViewType.D1_ARRAY),
    "2D": PLANE, "2DArray": replace(PLANE, layers=3, type=ViewType.D2_ARRAY),
    "3D": replace(PLANE, depth=8, type=ViewType.D3),
    "Cube": CUBE, "CubeArray": replace(CUBE, layers=18, type=ViewType.CUBE_ARRAY)}
COORDINATES = """
    vec3 p, dx, dy;
    vec4 texel;
    float layer, lod, reference;
    vec3 turn(vec3 v) {
        int face = (at.x / 2 + at.y / 2 * 4) %% 6;
        v.x *= 1 - face %% 2 * 2;
        return 1.7 * (face < 2 ? v : face < 4 ? v.zxy : v.yzx);
    }
    void prepare() {
        p = vec3(2 * at + 1.3, 0.25 * at.x + 0.07) / vec3(16, 32, 8);
        dx = vec3(4.0 / 16, 0, 0);
        dy = vec3(0, 2.0 / 32, 0);
        if (%s) {
            p = turn(vec3(1, (2 * at + 1.3) / 8 - 1));
            dx = turn(vec3(0, 0.5, 0));
            dy = turn(vec3(0, 0, 0.25));
        }
        layer = (at.x + 2 * at.y) %% 5 * 0.85 - 0.9;
        lod = (at.x + at.y) %% 4;
        reference = (at.x * 5 + at.y * 3) %% 16 / 16.0 + 0.01;
    }"""
# Each form, what it needs of the texture or the stage, and what it cannot have.
FORMS = [
    ("texture(t, P)", "fragment", ""), ("texture(t, P, 1)", "fragment", ""),
    ("textureLod(t, P, lod)", "", ""), ("textureLod(t, P, 0)", "", ""),
    ("textureGrad(t, P, DX, DY)", "", ""),
    ("textureOffset(t, P, OFFSET)", "fragment", "Cube"),
    ("textureOffset(t, P, OFFSET, -1)", "fragment", "Cube"),
    ("textureLodOffset(t, P, lod, OFFSET)", "", "Cube"),
    ("textureGradOffset(t, P, DX, DY, OFFSET)", "", "Cube"),
    ("textureProj(t, PROJECTED)", "fragment", "Cube Array"),
    ("textureProjLodOffset(t, PROJECTED, lod, OFFSET)", "", "Cube Array"),
    ("textureProjGrad(t, PROJECTED, DX, DY)", "", "Cube Array"),
    ("texelFetch(t, TEXEL, at.y % 2)", "", "Cube"), ("texelFetch(t, TEXEL, 0).zzww", "", "Cube"),
    ("texelFetchOffset(t, TEXEL, 0, abs(OFFSET))", "", "Cube"),
    ("textureGather(t, P, 2)", "", "1D 3D"),
    ("textureGatherOffset(t, P, at % 7 - 4, 1)", "", "1D 3D Cube"),
    ("textureGatherOffsets(t, P, FOUR, 3)", "", "1D 3D Cube"),
    ("textureSize(t, 2), vec4(9)", "", ""), ("textureQueryLevels(t)", "", "")]
SHADOW_FORMS = [
    ("texture(t, COMPARED)", "fragment", ""),
    ("texture(t, COMPARED, 1)", "fragment", "2DArray CubeArray"),
    ("textureLod(t, COMPARED, lod)", "", "2DArray Cube"),
    ("textureLod(t, COMPARED, 0)", "", "2DArray Cube"),
    ("textureGrad(t, COMPARED, DX, DY)", "", "CubeArray"),
    ("textureOffset(t, COMPARED, OFFSET)", "fragment", "Cube"),
    ("textureGradOffset(t, COMPARED, DX, DY, OFFSET)", "", "Cube"),
    ("textureProj(t, vec4(p.xy, reference, 1) * 2)", "fragment", "Cube Array"),
    ("textureGather(t, P, reference)", "", "1D"),
    ("textureGatherOffset(t, P, reference, at % 7 - 4)", "", "1D Cube"),
    ("textureGatherOffsets(t, P, reference, FOUR)", "", "1D Cube")]
# Filtering would mix faces at a cube's edges, and drivers differ at its corners.
INNER = "all(lessThan(abs(at - 3.5), vec2(3))) ? %s : %s * 0"


def vector(kind, *parts):
    parts = [part for part in parts if part]
    return f"{kind}{len(parts)}({', '.join(parts)})" if len(parts) > 1 else parts[0]


def spell(form, dimension):
    axes = "xyz"[:3 if "Cube" in dimension else int(dimension[0])]
    layered = "Array" in dimension
    place = [f"p.{axis}" for axis in axes] + ["layer"] * layered
    compared = (f"{vector('vec', *place)}, reference" if len(place) == 4 else
                vector("vec", *place, "0" * (len(place) == 1), "reference"))
    words = {
        "PROJECTED": vector("vec", *place, "1") + " * 2", "COMPARED": compared,
        "OFFSET": vector("ivec", *("-2", "3", "1")[:len(axes)]),
        "TEXEL": vector("ivec", *("at.x", "at.y", "at.x % 3")[:len(axes)], "at.y % 3" * layered),
        "FOUR": "ivec2[](ivec2(1, -2), ivec2(0), ivec2(-8, 7), ivec2(3))",
        "DX": f"dx.{axes}", "DY": f"dy.{axes}", " P": f" {vector('vec', *place)}"}
    for word, meaning in words.items():
        form = form.replace(word, meaning)
    if form.startswith("textureSize"):
        return f"vec4({form})"
    return INNER % (form, form) if "Cube" in dimension and "Gather" in form else form


def forms_for(table, dimension, stage):
    return [spell(form, dimension) for form, needs, never in table
            if needs in stage and not any(word in dimension for word in never.split())]


def sampling(stage, dimension, type_name, shape, sampler, expressions, *extensions):
    declarations = (f"layout(binding = 0) uniform {type_name} t;" +
                    COORDINATES % str("Cube" in dimension).lower())
    return lambda device: evaluate(
        device, stage, declarations, expressions,
        [Binding(Texture(View(random_image(device, shape)), sampler), 0)], *extensions)


@pytest.mark.parametrize("stage, prefix, name", [
    ("fragment", "", FLOATS), ("compute", "i", "R16G16B16A16_SINT"),
    ("vertex", "u", "R8G8B8A8_UINT")])
@pytest.mark.parametrize("dimension", SHAPES)
def test_nearest_texels(dimension, stage, prefix, name):
    expressions = forms_for(FORMS, dimension, stage)
    assert_as_lavapipe(sampling(stage, dimension, f"{prefix}sampler{dimension}",
                                replace(SHAPES[dimension], format=name), Sampler(), expressions),
                       names=expressions)


@pytest.mark.parametrize("dimension", [name for name in SHAPES if name != "3D"])
def test_depth_comparisons(dimension):
    expressions = [*forms_for(SHADOW_FORMS, dimension, "fragment"), "reference"]
    assert_as_lavapipe(sampling("fragment", dimension, f"sampler{dimension}Shadow",
                                replace(SHAPES[dimension], format="D16_UNORM"),
                                Sampler(compare=Compare.LESS), expressions),
                       1e-6, expressions)


@pytest.mark.parametrize("dimension", SHAPES)
def test_level_queries(dimension):
    place = "p" if "Cube" in dimension else f"p.{'xyz'[:int(dimension[0])]}"
    scale = "1" if "Cube" in dimension else "pow(4, at.y / 2 - 1)"
    expressions = [f"textureQueryLod(t, {place} * {scale}).xyxy", "reference"]
    assert_as_lavapipe(sampling("fragment", dimension, f"sampler{dimension}", SHAPES[dimension],
                                Sampler(mip_filter=Filter.LINEAR), expressions), 0.1, expressions)


@pytest.mark.parametrize("address", Address, ids=lambda mode: mode.name)
def test_filters_and_address_modes(address):
    expressions = ["textureLod(t, p * 5 - 1.5, lod * 0.75)", "texture(t, p - 0.3, 0.5)"]
    sampler = Sampler(*[Filter.LINEAR] * 3, (address, Address.MIRRORED_REPEAT, address))
    assert_as_lavapipe(sampling("fragment", "3D", "sampler3D",
                                replace(SHAPES["3D"], format="R16G16B16A16_UNORM"), sampler,
                                expressions), 0.02, expressions)


@pytest.mark.parametrize("dimension", SHAPES)
def test_minimum_level_and_residency(dimension):
    """Lavapipe lacks the first, so it samples the levels that should result."""
    forms = [("textureClampARB(t, P, lod)", "textureLod(t, P, max(lod, 1))"),
             ("textureClampARB(t, P, lod, 1)", "textureLod(t, P, max(lod, 2))"),
             ("textureGradClampARB(t, P, DX, DY, lod)", "textureLod(t, P, max(lod, 2))")]
    if "Cube" not in dimension:
        forms.append(("textureOffsetClampARB(t, P, OFFSET, lod)",
                      "textureLodOffset(t, P, max(lod, 1), OFFSET)"))
    if "1D" not in dimension:
        forms += [(f"sparseTexelsResidentARB({sparse}) ? texel{swizzle} : vec4(99)",
                   plain + swizzle) for sparse, plain, swizzle in sparse_forms(dimension)]
    ours, plain = ([spell(form, dimension) for form in column] for column in zip(*forms))
    arguments = "fragment", dimension, f"sampler{dimension}", SHAPES[dimension], Sampler()
    assert_scene(sampling(*arguments, ours, "ARB_sparse_texture2", "ARB_sparse_texture_clamp"),
                 sampling(*arguments, plain)(LAVAPIPE.open()), names=ours)


def sparse_forms(dimension):
    yield "sparseTextureARB(t, P, texel)", "texture(t, P)", ""
    yield "sparseTextureLodARB(t, P, lod, texel)", "textureLod(t, P, lod)", ".yywy"
    yield "sparseTextureClampARB(t, P, lod, texel)", "textureLod(t, P, max(lod, 1))", ".zzzz"
    yield "sparseTextureGradARB(t, P, DX, DY, texel)", "textureGrad(t, P, DX, DY)", " * 0"
    if "Cube" not in dimension:
        yield "sparseTexelFetchARB(t, TEXEL, 1, texel)", "texelFetch(t, TEXEL, 1)", ""
    if "2D" in dimension:
        yield "sparseTextureGatherARB(t, P, texel, 1)", "textureGather(t, P, 1)", ""
        yield ("sparseTextureGatherOffsetsARB(t, P, FOUR, texel)",
               "textureGatherOffsets(t, P, FOUR)", "")


@pytest.mark.parametrize("stage", ["fragment", "vertex", "compute"])
def test_non_uniform_arrays_of_images_and_samplers(stage):
    """Lavapipe's derivatives are wrong when a quad's descriptors differ, so levels are given."""
    declarations = """
        layout(binding = 0) uniform texture2D images[];
        layout(binding = 1) uniform sampler samplers[2];
        layout(binding = 2) uniform sampler2D both[5];""" + COORDINATES % "false"
    image, other = "nonuniformEXT((at.x + at.y) % 5)", "nonuniformEXT(at.y / 2 % 2)"
    expressions = [
        f"textureLod(nonuniformEXT(sampler2D(images[{image}], samplers[{other}])), p.xy * 3, lod)",
        f"textureLod(nonuniformEXT(sampler2D(images[3], samplers[{other}])), p.xy * 3, 1)",
        f"at.x % 3 == 0 ? textureGather(both[{image}], p.xy) : texelFetch(both[{image}], at, 0)",
        f"textureSize(both[{image}], 1).xyxy + textureQueryLevels(both[{image}])"]
    samplers = Sampler(), Sampler(address=(Address.CLAMP_TO_EDGE,) * 3)

    def scene(device):
        views = [View(random_image(device, replace(PLANE, height=16 << i % 2, levels=4 + i % 2), i))
                 for i in range(5)]
        return evaluate(device, stage, declarations, expressions, [
            *(Binding(view, 0, element=i, kind=Kind.SAMPLED_IMAGE) for i, view in enumerate(views)),
            *(Binding(sampler, 1, element=i) for i, sampler in enumerate(samplers)),
            *(Binding(Texture(view, samplers[0]), 2, element=i) for i, view in enumerate(views))
        ], "EXT_nonuniform_qualifier")

    assert_as_lavapipe(scene, names=expressions)


@pytest.mark.parametrize("dimension, first_layer", [("1DArray", 1), ("2DArray", 1), ("3D", 0),
                                                    ("CubeArray", 6)])
def test_views_that_start_at_a_later_level_and_layer(dimension, first_layer):
    expressions = [spell(form, dimension) for form in (
        "textureLod(t, P, lod)", "textureSize(t, 2), vec4(9)", "textureQueryLevels(t)")]
    declarations = (f"layout(binding = 0) uniform sampler{dimension} t;" +
                    COORDINATES % str("Cube" in dimension).lower())

    def scene(device):
        view = View(random_image(device, SHAPES[dimension]), 1, first_layer)
        return evaluate(device, "compute", declarations, expressions,
                        [Binding(Texture(view, Sampler()), 0)])

    assert_as_lavapipe(scene, names=expressions)


def test_size_of_a_level_that_differs_between_lanes():
    """Lavapipe takes the level of its first lane."""
    expected = np.array([16, 32, 8, 0]) >> np.arange(64)[:, None] % 4
    assert_scene(sampling("compute", "3D", "sampler3D", SHAPES["3D"], Sampler(),
                          ["textureSize(t, at.x % 4), 0"]), expected[None])


def test_multisampled_textures():
    declarations = """layout(binding = 0) uniform sampler2DMS one;
        layout(binding = 1) uniform isampler2DMSArray many; void prepare() {}"""
    expressions = ["texelFetch(one, at.yx, at.x % 4)", "texelFetch(many, ivec3(at, at.y % 3), 2)",
                   "textureSize(one), textureSamples(one), textureSamples(many)",
                   "textureSize(many), 0"]
    shapes = (Shape(FLOATS, 8, 9, samples=4),
              Shape("R16G16_SINT", 10, 8, layers=3, samples=4, type=ViewType.D2_ARRAY))
    assert_as_lavapipe(lambda device: evaluate(device, "compute", declarations, expressions, [
        Binding(Texture(View(random_image(device, shape)), Sampler()), i)
        for i, shape in enumerate(shapes)]), names=expressions)
