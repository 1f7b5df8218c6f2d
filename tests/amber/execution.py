"""Carries out a script's commands on a device."""

import math
import struct

import numpy as np

from devices import (Attribute, Binding, Buffer, Color, Device, Framebuffer, Geometry, Image, Kind,
                     Shader, TexelBuffer, Texture, Topology, VertexBuffer, View)
from devices.resources import Resource

from . import shaders
from .expectations import check_color, check_same, check_values
from .script import (Attachment, Bind, Clear, Command, Dispatch, DrawArrays, DrawRectangle,
                     ExpectColor, ExpectSame, ExpectValues, Pipeline, Script, ScriptError, Stage,
                     Store)

TEXEL_BUFFERS = (Kind.UNIFORM_TEXEL_BUFFER, Kind.STORAGE_TEXEL_BUFFER)


def build_shader(stage: Stage, default_environment: str) -> Shader:
    kind, language, text, environment = stage.source
    environment = environment or default_environment
    spirv = (shaders.compile_glsl(text, environment, kind) if language == "GLSL" else
             shaders.assemble(text, environment))
    if stage.optimizer_passes:
        spirv = shaders.optimize(spirv, stage.optimizer_passes)
    return Shader(spirv, stage.entry, tuple(stage.specialization.items()))


class Execution:
    def __init__(self, script: Script, device: Device, environment: str) -> None:
        self.device = device
        self.environment = environment
        self.last_shaders: tuple[Shader, ...] = ()
        self.buffers: dict[str, Buffer] = {}
        self.images: dict[str, Image] = {}
        for name, data in script.buffers.items():
            if shape := script.images.get(name):
                size = math.prod(shape.axes(0)) * shape.texel.size
                self.images[name] = device.image(shape, bytes(data[:size].ljust(size, b"\0")),
                                                 name=name)
            elif data:
                self.buffers[name] = device.buffer(bytes(data), name)
        for name, other in script.addresses.items():
            self.buffers[name] = device.buffer(struct.pack("<Q", self.buffer(other).address), name)

    def execute(self, command: Command) -> str | None:
        """Returns what is wrong, if the command is an expectation that does not hold."""
        match command:
            case ExpectValues():
                return check_values(command, self.read(command.buffer))
            case ExpectSame():
                return check_same(command, self.read(command.buffer), self.read(command.other))
            case ExpectColor():
                return check_color(command, self.image(command.image))
            case Store():
                self.store(command)
            case Clear():
                self.clear(command.pipeline)
            case Dispatch():
                self.dispatch(command)
            case DrawArrays():
                self.draw_arrays(command)
            case DrawRectangle():
                self.draw_rectangle(command)
        return None

    def buffer(self, name: str) -> Buffer:
        if name not in self.buffers:
            raise ScriptError(f"{name} is an image, or empty")
        return self.buffers[name]

    def image(self, name: str) -> Image:
        if name not in self.images:
            raise ScriptError(f"no pipeline uses {name} as an image")
        return self.images[name]

    def read(self, name: str) -> bytes:
        return (self.images.get(name) or self.buffer(name)).read()

    def store(self, command: Store) -> None:
        memory = bytearray(self.read(command.buffer))
        command.format.store(memory, command.offset, command.values)
        self.buffer(command.buffer).write(bytes(memory))

    def clear(self, pipeline: Pipeline) -> None:
        fills = [(color, pipeline.clear_color) for color in pipeline.colors.values()]
        if pipeline.depth:
            fills.append((pipeline.depth, (pipeline.clear_depth,)))
        for (name, level), value in fills:
            self.images[name].write(self.images[name].shape.texel.encode(value), level)

    def dispatch(self, command: Dispatch) -> None:
        pipeline = command.pipeline
        self.device.dispatch(self.build(pipeline, "compute")[0], self.bindings(pipeline),
                             command.groups, self.push_constants(pipeline))

    def draw_arrays(self, command: DrawArrays) -> None:
        buffers = [VertexBuffer(self.buffer(name), stride, (attribute,), 1 if instanced else None)
                   for name, stride, attribute, instanced in command.pipeline.vertex_data]
        self.draw(command.pipeline, Geometry(command.vertices, buffers, command.topology,
                                             command.first, command.instances,
                                             command.first_instance))

    def draw_rectangle(self, command: DrawRectangle) -> None:
        x, y, width, height = command.rectangle
        corners = np.array([x, y + height, x, y, x + width, y + height, x + width, y], np.float32)
        buffer = VertexBuffer(self.device.buffer(corners, "the rectangle"), 8,
                              (Attribute(0, "R32G32_SFLOAT"),))
        self.draw(command.pipeline, Geometry(4, [buffer], Topology.TRIANGLE_STRIP))

    def draw(self, pipeline: Pipeline, geometry: Geometry) -> None:
        colors = [Color(self.view(pipeline.colors[location])) if location in pipeline.colors
                  else None for location in range(max(pipeline.colors, default=-1) + 1)]
        depth = self.view(pipeline.depth) if pipeline.depth else None
        vertex, fragment = self.build(pipeline, "vertex", "fragment")
        self.device.draw(vertex, fragment, geometry, Framebuffer(*pipeline.size, colors, depth),
                         self.bindings(pipeline), self.push_constants(pipeline), pipeline.state)

    def view(self, attachment: Attachment) -> View:
        return View(self.images[attachment.image], attachment.level)

    def build(self, pipeline: Pipeline, *stages: str) -> tuple[Shader, ...]:
        for stage in stages:
            if stage not in pipeline.stages:
                raise ScriptError(f"the pipeline has no {stage} shader")
        self.last_shaders = tuple(build_shader(pipeline.stages[stage], self.environment)
                                  for stage in stages)
        return self.last_shaders

    def push_constants(self, pipeline: Pipeline) -> bytes:
        return self.read(pipeline.push_constants) if pipeline.push_constants else b""

    def bindings(self, pipeline: Pipeline) -> list[Binding]:
        return [Binding(self.resource(bind), binding, number, element, bind.offset, bind.kind)
                for (number, binding), binds in pipeline.bindings.items()
                for element, bind in enumerate(binds)]

    def resource(self, bind: Bind) -> Resource:
        if bind.kind in TEXEL_BUFFERS:
            return TexelBuffer(self.buffer(bind.buffer), bind.format)
        if bind.kind in (Kind.SAMPLED_IMAGE, Kind.STORAGE_IMAGE):
            return View(self.images[bind.buffer], bind.level)
        if bind.sampler and bind.buffer:
            return Texture(View(self.images[bind.buffer], bind.level), bind.sampler)
        return bind.sampler or self.buffer(bind.buffer)
