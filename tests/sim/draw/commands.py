"""Dispatches and draws. `seed`, `step_limit` and `caches` are as in `Device.dispatch`."""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import library
from ..device import DEFAULT_STEP_LIMIT, Device, Statistics, three
from . import native
from .attachments import native_state
from .fragment import fragment_stage
from .launch import BASE_INSTANCE, BASE_VERTEX, DRAW_INDEX, VIEW_INDEX, Command, Launcher
from .registers import Register, require
from .shader import Stage
from .state import Framebuffer, Geometry, State
from .vertex import Vertices, shade_vertices


@dataclass(frozen=True)
class Rendered:
    statistics: Statistics
    #: With `record`, a row of `native.FRAGMENT` for each invocation that survived, in order.
    fragments: NDArray[Any]


def statistics(result: library.Result) -> Statistics:
    return Statistics(
        result.instructions, result.cycles, result.waves, library.opcode_names(result))


def draw_values(geometry: Geometry, view: int) -> dict[int, int]:
    base = geometry.first if geometry.indices is None else geometry.vertex_offset
    return {BASE_VERTEX: base, BASE_INSTANCE: geometry.first_instance,
            DRAW_INDEX: geometry.draw_index, VIEW_INDEX: view}


def dispatch(device: Device, stage: Stage, groups: Sequence[int], *, seed: int = 0,
             step_limit: int = DEFAULT_STEP_LIMIT, caches: bool = True) -> Statistics:
    shader = stage.shader
    require(shader.stage == "cs", f"a .{shader.stage} shader is not a compute stage")
    command = Command(device, seed, step_limit, caches)
    launcher = Launcher(command, stage)
    launch = launcher.launch()
    launch.dispatch.groups = three(groups)
    launch.dispatch.group_size = tuple(
        shader.registers.field(Register.COMPUTE_NUM_THREAD_X + axis, 0, 16) for axis in range(3))
    native.call("sim_run_compute", "compute", command.result, launch)
    return statistics(command.result)


def capture(device: Device, vertex: Stage, geometry: Geometry, *, view: int = 0, seed: int = 0,
            step_limit: int = DEFAULT_STEP_LIMIT, caches: bool = True) -> Vertices:
    """Runs the vertex stage alone, and returns what it exported."""
    command = Command(device, seed, step_limit, caches, draw_values(geometry, view))
    return shade_vertices(command, vertex, geometry).by_corner()


def render(device: Device, vertex: Stage, fragment: Stage, geometry: Geometry,
           framebuffer: Framebuffer, state: State = State(), *, record: bool = False,
           seed: int = 0, step_limit: int = DEFAULT_STEP_LIMIT, caches: bool = True) -> Rendered:
    """Draws once for each view of the state's mask."""
    pixel_stage = fragment_stage(vertex.shader, fragment.shader)
    pixel_stage.per_sample |= state.sample_shading
    fixed = native_state(state, framebuffer, fragment.shader)
    recorded = bytearray()
    if record:
        pixel_stage.record = native.Recorder(lambda rows, count: recorded.extend(
            ctypes.string_at(rows, count * native.FRAGMENT.itemsize)))
    command = Command(device, seed, step_limit, caches)
    for view in [view for view in range(32) if state.view_mask >> view & 1] or [0]:
        command.specials = draw_values(geometry, view)
        shaded = shade_vertices(command, vertex, geometry)
        launcher = Launcher(command, fragment)
        pixel_stage.launch = launcher.launch()
        native.call("sim_run_fragments", "fragment", command.result,
                    pixel_stage, shaded.native(), fixed)
    return Rendered(statistics(command.result), np.frombuffer(recorded, native.FRAGMENT))
