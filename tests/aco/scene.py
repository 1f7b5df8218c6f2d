"""Draws a lone vertex or fragment module, with a generated partner and random inputs.

A fragment module gets a mesh whose varyings are smooth. A vertex module gets random triangles, each
of which is filled with the varyings of its first vertex.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from amber.shaders import compile_glsl
from devices import (Address, Attribute, Binding, Color, Device, Filter, Framebuffer, Geometry,
                     Kind, Sampler, Shader, Shape, State, Texture, Topology, Unsupported,
                     VertexBuffer, View, ViewType)
from devices.resources import Resource as Bindable

from .flatten import PUSH_CONSTANT
from .reflect import Module, Resource, Varying

VERTEX_MODEL, FRAGMENT_MODEL = 0, 4
INPUT, OUTPUT = 1, 3
#: Matrix, Shader, ClipDistance, CullDistance, ImageCubeArray, SampleRateShading, MinLod, Sampled1D,
#: SampledCubeArray, ImageQuery, DerivativeControl, DrawParameters, MultiView, the non-uniform ones
#: for sampled images, and DemoteToHelperInvocation.
CAPABILITIES = {0, 1, 32, 33, 34, 35, 43, 45, 50, 51, 4427, 4439, 5301, 5302, 5307, 5379}
SIZE = 24
TEXTURE_SIZE = 8
BUFFER_DWORDS = 4096
VERTICES = 150
BACKGROUND = 0x42f60000  #: 123.0
NUMERICS = {"float": "SFLOAT", "int": "SINT", "uint": "UINT"}
PREFIXES = {"float": "", "int": "i", "uint": "u"}
#: Two triangles in perspective, whose edges pass through no pixel's centre.
MESH = np.array([(-0.9, -0.93, 0.3, 1), (1.35, -1.42, 0.9, 1.5), (-1.1, 1.17, 0.5, 1.2),
                 (1.83, 1.9, 1.5, 2)], np.float32)
SAMPLER = Sampler(Filter.LINEAR, Filter.LINEAR, address=(Address.MIRRORED_REPEAT,) * 3)


def glsl_type(varying: Varying) -> str:
    if varying.components == 1:
        return varying.scalar
    return f"{PREFIXES[varying.scalar]}vec{varying.components}"


def vertex_partner(varyings: Mapping[int, Varying]) -> Shader:
    """Attribute 0 is the position, and attribute N + 1 becomes varying N."""
    lines = [f"layout(location = {place + 1}) in {glsl_type(each)} in{place};"
             f"layout(location = {place}) out {glsl_type(each)} out{place};"
             for place, each in varyings.items()]
    copies = "".join(f"out{place} = in{place};" for place in varyings)
    return Shader(compile_glsl("\n".join([
        "#version 450", "layout(location = 0) in vec4 position;", *lines,
        f"void main() {{ gl_Position = position; {copies} }}"]), stage="vertex"))


def fragment_partner(varyings: Mapping[int, Varying]) -> Shader:
    """Target 0 gets the primitive's id, and the next ones a varying each."""
    lines = [f"layout(location = {place}) flat in {glsl_type(each)} in{place};"
             f"layout(location = {target}) out vec4 out{place};"
             for target, (place, each) in enumerate(varyings.items(), 1)]
    copies = "".join(f"out{place} = vec4(in{place}{', 0' * (4 - each.components)});"
                     for place, each in varyings.items())
    return Shader(compile_glsl("\n".join([
        "#version 450", "layout(location = 0) out vec4 id;", *lines,
        f"void main() {{ id = vec4(gl_PrimitiveID); {copies} }}"]), stage="fragment"))


class Scene:
    """The same `seed` gives every device the same inputs. `scale` multiplies their floats."""

    def __init__(self, device: Device, spirv: bytes, seed: int, scale: float = 1) -> None:
        self.device = device
        self.module = Module(spirv)
        if self.module.capabilities - CAPABILITIES:
            raise Unsupported(f"it has capability {max(self.module.capabilities - CAPABILITIES)}")
        self.is_vertex = self.module.model == VERTEX_MODEL
        self._shader = Shader(spirv, self.module.entry)
        self._scale = scale
        self._random = np.random.default_rng(seed)

    def draw(self) -> NDArray[np.float64]:
        """By target, row, column and channel."""
        inputs, outputs = self.module.locations(INPUT), self.module.locations(OUTPUT)
        if self.is_vertex:
            if len(outputs) > 7:
                raise Unsupported("it has more varyings than there are colour targets")
            shaders = self._shader, fragment_partner(outputs)
            geometry = Geometry(VERTICES, self._attributes(inputs, VERTICES))
            targets = dict.fromkeys(range(len(outputs) + 1), Varying("float", 4))
        else:
            shaders, targets = (vertex_partner(inputs), self._shader), outputs
            position = VertexBuffer(self.device.buffer(MESH), 16,
                                    (Attribute(0, "R32G32B32A32_SFLOAT"),))
            shifted = {place + 1: each for place, each in inputs.items()}
            geometry = Geometry(len(MESH), [position, *self._attributes(shifted, len(MESH))],
                                Topology.TRIANGLE_STRIP)
        if not targets:
            raise Unsupported("it writes no colour")
        colors = {place: self._color(each) for place, each in targets.items()}
        self.device.draw(
            *shaders, geometry,
            Framebuffer(SIZE, SIZE, [colors.get(place) for place in range(max(colors) + 1)]),
            self._bindings(), self._push_constants(), State(depth_clamp=True))
        with np.errstate(invalid="ignore"):
            return np.array([color.view.image.values().reshape(SIZE, SIZE, 4)
                             for color in colors.values()], np.float64)

    def _numbers(self, scalar: str, *shape: int) -> NDArray[Any]:
        """Positive floats keep lighting defined, and both signs bring positions into view."""
        if scalar != "float":
            return self._random.integers(0, 3, shape, np.uint32)
        floats = self._random.uniform(-1 if self.is_vertex else 0.1, 1, shape)
        return (floats * self._scale).astype(np.float32)

    def _attributes(self, inputs: Mapping[int, Varying], count: int) -> list[VertexBuffer]:
        return [VertexBuffer(self.device.buffer(self._numbers(scalar, count, 4)), 16, (
            Attribute(place, f"{'R32G32B32A32'[:3 * components]}_{NUMERICS[scalar]}"),))
            for place, (scalar, components) in inputs.items()]

    def _color(self, varying: Varying) -> Color:
        shape = Shape(f"R32G32B32A32_{NUMERICS[varying.scalar]}", SIZE, SIZE)
        return Color(View(self.device.image(shape, np.full(4, BACKGROUND, np.uint32))),
                     (1 << varying.components) - 1)

    def _block(self, block_type: int) -> bytes:
        words = self._numbers("float", BUFFER_DWORDS).view(np.uint32)
        places = [offset // 4 for offset in self.module.integer_offsets(block_type)]
        words[places] = self._numbers("uint", len(places))
        return words.tobytes()

    def _push_constants(self) -> bytes:
        return b"".join(self._block(variable.type)[:256] for variable in self.module.variables
                        if variable.storage == PUSH_CONSTANT)

    def _view(self, image_type: int) -> View:
        view_type, scalar = self.module.image(image_type)
        name = view_type.name
        shape = Shape(f"R32G32B32A32_{NUMERICS[scalar]}", TEXTURE_SIZE,
                      1 if name.startswith("D1") else TEXTURE_SIZE,
                      TEXTURE_SIZE if view_type is ViewType.D3 else 1,
                      (6 if name.startswith("CUBE") else 1) * (3 if name.endswith("ARRAY") else 1),
                      type=view_type)
        return View(self.device.image(shape, self._numbers(scalar, *shape.axes(0), 4)))

    def _bindable(self, resource: Resource) -> Bindable:
        if resource.kind is Kind.SAMPLER:
            return SAMPLER
        if resource.kind is Kind.SAMPLED_IMAGE:
            return self._view(resource.type)
        if resource.kind is Kind.COMBINED_IMAGE_SAMPLER:
            return Texture(self._view(resource.type), SAMPLER)
        return self.device.buffer(self._block(resource.type))

    def _bindings(self) -> list[Binding]:
        return [Binding(self._bindable(resource), binding, number, element, kind=resource.kind)
                for (number, binding), resource in self.module.resources().items()
                for element in range(resource.elements)]
