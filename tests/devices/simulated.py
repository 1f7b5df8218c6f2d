"""spv2gcn's output in the simulator, launched as docs/abi.md tells a loader to.

Only the ELF and `--info` are consulted, never the SPIR-V.
"""

import contextlib
import json
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import sim
from sim import draw
from sim.draw.state import State

from . import descriptors
from .compiler import Compiled, compile_shader
from .drawing import Framebuffer, Geometry
from .interface import Device, DeviceError, Shader, Unsupported
from .pipeline_file import compute_state, draw_state
from .resources import Binding, Buffer, Image, Shape, Triple, View
from .stand_ins import with_hardware_format

MOST_SAMPLES = 8
TOO_MANY_SAMPLES = f"AMD's hardware has at most {MOST_SAMPLES} samples"


class SimulatedBuffer(Buffer):
    def __init__(self, machine: sim.Device, data: bytes, name: str) -> None:
        self.size = len(data)
        self.allocation = machine.allocate(
            data.ljust(descriptors.round_up_to_dwords(self.size), b"\0"), name)
        self.address = self.allocation.address

    def read(self) -> bytes:
        return self.allocation.read()[:self.size]

    def write(self, data: bytes, offset: int = 0) -> None:
        self.allocation.write(data, offset)


class SimulatedImage(Image):
    memory: SimulatedBuffer

    def __init__(self, machine: sim.Device, shape: Shape, name: str) -> None:
        self.shape = shape
        self._layout = descriptors.image_layout(shape)
        self.memory = SimulatedBuffer(machine, bytes(self._layout.size), name)

    def placement(self, level: int) -> tuple[int, tuple[int, ...]]:
        pitch, texel = self._layout.pitch(level), self.shape.texel.size
        return self._layout.offset(level), (
            self._layout.offset(0, 1), pitch * self.shape.extent(level)[1], pitch,
            texel * self.shape.samples, texel)


def surface(view: View) -> draw.Surface:
    assert isinstance(view.image, SimulatedImage)
    offset, (layer_pitch, _, row_pitch, *_) = view.image.placement(view.base_level)
    return draw.Surface(view.image.memory.allocation, view.image.shape.format,
                        offset + view.base_layer * layer_pitch, row_pitch, layer_pitch)


def simulated_framebuffer(framebuffer: Framebuffer) -> draw.Framebuffer:
    depth, stencil = (surface(view) if view else None
                      for view in (framebuffer.depth, framebuffer.stencil))
    colors = [draw.Color(surface(color.view), color.write_mask, color.blend) if color else None
              for color in framebuffer.colors]
    return draw.Framebuffer(framebuffer.width, framebuffer.height, colors, depth, stencil,
                            framebuffer.samples, framebuffer.layers)


def simulated_geometry(geometry: Geometry, robust: bool = False) -> draw.Geometry:
    buffers = {number: draw.VertexBuffer(source.buffer.address + source.offset,
                                         source.buffer.size - source.offset, source.stride)
               for number, source in enumerate(geometry.vertex_buffers)}
    fields: dict[str, Any] = {**vars(geometry), "vertex_buffers": buffers, "robust": robust}
    return draw.Geometry(**fields)


def kernel_arguments(kernel: sim.Kernel, values: dict[str, bytes]) -> bytes:
    """An argument with no value is a set without bindings, whose address may be 0."""
    block = bytearray(kernel.descriptor.kernarg_size)
    for argument in kernel.metadata[".args"]:
        start = argument[".offset"]
        value = values.get(argument[".name"], b"")[:argument[".size"]]
        block[start:start + len(value)] = value
    return bytes(block)


@contextlib.contextmanager
def simulating() -> Iterator[None]:
    try:
        yield
    except sim.SimError as error:
        raise DeviceError(f"simulator: {error}") from None


class SimulatedDevice(Device):
    def __init__(self, options: tuple[str, ...], wave: int, seed: int) -> None:
        self.subgroup_size = wave
        self.cycles = 0  #: estimated, summed over all that has run
        self.machine = sim.Device()
        self._options = options
        self._seed = seed
        self._compiled: dict[tuple[Shader, str], Compiled] = {}
        self._loaded: dict[bytes, Any] = {}

    def allocate(self, data: bytes, name: str) -> Buffer:
        return SimulatedBuffer(self.machine, data, name)

    def allocate_image(self, shape: Shape, name: str) -> Image:
        if shape.samples > MOST_SAMPLES:
            raise Unsupported(TOO_MANY_SAMPLES)
        return SimulatedImage(self.machine, shape, name)

    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        compiled = self.compile(shader, compute_state(bindings))
        values = {"num_workgroups": struct.pack("<3I", *groups),
                  "base_workgroup": struct.pack("<3I", *base),
                  **self.arguments(compiled, bindings, push_constants)}
        with simulating():
            program = self._load(compiled)
            if program.wave_size != self.subgroup_size:
                raise DeviceError(f"asked for wave{self.subgroup_size}, got {program.wave_size}")
            if isinstance(program, sim.Kernel):
                statistics = self.machine.dispatch(program, kernel_arguments(program, values),
                                                   groups, seed=self._seed)
            else:
                stage = draw.Stage(program, program.pack_arguments(values))
                statistics = draw.dispatch(self.machine, stage, groups, seed=self._seed)
        self.cycles += statistics.cycles

    def draw(self, vertex: Shader, fragment: Shader, geometry: Geometry, framebuffer: Framebuffer,
             bindings: Sequence[Binding] = (), push_constants: bytes = b"",
             state: State = State()) -> None:
        pipeline = draw_state(geometry, framebuffer, bindings, state)
        second = self.compile(fragment, pipeline)
        if any(varying.get("builtin") == "primitive_id" for varying in second.info["varyings"]):
            pipeline["exportPrimitiveId"] = True
        first = self.compile(vertex, pipeline)
        with simulating():
            rendered = draw.render(
                self.machine, self.stage(first, bindings, push_constants),
                self.stage(second, bindings, push_constants),
                simulated_geometry(geometry, "--robust" in self._options),
                simulated_framebuffer(framebuffer), state, seed=self._seed)
        self.cycles += rendered.statistics.cycles

    def compile(self, shader: Shader, pipeline: dict[str, Any]) -> Compiled:
        key = shader, json.dumps(pipeline)
        if key not in self._compiled:
            self._compiled[key] = compile_shader(shader, self._options, pipeline)
        return self._compiled[key]

    def stage(self, compiled: Compiled, bindings: Sequence[Binding],
              push_constants: bytes) -> "sim.draw.Stage":
        program = self._load(compiled)
        return draw.Stage(
            program, program.pack_arguments(self.arguments(compiled, bindings, push_constants)))

    def arguments(self, compiled: Compiled, bindings: Sequence[Binding],
                  push_constants: bytes) -> dict[str, bytes]:
        """The launch arguments that every stage has, by name."""
        generation = descriptors.generation_of(compiled.info["target"])
        bindings = [with_hardware_format(self, binding) for binding in bindings]
        values = {"push_constants": push_constants,
                  "dynamic_buffers": descriptors.dynamic_buffers(generation, bindings)}
        tables = descriptors.descriptor_tables(generation, compiled.info["bindings"], bindings)
        for number, table in tables.items():
            memory = self.machine.allocate(bytes(table), f"set {number}", writable=False)
            values[f"set{number}"] = struct.pack("<Q", memory.address)
        return values

    def _load(self, compiled: Compiled) -> Any:
        elf, info = compiled
        if elf not in self._loaded:
            program = sim.Kernel(elf) if info["abi"] == "hsa" else draw.load(elf)
            if isinstance(program, sim.Kernel) and \
                    list(info["workgroup_size"]) != list(program.metadata[".reqd_workgroup_size"]):
                raise DeviceError("--info and the metadata disagree on the workgroup size")
            self._loaded[elf] = program
        return self._loaded[elf]
