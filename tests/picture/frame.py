"""The two passes of the frame: the lit mesh, then the filter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from amber.shaders import compile_glsl
from devices import (Binding, Color, Compare, Cull, Device, Filter, Framebuffer, Geometry, Image,
                     Kind, Sampler, Shader, Shape, State, Texture, VertexBuffer, View)
from devices.make import ROOT

from . import knot

SAMPLES = 4
BACKDROP = 0.3, 0.42, 0.62, 1
EYE_DISTANCE, NEAR, FAR, FOCAL_LENGTH = 11, 7, 15, 2.75
TO_LIGHT = -0.45, 0.65, 0.6
TILT, LIFT = -0.35, 0.35


def example(name: str, stage: str) -> Shader:
    return Shader(compile_glsl((ROOT / "examples" / name).read_text(), stage=stage))


def column_major(matrix: list[list[float]]) -> bytes:
    return np.array(matrix, np.float32).tobytes("F")


def scene_block() -> bytes:
    """The eye looks down the z axis at the origin, with y up."""
    scale = FAR / (FAR - NEAR)
    view_projection = column_major([[FOCAL_LENGTH, 0, 0, 0], [0, -FOCAL_LENGTH, 0, 0],
                                    [0, 0, -scale, scale * (EYE_DISTANCE - NEAR)],
                                    [0, 0, -1, EYE_DISTANCE]])
    vectors = [0, 0, EYE_DISTANCE, 1, *knot.unit(np.array(TO_LIGHT)), 0]
    return view_projection + np.array(vectors, np.float32).tobytes()


def model_matrix() -> bytes:
    cos, sin = np.cos(TILT), np.sin(TILT)
    return column_major([[1, 0, 0, 0], [0, cos, -sin, LIFT], [0, sin, cos, 0], [0, 0, 0, 1]])


def tiles(device: Device) -> Texture:
    levels = knot.texture_levels()
    shape = Shape("R8G8B8A8_SRGB", knot.TEXTURE_SIZE, knot.TEXTURE_SIZE, levels=len(levels))
    image = device.image(shape, *map(shape.texel.encode, levels), name="the tiles")
    return Texture(View(image), Sampler(Filter.LINEAR, Filter.LINEAR, Filter.LINEAR))


def cleared(device: Device, shape: Shape, *value: float) -> Image:
    return device.image(shape, shape.texel.encode(value))


def draw_mesh(device: Device, size: int) -> tuple[Image, Image]:
    """Returns the radiance and the depth."""
    radiance = cleared(device, Shape("R16G16B16A16_SFLOAT", size, size, samples=SAMPLES), *BACKDROP)
    depth = cleared(device, Shape("D32_SFLOAT", size, size, samples=SAMPLES), 1)
    vertices, indices = knot.vertices(), knot.indices()
    source = VertexBuffer(device.buffer(vertices, "the knot"), vertices.shape[1], knot.ATTRIBUTES)
    device.draw(
        example("mesh.vert", "vertex"), example("mesh.frag", "fragment"),
        Geometry(len(indices), [source], indices=indices),
        Framebuffer(size, size, [Color(View(radiance))], View(depth)),
        [Binding(device.buffer(scene_block()), 0, kind=Kind.UNIFORM_BUFFER),
         Binding(tiles(device), 1)],
        model_matrix(), State(cull=Cull.BACK, depth_compare=Compare.LESS, depth_write=True))
    return radiance, depth


def draw_filter(device: Device, radiance: Image, depth: Image) -> NDArray[Any]:
    """Returns rows of sRGB bytes."""
    width, height, _ = radiance.shape.extent(0)
    screen = device.image(Shape("R8G8B8A8_SRGB", width, height))
    device.draw(example("screen.vert", "vertex"), example("outline.frag", "fragment"), Geometry(3),
                Framebuffer(width, height, [Color(View(screen))]),
                [Binding(Texture(View(image), Sampler()), binding)
                 for binding, image in enumerate((radiance, depth))])
    return screen.array().reshape(height, width, 4)[..., :3]


def draw_frame(device: Device, size: int) -> NDArray[Any]:
    return draw_filter(device, *draw_mesh(device, size))
