"""Hardware descriptors, and the tables and launch arguments that hold them (docs/descriptors.md).

A generation is 8, 9, 10 (gfx10.3), 11 (with gfx11.5) or 12.
"""

import struct
from collections.abc import Sequence
from typing import Any

from sim import images
from sim.images import ImageType

from .interface import Unsupported
from .resources import (Address, Binding, Buffer, Kind, Sampler, Shape, TexelBuffer, Texture, View,
                        ViewType)
from .texels import TexelFormat, texel_format

BUFFER_WORD = {8: 0x00027fac, 9: 0x00027fac, 10: 0x31016fac, 11: 0x30016fac, 12: 0x30016fac}
# The numbers are GCN's. RDNA counts through those that a layout allows, in this order.
NUMERICS = {"UNORM": 0, "SNORM": 1, "USCALED": 2, "SSCALED": 3, "UINT": 4, "SINT": 5, "SFLOAT": 7,
            "UFLOAT": 7, "SRGB": 9}
FIXED, WIDE, ANY = (0, 1, 2, 3, 4, 5), (4, 5, 7), (0, 1, 2, 3, 4, 5, 7)
# The bits of each channel from the lowest up, the number formats, and the layout's number on GCN,
# on gfx10.3 and from gfx11 on.
FORMATS = (
    ((8,), FIXED, 1, 1, 1), ((16,), ANY, 2, 7, 7), ((8, 8), FIXED, 3, 14, 14),
    ((32,), WIDE, 4, 20, 20), ((16, 16), ANY, 5, 23, 23), ((11, 11, 10), (7,), 6, 36, 30),
    ((10, 10, 10, 2), FIXED, 9, 50, 36), ((8, 8, 8, 8), FIXED, 10, 56, 42),
    ((32, 32), WIDE, 11, 62, 48), ((16, 16, 16, 16), ANY, 12, 65, 51),
    ((32, 32, 32), WIDE, 13, 72, 58), ((32, 32, 32, 32), WIDE, 14, 75, 61),
    ((8,), (9,), 1, 128, 64), ((8, 8), (9,), 3, 129, 65), ((8, 8, 8, 8), (9,), 10, 130, 66))
IMAGE_TYPES = {ViewType.D1: ImageType.LINE, ViewType.D2: ImageType.PLANE,
               ViewType.D3: ImageType.VOLUME, ViewType.CUBE: ImageType.CUBE,
               ViewType.D1_ARRAY: ImageType.LINES, ViewType.D2_ARRAY: ImageType.PLANES,
               ViewType.CUBE_ARRAY: ImageType.CUBE}
MULTISAMPLED_TYPES = {ViewType.D2: ImageType.MULTISAMPLED,
                      ViewType.D2_ARRAY: ImageType.MULTISAMPLED_PLANES}
ADDRESS_MODES = {Address.REPEAT: 0, Address.MIRRORED_REPEAT: 1, Address.CLAMP_TO_EDGE: 2,
                 Address.MIRROR_CLAMP_TO_EDGE: 3, Address.CLAMP_TO_BORDER: 6}


def generation_of(processor: str) -> int:
    return int(processor.partition(":")[0][len("gfx"):-2])


def round_up_to_dwords(size_bytes: int) -> int:
    return (size_bytes + 3) & ~3


def format_code(generation: int, texel: TexelFormat) -> int:
    """On GCN, the data format | the number format << 6."""
    widths, numeric = tuple(channel.bits for channel in texel.channels), NUMERICS[texel.numeric]
    for row_widths, numerics, gcn, gfx10, gfx11 in FORMATS:
        if row_widths == widths and numeric in numerics:
            if generation <= 9:
                return gcn | numeric << 6
            return (gfx10 if generation == 10 else gfx11) + numerics.index(numeric)
    raise Unsupported(f"the harness has no descriptor for {texel.name}")


def has_format(name: str, in_buffer: bool) -> bool:
    texel = texel_format(name)
    widths = tuple(channel.bits for channel in texel.channels)
    return any(row[0] == widths for row in FORMATS) and not (in_buffer and texel.numeric == "SRGB")


def swizzle(texel: TexelFormat) -> list[int]:
    selects = [0, 0, 0, 1]
    for place, channel in enumerate(texel.channels):
        selects[channel.component] = 4 + place
    return selects


def buffer_descriptor(generation: int, buffer: Buffer, offset: int = 0) -> bytes:
    return struct.pack("<QII", buffer.address + offset, round_up_to_dwords(buffer.size - offset),
                       BUFFER_WORD[generation])


def texel_buffer_descriptor(generation: int, view: TexelBuffer, offset: int = 0) -> bytes:
    texel = texel_format(view.format)
    code = format_code(generation, texel)
    word = ((code >> 6) << 12 | (code & 63) << 15 if generation <= 9
            else code << 12 | (generation == 10) << 24)
    selects = sum(select << 3 * place for place, select in enumerate(swizzle(texel)))
    texels = (view.buffer.size - offset) // texel.size
    return struct.pack("<QII", view.buffer.address + offset | texel.size << 48,
                       texels * texel.size if generation == 8 else texels, selects | word)


def image_layout(shape: Shape) -> images.Layout:
    return images.Layout(shape.texel.size, *shape.extent(0), shape.layers, shape.levels,
                         shape.samples)


def image_descriptor(generation: int, view: View, kind: Kind = Kind.SAMPLED_IMAGE) -> bytes:
    shape = view.image.shape
    image_type = (MULTISAMPLED_TYPES if shape.samples > 1 else IMAGE_TYPES)[view.view_type]
    if image_type is ImageType.CUBE and kind is Kind.STORAGE_IMAGE:
        image_type = ImageType.PLANES
    return images.image_descriptor(
        generation, view.image.memory.address, image_layout(shape), image_type,
        format_code(generation, shape.texel), swizzle(shape.texel), first_level=view.base_level,
        first_layer=view.base_layer)


def sampler_descriptor(generation: int, sampler: Sampler) -> bytes:
    return images.sampler_descriptor(
        generation=generation, magnify=sampler.mag_filter, minify=sampler.min_filter,
        mip=sampler.mip_filter, address_modes=[ADDRESS_MODES[mode] for mode in sampler.address],
        compare=sampler.compare or 0, border=sampler.border // 2, unnormalized=sampler.unnormalized,
        min_lod=sampler.min_lod, max_lod=sampler.max_lod, bias=sampler.lod_bias)


def descriptor(generation: int, binding: Binding) -> bytes:
    resource = binding.resource
    if isinstance(resource, Buffer):
        return buffer_descriptor(generation, resource, binding.offset)
    if isinstance(resource, TexelBuffer):
        return texel_buffer_descriptor(generation, resource, binding.offset)
    if isinstance(resource, View):
        return image_descriptor(generation, resource, binding.descriptor_type)
    if isinstance(resource, Texture):
        return image_descriptor(generation, resource.view) + sampler_descriptor(
            generation, resource.sampler)
    return sampler_descriptor(generation, resource)


def descriptor_tables(generation: int, slots: Sequence[dict[str, Any]],
                      bindings: Sequence[Binding]) -> dict[int, bytearray]:
    """A table for each set of --info's `bindings`. What is not bound gets a null descriptor."""
    tables: dict[int, bytearray] = {}
    for slot in slots:
        if slot["type"].endswith("dynamic"):
            continue
        table = tables.setdefault(slot["set"], bytearray())
        end = slot["offset_bytes"] + slot["count"] * slot["stride_bytes"]
        table.extend(bytes(max(end - len(table), 0)))
        for binding in bindings:
            if binding.place[:2] == (slot["set"], slot["binding"]) \
                    and binding.element < slot["count"]:
                words = descriptor(generation, binding)[:slot["stride_bytes"]]
                start = slot["offset_bytes"] + binding.element * slot["stride_bytes"]
                table[start:start + len(words)] = words
    return tables


def dynamic_buffers(generation: int, bindings: Sequence[Binding]) -> bytes:
    return b"".join(descriptor(generation, binding)
                    for binding in sorted(bindings, key=lambda each: each.place)
                    if binding.is_dynamic)
