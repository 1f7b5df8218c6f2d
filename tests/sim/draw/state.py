"""What a draw is told besides its shaders. The names and the numbers of the enums are Vulkan's."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..device import Buffer


class Topology(enum.IntEnum):
    POINT_LIST = 0
    TRIANGLE_LIST = 3
    TRIANGLE_STRIP = 4
    TRIANGLE_FAN = 5


class Cull(enum.IntEnum):
    NONE = 0
    FRONT = 1
    BACK = 2
    FRONT_AND_BACK = 3


Compare = enum.IntEnum(
    "Compare", "NEVER LESS EQUAL LESS_OR_EQUAL GREATER NOT_EQUAL GREATER_OR_EQUAL ALWAYS", start=0)
StencilOp = enum.IntEnum(
    "StencilOp", "KEEP ZERO REPLACE INCREMENT_AND_CLAMP DECREMENT_AND_CLAMP INVERT "
    "INCREMENT_AND_WRAP DECREMENT_AND_WRAP", start=0)
Factor = enum.IntEnum(
    "Factor", "ZERO ONE SRC_COLOR ONE_MINUS_SRC_COLOR DST_COLOR ONE_MINUS_DST_COLOR SRC_ALPHA "
    "ONE_MINUS_SRC_ALPHA DST_ALPHA ONE_MINUS_DST_ALPHA CONSTANT_COLOR ONE_MINUS_CONSTANT_COLOR "
    "CONSTANT_ALPHA ONE_MINUS_CONSTANT_ALPHA SRC_ALPHA_SATURATE SRC1_COLOR ONE_MINUS_SRC1_COLOR "
    "SRC1_ALPHA ONE_MINUS_SRC1_ALPHA", start=0)


class VertexBuffer(NamedTuple):
    address: int  #: with the binding's offset added
    size: int  #: in bytes, from there
    stride: int


@dataclass(frozen=True)
class Geometry:
    """The arguments of vkCmdDraw or, with `indices`, of vkCmdDrawIndexed."""

    count: int
    topology: Topology = Topology.TRIANGLE_LIST
    vertex_buffers: Mapping[int, VertexBuffer] = field(default_factory=dict)  #: by binding
    first: int = 0  #: firstVertex, or firstIndex
    instances: int = 1
    first_instance: int = 0
    indices: Sequence[int] | None = None
    vertex_offset: int = 0
    draw_index: int = 0
    robust: bool = False  #: whether the vertex shader was compiled with --robust


@dataclass(frozen=True)
class Surface:
    """Rows of texels in device memory. A texel holds its samples in a row."""

    memory: Buffer
    #: A VkFormat's name without the prefix, such as "B8G8R8A8_UNORM", "D32_SFLOAT" or "S8_UINT".
    format: str
    offset: int = 0
    row_pitch: int = 0  #: in bytes; 0 packs the rows tightly
    layer_pitch: int = 0  #: likewise


class Blend(NamedTuple):
    """VK_BLEND_OP_ADD, with these factors."""

    source: Factor
    destination: Factor
    source_alpha: Factor
    destination_alpha: Factor


@dataclass(frozen=True)
class Color:
    surface: Surface
    write_mask: int = 15
    blend: Blend | None = None


@dataclass(frozen=True)
class Framebuffer:
    width: int
    height: int
    colors: Sequence[Color | None] = ()  #: by location
    depth: Surface | None = None
    stencil: Surface | None = None
    samples: int = 1
    layers: int = 1


class Viewport(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    min_depth: float = 0.0
    max_depth: float = 1.0


class Stencil(NamedTuple):
    """The stencil test, for both faces."""

    compare: Compare = Compare.ALWAYS
    reference: int = 0
    on_pass: StencilOp = StencilOp.KEEP
    on_fail: StencilOp = StencilOp.KEEP
    on_depth_fail: StencilOp = StencilOp.KEEP
    compare_mask: int = 0xff
    write_mask: int = 0xff


@dataclass(frozen=True)
class State:
    #: By ViewportIndex. With none, the viewport is the whole framebuffer.
    viewports: Sequence[Viewport] = ()
    scissor: tuple[int, int, int, int] | None = None  #: x, y, width, height
    cull: Cull = Cull.NONE
    clockwise_is_front: bool = False
    depth_compare: Compare | None = None  #: None turns the depth test off
    depth_write: bool = False
    depth_clamp: bool = False  #: which also turns off clipping at the near and far planes
    depth_bounds: tuple[float, float] | None = None
    stencil: Stencil | None = None
    sample_mask: int = 0xff
    sample_shading: bool = False  #: run for each sample, even if the shader does not ask to
    view_mask: int = 0
