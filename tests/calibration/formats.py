"""Texel formats: their conversions after the Vulkan specification, their numbers from LLVM."""

import functools
import re
from typing import NamedTuple

import numpy

from . import llvm

FIXED = ("UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT")
#: AMD names the channels from the highest bits down.
LAYOUTS = {
    **dict.fromkeys(("8", "8_8", "8_8_8_8", "2_10_10_10"), FIXED),
    **dict.fromkeys(("16", "16_16", "16_16_16_16"), (*FIXED, "FLOAT")),
    **dict.fromkeys(("32", "32_32", "32_32_32", "32_32_32_32"), ("UINT", "SINT", "FLOAT")),
    "10_11_11": ("FLOAT",),
}


class Format(NamedTuple):
    layout: str
    number: str

    def __str__(self):
        return f"{self.layout}_{self.number}"

    @property
    def widths(self):
        return [int(width) for width in reversed(self.layout.split("_"))]

    @property
    def size(self):
        return sum(self.widths) // 8

    @property
    def swizzle(self):
        """Vulkan's 0, 0, 0, 1 for the missing channels."""
        return (4, 5, 6, 7)[:len(self.widths)] + (0, 0, 0, 1)[len(self.widths):]

    @property
    def is_integer(self):
        return self.number.endswith("INT")

    def random_fields(self, rng, count):
        """A row of channel bits for each texel. The first rows hold the extremes."""
        limits = 1 << numpy.array(self.widths)
        fields = rng.integers(limits, size=(count, len(limits)))
        fields[:4] = [0 * limits, limits // 2 - 1, limits // 2, limits - 1]
        return rng.permuted(fields, axis=0)

    def pack(self, fields):
        """A row of bytes for each texel."""
        bits = [fields[:, [channel]] >> numpy.arange(width) & 1
                for channel, width in enumerate(self.widths)]
        return numpy.packbits(numpy.hstack(bits).astype(numpy.uint8), axis=1, bitorder="little")

    def decode(self, fields):
        """Four channels for each texel, as a shader sees them."""
        values = numpy.tile(numpy.array([0, 0, 0, 1], "u4" if self.is_integer else "f4"),
                            (len(fields), 1))
        for channel, width in enumerate(self.widths):
            values[:, channel] = decode_channel(self.number, width, fields[:, channel])
        return values

    def stores(self, rng, count):
        """Values to store, and the fields that they must become.

        Vulkan leaves open how floats round and what becomes of an integer that does not fit, so
        only normalized values lie between the steps and beyond the range.
        """
        fields = self.random_fields(rng, count)
        channels, limits = len(self.widths), 1 << numpy.array(self.widths)
        if not self.number.endswith("NORM"):
            fields[numpy.isnan(self.decode(fields)[:, :channels])] = 0
            return self.decode(fields), fields
        values = rng.uniform(-1.2, 1.2, (count, 4)).astype("f4")
        low, steps = (0, limits - 1) if self.number == "UNORM" else (-1, limits // 2 - 1)
        return values, numpy.rint(values[:, :channels].clip(low, 1) * steps).astype(int) % limits


def decode_channel(number, width, field):
    top = 1 << width - 1
    value = (field ^ top) - top if number[0] == "S" else field
    if number == "FLOAT" and width < 16:  # a half without its sign and its lowest bits
        return decode_channel(number, 16, field << 15 - width)
    if number == "FLOAT":
        return field.astype(f"u{width // 8}").view(f"f{width // 8}")
    if number.endswith("NORM"):
        return numpy.maximum(value / (top - 1 if number == "SNORM" else 2 * top - 1), -1)
    return value


FORMATS = [Format(layout, number) for layout, numbers in LAYOUTS.items() for number in numbers]
#: Only vertex attributes have the scaled formats.
TEXEL_FORMATS = [each for each in FORMATS if not each.number.endswith("SCALED")]


@functools.cache
def buffer_codes(target):
    """Bits 25:19 of a typed buffer instruction that names the format; on gfx12, 61:55."""
    soffset, low_bit = ("null", 55) if target.generation >= 12 else ("0", 19)
    spelling = "BUF_FMT_{}_{}" if target.generation > 9 else "BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}"
    source = "".join(
        f"tbuffer_load_format_x v0, off, s[0:3], {soffset} format:[{spelling.format(*each)}]\n"
        for each in FORMATS)
    listing = llvm.run([*llvm.assembler(target), "-show-encoding"], source.encode()).decode()
    encodings = [int.from_bytes([int(byte, 16) for byte in text.split(",")], "little")
                 for text in re.findall(r"encoding: \[(.*)\]", listing)]
    return {each: bits >> low_bit & 127 for each, bits in zip(FORMATS, encodings, strict=True)}


def image_code(target, texel_format):
    code = buffer_codes(target)[texel_format]
    return code if target.generation > 9 else code & 15 | code >> 4 << 6


def buffer_dword(target, texel_format):
    """The last dword of a texel buffer's descriptor, as docs/descriptors.md gives it."""
    code = buffer_codes(target)[texel_format]
    if target.generation <= 9:
        code = code >> 4 | (code & 15) << 3
    swizzle = sum(select << 3 * place for place, select in enumerate(texel_format.swizzle))
    return swizzle | code << 12 | (target.generation == 10) << 24
