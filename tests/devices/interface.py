"""What every device offers: buffers and images, and dispatches and draws over them."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.draw.state import State

from .drawing import Framebuffer, Geometry
from .resources import Binding, Buffer, Data, Image, Shape, Triple, as_bytes


class DeviceError(Exception):
    """A module did not compile, or its run was stopped."""


class Unsupported(Exception):
    """The harness or the reference driver cannot run this. Never raised for spv2gcn's gaps."""


@dataclass(frozen=True)
class Shader:
    spirv: bytes
    entry: str = "main"
    #: Pairs of SpecId and value. The value's NumPy type must be the constant's.
    specialization: tuple[tuple[int, np.generic], ...] = ()


class Device(abc.ABC):
    """Cheap to open. It keeps its buffers, images and compiled shaders for as long as it lives.

    A dispatch or draw runs to its end. The next one, and the host, see all that it wrote.
    """

    subgroup_size: int  #: of compute shaders

    @abc.abstractmethod
    def allocate(self, data: bytes, name: str) -> Buffer: ...

    @abc.abstractmethod
    def allocate_image(self, shape: Shape, name: str) -> Image: ...

    @abc.abstractmethod
    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None: ...

    @abc.abstractmethod
    def draw(self, vertex: Shader, fragment: Shader, geometry: Geometry, framebuffer: Framebuffer,
             bindings: Sequence[Binding] = (), push_constants: bytes = b"",
             state: State = State()) -> None: ...

    def require(self, name: str) -> None:
        """Raises `Unsupported` if the device is known to lack this Vulkan extension or feature."""

    def buffer(self, data: Data, name: str = "") -> Buffer:
        """A buffer that starts as `data`. Reports call it `name`."""
        return self.allocate(as_bytes(data), name)

    def image(self, shape: Shape, *levels: Data, name: str = "") -> Image:
        """An image that starts with `levels`, each as `Image.write` takes it. The rest are zero."""
        image = self.allocate_image(shape, name)
        for level in range(shape.levels):
            image.write(levels[level] if level < len(levels) else bytes(shape.texel.size), level)
        return image

    def run(self, shader: Shader, *arrays: NDArray[Any], groups: Triple = (1, 1, 1),
            push_constants: bytes = b"") -> list[NDArray[Any]]:
        """Binds copies of `arrays` as storage buffers 0, 1, ... and returns them after the run."""
        buffers = [self.buffer(array, f"binding {i}") for i, array in enumerate(arrays)]
        self.dispatch(shader, [Binding(buffer, i) for i, buffer in enumerate(buffers)], groups,
                      push_constants)
        return [buffer.array(array.dtype).reshape(array.shape)
                for buffer, array in zip(buffers, arrays)]
