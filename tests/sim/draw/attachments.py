"""Turns a framebuffer and the fixed-function state into what the rasterizer takes."""

import math
import re

from ..library import SimError
from . import native
from .fragment import export_formats
from .registers import require
from .shader import Shader
from .state import Color, Compare, Factor, Framebuffer, State, Surface, Viewport

#: As `enum number_format` has them.
NUMBERS = {"UNORM": 0, "SNORM": 1, "UINT": 4, "SINT": 5, "SFLOAT": 7, "UFLOAT": 7, "SRGB": 9}
#: The numbers that each 16-bit export format can feed. The 32-bit ones feed any.
PACKED_EXPORTS = {4: (0, 1, 7, 9), 5: (0,), 6: (1,), 7: (4,), 8: (5,)}
FORMAT_NAME = re.compile(r"((?:[RGBADSX]\d+_?)+)_(" + "|".join(NUMBERS) + r")(_PACK\d+)?")
SELECT_X = 4


def describe_format(name: str) -> native.Surface:
    """Vulkan names channels from the lowest address, but those of a packed format from the top."""
    match = FORMAT_NAME.fullmatch(name)
    if not match:
        raise SimError("unsupported", f"an attachment of format {name}")
    channels = re.findall(r"([A-Z])(\d+)", match[1].replace("D", "R").replace("S", "R"))
    letters, widths = zip(*reversed(channels) if match[3] else channels)
    bits = tuple(map(int, widths))
    require(max(bits) <= 32, f"an attachment of format {name}", "unsupported")
    selects = [SELECT_X + letters.index(letter) if letter in letters else int(letter == "A")
               for letter in "RGBA"]
    return native.Surface(
        format=native.TexelFormat(bits, NUMBERS[match[2]], len(bits), sum(bits) // 8),
        swizzle=sum(select << 3 * place for place, select in enumerate(selects)))


def native_surface(surface: Surface, framebuffer: Framebuffer) -> native.Surface:
    result = describe_format(surface.format)
    row_bytes = framebuffer.width * framebuffer.samples * result.format.bytes
    result.row_pitch = surface.row_pitch or row_bytes
    result.layer_pitch = surface.layer_pitch or result.row_pitch * framebuffer.height
    end = (surface.offset + (framebuffer.layers - 1) * result.layer_pitch
           + (framebuffer.height - 1) * result.row_pitch + row_bytes)
    if surface.offset < 0 or end > surface.memory.size:
        raise ValueError("the framebuffer does not fit in its attachment")
    result.bytes = surface.memory.region.bytes + surface.offset
    return result


def native_color(color: Color, framebuffer: Framebuffer, export_format: int) -> native.Color:
    surface = native_surface(color.surface, framebuffer)
    require(surface.format.number in PACKED_EXPORTS.get(export_format, NUMBERS.values()),
            f"export format {export_format} cannot feed an attachment of {color.surface.format}")
    return native.Color(surface, color.write_mask, color.blend is not None, (*(color.blend or ()),))


def scissor_edges(state: State, framebuffer: Framebuffer) -> tuple[int, int, int, int]:
    x, y, width, height = state.scissor or (0, 0, framebuffer.width, framebuffer.height)
    return (max(x, 0), max(y, 0),
            min(x + width, framebuffer.width), min(y + height, framebuffer.height))


def native_state(state: State, framebuffer: Framebuffer, fragment: Shader) -> native.State:
    require(framebuffer.samples in (1, 2, 4, 8), f"{framebuffer.samples} samples", "unsupported")
    viewports = state.viewports or [Viewport(0, 0, framebuffer.width, framebuffer.height)]
    tests_depth = state.depth_compare is not None
    result = native.State(
        framebuffer.samples, framebuffer.layers, state.sample_mask,
        scissor_edges(state, framebuffer), tuple(viewports), len(viewports), state.cull,
        state.clockwise_is_front, state.depth_clamp, tests_depth and state.depth_write,
        depth_compare=state.depth_compare if tests_depth else Compare.ALWAYS,
        depth_bounds=state.depth_bounds or (-math.inf, math.inf))
    if framebuffer.depth and (tests_depth or state.depth_bounds):
        result.depth = native_surface(framebuffer.depth, framebuffer)
    if framebuffer.stencil and state.stencil:
        result.stencil = native_surface(framebuffer.stencil, framebuffer)
        result.stencil_test = state.stencil
    formats = export_formats(fragment.registers)
    first = framebuffer.colors[0] if framebuffer.colors else None
    result.dual_source = bool(first and first.blend and max(first.blend) >= Factor.SRC1_COLOR)
    for target, color in enumerate(framebuffer.colors[:1 if result.dual_source else None]):
        if color and target in formats:
            result.colors[target] = native_color(color, framebuffer, formats[target])
    return result
