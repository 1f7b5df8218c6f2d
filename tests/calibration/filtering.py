"""Texel filtering on the host, after the Vulkan specification's chapter on image operations."""

import itertools
import math
import operator
from typing import NamedTuple

import numpy

from sim.images import LINEAR, NEAREST, sampler_descriptor


def mirror(n):
    return n if n >= 0 else -(1 + n)


#: The wrapping operations, by the hardware's number for the address mode.
WRAPS = {
    0: lambda i, size: i % size,
    1: lambda i, size: size - 1 - mirror(i % (2 * size) - size),
    2: lambda i, size: min(max(i, 0), size - 1),
    3: lambda i, size: min(mirror(i), size - 1),
    6: lambda i, size: min(max(i, -1), size),
}
BORDERS = [(0, 0, 0, 0), (0, 0, 0, 1), (1, 1, 1, 1)]
#: By VkCompareOp. The reference is on the left.
COMPARISONS = {1: operator.lt, 2: operator.eq, 3: operator.le, 4: operator.gt, 5: operator.ne,
               6: operator.ge}


class Sampler(NamedTuple):
    magnify: int = LINEAR
    minify: int = LINEAR
    mip: int = LINEAR
    address_modes: tuple = (0, 0, 0)
    compare: int = 1
    border: int = 0
    min_lod: float = 0.0
    max_lod: float = 15.0
    bias: float = 0.0

    def descriptor(self, target):
        return sampler_descriptor(**self._asdict(), generation=target.generation)


class Lookup(NamedTuple):
    point: tuple  #: normalized, an element for each axis
    layer: int = 0
    offset: tuple = (0, 0, 0)
    reference: float = None  #: for a depth comparison


def texel(texture, sampler, lookup, level, indices):
    extent = texture.layout.extent(level)
    place = [WRAPS[mode](index, size)
             for mode, index, size in zip(sampler.address_modes, indices, extent)]
    if all(0 <= index < size for index, size in zip(place, extent)):
        x, y, z = (*place, 0, 0)[:3]
        layer = min(max(lookup.layer, 0), texture.layout.layers - 1)
        value = texture.levels[level][layer, z, y, x, 0]
    else:
        value = numpy.array(BORDERS[sampler.border], float)
    if lookup.reference is None:
        return value
    return numpy.array([float(COMPARISONS[sampler.compare](lookup.reference, value[0]))])


def taps(texture, lookup, level, texel_filter):
    """For each axis, the indices that are read and their weights."""
    for s, size, offset in zip(lookup.point, texture.layout.extent(level), lookup.offset):
        u = s * size + offset
        first, fraction = math.floor(u - 0.5), (u - 0.5) % 1
        yield ([(math.floor(u), 1)] if texel_filter == NEAREST
               else [(first, 1 - fraction), (first + 1, fraction)])


def filter_level(texture, sampler, lookup, level, texel_filter):
    corners = (zip(*corner) for corner in itertools.product(
        *taps(texture, lookup, level, texel_filter)))
    return sum(math.prod(weights) * texel(texture, sampler, lookup, level, indices)
               for indices, weights in corners)


def base_lod(texture, gradients):
    """`gradients` has the derivatives of the point along x, then those along y."""
    extent = texture.layout.extent(0)
    return math.log2(max(math.hypot(*map(operator.mul, each, extent)) for each in gradients))


def clamp_lod(sampler, lod, least=0.0):
    return min(max(lod, sampler.min_lod, least), sampler.max_lod)


def sample(texture, sampler, lookup, lod):
    """`lod` has been biased and clamped."""
    texel_filter = sampler.magnify if lod <= 0 else sampler.minify
    level = min(lod, texture.layout.levels - 1)
    if sampler.mip == NEAREST:
        level = math.ceil(level + 0.5) - 1
    finer, coarser = (filter_level(texture, sampler, lookup, rounding(level), texel_filter)
                      for rounding in (math.floor, math.ceil))
    return finer + level % 1 * (coarser - finer)


def gather(texture, sampler, lookup, channel):
    ((i0, _), (i1, _)), ((j0, _), (j1, _)) = taps(texture, lookup, 0, LINEAR)
    return [texel(texture, sampler, lookup, 0, indices)[channel]
            for indices in ((i0, j1), (i1, j1), (i1, j0), (i0, j0))]


def cube_face(x, y, z):
    """The face, and the point on it."""
    faces = [(x, -z, -y), (-x, z, -y), (y, x, z), (-y, x, -z), (z, x, -y), (-z, -x, -y)]
    face = max(range(6), key=lambda number: faces[number][0])
    major, s, t = faces[face]
    return face, (s / major / 2 + 0.5, t / major / 2 + 0.5)
