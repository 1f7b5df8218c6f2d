"""Runs all the tables of assembly cases on a target."""

import functools
import itertools

from . import (clocks, constant_tables, control, cross_lane, dual, harness, lds_dma, memory, mixed,
               scalar, scalar_float, scalar_memory, vector, vector_float, vector_integer)

TABLES = [scalar, scalar_float, scalar_memory, memory, cross_lane, control, clocks, lds_dma,
          mixed, dual, constant_tables]


def vector_ops(target):
    changed = vector_float.GFX8_OPS * (target.generation == 8)
    return {op.name: op for op in vector_integer.OPS + vector_float.OPS + changed}.values()


@functools.cache
def run(target):
    """Each case that the target can encode, with its outcome."""
    return harness.run(target, itertools.chain(
        vector.cases(vector_ops(target), target), *(table.cases(target) for table in TABLES)))
