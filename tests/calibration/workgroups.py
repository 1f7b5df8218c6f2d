"""What each kernel of kernels/workgroups.cl must leave in its zeroed output, on the host.

A reference takes the input dwords and the wave size. It returns the output's first dwords, which
are taken modulo 2**32.
"""

import itertools
import math
import operator
from functools import reduce

from .datatypes import signed

GROUP_SIZE = 128
GROUPS = 4


def each_chunk(values, size, reference):
    return [result for start in range(0, len(values), size)
            for result in reference(values[start:start + size])]


def prefix_sum(values, wave):
    return each_chunk(values, GROUP_SIZE, itertools.accumulate)


def reverse_bytes_in_lds(values, wave):
    return [int.from_bytes(value.to_bytes(4, "little"), "big")
            for value in each_chunk(values, GROUP_SIZE, reversed)]


def paired_lds_accesses(values, wave):
    def group(own):
        words = own + [~value for value in own]
        return [words[n + 1] + 3 * words[n + 4] + 5 * words[n // 2] + 7 * words[n // 2 + 64]
                for n in range(GROUP_SIZE)]
    return each_chunk(values, GROUP_SIZE, group)


def exchange_through_memory(values, wave):
    return each_chunk(values, GROUP_SIZE, reversed)


def histogram(values, wave):
    return [sum(value & 15 == key for value in values) for key in range(16)]


def reductions(values, wave):
    kept = [value for value in values if value % 3]
    return [sum(kept), max(kept), min(0, *(signed(value, 32) for value in kept)),
            reduce(operator.xor, kept), sum(kept), sum(kept) >> 32]


def claim_ranges(values, wave):
    total = sum(value & 1 for value in values)
    return [total, *range(1, total + 1)]


def multiply_by_compare_and_swap(values, wave):
    return [math.prod(value | 1 for value in values[slot::16]) - 1 for slot in range(16)]


def last_group_sums(values, wave):
    return [GROUPS, sum(values[:GROUPS]), *values[:GROUPS]]


def rank_in_ballot(values, wave):
    def subgroup(own):
        votes = [value & 3 == 2 for value in own]
        return [0 if value & 1 else sum(votes[:lane]) << 8 | sum(votes)
                for lane, value in enumerate(own)]
    return each_chunk(values, wave, subgroup)


def order_of_first_appearance(values, wave):
    def subgroup(keys):
        return [list(dict.fromkeys(keys)).index(key) + 1 for key in keys]
    return each_chunk([value & 7 for value in values], wave, subgroup)


def shuffles(values, wave):
    return each_chunk(values, wave, lambda own: [
        own[lane & 32 | value & 31] + 3 * own[lane ^ 5] + 5 * own[0]
        for lane, value in enumerate(own)])


def raw_buffers(values, wave):
    visible = values[:300] + [0] * 100
    data = b"".join(value.to_bytes(4, "little") for value in visible)
    return [visible[n & ~1] - visible[n | 1] + data[n + 5] + 1 for n in range(400)]


def spills(values, wave):
    order = [*reversed(range(40)), *range(40)]
    return [reduce(lambda h, i: h * 31 ^ values[(n + i) % 512], order, 0) for n in range(512)]


REFERENCES = [
    prefix_sum, reverse_bytes_in_lds, paired_lds_accesses, exchange_through_memory, histogram,
    reductions, claim_ranges, multiply_by_compare_and_swap, last_group_sums, rank_in_ballot,
    order_of_first_appearance, shuffles, raw_buffers, spills,
]
