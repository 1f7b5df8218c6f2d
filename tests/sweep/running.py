"""One dispatch or draw of a module in a scene, on any device."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from devices import (Attribute, Color, Compare, Device, Framebuffer, Geometry, Shader, Shape, State,
                     Unsupported, VertexBuffer, View)

from . import partner
from .binding import BoundScene
from .capture import capture
from .outputs import Outputs, vertex_output
from .reflect import Module
from .scene import GROUPS, INSTANCES, VERTICES, Scene, wide_format

#: What a discarded pixel keeps. No shader is likely to write it.
CLEAR_COLOR, CLEAR_DEPTH = 54321, 0.9876
FIRST_INSTANCE = 1


def vertex_buffers(device: Device,
                   arrays: Iterable[tuple[int, NDArray[Any]]]) -> list[VertexBuffer]:
    """One buffer, in which the attributes are interleaved."""
    attributes, columns, stride = [], [], 0
    for location, rows in arrays:
        attributes.append(
            Attribute(location, wide_format(rows.dtype.str[1:], rows.shape[1]), stride))
        columns.append(rows.view(np.uint32))
        stride += 4 * rows.shape[1]
    if not attributes:
        return []
    return [VertexBuffer(device.buffer(np.hstack(columns), "vertices"), stride, tuple(attributes))]


def run_compute(device: Device, shader: Shader, module: Module, scene: Scene) -> Outputs:
    bound = BoundScene(device, scene)
    device.dispatch(shader, bound.bindings, (GROUPS, 1, 1), bound.push_constants)
    return bound.outputs()


def run_vertex(device: Device, shader: Shader, module: Module, scene: Scene) -> Outputs:
    if any(port.component for port in scene.inputs):
        raise Unsupported("attributes share a location")
    bound = BoundScene(device, scene)
    buffers = vertex_buffers(device, ((port.location, rows) for port, rows in scene.inputs.items()))
    # A shader without attributes may look its few vertices up in an array.
    geometry = Geometry(VERTICES if buffers else 3, buffers, instances=INSTANCES,
                        first_instance=FIRST_INSTANCE)
    captured = capture(device, shader, module.ports("Output"), geometry, bound.bindings,
                       bound.push_constants)
    return bound.outputs() | {str(port): vertex_output(rows, port.dtype)
                              for port, rows in captured.items()}


def attachment(device: Device, format_: str, clear: float) -> View:
    shape = Shape(format_, partner.WIDTH, partner.HEIGHT)
    return View(device.image(shape, shape.texel.encode(np.full(4, clear))))


def color_attachments(device: Device, module: Module, bound: BoundScene) -> list[Color | None]:
    colors: dict[int, Color] = {}
    for port in module.located("Output"):
        if port.location not in colors:
            colors[port.location] = Color(attachment(device, wide_format(port.dtype), CLEAR_COLOR))
        bound.watch(str(port), colors[port.location].view.image,
                    slice(port.component, port.component + port.size))
    return [colors.get(location) for location in range(max(colors, default=-1) + 1)]


def run_fragment(device: Device, shader: Shader, module: Module, scene: Scene) -> Outputs:
    bound = BoundScene(device, scene)
    colors, depth = color_attachments(device, module, bound), None
    # Without colours, only the depth buffer shows a discard.
    if module.has_builtin("FragDepth") or not colors and module.ops & {
            "Kill", "TerminateInvocation", "DemoteToHelperInvocation"}:
        depth = attachment(device, "D32_SFLOAT", CLEAR_DEPTH)
        bound.watch("depth", depth.image)
    # What an exchange returns hangs on the order of the pixels, unless there is only one.
    state = State(scissor=(3, 1, 1, 1) if "AtomicExchange" in module.ops else None,
                  depth_compare=Compare.ALWAYS if depth else None, depth_write=bool(depth))
    buffers = vertex_buffers(device, enumerate([partner.positions(), *scene.inputs.values()]))
    device.draw(partner.vertex_shader(tuple(scene.inputs)), shader,
                Geometry(partner.CORNERS, buffers),
                Framebuffer(partner.WIDTH, partner.HEIGHT, colors, depth), bound.bindings,
                bound.push_constants, state)
    return bound.outputs()


RUNNERS: dict[str, Callable[[Device, Shader, Module, Scene], Outputs]] = {
    "GLCompute": run_compute, "Vertex": run_vertex, "Fragment": run_fragment}


def run(device: Device, binary: bytes, module: Module, scene: Scene) -> Outputs:
    """`binary` is the module's own, or a rewriting of it."""
    return RUNNERS[module.stage](device, Shader(binary, module.entry), module, scene)
