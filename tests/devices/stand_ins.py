"""Copies that stand in for textures and texel buffers in formats that AMD's hardware cannot read.

Those are three channels of 8 or 16 bits, and sRGB in a buffer. A Vulkan driver would not offer
them. The machine code does not depend on the format, so a copy that the host has decoded into
32-bit channels still tests it, though not the decoding. Only what is never written is copied.
"""

from dataclasses import replace

from .descriptors import has_format
from .interface import Device
from .resources import Binding, Kind, TexelBuffer, Texture, View
from .texels import texel_format


def wide_format(name: str) -> str:
    texel = texel_format(name)
    return f"R32G32B32A32_{texel.numeric if texel.is_integer else 'SFLOAT'}"


def widen(name: str, data: bytes) -> bytes:
    return texel_format(wide_format(name)).encode(texel_format(name).decode(data))


def readable_view(device: Device, view: View) -> View:
    shape = view.image.shape
    if has_format(shape.format, in_buffer=False):
        return view
    levels = [widen(shape.format, view.image.read(level)) for level in range(shape.levels)]
    return view._replace(
        image=device.image(replace(shape, format=wide_format(shape.format)), *levels))


def with_hardware_format(device: Device, binding: Binding) -> Binding:
    resource, kind = binding.resource, binding.descriptor_type
    if isinstance(resource, Texture):
        resource = resource._replace(view=readable_view(device, resource.view))
    elif isinstance(resource, View) and kind is Kind.SAMPLED_IMAGE:
        resource = readable_view(device, resource)
    elif isinstance(resource, TexelBuffer) and kind is Kind.UNIFORM_TEXEL_BUFFER \
            and not has_format(resource.format, in_buffer=True):
        copy = device.buffer(widen(resource.format, resource.buffer.read()[binding.offset:]))
        return binding._replace(resource=TexelBuffer(copy, wide_format(resource.format)), offset=0)
    return binding._replace(resource=resource)
