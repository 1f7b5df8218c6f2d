"""The linear layout of images, and descriptors for them. See docs/simulator.md."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

PITCH_ALIGNMENT = 256
GFX8_LINEAR_TILING = 8
IDENTITY = (4, 5, 6, 7)
NEAREST, LINEAR = 0, 1


class ImageType(IntEnum):
    LINE = 8
    PLANE = 9
    VOLUME = 10
    CUBE = 11
    LINES = 12
    PLANES = 13
    MULTISAMPLED = 14
    MULTISAMPLED_PLANES = 15


@dataclass(frozen=True)
class Layout:
    texel_bytes: int
    width: int
    height: int = 1
    depth: int = 1
    layers: int = 1  #: a cube's count faces
    levels: int = 1
    samples: int = 1

    def extent(self, level: int) -> tuple[int, ...]:
        return tuple(max(size >> level, 1) for size in (self.width, self.height, self.depth))

    def pitch(self, level: int) -> int:
        row = self.extent(level)[0] * self.samples * self.texel_bytes
        return -(-row // PITCH_ALIGNMENT) * PITCH_ALIGNMENT

    def offset(self, level: int, layer: int = 0) -> int:
        sizes = [self.pitch(n) * self.extent(n)[1] * self.extent(n)[2] for n in range(self.levels)]
        return layer * sum(sizes) + sum(sizes[:level])

    @property
    def size(self) -> int:
        return self.offset(0, self.layers)


def image_descriptor(generation: int, address: int, layout: Layout, kind: ImageType,
                     format_code: int, swizzle: Sequence[int] = IDENTITY, *, first_level: int = 0,
                     first_layer: int = 0) -> bytes:
    """A view up to the last level and layer. `generation` is 8 to 12.

    Up to gfx9, `format_code` is the data format | the number format << 6.
    """
    if generation == 9:
        kind = {ImageType.LINE: ImageType.PLANE, ImageType.LINES: ImageType.PLANES}.get(kind, kind)
    last_level = max(layout.levels, layout.samples.bit_length()) - 1
    width = layout.width - 1
    words = [address >> 8 & 0xffffffff, address >> 40, (layout.height - 1) << 14,
             sum(select << 3 * place for place, select in enumerate(swizzle)) | kind << 28,
             max(layout.depth, layout.layers) - 1, 0, 0, 0]
    if generation == 12:
        words[1] |= last_level << 12 | format_code << 17 | first_level << 25
        words[3] |= last_level << 15
    else:
        words[1] |= format_code << 20
        words[3] |= first_level << 12 | last_level << 16
    if generation <= 9:
        words[2] |= width
        words[4] |= (layout.pitch(0) // (layout.texel_bytes * layout.samples) - 1) << 13
        words[5] = first_layer | (last_level << 28 if generation == 9 else layout.layers - 1 << 13)
    else:
        words[1] |= (width & 3) << 30 | (last_level << 16 if generation == 11 else 0)
        words[2] |= width >> 2 | (generation == 10) << 31
        words[4] |= first_layer << 16
        words[5] = last_level << 4 if generation == 10 else 0
    if generation == 8:
        words[3] |= GFX8_LINEAR_TILING << 20 | (layout.levels > 1) << 25
        words[7] = last_level
        if kind == ImageType.CUBE:  # its depth counts cubes
            words[4] -= layout.layers - layout.layers // 6
    return struct.pack("<8I", *words)


def sampler_descriptor(*, magnify: int = NEAREST, minify: int = NEAREST, mip: int = NEAREST,
                       address_modes: Sequence[int] = (0, 0, 0), compare: int = 0, border: int = 0,
                       reduction: int = 0, unnormalized: bool = False, min_lod: float = 0,
                       max_lod: float = 15, bias: float = 0, generation: int = 11) -> bytes:
    """The numbers are those of docs/descriptors.md."""
    return struct.pack(
        "<4I",
        sum(mode << 3 * axis for axis, mode in enumerate(address_modes))
        | compare << 12 | unnormalized << 15 | reduction << 29,
        int(min(min_lod, 15) * 256) | int(min(max_lod, 15) * 256) << (12 + (generation == 12)),
        int(bias * 256) & 0x3fff | magnify << 20 | minify << 22 | (mip + 1) << 26,
        border << 30)
