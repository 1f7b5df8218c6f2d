"""Puts a scene's buffers and images on a device, and reads back those that a shader can write."""

import struct
from collections.abc import Callable

import numpy as np

from devices import Binding, Buffer, Device, Image, Kind, Sampler, TexelBuffer, Texture, View
from devices.resources import Resource

from .outputs import Output, Outputs, buffer_output, image_output, texel_values
from .scene import Descriptor, Picture, Scene
from .values import Block

#: An address that a shader stores is compared as the buffer's number, times this, plus the offset.
BUFFER_SPACING = 1 << 48


class BoundScene:
    def __init__(self, device: Device, scene: Scene) -> None:
        self._device = device
        # Nearest filtering has no error of its own, so what follows it can be held to tight bounds.
        self._sampler = Sampler(lod_bias=scene.lod_bias)
        self._readers: dict[str, Callable[[], Output]] = {}
        self._addressed: list[Buffer] = []
        self.bindings = [Binding(self._resource(each), each.binding, each.set, each.element,
                                 kind=each.kind) for each in scene.descriptors]
        self.push_constants = (
            self._contents(scene.push_constants, "push constants") if scene.push_constants else b"")

    def watch(self, name: str, image: Image, channels: slice = slice(None)) -> None:
        before = texel_values(image, channels)
        self._readers[name] = lambda: image_output(image, channels, before)

    def outputs(self) -> Outputs:
        return {name: read() for name, read in self._readers.items()}

    def _resource(self, descriptor: Descriptor) -> Resource:
        name = f"set {descriptor.set} binding {descriptor.binding}[{descriptor.element}]"
        kind, contents = descriptor.kind, descriptor.contents
        if isinstance(contents, Block):
            return self._buffer(contents, name, kind is Kind.STORAGE_BUFFER)
        return self._texels(contents, name, kind) if contents else self._sampler

    def _texels(self, picture: Picture, name: str, kind: Kind) -> Resource:
        shape = picture.shape
        levels = [shape.texel.encode(level) for level in picture.levels]
        if kind in (Kind.UNIFORM_TEXEL_BUFFER, Kind.STORAGE_TEXEL_BUFFER):
            block = Block(np.frombuffer(levels[0], np.uint8), np.zeros(0, np.int64), typed=False)
            return TexelBuffer(self._buffer(block, name, kind is Kind.STORAGE_TEXEL_BUFFER),
                               shape.format)
        view = View(self._device.image(shape, *levels, name=name))
        if kind is Kind.STORAGE_IMAGE:
            self.watch(name, view.image)
        return Texture(view, self._sampler) if kind is Kind.COMBINED_IMAGE_SAMPLER else view

    def _contents(self, block: Block, name: str) -> bytes:
        data = bytearray(block.data)
        for offset, pointee in block.pointers.items():
            self._addressed.append(self._buffer(pointee, f"{name} +{offset} ->", True))
            struct.pack_into("<Q", data, offset, self._addressed[-1].address)
        return bytes(data)

    def _buffer(self, block: Block, name: str, writable: bool) -> Buffer:
        data = self._contents(block, name)
        buffer = self._device.buffer(data, name)
        if writable:
            self._readers[name] = lambda: buffer_output(
                block, self._portable(data), self._portable(buffer.read()))
        return buffer

    def _portable(self, data: bytes) -> bytes:
        """The data without this device's addresses."""
        words = np.frombuffer(data, np.uint64).copy()
        for number, buffer in enumerate(self._addressed, 1):
            offsets = words - np.uint64(buffer.address)
            inside = offsets <= buffer.size
            words[inside] = offsets[inside] + np.uint64(number * BUFFER_SPACING)
        return words.tobytes()
