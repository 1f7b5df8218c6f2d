"""Mesa's CPU Vulkan driver, the reference that the tests themselves are checked against."""

import ctypes
import functools
import glob
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import numpy as np

from .interface import Binding, Buffer, Device, DeviceError, Shader, Triple, Unsupported
from .make import make


class BufferHead(ctypes.Structure):
    _fields_ = [("mapped", c_void_p), ("address", c_uint64)]


class Descriptor(ctypes.Structure):
    _fields_ = [("set", c_uint32), ("binding", c_uint32), ("element", c_uint32),
                ("is_uniform", c_uint32), ("buffer", POINTER(BufferHead)),
                ("offset_bytes", c_uint64)]


class SpecializationEntry(ctypes.Structure):
    _fields_ = [("constant_id", c_uint32), ("offset", c_uint32), ("size", c_size_t)]


class Specialization(ctypes.Structure):
    _fields_ = [("count", c_uint32), ("entries", POINTER(SpecializationEntry)),
                ("size", c_size_t), ("data", c_char_p)]


# Result and parameters of the functions of lavapipe.c. The first parameter is the driver.
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "subgroup_size": (c_uint32, []),
    "has_extension": (c_bool, [c_char_p]),
    "buffer": (POINTER(BufferHead), [c_uint64]),
    "free_buffer": (None, [c_void_p]),
    "pipeline": (c_void_p, [c_char_p, c_size_t, c_char_p, POINTER(Specialization),
                            POINTER(Descriptor), c_uint32]),
    "free_pipeline": (None, [c_void_p]),
    "dispatch": (c_bool, [c_void_p, POINTER(Descriptor), c_uint32, c_char_p, c_uint32,
                          POINTER(c_uint32)]),
}


class Driver:
    def __init__(self) -> None:
        # Left to itself the loader opens every installed driver, and each loads LLVM.
        manifests = glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")
        if manifests:
            os.environ.setdefault("VK_ICD_FILENAMES", os.pathsep.join(manifests))
        self._library = ctypes.CDLL(str(make("build/liblavapipe.so", "tests/devices/devices.mk")))
        self._library.lavapipe_error.restype = c_char_p
        self._library.lavapipe_open.restype = c_void_p
        for name, (result, parameters) in SIGNATURES.items():
            function = getattr(self._library, f"lavapipe_{name}")
            function.restype, function.argtypes = result, [c_void_p, *parameters]
        self._handle = self._checked(self._library.lavapipe_open())

    def call(self, name: str, *arguments: Any) -> Any:
        return getattr(self._library, f"lavapipe_{name}")(self._handle, *arguments)

    def call_or_raise(self, name: str, *arguments: Any) -> Any:
        return self._checked(self.call(name, *arguments))

    def _checked(self, result: Any) -> Any:
        if not result:
            raise DeviceError(f"lavapipe: {self._library.lavapipe_error().decode()}")
        return result


@functools.cache
def driver() -> Driver:
    return Driver()


class LavapipeBuffer(Buffer):
    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self.handle = driver().call_or_raise("buffer", self.size)
        weakref.finalize(self, driver().call, "free_buffer", self.handle)
        self.address = self.handle.contents.address
        self.write(data)

    def read(self) -> bytes:
        return ctypes.string_at(self.handle.contents.mapped, self.size)

    def write(self, data: bytes, offset: int = 0) -> None:
        if not 0 <= offset <= self.size - len(data):
            raise ValueError("the data does not fit in the buffer")
        ctypes.memmove(self.handle.contents.mapped + offset, data, len(data))


def specialization_info(shader: Shader) -> Specialization:
    entries = (SpecializationEntry * len(shader.specialization))()
    data = b""
    for i, (spec_id, value) in enumerate(shader.specialization):
        # A VkBool32 has four bytes.
        encoded = (np.uint32(value) if isinstance(value, np.bool_) else value).tobytes()
        entries[i] = SpecializationEntry(spec_id, len(data), len(encoded))
        data += encoded.ljust(8, b"\0")
    return Specialization(len(entries), entries, len(data), data)


def descriptor(binding: Binding) -> Descriptor:
    assert isinstance(binding.buffer, LavapipeBuffer)
    return Descriptor(binding.set, binding.binding, binding.element, binding.uniform,
                      binding.buffer.handle, binding.offset)


class LavapipeDevice(Device):
    def __init__(self) -> None:
        self.subgroup_size = driver().call("subgroup_size")
        self._buffers: list[Buffer] = []
        self._pipelines: dict[object, int] = {}

    def require_extension(self, name: str) -> None:
        if not driver().call("has_extension", name.encode()):
            raise Unsupported(f"this lavapipe lacks {name}")

    def allocate(self, data: bytes, name: str) -> Buffer:
        # A shader may reach a buffer by an address that outlives the caller's reference.
        self._buffers.append(LavapipeBuffer(data))
        return self._buffers[-1]

    def dispatch(self, shader: Shader, bindings: Sequence[Binding] = (),
                 groups: Triple = (1, 1, 1), push_constants: bytes = b"",
                 base: Triple = (0, 0, 0)) -> None:
        ordered = sorted(bindings, key=lambda b: (b.set, b.binding, b.element))
        descriptors = (Descriptor * len(ordered))(*map(descriptor, ordered))
        key = (shader, *((b.set, b.binding, b.element, b.uniform) for b in ordered))
        if key not in self._pipelines:
            self._pipelines[key] = driver().call_or_raise(
                "pipeline", shader.spirv, len(shader.spirv), shader.entry.encode(),
                specialization_info(shader), descriptors, len(ordered))
            weakref.finalize(self, driver().call, "free_pipeline", self._pipelines[key])
        driver().call_or_raise("dispatch", self._pipelines[key], descriptors, len(ordered),
                               push_constants, len(push_constants), (c_uint32 * 6)(*base, *groups))
