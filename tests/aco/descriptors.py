"""A descriptor set in RADV's layout.

RADV writes the descriptors of buffers, texel buffers and samplers, so the simulator's reading of
them is checked too. Without a GPU it cannot create an image, so those come from the harness.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

from devices import Binding, Buffer, Kind, Sampler, TexelBuffer, Texture, Unsupported, View
from devices.descriptors import image_descriptor, round_up_to_dwords

from .radv import Radv

#: An image, its FMASK, and a gap. With no FMASK descriptor, ACO reads the samples directly.
SAMPLER_OFFSET = 80
UNIFORM_TEXEL_BUFFER_FEATURE = 0x8
#: The others have 16.
DESCRIPTOR_BYTES = {Kind.STORAGE_IMAGE: 32, Kind.SAMPLED_IMAGE: 64, Kind.INPUT_ATTACHMENT: 64,
                    Kind.COMBINED_IMAGE_SAMPLER: 96}


def get_descriptor(driver: Radv, kind: Kind, **data: Any) -> bytes:
    result = ctypes.create_string_buffer(16)
    driver.call("vkGetDescriptorEXT", driver.device, {"type": kind, "data": data}, len(result),
                result)
    return result.raw


def sampler_descriptor(driver: Radv, sampler: Sampler) -> bytes:
    return get_descriptor(driver, Kind.SAMPLER, pSampler=[driver.create(
        "Sampler", magFilter=sampler.mag_filter, minFilter=sampler.min_filter,
        mipmapMode=sampler.mip_filter, mipLodBias=sampler.lod_bias,
        **{f"addressMode{axis}": mode for axis, mode in zip("UVW", sampler.address)},
        compareEnable=sampler.compare is not None, compareOp=sampler.compare or 0,
        minLod=sampler.min_lod, maxLod=sampler.max_lod, borderColor=sampler.border,
        unnormalizedCoordinates=sampler.unnormalized)])


def texel_buffer_descriptor(driver: Radv, view: TexelBuffer, offset: int) -> bytes:
    name, properties = f"VK_FORMAT_{view.format}", driver.struct("VkFormatProperties")
    driver.call("vkGetPhysicalDeviceFormatProperties", driver.physical, name, properties)
    if not properties.bufferFeatures & UNIFORM_TEXEL_BUFFER_FEATURE:
        raise Unsupported(f"RADV has no texel buffers of {view.format}")
    return get_descriptor(driver, Kind.UNIFORM_TEXEL_BUFFER, pUniformTexelBuffer={
        "address": view.buffer.address + offset, "range": view.buffer.size - offset,
        "format": name})


def descriptor(driver: Radv, binding: Binding) -> bytes:
    resource, kind = binding.resource, binding.descriptor_type
    if isinstance(resource, Buffer):
        return get_descriptor(driver, kind, pUniformBuffer={
            "address": resource.address + binding.offset,
            "range": round_up_to_dwords(resource.size - binding.offset)})
    if isinstance(resource, TexelBuffer):
        return texel_buffer_descriptor(driver, resource, binding.offset)
    if isinstance(resource, View):
        return image_descriptor(driver.generation, resource, kind)
    if isinstance(resource, Texture):
        return (image_descriptor(driver.generation, resource.view).ljust(SAMPLER_OFFSET, b"\0")
                + sampler_descriptor(driver, resource.sampler))
    return sampler_descriptor(driver, resource)


def descriptor_table(driver: Radv, set_layout: int, bindings: Sequence[Binding]) -> bytes:
    table = bytearray(
        driver.handle("vkGetDescriptorSetLayoutSizeEXT", driver.device, set_layout))
    for binding in bindings:
        start = binding.element * DESCRIPTOR_BYTES.get(binding.descriptor_type, 16) + driver.handle(
            "vkGetDescriptorSetLayoutBindingOffsetEXT", driver.device, set_layout, binding.binding)
        words = descriptor(driver, binding)
        table[start:start + len(words)] = words
    return bytes(table)
