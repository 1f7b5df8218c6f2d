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

    @classmethod
    def unpack(cls, record):
        bits = int.from_bytes(record, "little")
        return cls(*(bits >> at & ones(128) for at in range(0, 512, 128)), bits >> 512 & ones(32))


def insert(register, value, width, at=0):
    return register & ~(ones(width) << at) | (value & ones(width)) << at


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
    """A field of a register that may hold any NaN for a NaN, or be within `error`."""
    type: Any
    error: Error = Error()
    at: int = 0
    register: str = "d"

    def accepts(self, got, wanted):
        mine, theirs = (getattr(state, self.register) for state in (got, wanted))
        fields = (bits >> self.at & ones(self.type.width) for bits in (mine, theirs))
        patched = insert(mine, theirs >> self.at, self.type.width, self.at)
        return (got._replace(**{self.register: patched})[2:5] == wanted[2:5]
                and self.type.matches(*fields, self.error))


def result_bytes(data):
    return numpy.frombuffer(data, numpy.uint8).reshape(-1, RECORD_BYTES)[:, RESULT]


class Check:
    """`wanted` has a State for each input, or None where the result is not specified."""

    def __init__(self, given, wanted, slack=None):
        self.inputs = given
        self.slack = slack
        self.specified = numpy.array([state is not None for state in wanted])
        self.data = b"".join(state.pack() if state else bytes(RECORD_BYTES) for state in wanted)
        assert len(wanted) == len(given.states) and self.specified.sum() >= len(wanted) // 8

    def first_difference(self, output):
        differs = (result_bytes(output) != result_bytes(self.data)).any(axis=1) & self.specified
        for index in numpy.flatnonzero(differs):
            got, wanted = (State.unpack(data[index * RECORD_BYTES:][:RECORD_BYTES])
                           for data in (output, self.data))
            if not (self.slack and self.slack.accepts(got, wanted)):
                return describe(index, self.inputs.states[index], got, wanted)
        return ""


def describe(index, given, got, wanted):
    wrong = [f"{name} is {getattr(got, name):#x}, not {getattr(wanted, name):#x}"
             for name in ("c", "d", "flag") if getattr(got, name) != getattr(wanted, name)]
    start = " ".join(f"{name}={value & ones(64):#x}" for name, value in given._asdict().items())
    return f"sample {index} ({start}): {'; '.join(wrong)}"
