"""Fragment shaders draw what lavapipe draws, or the host computes where lavapipe cannot."""

import functools
import re

import numpy as np
import pytest

from devices import (LAVAPIPE, Attribute, Binding, Blend, Color, Compare, Factor, Framebuffer,
                     Geometry, Kind, Shape, State, Stencil, StencilOp, VertexBuffer, View, ViewType,
                     texel_format)
from devices.lavapipe import LavapipeDevice
from scenes import (BACKGROUND, FLOATS, SIZE, assert_as_lavapipe, assert_scene, canvas, fragment,
                    paint, random_image, vertex)

COLOR = "layout(location = 0) out vec4 color;"
PIXEL = "const int pixel = int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y);"
# In pixels, on the rasterizer's grid. Its edges cut through pixels but pass through no sample.
CORNERS = np.array([(0.28125, 0.09375), (7.90625, 1.34375), (2.15625, 7.96875)])
WEIGHTS = np.array([1, 2, 1.5])
VALUES = np.array([(1, 0, 2, -1), (0, 1, -3, 0.5), (0, 0, 1, 4)])
# Vulkan's standard places of four samples, from the pixel's centre.
SAMPLES = np.array([(-1, -3), (3, -1), (-3, 1), (1, 3)]) / 8
PIXELS = np.arange(SIZE * SIZE).reshape(SIZE, SIZE, 1)
COLOR_FORMATS = [
    ("R8_UNORM", "R8G8_SNORM", "B8G8R8A8_UNORM", "R8G8B8A8_SRGB", "R5G6B5_UNORM_PACK16",
     "A2B10G10R10_UNORM_PACK32", "B10G11R11_UFLOAT_PACK32", "A1R5G5B5_UNORM_PACK16"),
    ("R16_UNORM", "R16G16_SNORM", "R16G16B16A16_UNORM", "R16G16B16A16_SNORM", "R16_SFLOAT",
     "R16G16B16A16_SFLOAT", "R32_SFLOAT", "R32G32_SFLOAT"),
    ("R8_UINT", "R8G8B8A8_UINT", "R8G8_SINT", "R8G8B8A8_SINT", "A2B10G10R10_UINT_PACK32",
     "R16G16B16A16_UINT", "R16G16_SINT", "R16G16B16A16_SINT"),
    ("R32_UINT", None, "R32G32_SINT", None, None, "R32G32B32A32_UINT", FLOATS)]


def constants(rows):
    return f"vec{len(rows[0])}[]({', '.join(f'vec{len(row)}{tuple(row)}' for row in rows)})"


def triangle(qualifiers=""):
    """Draws the corners in perspective. The instance rotates them."""
    clip = [(*(corner / 4 - 1) * w, 0.5 * w, w) for corner, w in zip(CORNERS, WEIGHTS)]
    return vertex(f"""layout(location = 0) {qualifiers} out vec4 value;
        void main() {{
            int corner = (gl_VertexIndex + gl_InstanceIndex) % 3;
            gl_Position = {constants(clip)}[corner];
            value = {constants(VALUES)}[corner]; }}""")


def interpolate(offsets, perspective):
    """The triangle's value and 1/w by row, column and sample, at offsets from pixels' centres."""
    places = np.dstack(np.meshgrid(range(SIZE), range(SIZE)))[:, :, None] + 0.5 + offsets
    weights = np.insert(places, 2, 1, axis=-1) @ np.linalg.inv(np.insert(CORNERS, 2, 1, axis=1))
    inverse_w = (weights / WEIGHTS).sum(axis=-1, keepdims=True)
    return (weights / WEIGHTS / inverse_w if perspective else weights) @ VALUES, inverse_w


@functools.cache
def coverage():
    shaders = triangle(), fragment(f"{COLOR} void main() {{ color = vec4(1); }}")
    return paint(LAVAPIPE.open(), shaders, samples=4) == 1


@pytest.mark.parametrize("perspective", ["smooth", "noperspective"])
@pytest.mark.parametrize("place, expression, offsets", [
    ("", "value", np.zeros(2)), ("sample", "value", SAMPLES),
    ("", "interpolateAtSample(value, pixel % 4)", SAMPLES[PIXELS % 4]),
    ("sample", "interpolateAtSample(value, 2)", SAMPLES[2]),
    ("centroid", "interpolateAtOffset(value, vec2(0.4375, -0.5))", np.array([0.4375, -0.5])),
    ("", "pixel % 3 == 0 ? interpolateAtOffset(value, vec2(pixel % 5 - 2, 3) / 8) : value",
     np.stack([PIXELS % 5 - 2, PIXELS * 0 + 3], -1) / 8 * (PIXELS % 3 == 0)[..., None])],
    ids=("center", "sample", "at any sample", "at one sample", "at offset", "at divergent offset"))
def test_interpolation(perspective, place, expression, offsets):
    """Lavapipe divides by the centre's w wherever it interpolates, so the host is the judge."""
    shaders = triangle(f"{perspective} {place}"), fragment(f"""{COLOR}
        layout(location = 0) {perspective} {place} in vec4 value;
        void main() {{ {PIXEL} color = {expression}; }}""")
    values, _ = interpolate(offsets, perspective == "smooth")
    tolerance = 1e-4
    if "interpolateAt" in expression:
        # An offset is reached along the quad's gradient, as RADV reaches it. That misses by less
        # than perspective bends the values from one pixel to the next.
        tolerance += max(np.abs(np.diff(interpolate(np.zeros(2), perspective == "smooth")[0], 2,
                                        axis)).max() for axis in (0, 1))
    assert_scene(lambda device: paint(device, shaders, samples=4),
                 np.where(coverage(), values, BACKGROUND), tolerance)


def test_fragment_w_is_the_sample_s():
    shaders = triangle(), fragment(f"""{COLOR}
        void main() {{ color = vec4(gl_FragCoord.w + gl_SampleID); }}""")
    values = interpolate(SAMPLES, True)[1] + np.arange(4)[:, None]
    assert_scene(lambda device: paint(device, shaders, samples=4),
                 np.where(coverage(), values, BACKGROUND), 1e-5)


@pytest.mark.parametrize("samples", [2, 4, 8])
@pytest.mark.parametrize("place, expression", [("centroid", "value"),
                                               ("", "interpolateAtCentroid(value)")])
def test_centroid_lies_inside_the_triangle(place, expression, samples):
    """Vulkan fixes no more than that. Some centres lie outside, or this would prove nothing."""
    shaders = vertex(f"""layout(location = 0) out vec2 value;
        layout(location = 1) out vec2 center;
        void main() {{
            gl_Position = vec4({constants(CORNERS / 4 - 1)}[gl_VertexIndex], 0, 1);
            value = center = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2); }}"""), fragment(f"""
        layout(location = 0) {place} in vec2 value;
        layout(location = 1) in vec2 center; {COLOR}
        bool inside(vec2 at) {{ return min(min(at.x, at.y), 1 - at.x - at.y) > -1e-4; }}
        void main() {{ color = vec4(inside({expression}), distance({expression}, center) < 0.15,
                                    inside(center), 1); }}""")

    def scene(device):
        colors = paint(device, shaders, samples=samples).reshape(-1, 4)
        drawn = colors[colors[:, 3] == 1]
        return np.array([drawn[:, 0].all(), drawn[:, 1].all(), drawn[:, 2].all()])

    assert_scene(scene, np.array([True, True, False]))


@pytest.mark.parametrize("expression", [
    "gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]", "gl_FragCoord.xyz, gl_SampleID",
    "gl_FragCoord.xyw, gl_SampleMaskIn[0]", "dFdxFine(value) + 3 * dFdyFine(value)"])
def test_built_ins_with_four_samples(expression):
    shaders = triangle(), fragment(f"""layout(location = 0) in vec4 value; {COLOR}
        void main() {{ color = vec4({expression}); }}""")
    assert_as_lavapipe(lambda device: paint(device, shaders, samples=4), 1e-5)


@pytest.mark.parametrize("samples", [2, 8])
def test_sample_positions_agree_with_interpolation(samples):
    """Lavapipe has neither count. Every way to a sample's place must find the same one."""
    shaders = vertex("""layout(location = 0) out vec2 place;
        void main() { place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 16;
                      gl_Position = vec4(place / 4 - 1, 0, 1); }"""), fragment(f"""
        layout(location = 0) sample in vec2 place; {COLOR}
        void main() {{ color = vec4(interpolateAtSample(place, gl_SampleID) - place,
                                    floor(gl_FragCoord.xy) + gl_SamplePosition - place) +
                               gl_SampleID; }}""")
    expected = np.broadcast_to(np.arange(samples)[:, None], (1, SIZE, SIZE, samples, 4))
    assert_scene(lambda device: paint(device, shaders, samples=samples), expected, 1e-4)


@pytest.mark.parametrize("rotation", range(3))
@pytest.mark.parametrize("weights", ["gl_BaryCoordEXT", "gl_BaryCoordNoPerspEXT"])
def test_barycentrics(weights, rotation):
    """Lavapipe lacks them, but it can interpolate the same things."""
    extension = "EXT_fragment_shader_barycentric"
    qualifier = "noperspective" if "NoPersp" in weights else "smooth"
    geometry = Geometry(3, first_instance=rotation)
    first = "xyz"[-rotation]
    ours = triangle(), fragment(f"""layout(location = 0) pervertexEXT in vec4 value[]; {COLOR}
        void main() {{
            color = mat3x4(value[0], value[1], value[2]) * {weights};
            color.x = {weights}.{first};
            color.w += value[0].w + 2 * value[2].z; }}""", extension)
    added = VALUES[rotation, 3] + 2 * VALUES[(rotation + 2) % 3, 2]
    plain = triangle(qualifier), fragment(f"""layout(location = 0) {qualifier} in vec4 value;
        {COLOR} void main() {{ color = value + vec4(0, 0, 0, {added}); }}""")
    assert_scene(lambda device: paint(device, ours, geometry),
                 paint(LAVAPIPE.open(), plain, geometry), 1e-4)


@pytest.mark.parametrize("name", [FLOATS, "R16G16B16A16_SFLOAT", "R16G16B16A16_SNORM"])
def test_sixteen_bit_inputs_and_outputs(name):
    """Lavapipe draws the same with 32-bit types."""
    varyings = """layout(location = 0) %s HALF2 place;
                  layout(location = 0, component = 2) %s HALF third;
                  layout(location = 1) flat %s SHORT2 counts;"""
    texts = varyings % (("out",) * 3) + """
        layout(location = 0) in HALF2 corner;
        layout(location = 1) in SHORT2 numbers;
        void main() {
            gl_Position = vec4(corner, 0, 1);
            place = corner * HALF(0.5); third = corner.x - corner.y; counts = numbers; }
        """, varyings % (("in",) * 3) + """
        layout(location = 0) out HALF4 color;
        void main() { color = HALF4(place.yx, third, (counts.x + 2 * counts.y) / 64.0); }"""
    rows = np.array([((x, y), (-300, 170)) for x, y in ((-1, -1), (3, -1), (-1, 3))], "2f2, 2i2")
    attributes = Attribute(0, "R16G16_SFLOAT"), Attribute(1, "R16G16_SINT", 4)

    def scene(device):
        types = (("vec", "float", "ivec") if isinstance(device, LavapipeDevice) else
                 ("f16vec", "float16_t", "i16vec"))
        first, second = (re.sub(r"HALF(?=\d)", types[0], text).replace("HALF", types[1])
                         .replace("SHORT", types[2]) for text in texts)
        extension, image = "EXT_shader_explicit_arithmetic_types", canvas(device, name)
        device.draw(vertex(first, extension), fragment(second, extension),
                    Geometry(3, [VertexBuffer(device.buffer(rows), 8, attributes)]),
                    Framebuffer(SIZE, SIZE, [Color(View(image))]))
        return image.values()

    assert_as_lavapipe(scene, 2e-3)


def color_statement(location, name):
    """An output of every kind of value that the format holds; floats go out of range too."""
    texel = texel_format(name)
    if not texel.is_integer:
        return "vec4", f"ivec4(7, 11, 13, 17) * (pixel + {location}) % 53 / 21.3 - 1.2"
    bits = [32 - channel.bits for channel in texel.channels] + [0] * (4 - len(texel.channels))
    kind = "uvec4" if texel.numeric == "UINT" else "ivec4"
    return kind, f"{kind}(uvec4(3, 5, 7, 9) * 0x9e3779b9u * (pixel + 1)) >> ivec4{tuple(bits)}"


def levels(image):
    """Each channel in steps of the format's precision, about."""
    texel = image.shape.texel
    if texel.numeric in ("SNORM", "SFLOAT"):
        bits = texel.channels[0].bits
        step = {16: 2**-10, 32: 1e-4}[bits] if texel.numeric == "SFLOAT" else 2**(1 - bits)
        return image.values().ravel() / step
    fields = np.ravel(texel.unpack(image.read())).astype(np.float64)
    return fields * (2 if texel.is_integer else 1)


@pytest.mark.parametrize("masks", [(15,) * 8, (1, 2, 8, 5, 6, 12, 0, 3), (8, 9, 7, 4, 1, 9, 3, 1)],
                         ids=("whole", "masked", "ends"))
@pytest.mark.parametrize("formats", COLOR_FORMATS, ids=lambda formats: formats[0])
def test_color_formats_and_write_masks(formats, masks):
    """The shader writes every location, even those with no attachment."""
    outputs = [color_statement(i, name or FLOATS) for i, name in enumerate(formats)]
    shader = fragment(
        "".join(f"layout(location = {i}) out {kind} c{i};" for i, (kind, _) in enumerate(outputs))
        + f"void main() {{ {PIXEL}"
        + "".join(f"c{i} = {value};" for i, (_, value) in enumerate(outputs)) + "}")

    def scene(device):
        images = [name and canvas(device, name) for name in formats]
        colors = [image and Color(View(image), mask) for image, mask in zip(images, masks)]
        device.draw(vertex(), shader, Geometry(3), Framebuffer(SIZE, SIZE, colors))
        return np.concatenate([levels(image) for image in images if image])

    assert_as_lavapipe(scene, 1.01)


@pytest.mark.parametrize("name, tolerance", [(FLOATS, 1e-5), ("R8G8B8A8_UNORM", 0.005),
                                             ("R32_SFLOAT", 1e-5)])
@pytest.mark.parametrize("factors", [("SRC1_COLOR", "ONE_MINUS_SRC1_ALPHA"),
                                     ("SRC_ALPHA", "ONE_MINUS_SRC_ALPHA")], ids=("dual", "alpha"))
def test_blending(factors, name, tolerance):
    second = "layout(location = 0, index = 1) out" if "SRC1" in factors[0] else ""
    shaders = triangle(), fragment(f"""layout(location = 0) in vec4 value; {COLOR}
        {second} vec4 second;
        void main() {{ {PIXEL}
            if (pixel % 5 == 0) discard;
            color = fract(value.xyxy * 0.9 + vec4(0.01, 0.02, 0.05, 0.09));
            second = vec4(pixel, 64 - pixel, pixel % 7, pixel % 9 * 7) / 64; }}""")
    blend = Blend(*(Factor[factor] for factor in factors * 2))

    def scene(device):
        image = canvas(device, name)
        device.draw(*shaders, Geometry(3), Framebuffer(SIZE, SIZE, [Color(View(image), 15, blend)]))
        return image.values()

    assert_as_lavapipe(scene, tolerance)


DEPTH = "gl_FragDepth = pixel % 7 / 8.0;"
STENCIL = "gl_FragStencilRefARB = 3 * pixel + 1;"
MASK = "gl_SampleMask[0] = pixel % 16;"
KILL = "if (pixel % 5 == 0) discard;"


@pytest.mark.parametrize("has_color", [True, False])
@pytest.mark.parametrize("tested, statements", [
    ("depth", DEPTH), ("depth", MASK), ("depth", DEPTH + MASK + KILL), ("depth", KILL),
    ("stencil", STENCIL), ("stencil", STENCIL + MASK), ("stencil", DEPTH + STENCIL + MASK + KILL)])
def test_depth_stencil_and_mask_exports(tested, statements, has_color):
    shader = fragment(f"""{COLOR} void main() {{ {PIXEL} {statements}
        {"color = vec4(pixel);" * has_color} }}""", "ARB_shader_stencil_export")
    state = (State(depth_compare=Compare.LESS, depth_write=True) if tested == "depth" else
             State(stencil=Stencil(on_pass=StencilOp.REPLACE)))

    def scene(device):
        shape = Shape("D32_SFLOAT" if tested == "depth" else "S8_UINT", SIZE, SIZE, samples=4)
        image, other = canvas(device, samples=4), device.image(shape, shape.texel.encode([0.7]))
        device.draw(triangle(), shader, Geometry(3),
                    Framebuffer(SIZE, SIZE, [Color(View(image))] * has_color,
                                **{tested: View(other)}), state=state)
        return np.array([image.values(), other.values()])

    assert_as_lavapipe(scene, 1e-6)


@pytest.mark.parametrize("early", ["", "layout(early_fragment_tests) in;"])
def test_stores_come_from_live_lanes_that_pass_early_tests(early):
    shader = fragment(f"""{early} {COLOR}
        layout(location = 0) in vec4 value;
        layout(binding = 0) buffer Counts {{ int total; int counts[]; }};
        layout(binding = 1, r32i) uniform iimage2D marks;
        void main() {{ {PIXEL}
            atomicAdd(total, 1);
            counts[pixel] += 2;
            if (pixel % 3 == 0) demote;
            imageAtomicAdd(marks, ivec2(gl_FragCoord.xy), 5);
            counts[pixel] += int(4 * dFdxFine(float(pixel * pixel)));
            color = dFdy(value); }}""", "EXT_demote_to_helper_invocation")

    def scene(device):
        counts = device.buffer(np.zeros(65, np.int32))
        marks = device.image(Shape("R32_SINT", SIZE, SIZE))
        depth = device.image(Shape("D32_SFLOAT", SIZE, SIZE), np.arange(64, dtype="f4") % 5 / 5)
        device.draw(triangle(), shader, Geometry(3),
                    Framebuffer(SIZE, SIZE, [Color(View(canvas(device)))], View(depth)),
                    [Binding(counts, 0), Binding(View(marks), 1)],
                    state=State(depth_compare=Compare.LESS))
        return np.concatenate([counts.array(np.int32), marks.values().ravel()])

    assert_as_lavapipe(scene)


@pytest.mark.parametrize("samples, views", [(1, 0), (4, 0), (1, 0b101)])
def test_input_attachments(samples, views):
    suffix, argument = ("MS", ", 3 - gl_SampleID") if samples > 1 else ("", "")
    shaders = vertex(), fragment(f"""{COLOR}
        layout(input_attachment_index = 1, binding = 0) uniform subpassInput{suffix} albedo;
        layout(input_attachment_index = 2, binding = 1) uniform usubpassInput{suffix} material;
        void main() {{ color = subpassLoad(albedo{argument}) + subpassLoad(material{argument}).y; }}
        """)
    layers = max(views.bit_length(), 1)

    def scene(device):
        inputs = [random_image(device, Shape(name, SIZE, SIZE, layers=layers, samples=samples,
                                             type=ViewType.D2_ARRAY if views else ViewType.D2))
                  for name in ("R16G16B16A16_SFLOAT", "R8G8_UINT")]
        return paint(device, shaders, Geometry(3),
                     [Binding(View(image), i, kind=Kind.INPUT_ATTACHMENT)
                      for i, image in enumerate(inputs)],
                     state=State(view_mask=views), samples=samples, layers=layers)

    assert_as_lavapipe(scene)
