"""Vulkan's uncompressed formats: what their names say, and texels to and from numbers.

A format goes by its VkFormat name without the prefix, such as "B8G8R8A8_UNORM". Numbers are always
in the order r, g, b, a, whatever the order in memory. Depth or stencil alone counts as r.
"""

import functools
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

NAME = re.compile(r"((?:[RGBADSX]\d+_?)+)_([US](?:NORM|SCALED|INT|FLOAT)|SRGB)(_PACK\d+)?")
COMPONENTS = {"R": 0, "G": 1, "B": 2, "A": 3, "D": 0, "S": 0}


class Channel(NamedTuple):
    component: int  #: 0 to 3 for r, g, b, a
    shift: int  #: the place of its lowest bit in the texel
    bits: int


@dataclass(frozen=True)
class TexelFormat:
    name: str
    channels: tuple[Channel, ...]  #: from the lowest bit upward
    numeric: str  #: "UNORM", "SINT", "SFLOAT" and so on
    size: int  #: in bytes

    @property
    def is_integer(self) -> bool:
        return self.numeric in ("UINT", "SINT")

    def encode(self, values: ArrayLike) -> bytes:
        """Texels from an array whose last axis is r, g, b, a, or as many as the format has."""
        numbers = np.asarray(values)
        numbers = numbers.reshape(-1, numbers.shape[-1])
        return self.pack([self._to_bits(numbers[:, channel.component], channel)
                          for channel in self.channels])

    def decode(self, data: bytes) -> NDArray[Any]:
        """A row of r, g, b, a for each texel, as a shader reads it: int64 or float64."""
        values = np.zeros((len(data) // self.size, 4), np.int64 if self.is_integer else np.float64)
        values[:, 3] = 1
        for channel, field in zip(self.channels, self.unpack(data)):
            values[:, channel.component] = self._from_bits(field, channel)
        return values

    def pack(self, fields: list[NDArray[Any]]) -> bytes:
        """Texels from an array of raw bits for each channel."""
        words = np.zeros((len(fields[0]), -(-self.size // 8)), np.uint64)
        for (_, shift, bits), field in zip(self.channels, fields):
            masked = field.astype(np.uint64) & np.uint64(2**bits - 1)
            words[:, shift // 64] |= masked << np.uint64(shift % 64)
        return words.view(np.uint8)[:, :self.size].tobytes()

    def unpack(self, data: bytes) -> list[NDArray[Any]]:
        texels = np.frombuffer(data, np.uint8).reshape(-1, self.size)
        words = np.pad(texels, ((0, 0), (0, -self.size % 8))).view(np.uint64)
        return [words[:, shift // 64] >> np.uint64(shift % 64) & np.uint64(2**bits - 1)
                for _, shift, bits in self.channels]

    def _range(self, channel: Channel) -> tuple[int, int]:
        if self.numeric in ("SNORM", "SSCALED", "SINT"):
            return -2**(channel.bits - 1), 2**(channel.bits - 1) - 1
        return 0, 2**channel.bits - 1

    def _to_bits(self, values: NDArray[Any], channel: Channel) -> Any:
        if self.numeric == "SFLOAT":
            return values.astype(f"f{channel.bits // 8}").view(f"u{channel.bits // 8}")
        if self.numeric == "UFLOAT":
            # These are halves without the sign and the lowest fraction bits.
            return np.maximum(values, 0).astype(np.float16).view(np.uint16) >> (15 - channel.bits)
        if self.numeric == "SRGB" and channel.component < 3:
            values = np.where(values <= 0.0031308, values * 12.92,
                              1.055 * np.maximum(values, 0) ** (1 / 2.4) - 0.055)
        if self.numeric in ("UNORM", "SNORM", "SRGB"):
            lowest, highest = self._range(channel)
            values = np.rint(np.clip(values.astype(np.float64), -bool(lowest), 1) * highest)
        return values.astype(np.int64)

    def _from_bits(self, field: NDArray[Any], channel: Channel) -> Any:
        if self.numeric == "SFLOAT":
            return field.astype(f"u{channel.bits // 8}").view(f"f{channel.bits // 8}")
        if self.numeric == "UFLOAT":
            return (field.astype(np.uint16) << (15 - channel.bits)).view(np.float16)
        lowest, highest = self._range(channel)
        values: Any = field.astype(np.int64)
        if lowest:
            values = values << (64 - channel.bits) >> (64 - channel.bits)
        if self.numeric in ("UNORM", "SNORM", "SRGB"):
            values = np.maximum(values / highest, -1)
        if self.numeric == "SRGB" and channel.component < 3:
            return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        return values


@functools.cache
def texel_format(name: str) -> TexelFormat:
    """Raises ValueError for compressed, shared-exponent and combined depth and stencil formats."""
    match = NAME.fullmatch(name)
    if not match:
        raise ValueError(f"unknown format `{name}`")
    fields = re.findall(r"([A-Z])(\d+)", match[1])
    channels, shift = [], 0
    # A packed format's name starts from the highest bits.
    for letter, bits in reversed(fields) if match[3] else fields:
        if letter != "X":
            channels.append(Channel(COMPONENTS[letter], shift, int(bits)))
        shift += int(bits)
    return TexelFormat(name, tuple(channels), match[2], shift // 8)
