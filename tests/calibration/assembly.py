"""Runs all the tables of assembly cases on a target."""

import functools
import itertools

from . import (clocks, control, cross_lane, harness, lds_dma, memory, scalar, vector, vector_float,
               vector_integer)

VECTOR_OPS = vector_integer.OPS + vector_float.OPS


@functools.cache
def run(target):
    """Each case that the target can encode, with its outcome."""
    return harness.run(target, itertools.chain(
        vector.cases(VECTOR_OPS, target),
        *(table.cases(target) for table in (scalar, memory, cross_lane, control, clocks, lds_dma))))
