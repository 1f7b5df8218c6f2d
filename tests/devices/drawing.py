"""What a draw is made of. Its fixed-function state is the simulator's `State`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sim.draw.state import Blend, Topology

from .resources import Buffer, View


class Attribute(NamedTuple):
    location: int
    format: str
    offset: int = 0


class VertexBuffer(NamedTuple):
    buffer: Buffer
    stride: int
    attributes: tuple[Attribute, ...]
    divisor: int | None = None  #: None steps with each vertex; a number, with that many instances
    offset: int = 0


@dataclass(frozen=True)
class Geometry:
    """The arguments of vkCmdDraw or, with `indices`, of vkCmdDrawIndexed."""

    count: int
    vertex_buffers: Sequence[VertexBuffer] = ()  #: by binding
    topology: Topology = Topology.TRIANGLE_LIST
    first: int = 0  #: firstVertex, or firstIndex
    instances: int = 1
    first_instance: int = 0
    indices: Sequence[int] | None = None
    vertex_offset: int = 0
    draw_index: int = 0


class Color(NamedTuple):
    view: View
    write_mask: int = 15
    blend: Blend | None = None


@dataclass(frozen=True)
class Framebuffer:
    """A draw keeps what the attachments hold, and goes to each view's base level."""

    width: int
    height: int
    colors: Sequence[Color | None] = ()  #: by location
    depth: View | None = None
    stencil: View | None = None  #: S8_UINT; lavapipe cannot have it beside `depth`
    layers: int = 1

    @property
    def samples(self) -> int:
        views = [*(color.view for color in self.colors if color), self.depth, self.stencil]
        return max((view.image.shape.samples for view in views if view), default=1)
