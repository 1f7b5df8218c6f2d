"""Images on the host, and their bytes and descriptors in the simulator's linear layout."""

from dataclasses import replace
from typing import NamedTuple

import numpy

from sim.images import ImageType, Layout, image_descriptor

from . import formats


class Dimension(NamedTuple):
    name: str  #: in LLVM's intrinsics
    type: ImageType
    axes: int
    layout: Layout

    @property
    def is_arrayed(self):
        return self.layout.layers > 1

    def exists_on(self, target):
        """On gfx9, a 1D image is a 2D one of height 1."""
        return self.axes > 1 or target.generation != 9


# Unequal sizes, few of them powers of two, so that a mix-up of axes or levels shows.
LINE = Dimension("1d", ImageType.LINE, 1, Layout(0, 72, levels=4))
PLANE = Dimension("2d", ImageType.PLANE, 2, Layout(0, 20, 12, levels=4))
VOLUME = Dimension("3d", ImageType.VOLUME, 3, Layout(0, 12, 10, 8, levels=4))
LINES = Dimension("1darray", ImageType.LINES, 1, Layout(0, 24, layers=3, levels=4))
PLANES = Dimension("2darray", ImageType.PLANES, 2, Layout(0, 10, 16, layers=3, levels=4))
CUBES = Dimension("cube", ImageType.CUBE, 2, Layout(0, 8, 8, layers=12, levels=3))
MULTISAMPLED = Dimension("2dmsaa", ImageType.MULTISAMPLED, 2, Layout(0, 6, 5, samples=4))
MULTISAMPLED_PLANES = Dimension("2darraymsaa", ImageType.MULTISAMPLED_PLANES, 2,
                                Layout(0, 5, 6, layers=3, samples=2))


class Texture:
    """`levels` holds arrays by layer, z, y, x and sample. `fill(count)` gives a row for each."""

    def __init__(self, dimension, texel_format, fill):
        self.dimension = dimension
        self.format = texel_format
        self.layout = layout = replace(dimension.layout, texel_bytes=texel_format.size)
        shapes = [(layout.layers, *layout.extent(level)[::-1], layout.samples)
                  for level in range(layout.levels)]
        self.levels = [fill(numpy.prod(shape)).reshape(*shape, -1) for shape in shapes]

    def memory(self):
        data = numpy.zeros(self.layout.size, "u1")
        for level, layers in enumerate(self.levels):
            for layer, texels in enumerate(layers):
                rows = texels.reshape(texels.shape[0] * texels.shape[1], -1).view("u1")
                start, pitch = self.layout.offset(level, layer), self.layout.pitch(level)
                data[start:start + len(rows) * pitch].reshape(-1, pitch)[:, :rows.shape[1]] = rows
        return data.tobytes()

    def describe(self, target, address):
        return image_descriptor(target.generation, address, self.layout, self.dimension.type,
                                formats.image_code(target, self.format), self.format.swizzle)
