"""Runs all of LLVM's AMDPAL shaders on a target."""

import functools

from . import elements, exports, interpolation, lds_dma, pixels, sampling, texels, vertices


@functools.cache
def run(target):
    probes = [probe for table in (interpolation, sampling, texels, elements)
              for probe in table.probes(target)]
    return [*vertices.run(target), *pixels.run(target, probes), *exports.run(target),
            *lds_dma.run(target)]
