"""Runs a vertex shader alone and returns every output, with no rasterizer to blur or clip them."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from devices import Binding, Device, Framebuffer, Geometry, Shader, State, Unsupported
from devices.lavapipe import LavapipeDevice, bind, stage_info
from devices.lavapipe_driver import Objects, driver
from devices.lavapipe_resources import buffer_handle
from devices.lavapipe_state import pipeline_state, rendering_info
from devices.pipeline_file import draw_state
from devices.simulated import SimulatedDevice, simulated_geometry, simulating
from sim.device import DEFAULT_STEP_LIMIT
from sim.draw.commands import draw_values
from sim.draw.launch import Command
from sim.draw.shader import Stage
from sim.draw.vertex import Vertices, shade_vertices

from .reflect import Port

NO_FRAME = Framebuffer(1, 1)
#: The field of `Vertices` that holds each built-in.
FIELDS = {"Position": "position", "PointSize": "point_size", "Layer": "layer",
          "ViewportIndex": "viewport", "PrimitiveShadingRateKHR": "shading_rate",
          "ClipDistance": "distances", "CullDistance": "distances"}
Captured = dict[Port, NDArray[Any]]  #: a row for each vertex of each instance


@runtime_checkable
class OtherCompiler(Protocol):
    """A simulated device whose code does not come from spv2gcn."""

    def vertex_stage(self, shader: Shader, geometry: Geometry, bindings: Sequence[Binding],
                     push_constants: bytes) -> Stage: ...


class FeedbackDevice(LavapipeDevice):
    """Captures by transform feedback, for which rewrite.py has decorated the shader."""

    def capture(self, shader: Shader, ports: list[Port], geometry: Geometry,
                bindings: Sequence[Binding], push_constants: bytes) -> Captured:
        layout, passing = self._layout(bindings), Objects()
        ends = np.cumsum([port.size for port in ports])
        rows = self.buffer(np.zeros((geometry.count * geometry.instances, ends[-1]), np.uint32))
        stages = [stage_info(passing, shader, "VERTEX")]
        state = pipeline_state(geometry, NO_FRAME, State())
        state["pRasterizationState"]["rasterizerDiscardEnable"] = True
        pipeline = passing.pipeline("Graphics", pStages=stages, layout=layout.handle, **state)
        record = driver().record
        with driver().recording():
            record("BeginRendering", rendering_info(passing, NO_FRAME, State()))
            bind(passing, "GRAPHICS", pipeline, layout, bindings, push_constants)
            record("BindTransformFeedbackBuffersEXT", 0, 1, [buffer_handle(rows)], [0], [rows.size])
            record("BeginTransformFeedbackEXT", 0, 0, None, None)
            self._record_draw(geometry)
            record("EndTransformFeedbackEXT", 0, 0, None, None)
            record("EndRendering")
        return dict(zip(ports, np.hsplit(rows.array(np.uint32).reshape(-1, ends[-1]), ends)))


def exported(vertices: Vertices, port: Port, clip_distances: int) -> NDArray[Any]:
    """A varying that has no slot is all NaN, which only matches one that was never written."""
    count = len(vertices.position)
    if port.builtin and port.builtin not in FIELDS:
        raise Unsupported(f"the built-in {port.builtin} is not captured")
    rows = (getattr(vertices, FIELDS[port.builtin]) if port.builtin else
            vertices.varyings.get(port.location, np.full((count, 4), np.nan, np.float32)))
    first = clip_distances if port.builtin == "CullDistance" else port.component
    return np.array(rows.reshape(count, -1)[:, first:first + port.size])


def vertex_stage(device: SimulatedDevice, shader: Shader, geometry: Geometry,
                 bindings: Sequence[Binding], push_constants: bytes) -> Stage:
    if isinstance(device, OtherCompiler):
        return device.vertex_stage(shader, geometry, bindings, push_constants)
    compiled = device.compile(shader, draw_state(geometry, NO_FRAME, bindings, State()))
    return device.stage(compiled, bindings, push_constants)


def capture(device: Device, shader: Shader, ports: list[Port], geometry: Geometry,
            bindings: Sequence[Binding], push_constants: bytes) -> Captured:
    if isinstance(device, FeedbackDevice):
        return device.capture(shader, ports, geometry, bindings, push_constants)
    assert isinstance(device, SimulatedDevice)
    drawn = simulated_geometry(geometry)
    command = Command(device.machine, 0, DEFAULT_STEP_LIMIT, True, draw_values(drawn, view=0))
    with simulating():
        stage = vertex_stage(device, shader, geometry, bindings, push_constants)
        vertices = shade_vertices(command, stage, drawn).by_corner()
    device.cycles += command.result.cycles
    clip_distances = sum(port.size for port in ports if port.builtin == "ClipDistance")
    return {port: exported(vertices, port, clip_distances) for port in ports}
