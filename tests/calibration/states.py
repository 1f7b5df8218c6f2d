"""What an instruction under test starts from and must leave, for one lane or one scalar run."""

import functools
import itertools
import random
from typing import Any, NamedTuple

import numpy

from .datatypes import TYPES, Error, ones

GROUP_SIZE = 64
RECORD_BYTES = 80
RESULT = slice(32, 68)  #: the bytes of c, d and flag in a record
RESULT_BYTES = RESULT.stop - RESULT.start


class State(NamedTuple):
    """Four 128-bit registers, and `flag`: the lane's bit of VCC, or SCC for scalar code."""
    a: int
    b: int
    c: int
    d: int
    flag: int
    active: int = 1

    def pack(self):
        a, b, c, d, flag, active = self
        return (a | b << 128 | c << 256 | d << 384 | flag << 512 | active << 544).to_bytes(
            RECORD_BYTES, "little")

    def pack_result(self):
        return (self.c | self.d << 128 | self.flag << 256).to_bytes(RESULT_BYTES, "little")

    @classmethod
    def unpack_result(cls, result):
        bits = int.from_bytes(result, "little")
        return cls(0, 0, bits & ones(128), bits >> 128 & ones(128), bits >> 256)


def insert(register, value, width, at=0):
    mask = (1 << width) - 1
    return register & ~(mask << at) | (value & mask) << at


class Inputs:
    def __init__(self, states):
        self.states = states
        self.data = b"".join(map(State.pack, states))


def operand_rows(rng, types, exhaustive):
    """Edge values, random ones, and operands that are equal or differ only in sign."""
    rows = []
    if exhaustive and len(types) <= 2:
        rows = list(itertools.product(*(kind.edges for kind in types)))
    count = len(rows) + (2 * GROUP_SIZE if rows else 6 * GROUP_SIZE if exhaustive else GROUP_SIZE)
    while len(rows) < count or len(rows) % GROUP_SIZE:
        row = [rng.choice(kind.edges) if rng.random() < 0.3 else kind.random(rng) for kind in types]
        if len(types) > 1 and types[0] is types[1] and rng.random() < 0.1:
            row[1] = row[0] ^ rng.getrandbits(1) << types[0].width - 1
        rows.append(row)
    return rows


@functools.cache
def inputs(*, a=None, b=None, c=None, d=None, exhaustive=False, all_active=False):
    """Values of the named types in the low bits of the registers, and noise everywhere else."""
    types = {index: TYPES[name] for index, name in enumerate((a, b, c, d)) if name}
    rng = random.Random(f"{a} {b} {c} {d}")
    states = []
    for row in operand_rows(rng, list(types.values()), exhaustive):
        registers = [rng.getrandbits(128) for _ in range(4)]
        for (index, kind), bits in zip(types.items(), row):
            registers[index] = insert(registers[index], bits, kind.width)
        active = exhaustive or all_active or rng.random() < 0.85
        states.append(State(*registers, rng.getrandbits(1), int(active)))
    return Inputs(states)


class Slack(NamedTuple):
    """A field of d that may hold any NaN for a NaN, or be within `error`."""
    type: Any
    error: Error = Error()
    at: int = 0

    def accepts(self, got, wanted):
        mask = ones(self.type.width)
        return ((got.c, got.flag) == (wanted.c, wanted.flag)
                and not (got.d ^ wanted.d) & ~(mask << self.at)
                and self.type.matches(got.d >> self.at & mask, wanted.d >> self.at & mask,
                                      self.error))


def rows(data, row_bytes):
    return numpy.frombuffer(data, numpy.uint8).reshape(-1, row_bytes)


class Check:
    """`wanted` has a State for each input, or None where the result is not specified."""

    def __init__(self, given, wanted, slack=None):
        self.inputs = given
        self.slack = slack
        self.specified = [state is not None for state in wanted]
        self.wanted = b"".join([state.pack_result() if state else bytes(RESULT_BYTES)
                                for state in wanted])
        #: Results that are known to pass. Most targets give the same, NaNs and all.
        self.accepted = {self.wanted}
        assert len(wanted) == len(given.states) and sum(self.specified) >= len(wanted) // 8

    def first_difference(self, output):
        results = rows(output, RECORD_BYTES)[:, RESULT].tobytes()
        if results in self.accepted:
            return ""
        mine, theirs = rows(results, RESULT_BYTES), rows(self.wanted, RESULT_BYTES)
        for index in numpy.flatnonzero((mine != theirs).any(axis=1) & self.specified):
            got, wanted = (State.unpack_result(side[index].tobytes()) for side in (mine, theirs))
            if not (self.slack and self.slack.accepts(got, wanted)):
                return describe(index, self.inputs.states[index], got, wanted)
        self.accepted.add(results)
        return ""


def describe(index, given, got, wanted):
    wrong = [f"{name} is {getattr(got, name):#x}, not {getattr(wanted, name):#x}"
             for name in ("c", "d", "flag") if getattr(got, name) != getattr(wanted, name)]
    start = " ".join(f"{name}={value & ones(64):#x}" for name, value in given._asdict().items())
    return f"sample {index} ({start}): {'; '.join(wrong)}"


def each(given, reference):
    """A case's `check`, from what an active lane makes of its own state."""
    return functools.cache(lambda: Check(
        given, [reference(state) if state.active else state for state in given.states]))
