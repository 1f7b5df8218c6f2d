"""What a shader can be given: buffers, images and samplers. The enums are Vulkan's."""

import abc
import enum
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sim.draw.state import Compare

from .texels import TexelFormat, texel_format

Data = bytes | NDArray[Any]
Triple = tuple[int, int, int]

Kind = enum.IntEnum(
    "Kind", "SAMPLER COMBINED_IMAGE_SAMPLER SAMPLED_IMAGE STORAGE_IMAGE UNIFORM_TEXEL_BUFFER "
    "STORAGE_TEXEL_BUFFER UNIFORM_BUFFER STORAGE_BUFFER UNIFORM_BUFFER_DYNAMIC "
    "STORAGE_BUFFER_DYNAMIC INPUT_ATTACHMENT", start=0)
ViewType = enum.IntEnum("ViewType", "D1 D2 D3 CUBE D1_ARRAY D2_ARRAY CUBE_ARRAY", start=0)
Filter = enum.IntEnum("Filter", "NEAREST LINEAR", start=0)
Address = enum.IntEnum(
    "Address", "REPEAT MIRRORED_REPEAT CLAMP_TO_EDGE CLAMP_TO_BORDER MIRROR_CLAMP_TO_EDGE", start=0)
Border = enum.IntEnum(
    "Border", "FLOAT_TRANSPARENT_BLACK INT_TRANSPARENT_BLACK FLOAT_OPAQUE_BLACK INT_OPAQUE_BLACK "
    "FLOAT_OPAQUE_WHITE INT_OPAQUE_WHITE", start=0)


def as_bytes(data: Data) -> bytes:
    return data if isinstance(data, bytes) else data.tobytes()


class Buffer(abc.ABC):
    address: int  #: the buffer device address
    size: int

    @abc.abstractmethod
    def read(self) -> bytes: ...

    @abc.abstractmethod
    def write(self, data: bytes, offset: int = 0) -> None: ...

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        return np.frombuffer(self.read(), dtype)


class TexelBuffer(NamedTuple):
    buffer: Buffer
    format: str


@dataclass(frozen=True)
class Shape:
    """An image without its contents."""

    format: str  #: as texels.py names it
    width: int
    height: int = 1
    depth: int = 1
    layers: int = 1  #: six for each cube
    levels: int = 1
    samples: int = 1
    type: ViewType = ViewType.D2  #: of a view of the whole image

    @property
    def texel(self) -> TexelFormat:
        return texel_format(self.format)

    def extent(self, level: int) -> Triple:
        """The width, height and depth of a level."""
        width, height, depth = (max(size >> level, 1)
                                for size in (self.width, self.height, self.depth))
        return width, height, depth

    def axes(self, level: int) -> tuple[int, ...]:
        """A level on the host is a tight array of layers, slices, rows, texels and samples."""
        return (self.layers, *reversed(self.extent(level)), self.samples)


class Image(abc.ABC):
    shape: Shape
    memory: Buffer

    @abc.abstractmethod
    def placement(self, level: int) -> tuple[int, tuple[int, ...]]:
        """Where a level starts in `memory`, and the stride of each of its axes, in bytes."""

    def array(self, level: int = 0) -> NDArray[np.uint8]:
        """A copy of the level, with the shape's axes and then a texel's bytes."""
        return self._level(bytearray(self.memory.read()), level)

    def read(self, level: int = 0) -> bytes:
        return self.array(level).tobytes()

    def write(self, data: Data, level: int = 0) -> None:
        """`data` is all the texels of the level, or one to fill it with."""
        memory = bytearray(self.memory.read())
        texels, new = self._level(memory, level), np.frombuffer(as_bytes(data), np.uint8)
        texels[...] = new if len(new) == self.shape.texel.size else new.reshape(texels.shape)
        self.memory.write(bytes(memory))

    def values(self, level: int = 0) -> NDArray[Any]:
        """The level as numbers, with the shape's axes and then r, g, b, a."""
        return self.shape.texel.decode(self.read(level)).reshape(*self.shape.axes(level), 4)

    def _level(self, memory: bytearray, level: int) -> NDArray[np.uint8]:
        offset, strides = self.placement(level)
        return np.ndarray((*self.shape.axes(level), self.shape.texel.size), np.uint8, memory,
                          offset, (*strides, 1))


class View(NamedTuple):
    """An image from one level and layer to the last."""

    image: Image
    base_level: int = 0
    base_layer: int = 0
    type: ViewType | None = None  #: None takes the image's

    @property
    def view_type(self) -> ViewType:
        return self.image.shape.type if self.type is None else self.type


@dataclass(frozen=True)
class Sampler:
    mag_filter: Filter = Filter.NEAREST
    min_filter: Filter = Filter.NEAREST
    mip_filter: Filter = Filter.NEAREST
    address: tuple[Address, Address, Address] = (Address.REPEAT,) * 3
    border: Border = Border.FLOAT_TRANSPARENT_BLACK
    compare: Compare | None = None
    min_lod: float = 0.0
    max_lod: float = 15.0
    lod_bias: float = 0.0
    unnormalized: bool = False


class Texture(NamedTuple):
    """A combined image and sampler."""

    view: View
    sampler: Sampler


Resource = Buffer | TexelBuffer | View | Sampler | Texture
USUAL_KINDS: dict[type, Kind] = {
    TexelBuffer: Kind.UNIFORM_TEXEL_BUFFER, View: Kind.STORAGE_IMAGE, Sampler: Kind.SAMPLER,
    Texture: Kind.COMBINED_IMAGE_SAMPLER}


class Binding(NamedTuple):
    """One element of a descriptor array. An array's elements must all be bound, from 0 up."""

    resource: Resource
    binding: int
    set: int = 0
    element: int = 0
    offset: int = 0  #: in bytes, into a buffer or texel buffer; a dynamic buffer's dynamic offset
    kind: Kind | None = None  #: None is a storage buffer, or as USUAL_KINDS says

    @property
    def descriptor_type(self) -> Kind:
        usual = USUAL_KINDS.get(type(self.resource), Kind.STORAGE_BUFFER)
        return usual if self.kind is None else self.kind

    @property
    def is_dynamic(self) -> bool:
        return self.kind in (Kind.UNIFORM_BUFFER_DYNAMIC, Kind.STORAGE_BUFFER_DYNAMIC)

    @property
    def place(self) -> Triple:
        return self.set, self.binding, self.element


class Slot(NamedTuple):
    """A binding of a set layout."""

    binding: int
    kind: Kind
    elements: int


def set_layouts(bindings: Iterable[Binding]) -> tuple[tuple[Slot, ...], ...]:
    """The layout of each set, from 0 up, that has just these bindings."""
    sets: dict[int, list[Slot]] = {}
    ordered = sorted(bindings, key=lambda binding: binding.place)
    for (number, _), elements in itertools.groupby(ordered, lambda binding: binding.place[:2]):
        *_, last = elements
        sets.setdefault(number, []).append(
            Slot(last.binding, last.descriptor_type, last.element + 1))
    return tuple(tuple(sets.get(number, ())) for number in range(max(sets, default=-1) + 1))
