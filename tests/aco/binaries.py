"""Takes the machine code of a pipeline's stages out of RADV's pipeline binaries.

RADV's listings have no words for a processor that its LLVM does not know. The structures of
VK_KHR_pipeline_binary are declared here because the installed vk.xml may be older than it.
"""

import ctypes
import struct
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from devices import DeviceError, Unsupported
from devices.vulkan import Vulkan

MOST_STAGES = 2
SIZES = struct.Struct("<II8xI4x")


def structure(number: int, *members: tuple[Any, Any]) -> Any:
    """`number` is its place among the extension's structures. A member is a type and a value."""
    members = ((c_uint32, 1000483000 + number), (c_void_p, None), *members)
    fields = [(f"member{place}", kind) for place, (kind, _) in enumerate(members)]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})(
        *(value for _, value in members))


def pipeline_binaries(driver: Vulkan, device: int, pipeline: int) -> list[bytes]:
    """In the order of the stages."""
    def call(name: str, *arguments: Any) -> int:
        return int(ctypes.CFUNCTYPE(ctypes.c_int32)(driver.command_address(name))(
            c_uint64(device), *arguments))

    def data(handle: int) -> bytes:
        subject, size = structure(6, (c_uint64, handle)), c_size_t()
        key = structure(3, (c_uint32, 0), (ctypes.c_char * 32, b""))
        call("vkGetPipelineBinaryDataKHR", byref(subject), byref(key), byref(size), None)
        buffer = ctypes.create_string_buffer(size.value)
        call("vkGetPipelineBinaryDataKHR", byref(subject), byref(key), byref(size), buffer)
        call("vkDestroyPipelineBinaryKHR", c_uint64(handle), None)
        return buffer.raw

    handles = (c_uint64 * MOST_STAGES)()
    source = structure(1, (c_void_p, None), (c_uint64, pipeline), (c_void_p, None))
    found = structure(9, (c_uint32, MOST_STAGES), (c_void_p, ctypes.addressof(handles)))
    if result := call("vkCreatePipelineBinariesKHR", byref(source), None, byref(found)):
        raise DeviceError(f"RADV: vkCreatePipelineBinariesKHR returned VkResult {result}")
    return [data(handle) for handle in handles if handle]


def machine_code(binary: bytes, instruction_bytes: int) -> bytes:
    """With its constant data. A header that ends in sizes comes first, then statistics."""
    for at in range(0, len(binary) - SIZES.size, 4):
        code, instructions, statistics = SIZES.unpack_from(binary, at)
        if instructions == instruction_bytes and at + SIZES.size + statistics + code == len(binary):
            return binary[-code:]
    raise Unsupported("the shim cannot find the code in RADV's binary")
