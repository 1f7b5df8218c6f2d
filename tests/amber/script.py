"""A parsed script, the same for both dialects."""

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from devices import Attribute, Kind, Sampler, Shape, State, Topology

if TYPE_CHECKING:
    from .formats import Format

Rectangle = tuple[float, float, float, float]  #: x, y, width, height


class ScriptError(Exception):
    """The script is malformed."""


class Source(NamedTuple):
    stage: str  #: "compute", "vertex" or "fragment"
    language: str  #: "GLSL" or "SPIRV-ASM"
    text: str
    environment: str | None = None


PASSTHROUGH = Source("vertex", "GLSL", """#version 430
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
""")


@dataclass
class Stage:
    source: Source
    entry: str = "main"
    specialization: dict[int, np.generic] = field(default_factory=dict)
    optimizer_passes: list[str] = field(default_factory=list)


class Bind(NamedTuple):
    kind: Kind
    buffer: str  #: empty for a sampler alone
    offset: int = 0
    format: str = ""  #: of a texel buffer
    level: int = 0
    sampler: Sampler | None = None


class Attachment(NamedTuple):
    image: str
    level: int = 0


class VertexData(NamedTuple):
    buffer: str
    stride: int
    attribute: Attribute
    per_instance: bool = False


@dataclass
class Pipeline:
    stages: dict[str, Stage] = field(default_factory=dict)
    #: The elements of each set and binding.
    bindings: dict[tuple[int, int], list[Bind]] = field(default_factory=dict)
    push_constants: str | None = None
    size: tuple[int, int] = (250, 250)
    colors: dict[int, Attachment] = field(default_factory=dict)  #: by location
    depth: Attachment | None = None
    vertex_data: list[VertexData] = field(default_factory=list)
    state: State = State()
    clear_color: tuple[float, ...] = (0, 0, 0, 0)
    clear_depth: float = 1

    def copy(self) -> "Pipeline":
        return copy.deepcopy(self)


class Tolerance(NamedTuple):
    amount: float
    percent: bool


class Dispatch(NamedTuple):
    line: int
    pipeline: Pipeline
    groups: tuple[int, int, int]


class DrawArrays(NamedTuple):
    line: int
    pipeline: Pipeline
    topology: Topology
    first: int
    vertices: int
    first_instance: int = 0
    instances: int = 1


class DrawRectangle(NamedTuple):
    line: int
    pipeline: Pipeline
    rectangle: Rectangle  #: in clip space


class Clear(NamedTuple):
    line: int
    pipeline: Pipeline


class Store(NamedTuple):
    line: int
    buffer: str
    format: "Format"
    offset: int
    values: NDArray[Any]


class ExpectValues(NamedTuple):
    line: int
    buffer: str
    format: "Format"
    offset: int
    comparison: str  #: EQ, NE, LT, LE, GT or GE
    values: NDArray[Any]
    tolerance: Tolerance | None


class ExpectSame(NamedTuple):
    line: int
    buffer: str
    format: "Format"
    other: str


class ExpectColor(NamedTuple):
    line: int
    image: str
    area: tuple[int, ...]  #: x, y, width, height
    color: tuple[float, ...]  #: from 0 to 1, with or without alpha
    tolerance: Tolerance | None


RUNS = Dispatch, DrawArrays, DrawRectangle
Command = (Dispatch | DrawArrays | DrawRectangle | Clear | Store | ExpectValues | ExpectSame |
           ExpectColor)


@dataclass
class Script:
    extensions: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    #: The first contents of each buffer and image.
    buffers: dict[str, bytearray] = field(default_factory=dict)
    #: Those of them that a pipeline uses as images.
    images: dict[str, Shape] = field(default_factory=dict)
    #: The buffers that hold another's address.
    addresses: dict[str, str] = field(default_factory=dict)
    subgroup_size: int | None = None
    commands: list[Command] = field(default_factory=list)
