"""Buffers, images and descriptor sets on lavapipe.

The host reads and writes images in place. That leans on lavapipe, which keeps every image linear,
whatever its layout, and the samples of a multisampled one as one whole image after another.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

from .interface import Unsupported
from .lavapipe_driver import Objects, driver
from .resources import (Binding, Buffer, Image, Sampler, Shape, TexelBuffer, Texture, View,
                        ViewType)

WHOLE_SIZE = 2**64 - 1
REMAINING = 2**32 - 1
GENERAL = "VK_IMAGE_LAYOUT_GENERAL"
BUFFER_USES = ("UNIFORM_TEXEL_BUFFER", "STORAGE_TEXEL_BUFFER", "UNIFORM_BUFFER", "STORAGE_BUFFER",
               "INDEX_BUFFER", "VERTEX_BUFFER", "INDIRECT_BUFFER", "SHADER_DEVICE_ADDRESS")
# The use that each feature of a format allows.
IMAGE_USES = {"SAMPLED_IMAGE": "SAMPLED", "STORAGE_IMAGE": "STORAGE",
              "COLOR_ATTACHMENT": "COLOR_ATTACHMENT",
              "DEPTH_STENCIL_ATTACHMENT": "DEPTH_STENCIL_ATTACHMENT"}
IMAGE_TYPES = {ViewType.D1: "1D", ViewType.D1_ARRAY: "1D", ViewType.D3: "3D"}
VIEW_LAYERS = {ViewType.D1: 1, ViewType.D2: 1, ViewType.CUBE: 6}
SAMPLE_COUNTS = (1, 4)
SAMPLE_ALIGNMENT = 64


def bit(name: str) -> int:
    return driver().vk.enumerators[f"VK_{name}_BIT"]


class LavapipeBuffer(Buffer):
    def __init__(self, objects: Objects, size: int) -> None:
        self._objects = objects
        self.size = size
        self.handle = objects.create(
            "Buffer", size=size, usage=sum(bit(f"BUFFER_USAGE_{use}") for use in BUFFER_USES))
        self.allocation = objects.memory(driver().query(
            "vkGetBufferMemoryRequirements", "VkMemoryRequirements", driver().device,
            self.handle).size)
        driver().call("vkBindBufferMemory", self.handle, self.allocation, 0)
        self._mapped = driver().handle("vkMapMemory", driver().device, self.allocation, 0,
                                       WHOLE_SIZE, 0)
        self.address = driver().call("vkGetBufferDeviceAddress", {"buffer": self.handle})

    def read(self) -> bytes:
        return ctypes.string_at(self._mapped, self.size)

    def write(self, data: bytes, offset: int = 0) -> None:
        if not 0 <= offset <= self.size - len(data):
            raise ValueError("the data does not fit in the buffer")
        ctypes.memmove(self._mapped + offset, data, len(data))


def buffer_handle(buffer: Buffer) -> int:
    assert isinstance(buffer, LavapipeBuffer)
    return buffer.handle


def format_features(name: str) -> Any:
    return driver().query("vkGetPhysicalDeviceFormatProperties", "VkFormatProperties",
                          driver().physical, f"VK_FORMAT_{name}")


def image_usage(shape: Shape) -> int:
    features = format_features(shape.format).optimalTilingFeatures
    if not features or shape.samples not in SAMPLE_COUNTS:
        raise Unsupported(f"lavapipe lacks {shape.format} images with {shape.samples} samples")
    return bit("IMAGE_USAGE_INPUT_ATTACHMENT") + sum(
        bit(f"IMAGE_USAGE_{use}") for feature, use in IMAGE_USES.items()
        if features & bit(f"FORMAT_FEATURE_{feature}"))


def aspect(shape: Shape) -> int:
    return bit("IMAGE_ASPECT_" + {"D": "DEPTH", "X": "DEPTH", "S": "STENCIL"}.get(
        shape.format[0], "COLOR"))


class LavapipeImage(Image):
    def __init__(self, objects: Objects, shape: Shape) -> None:
        self.shape = shape
        is_cube = shape.type in (ViewType.CUBE, ViewType.CUBE_ARRAY)
        self.handle = objects.create(
            "Image", flags=is_cube * bit("IMAGE_CREATE_CUBE_COMPATIBLE"),
            imageType=f"VK_IMAGE_TYPE_{IMAGE_TYPES.get(shape.type, '2D')}",
            format=f"VK_FORMAT_{shape.format}", extent=shape.extent(0), mipLevels=shape.levels,
            arrayLayers=shape.layers, samples=shape.samples, usage=image_usage(shape))
        memory = self.memory = LavapipeBuffer(objects, driver().query(
            "vkGetImageMemoryRequirements", "VkMemoryRequirements", driver().device,
            self.handle).size)
        driver().call("vkBindImageMemory", self.handle, memory.allocation, 0)

    def placement(self, level: int) -> tuple[int, tuple[int, ...]]:
        layout = driver().query(
            "vkGetImageSubresourceLayout", "VkSubresourceLayout", driver().device, self.handle,
            {"aspectMask": aspect(self.shape), "mipLevel": level})
        sample_pitch = self.memory.size // self.shape.samples // SAMPLE_ALIGNMENT * SAMPLE_ALIGNMENT
        return layout.offset, (layout.arrayPitch, layout.depthPitch, layout.rowPitch,
                               self.shape.texel.size, sample_pitch)


def create_view(objects: Objects, view: View, levels: int = REMAINING) -> int:
    assert isinstance(view.image, LavapipeImage)
    return objects.create(
        "ImageView", image=view.image.handle, viewType=view.view_type,
        format=f"VK_FORMAT_{view.image.shape.format}",
        subresourceRange=(aspect(view.image.shape), view.base_level, levels, view.base_layer,
                          VIEW_LAYERS.get(view.view_type, REMAINING)))


def create_sampler(objects: Objects, sampler: Sampler) -> int:
    return objects.create(
        "Sampler", magFilter=sampler.mag_filter, minFilter=sampler.min_filter,
        mipmapMode=sampler.mip_filter, mipLodBias=sampler.lod_bias,
        **{f"addressMode{axis}": mode for axis, mode in zip("UVW", sampler.address)},
        compareEnable=sampler.compare is not None, compareOp=sampler.compare or 0,
        minLod=sampler.min_lod, maxLod=sampler.max_lod, borderColor=sampler.border,
        unnormalizedCoordinates=sampler.unnormalized)


def descriptor(objects: Objects, binding: Binding) -> dict[str, Any]:
    """The member of a VkWriteDescriptorSet that names the resource."""
    resource = binding.resource
    if isinstance(resource, Buffer):
        return {"pBufferInfo": [{
            "buffer": buffer_handle(resource), "range": resource.size - binding.offset,
            "offset": 0 if binding.is_dynamic else binding.offset}]}
    if isinstance(resource, TexelBuffer):
        if not format_features(resource.format).bufferFeatures & bit(
                f"FORMAT_FEATURE_{binding.descriptor_type.name}"):
            raise Unsupported(f"lavapipe lacks {resource.format} texel buffers")
        return {"pTexelBufferView": [objects.create(
            "BufferView", buffer=buffer_handle(resource.buffer),
            format=f"VK_FORMAT_{resource.format}", offset=binding.offset, range=WHOLE_SIZE)]}
    info: dict[str, Any] = {"imageLayout": GENERAL}
    for part in resource if isinstance(resource, Texture) else [resource]:
        if isinstance(part, View):
            info["imageView"] = create_view(objects, part)
        elif isinstance(part, Sampler):
            info["sampler"] = create_sampler(objects, part)
    return {"pImageInfo": [info]}


def create_sets(objects: Objects, layouts: list[int], bindings: Sequence[Binding]) -> list[int]:
    pool = objects.create("DescriptorPool", maxSets=len(layouts), pPoolSizes=[
        {"type": binding.descriptor_type, "descriptorCount": binding.element + 1}
        for binding in bindings])
    sets = [driver().handle("vkAllocateDescriptorSets", driver().device,
                            {"descriptorPool": pool, "pSetLayouts": [layout]})
            for layout in layouts]
    writes = [{"dstSet": sets[binding.set], "dstBinding": binding.binding,
               "dstArrayElement": binding.element, "descriptorType": binding.descriptor_type,
               **descriptor(objects, binding)} for binding in bindings]
    driver().call("vkUpdateDescriptorSets", len(writes), writes, 0, None)
    return sets
