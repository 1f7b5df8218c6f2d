"""Launches AMDPAL shaders from their register values, and draws with them. See docs/drawing.md.

    vertex, fragment = draw.Stage(draw.load(vertex_elf)), draw.Stage(draw.load(fragment_elf))
    pixels = device.allocate(4 * 64 * 64, "pixels")
    framebuffer = draw.Framebuffer(64, 64, [draw.Color(draw.Surface(pixels, "R8G8B8A8_UNORM"))])
    draw.render(device, vertex, fragment, draw.Geometry(3), framebuffer)
"""

from .commands import Rendered, capture, dispatch, render
from .shader import Shader, Stage, load
from .state import (Blend, Color, Compare, Cull, Factor, Framebuffer, Geometry, State, Stencil,
                    StencilOp, Surface, Topology, VertexBuffer, Viewport)
from .vertex import Vertices

__all__ = ["Blend", "Color", "Compare", "Cull", "Factor", "Framebuffer", "Geometry", "Rendered",
           "Shader", "Stage", "State", "Stencil", "StencilOp", "Surface", "Topology",
           "VertexBuffer", "Vertices", "Viewport", "capture", "dispatch", "load", "render"]
