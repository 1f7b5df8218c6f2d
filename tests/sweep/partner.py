"""The vertex shader and the triangles that feed a fragment shader."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from amber.shaders import assemble
from devices import Shader

from .reflect import Port
from .values import Source

#: The frame is two by two cells of two triangles. No diagonal of a 6 by 4 cell meets a pixel's
#: centre, so coverage does not hang on rounding.
WIDTH, HEIGHT = 12, 8
#: A cell's triangles face opposite ways.
CELL = (0, 0), (1, 0), (1, 1), (0, 0), (0, 1), (1, 1)
TRIANGLES = 8
CORNERS = 3 * TRIANGLES
#: How far a varying moves across a triangle. The steeper ones reach a texture's smaller levels.
SPREADS = 0.1, 0.1, 0.3, 0.8
SCALAR_TYPES = {"f4": "OpTypeFloat 32", "i4": "OpTypeInt 32 1", "u4": "OpTypeInt 32 0"}


def positions() -> NDArray[np.float32]:
    """Each corner has its own depth and w. The w are short in binary, so x / w is exact."""
    places = np.array([(left + x, top + y) for top in (-1, 0) for left in (-1, 0) for x, y in CELL])
    corner = np.arange(CORNERS)[:, None]
    depth, w = (1 + corner * 5 % 7) / 8, 2.0 ** ((corner + corner // 3) % 3 // 2)
    return np.array(np.hstack([places, depth, np.ones_like(w)]) * w, np.float32)


def varying_values(source: Source, port: Port) -> NDArray[Any]:
    """Half of the triangles have only positive values, so that most lights reach some pixel."""
    if port.dtype != "f4":
        return source.numbers(port.dtype, (CORNERS, port.size))
    corners = source.numbers("f4", (TRIANGLES, 3, port.size))
    centres = source.signed_numbers("f4", (TRIANGLES, 1, port.size))
    centres[:TRIANGLES // 2] = abs(centres[:TRIANGLES // 2])
    spreads = np.resize(np.array(SPREADS, np.float32), (TRIANGLES, 1, 1))
    values: NDArray[Any] = centres + np.copysign(corners, centres) * spreads - centres * spreads
    return values.reshape(CORNERS, port.size)


def type_name(port: Port) -> str:
    return f"%{port.dtype}" + (f"x{port.size}" if port.size > 1 else "")


def placement(port: Port) -> list[str]:
    return ([f"BuiltIn {port.builtin}"] if port.builtin else
            [f"Location {port.location}", f"Component {port.component}"])


@functools.cache
def vertex_shader(varyings: tuple[Port, ...]) -> Shader:
    """Attribute 0 is the position, and each that follows is copied to one of the varyings."""
    ports = list(enumerate([Port("f4", 4, builtin="Position"), *varyings]))
    lines = ["OpCapability Shader", "OpMemoryModel Logical GLSL450",
             'OpEntryPoint Vertex %main "main" ' + " ".join(f"%in{n} %out{n}" for n, _ in ports)]
    for n, port in ports:
        lines += [f"OpDecorate %in{n} Location {n}",
                  *(f"OpDecorate %out{n} {place}" for place in placement(port))]
    for dtype, declaration in SCALAR_TYPES.items():
        lines += [f"%{dtype} = {declaration}",
                  *(f"%{dtype}x{count} = OpTypeVector %{dtype} {count}" for count in (2, 3, 4))]
    for n, port in ports:
        for name, storage in ((f"%in{n}", "Input"), (f"%out{n}", "Output")):
            lines += [f"{name}_type = OpTypePointer {storage} {type_name(port)}",
                      f"{name} = OpVariable {name}_type {storage}"]
    lines += ["%void = OpTypeVoid", "%signature = OpTypeFunction %void",
              "%main = OpFunction %void None %signature", "%start = OpLabel"]
    for n, port in ports:
        lines += [f"%value{n} = OpLoad {type_name(port)} %in{n}", f"OpStore %out{n} %value{n}"]
    return Shader(assemble("\n".join([*lines, "OpReturn", "OpFunctionEnd"]), "vulkan1.0"))
