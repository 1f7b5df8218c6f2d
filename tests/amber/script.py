"""A parsed script, the same for both dialects."""

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from .formats import Format


class ScriptError(Exception):
    """The script is malformed."""


class Source(NamedTuple):
    language: str  #: "GLSL" or "SPIRV-ASM"
    text: str
    environment: str | None = None


class Bind(NamedTuple):
    buffer: str
    uniform: bool
    offset: int = 0


@dataclass
class Pipeline:
    source: Source | None = None
    entry: str = "main"
    specialization: dict[int, np.generic] = field(default_factory=dict)
    optimizer_passes: list[str] = field(default_factory=list)
    #: The elements of each set and binding.
    bindings: dict[tuple[int, int], list[Bind]] = field(default_factory=dict)
    push_constants: str | None = None

    def copy(self) -> "Pipeline":
        return copy.deepcopy(self)


class Tolerance(NamedTuple):
    amount: float
    percent: bool


class Dispatch(NamedTuple):
    line: int
    pipeline: Pipeline
    groups: tuple[int, int, int]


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


Command = Dispatch | Store | ExpectValues | ExpectSame


@dataclass
class Script:
    extensions: list[str] = field(default_factory=list)
    #: The first contents of each buffer.
    buffers: dict[str, bytearray] = field(default_factory=dict)
    #: The buffers that hold another's address.
    addresses: dict[str, str] = field(default_factory=dict)
    subgroup_size: int | None = None
    commands: list[Command] = field(default_factory=list)
