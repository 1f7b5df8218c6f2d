"""What every device offers: buffers, and compute dispatches over them."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Data = bytes | NDArray[Any]
Triple = tuple[int, int, int]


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


class Buffer(abc.ABC):
    address: int  #: the buffer device address
    size: int

    @abc.abstractmethod
    def read(self) -> bytes: ...

    @abc.abstractmethod
    def write(self, data: bytes, offset: int = 0) -> None: ...

    def array(self, dtype: DTypeLike) -> NDArray[Any]:
        return np.frombuffer(self.read(), dtype)


class Binding(NamedTuple):
    buffer: Buffer
    binding: int
    set: int = 0
    element: int = 0
    offset: int = 0
    uniform: bool = False


class Device(abc.ABC):
    """Cheap to open. It keeps its buffers and compiled shaders for as long as it lives."""

    subgroup_size: int

    @abc.abstractmethod
    def allocate(self, data: bytes, name: str) -> Buffer: ...

    @abc.abstractmethod
    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        """Runs to the end. The next dispatch, and the host, see all that it wrote."""

    def require_extension(self, name: str) -> None:
        """Raises `Unsupported` if the device is known to lack this Vulkan extension."""

    def buffer(self, data: Data, name: str = "") -> Buffer:
        """A buffer that starts as `data`. Reports call it `name`."""
        return self.allocate(data if isinstance(data, bytes) else data.tobytes(), name)

    def run(self, shader: Shader, *arrays: NDArray[Any], groups: Triple = (1, 1, 1),
            push_constants: bytes = b"") -> list[NDArray[Any]]:
        """Binds copies of `arrays` as storage buffers 0, 1, ... and returns them after the run."""
        buffers = [self.buffer(array, f"binding {i}") for i, array in enumerate(arrays)]
        self.dispatch(shader, [Binding(buffer, i) for i, buffer in enumerate(buffers)], groups,
                      push_constants)
        return [buffer.array(array.dtype).reshape(array.shape)
                for buffer, array in zip(buffers, arrays)]
