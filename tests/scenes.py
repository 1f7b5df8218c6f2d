"""Small draws for the tests of the graphics stages, and their comparison with lavapipe.

A scene is a function that runs something on a device and returns an array of the results.
"""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.testing import assert_allclose
from numpy.typing import NDArray

from amber.shaders import compile_glsl
from devices import (LAVAPIPE, TARGETS, Binding, Color, Device, DeviceError, Framebuffer, Geometry,
                     Image, Shader, Shape, State, Target, Topology, View, ViewType)

Scene = Callable[[Device], NDArray[Any]]

OP_ENTRY_POINT, OP_FUNCTION = 15, 54
DONT_INLINE = 2
HEADER_WORDS = 5
SIZE = 8
FLOATS = "R32G32B32A32_SFLOAT"
BACKGROUND = 0.25, 0.75, 0.125, 0.375
GPUS = (*TARGETS, Target("gfx900", optimize=False), Target("gfx1100", optimize=False))
COVERING_TRIANGLE = """void main() {
    gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }"""
STAGE_STARTS = {
    "compute": """layout(local_size_x = 8, local_size_y = 8) in;
                  void main() { at = ivec2(gl_LocalInvocationID);""",
    "vertex": """void main() { at = ivec2(gl_VertexIndex % 8, gl_VertexIndex / 8);
                 gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1;""",
    "fragment": "void main() { at = ivec2(gl_FragCoord.xy);"}


def shader(stage: str, text: str, *extensions: str) -> Shader:
    header = "".join(f"#extension GL_{name} : require\n" for name in extensions)
    return Shader(compile_glsl(f"#version 460\n{header}{text}", stage=stage))


def without_inlining(program: Shader) -> Shader:
    """Marks every function but the entry point DontInline."""
    words = list(struct.unpack(f"<{len(program.spirv) // 4}I", program.spirv))
    place, entry = HEADER_WORDS, None
    while place < len(words):
        length, opcode = divmod(words[place], 1 << 16)
        if opcode == OP_ENTRY_POINT:
            entry = words[place + 2]
        if opcode == OP_FUNCTION and words[place + 2] != entry:
            words[place + 3] = DONT_INLINE
        place += length
    return Shader(struct.pack(f"<{len(words)}I", *words))


def vertex(text: str = COVERING_TRIANGLE, *extensions: str) -> Shader:
    return shader("vertex", text, *extensions)


def fragment(text: str, *extensions: str) -> Shader:
    return shader("fragment", text, *extensions)


def canvas(device: Device, format_name: str = FLOATS, samples: int = 1, layers: int = 1) -> Image:
    shape = Shape(format_name, SIZE, SIZE, layers=layers, samples=samples,
                  type=ViewType.D2_ARRAY if layers > 1 else ViewType.D2)
    return device.image(shape, shape.texel.encode(BACKGROUND))


def paint(device: Device, shaders: tuple[Shader, Shader], geometry: Geometry = Geometry(3),
          bindings: Sequence[Binding] = (), *, push_constants: bytes = b"", state: State = State(),
          samples: int = 1, layers: int = 1) -> NDArray[Any]:
    """Draws on one canvas, and returns it by layer, row, column, sample and channel."""
    image = canvas(device, FLOATS, samples, layers)
    framebuffer = Framebuffer(SIZE, SIZE, [Color(View(image))], layers=layers)
    device.draw(*shaders, geometry, framebuffer, bindings, push_constants, state)
    return image.values()[:, 0]


def evaluate(device: Device, stage: str, declarations: str, expressions: Sequence[str],
             bindings: Sequence[Binding], *extensions: str) -> NDArray[Any]:
    """Each expression's four components, at each `ivec2 at` of an 8 by 8 grid, in any stage.

    The declarations may use set 0, and end with a function `prepare()` that runs first.
    """
    stores = "".join(f"results[{i}][at.x + 8 * at.y] = dvec4({expression});"
                     for i, expression in enumerate(expressions))
    text = f"""layout(set = 1, binding = 0) buffer Results {{ dvec4 results[][64]; }};
        ivec2 at; {declarations}
        {STAGE_STARTS[stage]} prepare(); {stores} }}"""
    results = device.buffer(np.zeros((len(expressions), 64, 4)), "the results")
    program, bindings = shader(stage, text, *extensions), [*bindings, Binding(results, 0, set=1)]
    if stage == "compute":
        device.dispatch(program, bindings)
    elif stage == "vertex":
        paint(device, (program, fragment("void main() {}")), Geometry(64, (), Topology.POINT_LIST),
              bindings)
    else:
        paint(device, (vertex(), program), Geometry(3), bindings)
    return results.array(np.float64).reshape(-1, 64, 4)


def assert_scene(scene: Scene, expected: NDArray[Any], tolerance: float = 0,
                 targets: Sequence[Target] = GPUS, names: Sequence[str] = ()) -> None:
    """`names` says what each row of the results is."""
    for target in targets:
        try:
            actual = scene(target.open())
        except DeviceError as error:
            raise AssertionError(f"{target}: {error}") from None
        if not names:
            assert_allclose(actual, expected, 0, tolerance, err_msg=str(target))
        wrong = [name for name, row, wanted in zip(names, actual, expected)
                 if not np.allclose(row, wanted, 0, tolerance, equal_nan=True)]
        assert not wrong, f"{target}: wrong results of {wrong}"


def assert_as_lavapipe(scene: Scene, tolerance: float = 0, names: Sequence[str] = ()) -> None:
    expected = scene(LAVAPIPE.open())
    assert len(np.setdiff1d(expected, (*BACKGROUND, 0, 1))) > 1, "the scene shows nothing"
    assert_scene(scene, expected, tolerance, names=names)


def random_texels(shape: Shape, level: int, seed: int = 0) -> bytes:
    """Any bits, except that floats are finite, small and exact in every width."""
    generator = np.random.default_rng([seed, level])
    count = int(np.prod(shape.axes(level)))
    if "FLOAT" not in shape.texel.numeric:
        return generator.bytes(count * shape.texel.size)
    return shape.texel.encode(generator.integers(-64, 64, (count, 4)) / 16)


def random_image(device: Device, shape: Shape, seed: int = 0) -> Image:
    levels = [random_texels(shape, level, seed) for level in range(shape.levels)]
    return device.image(shape, *levels)
