"""Each way to address an image, on each kind of image.

A texel holds its own place: x, y, slice or layer, and level. Every invocation picks one, is given
coordinates and gradients that Vulkan says lead there, and must come back with it.
"""

from typing import NamedTuple

import numpy as np
import pytest

from amber.shaders import cached
from devices import (GENERATIONS, LAVAPIPE, OUTER_GENERATIONS, OUTER_TARGETS, UNOPTIMIZED, Binding,
                     Color, Compare, Framebuffer, Geometry, Kind, Sampler, Shader, Shape,
                     TexelBuffer, Texture, View, ViewType)
from isa.tool import EXHAUSTIVE

COUNT = 64
OFFSET = (-3, 7, 2)
# Of the view, which starts a level and six layers into its image.
WIDTH, HEIGHT, DEPTH, LAYERS, LEVELS = 32, 8, 16, 12, 3
# For each face: its major axis, and the directions in which s and t grow.
FACES = np.array([[(1, 0, 0), (0, 0, -1), (0, -1, 0)], [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
                  [(0, 1, 0), (1, 0, 0), (0, 0, 1)], [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
                  [(0, 0, 1), (1, 0, 0), (0, -1, 0)], [(0, 0, -1), (-1, 0, 0), (0, -1, 0)]])


class Form(NamedTuple):
    name: str  # as in GLSL's sampler types
    type: ViewType
    size: tuple[int, ...]
    layers: int = 1

    @property
    def is_cube(self):
        return "Cube" in self.name

    @property
    def is_array(self):
        return "Array" in self.name

    @property
    def axes(self):
        return 3 if self.is_cube else len(self.size)


FORMS = [Form("1D", ViewType.D1, (WIDTH,)), Form("1DArray", ViewType.D1_ARRAY, (WIDTH,), LAYERS),
         Form("2D", ViewType.D2, (WIDTH, HEIGHT)),
         Form("2DArray", ViewType.D2_ARRAY, (WIDTH, HEIGHT), LAYERS),
         Form("3D", ViewType.D3, (WIDTH, HEIGHT, DEPTH)),
         Form("Cube", ViewType.CUBE, (WIDTH, WIDTH), 6),
         Form("CubeArray", ViewType.CUBE_ARRAY, (WIDTH, WIDTH), LAYERS)]
each_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
USUAL_TARGETS = (LAVAPIPE, *GENERATIONS[:2], GENERATIONS[-1], UNOPTIMIZED[1],
                 *(OUTER_TARGETS if EXHAUSTIVE else ()))
on_usual_targets = pytest.mark.parametrize("target", USUAL_TARGETS, ids=str)
# For what gfx803 and gfx12 do their own way. `make check-isa` gives them the other tests too.
on_each_layout = pytest.mark.parametrize(
    "target", dict.fromkeys((*USUAL_TARGETS, *OUTER_GENERATIONS[::2])), ids=str)

PREAMBLE = """#version 450
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
struct Pick { vec4 point, by_x, by_y; ivec4 place; };
layout(binding = 0) readonly buffer Picks { Pick picks[]; };
layout(binding = 1) writeonly buffer Results { vec4 results[]; };
"""
COMPUTE = """layout(local_size_x = 64) in;
void main() { uint i = gl_LocalInvocationIndex; Pick pick = picks[i]; bool counts = true;
"""
# A quad has one pick, at its first pixel.
FRAGMENT = """layout(location = 0) out vec4 color;
void main() { uvec2 pixel = uvec2(gl_FragCoord.xy); uint i = pixel.x / 2 + pixel.y / 2 * 8;
    Pick pick = picks[i]; bool counts = pixel % 2 == uvec2(0); color = vec4(0);
    pick.point += float(pixel.x % 2) * pick.by_x + float(pixel.y % 2) * pick.by_y;
"""
TRIANGLE = """#version 450
void main() { gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }
"""


def shader(stage, source):
    return Shader(cached(["glslangValidator", "-V", "--quiet", "-S", stage], source.encode()))


def places(shape, level):
    layer, z, y, x, sample = np.indices(shape.axes(level))
    return np.stack([x, y, z + layer, sample + level], axis=-1).astype(np.float32)


def make_view(device, form, texel_format="R32G32B32A32_SFLOAT", contents=places):
    first_layer = 6 * form.is_array
    shape = Shape(texel_format, *(2 * size for size in form.size), layers=first_layer + form.layers,
                  levels=1 + LEVELS, type=form.type)
    image = device.image(shape, *(contents(shape, level) for level in range(shape.levels)))
    return View(image, base_level=1, base_layer=first_layer)


class Picks:
    """Texels of the view's first level, each with a level from which to take what covers it."""

    def __init__(self, form, radial=True):
        random = np.random.default_rng(1)
        size = np.array(form.size)
        self.form = form
        self.texel = random.integers(0, size, (COUNT, len(size)))
        self.layer = random.permutation(COUNT) % form.layers
        self.level = random.integers(0, LEVELS, COUNT)
        point = (self.texel + 0.25) / size
        # One gradient decides the level, along one axis, and heads for the middle.
        axis = np.eye(len(size))[random.integers(0, len(size), COUNT)]
        steep = axis * np.sign(0.5 - point) * 2.0 ** self.level[:, None] / size
        by_x_leads = random.integers(0, 2, (COUNT, 1))
        gradients = [steep * np.where(by_x_leads == leads, 1, 0.125) for leads in (1, 0)]
        if form.is_cube:
            point, *gradients = self.on_cube(random, point, gradients, radial)
        index = self.layer // 6 if form.is_cube else self.layer
        layer = [index + random.uniform(-0.45, 0.45, COUNT)] * form.is_array
        self.vectors = [np.column_stack([point, *layer]), *gradients]

    def on_cube(self, random, point, gradients, radial):
        """A step along the direction itself moves nothing on the face, however long it is."""
        faces = FACES[self.layer % 6] * random.uniform(0.1, 9, (COUNT, 1, 1))
        direction = faces[:, 0] + np.einsum("ns,nsk->nk", 2 * point - 1, faces[:, 1:])
        return [direction, *(np.einsum("ns,nsk->nk", 2 * gradient, faces[:, 1:])
                             + direction * radial * random.uniform(-4, 4, (COUNT, 1))
                             for gradient in gradients)]

    def packed(self):
        records = np.zeros((COUNT, 4, 4), np.float32)
        for row, vector in enumerate(self.vectors):
            records[:, row, :vector.shape[1]] = vector
        place = np.column_stack([self.texel >> self.level[:, None], self.layer])[:, :3]
        records.view(np.int32)[:, 3, :place.shape[1]] = place
        records.view(np.int32)[:, 3, 3] = self.level
        return records

    def expected(self, level=None, offset=(0, 0, 0)):
        """What the texels hold, which counts from the image's first level and layer."""
        level = np.broadcast_to(self.level if level is None else level, COUNT)[:, None]
        size = np.array(self.form.size) >> level
        texel = ((self.texel >> level) + offset[:size.shape[1]]) % size
        place = np.pad(texel, ((0, 0), (0, 3 - size.shape[1])))
        place[:, 2] += self.layer + 6 * self.form.is_array
        return np.column_stack([place, level + 1])


def source_of(picks, declarations, expressions, start):
    form = picks.form
    axes, coordinates = "xyzw"[:form.axes], "xyzw"[:form.axes + form.is_array]
    offset = ", ".join(map(str, OFFSET[:form.axes]))
    names = {"P": f"pick.point.{coordinates}", "DX": f"pick.by_x.{axes}", "DY": f"pick.by_y.{axes}",
             "PLACE": f"pick.place.{coordinates[:3]}", "LEVEL": "pick.place.w",
             "OFFSET": f"ivec{form.axes}({offset})" if form.axes > 1 else offset}
    lines = [PREAMBLE, *(f"#define {name} {text}" for name, text in names.items()), declarations,
             start, "vec4 texel, result;"]
    lines += [f"result = vec4({expression}); if (counts) results[{number * COUNT} + i] = result;"
              for number, expression in enumerate(expressions)]
    return "\n".join([*lines, "}"])


def check(device, picks, declarations, resources, expected, in_quads=False):
    """`expected` has GLSL expressions, and what each gives to each pick."""
    source = source_of(picks, declarations, expected, FRAGMENT if in_quads else COMPUTE)
    results = device.buffer(np.full((len(expected), COUNT, 4), np.nan, np.float32))
    bindings = [Binding(device.buffer(picks.packed()), 0), Binding(results, 1), *resources]
    if in_quads:
        color = Color(View(device.image(Shape("R8G8B8A8_UNORM", 16, 16))))
        device.draw(shader("vert", TRIANGLE), shader("frag", source), Geometry(3),
                    Framebuffer(16, 16, [color]), bindings)
    else:
        device.dispatch(shader("comp", source), bindings)
    found = results.array(np.float32).reshape(-1, COUNT, 4)
    for values, (expression, wanted) in zip(found, expected.items(), strict=True):
        wanted = np.broadcast_to(np.reshape(wanted, (COUNT, -1)), (COUNT, 4))
        np.testing.assert_array_equal(values, wanted, expression)


def check_texture(device, picks, expected, in_quads=False):
    texture = Texture(make_view(device, picks.form), Sampler())
    check(device, picks, f"layout(binding = 2) uniform sampler{picks.form.name} t;",
          [Binding(texture, 2)], expected, in_quads)


def each(value):
    return np.tile(value, (COUNT, 1))


@each_form
@on_usual_targets
def test_explicit_levels(device, form):
    picks = Picks(form)
    expected = {"textureLod(t, P, LEVEL)": picks.expected(),
                "textureLod(t, P, 0)": picks.expected(0),
                "textureGrad(t, P, DX, DY)": picks.expected()}
    if not form.is_cube:
        expected |= {"textureLodOffset(t, P, LEVEL, OFFSET)": picks.expected(offset=OFFSET),
                     "textureLodOffset(t, P, 0, OFFSET)": picks.expected(0, OFFSET),
                     "textureGradOffset(t, P, DX, DY, OFFSET)": picks.expected(offset=OFFSET),
                     "texelFetch(t, PLACE, LEVEL)": picks.expected(),
                     "texelFetch(t, PLACE, LEVEL).wywy": picks.expected()[:, [3, 1, 3, 1]]}
    check_texture(device, picks, expected)


@each_form
@on_usual_targets
def test_implicit_levels(device, form):
    picks = Picks(form, radial=False)
    axes = f"pick.point.{'xyz'[:form.axes]}"
    expected = {"texture(t, P)": picks.expected(),
                "texture(t, P, -1)": picks.expected(np.maximum(picks.level - 1, 0)),
                f"round(textureQueryLod(t, {axes})).xyxy": picks.level,
                f"textureQueryLod(t, floor({axes} / 99 + 1.5)).y < -20": each(1)}
    if not form.is_cube:
        expected |= {"textureOffset(t, P, OFFSET)": picks.expected(offset=OFFSET),
                     "textureOffset(t, P, OFFSET, 9)": picks.expected(LEVELS - 1, OFFSET)}
    check_texture(device, picks, expected, in_quads=True)


@each_form
@on_usual_targets
def test_least_levels(device, form, target):
    if target.is_lavapipe:
        pytest.skip("lavapipe lacks shaderResourceMinLod")
    picks = Picks(form, radial=False)
    level = np.maximum(picks.level, 1)
    expected = {"textureClampARB(t, P, 1)": picks.expected(level),
                "textureClampARB(t, P, 1, -9)": picks.expected(1),
                "textureGradClampARB(t, P, DX, DY, 1)": picks.expected(level)}
    if not form.is_cube:
        expected |= {"textureOffsetClampARB(t, P, OFFSET, 1)": picks.expected(level, OFFSET),
                     "textureOffsetClampARB(t, P, OFFSET, 1, -9)": picks.expected(1, OFFSET),
                     "textureGradOffsetClampARB(t, P, DX, DY, OFFSET, 1)":
                         picks.expected(level, OFFSET)}
    check_texture(device, picks, expected, in_quads=True)


@each_form
@on_each_layout
def test_queries(device, form, target):
    picks = Picks(form)
    layers = [form.layers // 6 if form.is_cube else form.layers] * form.is_array
    zeros = [0] * (4 - len(form.size) - form.is_array)
    sizes = np.array([[*(size >> level for size in form.size), *layers, *zeros]
                      for level in range(LEVELS)])
    padding = ", 0" * len(zeros)
    # lavapipe gives every lane the size of the first lane's level.
    by_lane = {} if target.is_lavapipe else {f"textureSize(t, LEVEL){padding}": sizes[picks.level]}
    check_texture(device, picks, by_lane | {
        f"textureSize(t, 0){padding}": each(sizes[0]),
        f"textureSize(t, 2).{'xyz'[3 - len(zeros)]}": each(sizes[2, 3 - len(zeros)]),
        "textureQueryLevels(t)": each(LEVELS)})


@pytest.mark.parametrize("form", FORMS[2:4], ids=lambda form: form.name)
@on_each_layout
def test_gathers(device, form):
    def gathered(channel, x, y):
        corners = ((-1, 0), (0, 0), (0, -1), (-1, -1))
        return np.column_stack([picks.expected(0, (x + i, y + j))[:, channel] for i, j in corners])

    picks = Picks(form)
    shift = picks.level[:, None] * (-9, 5)
    by_lane = np.array([gathered(0, x, y)[i] for i, (x, y) in enumerate(shift)])
    check_texture(device, picks, {
        "textureGather(t, P)": gathered(0, 0, 0),
        "textureGather(t, P, 2)": gathered(2, 0, 0),
        "textureGatherOffset(t, P, OFFSET, 1)": gathered(1, *OFFSET[:2]),
        "textureGatherOffset(t, P, LEVEL * ivec2(-9, 5))": by_lane,
        "textureGatherOffset(t, P, ivec2(-2, LEVEL - 3), 1).y":
            (picks.texel[:, 1] + picks.level - 3) % HEIGHT})


@pytest.mark.parametrize("form, texel_format, dtype", [
    (FORMS[2], "R32G32B32A32_UINT", np.uint32), (FORMS[3], "R8G8B8A8_SINT", np.int8),
    (FORMS[5], "R32G32B32A32_SINT", np.int32), (FORMS[5], "R8G8B8A8_UINT", np.uint8),
    (FORMS[6], "R8G8B8A8_SINT", np.int8)],
    ids=lambda value: getattr(value, "name", getattr(value, "__name__", value)))
@on_each_layout
def test_gathers_of_integers(device, form, texel_format, dtype):
    """gfx803 gathers these half a texel off, and needs another remedy for a cube of bytes."""
    def biased(shape, level):
        return (places(shape, level) + bias).astype(dtype)

    is_signed = "SINT" in texel_format
    bias = -100 if is_signed else 150
    picks = Picks(form)
    # A footprint that leaves a cube's face takes texels of its neighbours.
    inside = (picks.texel > 0).all(axis=1)
    corners = [picks.expected(0, corner) + bias for corner in ((-1, 0), (0, 0), (0, -1), (-1, -1))]
    texture = Texture(make_view(device, form, texel_format, biased), Sampler())
    listed = ", ".join(map(str, inside.astype(int)))
    check(device, picks, f"layout(binding = 2) uniform {'ui'[is_signed]}sampler{form.name} t;\n"
          f"const float inside[] = float[]({listed});", [Binding(texture, 2)], {
              f"inside[i] * vec4(textureGather(t, P, {channel}))":
                  np.column_stack([corner[:, channel] * inside for corner in corners])
              for channel in range(3)})


@on_each_layout
def test_a_cube_before_the_first_is_the_first(device):
    picks = Picks(FORMS[6])
    wanted = picks.expected(0)
    wanted[:, 2] -= picks.layer // 6 * 6
    check_texture(device, picks, {"textureLod(t, vec4(pick.point.xyz, -1.0 - i), 0)": wanted})


@pytest.mark.parametrize("form", FORMS[2:4], ids=lambda form: form.name)
@on_each_layout
def test_references(device, form):
    def depths(shape, level):
        return (places(shape, level)[..., 0] / 64).astype(np.float32)

    def passes(level=None, offset=(0, 0)):
        return picks.expected(level, offset)[:, 0] > 4.5

    picks = Picks(form, radial=False)
    texture = Texture(make_view(device, form, "D32_SFLOAT", depths), Sampler(compare=Compare.LESS))
    declarations = (f"layout(binding = 2) uniform sampler{form.name}Shadow t;\n"
                    f"#define R (4.5 / 64)\n#define PR vec{3 + form.is_array}(P, R)")
    expected = {"texture(t, PR)": passes(),
                "textureOffset(t, PR, OFFSET)": passes(offset=OFFSET),
                "textureGrad(t, PR, DX, DY)": passes(),
                "textureGradOffset(t, PR, DX, DY, OFFSET)": passes(offset=OFFSET),
                "textureGather(t, P, R).y": passes(0),
                "textureGatherOffset(t, P, R, OFFSET).y": passes(0, OFFSET)}
    if not form.is_array:
        expected |= {"textureLod(t, PR, 0)": passes(0),
                     "textureLodOffset(t, PR, LEVEL, OFFSET)": passes(offset=OFFSET),
                     "texture(t, PR, 9)": passes(LEVELS - 1)}
    check(device, picks, declarations, [Binding(texture, 2)], expected, in_quads=True)


@pytest.mark.parametrize("form", (FORMS[2], FORMS[5]), ids=lambda form: form.name)
@on_usual_targets
def test_each_lane_may_have_its_own_texture(device, form):
    def marked(number):
        return make_view(device, form, contents=lambda *place: places(*place) + 100 * number)

    picks = Picks(form, radial=False)
    textures = [Binding(Texture(marked(i), Sampler()), 2, element=i) for i in range(3)]
    wanted = picks.expected() + 100 * (np.arange(COUNT) % 3)[:, None]
    check(device, picks, f"""#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 2) uniform sampler{form.name} textures[3];
        #define t textures[nonuniformEXT((i + pixel.x % 2 + pixel.y % 2) % 3)]""", textures,
          {"texture(t, P)": wanted, "textureLod(t, P, LEVEL)": wanted,
           "textureSize(t, 0).x": each(WIDTH)}, in_quads=True)


@on_usual_targets
def test_sparse_reads_give_the_texel_and_its_residency(device, target):
    if target.is_lavapipe:
        pytest.skip("lavapipe crashes on this shader")
    picks = Picks(FORMS[3])
    resident = "sparseTexelsResidentARB"
    check_texture(device, picks, {
        f"{resident}(sparseTextureLodARB(t, P, LEVEL, texel)) ? texel : vec4(-1)": picks.expected(),
        f"{resident}(sparseTexelFetchARB(t, PLACE, LEVEL, texel)) ? texel.z : -1":
            picks.expected()[:, 2],
        f"{resident}(sparseTextureGatherARB(t, P, texel)) ? texel.y : -1": picks.texel[:, 0],
        f"{resident}(sparseTextureGradARB(t, P, DX, DY, texel))": each(1)})


@pytest.mark.parametrize("form", (Form("2DMS", ViewType.D2, (WIDTH, HEIGHT)),
                                  Form("2DMSArray", ViewType.D2_ARRAY, (WIDTH, HEIGHT), 5)),
                         ids=lambda form: form.name)
@on_each_layout
def test_multisampled_images(device, form):
    picks = Picks(form)
    shape = Shape("R32G32B32A32_SFLOAT", WIDTH, HEIGHT, layers=form.layers, samples=4,
                  type=form.type)
    texture = Texture(View(device.image(shape, places(shape, 0))), Sampler())
    check(device, picks, f"layout(binding = 2) uniform sampler{form.name} t;",
          [Binding(texture, 2)], {
              "texelFetch(t, PLACE, LEVEL)":
                  np.column_stack([picks.texel >> picks.level[:, None], picks.layer, picks.level]),
              f"textureSize(t){'' if form.is_array else ', 1'}, textureSamples(t)":
                  each([WIDTH, HEIGHT, form.layers, 4])})


# Each is applied to what the one before left, with the invocation's number plus 3 as `v`.
ATOMICS = {"Add(s, AT, v)": np.add, "Xor(s, AT, v << 4)": lambda old, v: old ^ v << 4,
           "Max(s, AT, 9 * v)": lambda old, v: np.maximum(old, 9 * v),
           "Min(s, AT, 500 - 9 * v)": lambda old, v: np.minimum(old, 500 - 9 * v),
           "Or(s, AT, v)": np.bitwise_or, "And(s, AT, ~(v >> 1))": lambda old, v: old & ~(v >> 1),
           "Exchange(s, AT, v % 2)": lambda old, v: v % 2,
           "CompSwap(s, AT, 1, v)": lambda old, v: np.where(old == 1, v, old)}


def writes_and_atomics():
    value = np.arange(COUNT) + 3
    expected, old = {"(imageStore(s, AT, ivec4(100 - v)), 0)": each(0)}, 100 - value
    for call, operation in ATOMICS.items():
        expected[f"imageAtomic{call}"], old = old, operation(old, value)
    return expected | {"(imageAtomicAdd(s, AT, 1), imageLoad(s, AT).x)": old + 1}, old + 1


@each_form
@on_usual_targets
def test_storage_images(device, form):
    shape = Shape("R32_SINT", *(COUNT, 4, 3)[:len(form.size)], layers=form.layers, type=form.type)
    if form.is_cube:
        shape = Shape("R32_SINT", COUNT, COUNT, layers=form.layers, type=form.type)
    image, lanes = device.image(shape), np.arange(COUNT)
    moduli = [size for size in (shape.height, shape.depth, shape.layers) if size > 1]
    others = "".join(f", i % {modulus}" for modulus in moduli)
    at = f"ivec{1 + len(moduli)}(i{others})" if moduli else "int(i)"
    expected, left = writes_and_atomics()
    check(device, Picks(form), f"layout(binding = 2, r32i) coherent uniform iimage{form.name} s;\n"
          f"#define AT {at}\n#define v int(i + 3)", [Binding(View(image), 2)], expected)
    wanted = np.zeros(shape.axes(0), np.int64)
    wanted[lanes % shape.layers, lanes % shape.depth, lanes % shape.height, lanes, 0] = left
    np.testing.assert_array_equal(image.values()[..., 0], wanted)


@on_usual_targets
def test_64_bit_atomics(device, target):
    if target.is_lavapipe:
        pytest.skip("lavapipe lacks shaderImageInt64Atomics")
    image, lanes = device.image(Shape("R32G32_UINT", COUNT)), np.arange(COUNT)
    halves = "unpackUint2x32(imageAtomic{}).xyxy".format
    check(device, Picks(FORMS[2]), """#extension GL_EXT_shader_image_int64 : require
        #extension GL_ARB_gpu_shader_int64 : require
        layout(binding = 2, r64ui) uniform u64image2D s;
        #define AT ivec2(i, 0)
        #define HIGH (uint64_t(i) << 32)""", [Binding(View(image), 2)],
          {halves("Add(s, AT, HIGH + 5)"): each(0),
           halves("CompSwap(s, AT, 0x100000005ul, 7ul)"): np.column_stack([each(5), lanes] * 2),
           halves("Max(s, AT, 1ul << 63)") + ".y": lanes * (lanes != 1),
           halves("Min(s, AT, HIGH)") + ".y": each(2.0**31)})
    np.testing.assert_array_equal(np.frombuffer(image.read(), np.int64), lanes << 32)


@on_usual_targets
def test_texel_buffers(device):
    texels = np.arange(4 * COUNT, dtype=np.float32).reshape(-1, 4)
    numbers, copies = device.buffer(bytes(4 * COUNT)), device.buffer(bytes(texels.nbytes))
    expected, left = writes_and_atomics()
    check(device, Picks(FORMS[0]), """
        layout(binding = 2) uniform samplerBuffer t;
        layout(binding = 3, r32i) coherent uniform iimageBuffer s;
        layout(binding = 4, rgba32f) uniform imageBuffer copies;
        #define AT int(i)
        #define v int(i + 3)""", [
        Binding(TexelBuffer(device.buffer(texels), "R32G32B32A32_SFLOAT"), 2),
        Binding(TexelBuffer(numbers, "R32_SINT"), 3, kind=Kind.STORAGE_TEXEL_BUFFER),
        Binding(TexelBuffer(copies, "R32G32B32A32_SFLOAT"), 4, kind=Kind.STORAGE_TEXEL_BUFFER),
    ], expected | {"texelFetch(t, AT ^ 1).z": texels[np.arange(COUNT) ^ 1, 2],
                   "(imageStore(copies, AT, texelFetch(t, AT).wzyx), textureSize(t))": each(COUNT)})
    np.testing.assert_array_equal(numbers.array(np.int32), left)
    np.testing.assert_array_equal(copies.array(np.float32).reshape(-1, 4), texels[:, ::-1])


@on_each_layout
def test_sizes_of_texel_buffers(device):
    """gfx803's descriptor counts bytes."""
    sizes = {"R8_UNORM": 1, "R16_SFLOAT": 2, "R32G32B32_SFLOAT": 12, "R32G32B32A32_SFLOAT": 16}
    buffers = [Binding(TexelBuffer(device.buffer(bytes(48 * 7)), name), 2, element=place)
               for place, name in enumerate(sizes)]
    check(device, Picks(FORMS[0]), "layout(binding = 2) uniform samplerBuffer t[4];", buffers,
          {f"textureSize(t[{place}])": each(48 * 7 // size)
           for place, size in enumerate(sizes.values())})
