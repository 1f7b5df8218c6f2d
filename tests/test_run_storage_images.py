"""Storage images and texel buffers are read, written and updated as on lavapipe."""

import numpy as np
import pytest

from devices import Binding, Kind, Shape, TexelBuffer, View, ViewType
from scenes import assert_as_lavapipe, evaluate, random_image, random_texels

# Each type's shape, and a coordinate of its own for each invocation.
TYPES = {
    "1D": (dict(width=70, type=ViewType.D1), "at.x + 8 * at.y"),
    "1DArray": (dict(width=9, layers=8, type=ViewType.D1_ARRAY), "at"),
    "2D": (dict(width=8, height=11), "at.yx"),
    "2DArray": (dict(width=8, height=3, layers=4, type=ViewType.D2_ARRAY),
                "ivec3(at.x, at.y % 2, at.y / 2)"),
    "3D": (dict(width=8, height=3, depth=5, type=ViewType.D3), "ivec3(at.x, at.y % 2, at.y / 2)"),
    "Cube": (dict(width=8, height=8, layers=6, type=ViewType.CUBE), "ivec3(at, at.x % 6)"),
    "CubeArray": (dict(width=8, height=8, layers=12, type=ViewType.CUBE_ARRAY),
                  "ivec3(at, (at.x + at.y) % 12)"),
    "2DMS": (dict(width=8, height=9, samples=4), "at, at.y % 4"),
    "2DMSArray": (dict(width=8, height=9, layers=2, samples=4, type=ViewType.D2_ARRAY),
                  "ivec3(at, at.x % 2), at.y % 4"),
    "Buffer": (dict(width=72), "at.x + 8 * at.y")}
ATOMICS = ("Add", "Min", "Max", "And", "Or", "Xor", "Exchange")
QUALIFIERS = {
    "rgba32f": "R32G32B32A32_SFLOAT", "rg16f": "R16G16_SFLOAT", "rgba8": "R8G8B8A8_UNORM",
    "r16_snorm": "R16_SNORM", "rgb10_a2": "A2B10G10R10_UNORM_PACK32", "rg8i": "R8G8_SINT",
    "r11f_g11f_b10f": "B10G11R11_UFLOAT_PACK32", "rgba16ui": "R16G16B16A16_UINT"}


def storage(stage, dimension, name, declaration, expressions, *extensions):
    """A scene that gives the expressions, in which P is the coordinate, and then the texels."""
    fields, place = TYPES[dimension]
    shape = Shape(name, **fields)
    spelled = [expression.replace(" P", f" {place}") for expression in expressions]
    text = declaration.replace(" P", f" {place}")

    def scene(device):
        if dimension == "Buffer":
            memory = device.buffer(random_texels(shape, 0))
            binding = Binding(TexelBuffer(memory, name), 0, kind=Kind.STORAGE_TEXEL_BUFFER)
        else:
            memory = random_image(device, shape)
            binding = Binding(View(memory), 0)
        results = evaluate(device, stage, text, spelled, [binding], *extensions)
        return np.concatenate([results.ravel(), shape.texel.decode(memory.read()).ravel()])

    return scene


@pytest.mark.parametrize("stage, prefix, name", [("compute", "u", "R32_UINT"),
                                                 ("fragment", "i", "R32_SINT")])
@pytest.mark.parametrize("dimension", TYPES)
def test_atomics_and_queries(dimension, stage, prefix, name):
    declaration = f"""layout(binding = 0, r32{prefix.replace("u", "ui")}) coherent
            uniform {prefix}image{dimension} t;
        {prefix.strip("i")}int v;
        void prepare() {{ v = (at.x * 8 + at.y - 30) * 71234567; }}"""
    expressions = [
        "imageLoad(t, P)", *(f"imageAtomic{atomic}(t, P, v * {i + 1})"
                             for i, atomic in enumerate(ATOMICS)),
        "imageAtomicCompSwap(t, P, v * 7 + at.x % 2, v)", "(imageAtomicAdd(t, P, 5), 0)",
        "imageLoad(t, P)", "vec4(imageSize(t), vec4(9))",
        *["imageSamples(t)"] * ("MS" in dimension)]
    assert_as_lavapipe(storage(stage, dimension, name, declaration, expressions))


@pytest.mark.parametrize("dimension", TYPES)
def test_writes_from_a_vertex_shader(dimension):
    declaration = f"""layout(binding = 0, rgba32f) uniform image{dimension} t;
        void prepare() {{ if (at.x != at.y) imageStore(t, P, imageLoad(t, P).wzxy + at.xyxy); }}"""
    assert_as_lavapipe(storage("vertex", dimension, "R32G32B32A32_SFLOAT", declaration,
                               ["imageLoad(t, P).yyww"]))


@pytest.mark.parametrize("dimension", ["2D", "Buffer"])
@pytest.mark.parametrize("qualifier", QUALIFIERS)
def test_formats(qualifier, dimension):
    """The values written are exact in every format."""
    prefix = "u" if qualifier.endswith("ui") else "i" * qualifier.endswith("i")
    declaration = f"""layout(binding = 0, {qualifier}) uniform {prefix}image{dimension} t;
        {prefix}vec4 old;
        void prepare() {{
            old = imageLoad(t, P);
            if (at.y % 2 == 0)
                imageStore(t, P, {prefix}vec4(at.xxyy >> ivec4(0, 1, 1, 2) & 1)); }}"""
    assert_as_lavapipe(storage("compute", dimension, QUALIFIERS[qualifier], declaration, ["old"]),
                       1e-6)


@pytest.mark.parametrize("dimension", ["2D", "Buffer"])
def test_float_exchange_and_contended_atomics(dimension):
    first = "ivec2(at.x % 2)" if dimension == "2D" else "at.x % 2"
    contended = f"""layout(binding = 0, r32ui) uniform uimage{dimension} t;
        void prepare() {{ imageAtomicAdd(t, {first}, at.y + 1); }}"""
    assert_as_lavapipe(storage("fragment", dimension, "R32_UINT", contended, ["0"]))
    floats = f"layout(binding = 0, r32f) uniform image{dimension} t; void prepare() {{}}"
    assert_as_lavapipe(storage("compute", dimension, "R32_SFLOAT", floats,
                               ["imageAtomicExchange(t, P, at.x * 0.5)"]))


@pytest.mark.parametrize("stage", ["compute", "vertex", "fragment"])
def test_non_uniform_arrays_of_texel_buffers_and_images(stage):
    declarations = """layout(binding = 0) uniform samplerBuffer tables[3];
        layout(binding = 1, r32i) uniform iimage2D images[];
        void prepare() { imageStore(images[nonuniformEXT(at.x % 3)], at, ivec4(at.x - at.y)); }"""
    table = "tables[nonuniformEXT((at.x + at.y) % 3)]"
    expressions = [f"texelFetch({table}, at.x + 3 * at.y)", f"textureSize({table})",
                   "imageAtomicMax(images[nonuniformEXT(at.y % 3)], at, 12345)"]
    names = "R8G8B8A8_SNORM", "R32G32B32_SFLOAT", "R16G16_UNORM"

    def scene(device):
        tables = [TexelBuffer(device.buffer(random_texels(Shape(name, 64), 0)), name)
                  for name in names]
        images = [random_image(device, Shape("R32_SINT", 8, 8), i) for i in range(3)]
        results = evaluate(device, stage, declarations, expressions, [
            *(Binding(table, 0, element=i, offset=48 * i) for i, table in enumerate(tables)),
            *(Binding(View(image), 1, element=i) for i, image in enumerate(images))
        ], "EXT_nonuniform_qualifier")
        return np.concatenate([results.ravel(), *(image.values().ravel() for image in images)])

    assert_as_lavapipe(scene, 1e-6)
