"""Runs SPIR-V modules on lavapipe, or through spv2gcn in the simulator.

    device = Target("gfx1030", wave=64).open()
    data = device.buffer(numpy.arange(64, dtype=numpy.uint32))
    device.dispatch(Shader(spirv), [Binding(data, binding=0)])
    data.array(numpy.uint32)

    texture = Texture(View(device.image(Shape("R8G8B8A8_UNORM", 4, 4), texels)), Sampler())
    corners = VertexBuffer(device.buffer(positions), 8, (Attribute(0, "R32G32_SFLOAT"),))
    picture = device.image(Shape("R32G32B32A32_SFLOAT", 16, 16))
    device.draw(vertex_shader, fragment_shader, Geometry(3, [corners]),
                Framebuffer(16, 16, [Color(View(picture))]), [Binding(texture, 0)])
    picture.values()
"""

from sim.draw.state import (Blend, Compare, Cull, Factor, State, Stencil, StencilOp, Topology,
                            Viewport)

from .compiler import compiler_path
from .drawing import Attribute, Color, Framebuffer, Geometry, VertexBuffer
from .interface import Device, DeviceError, Shader, Unsupported
from .resources import (Address, Binding, Border, Buffer, Filter, Image, Kind, Sampler, Shape,
                        TexelBuffer, Texture, View, ViewType)
from .target import (ALL_TARGETS, GENERATIONS, LAVAPIPE, OUTER_GENERATIONS, OUTER_TARGETS,
                     PAL_COMPUTE, TARGETS, UNOPTIMIZED, Target)
from .texels import texel_format

__all__ = ["ALL_TARGETS", "Address", "Attribute", "Binding", "Blend", "Border", "Buffer", "Color",
           "Compare", "Cull", "Device", "DeviceError", "Factor", "Filter", "Framebuffer",
           "GENERATIONS", "Geometry", "Image", "Kind", "LAVAPIPE", "OUTER_GENERATIONS",
           "OUTER_TARGETS", "PAL_COMPUTE", "Sampler", "Shader", "Shape", "State", "Stencil",
           "StencilOp", "TARGETS", "Target", "TexelBuffer", "Texture", "Topology", "UNOPTIMIZED",
           "Unsupported", "VertexBuffer", "View", "ViewType", "Viewport", "compiler_path",
           "texel_format"]
