"""Scalar loads of each width and addressing mode, after AMD's ISA manuals.

Each run reads a part of its own input record into c and d, which hold 256 bits.
"""

import functools
from typing import NamedTuple

from .datatypes import ones, signed
from .harness import Case
from .memory import descriptor
from .states import GROUP_SIZE, RECORD_BYTES, Check, inputs, insert

WHOLE, PART = GROUP_SIZE * RECORD_BYTES, 40 * RECORD_BYTES + 16


class Load(NamedTuple):
    name: str
    start: int = 4  #: the byte of the record
    skip: int = 0  #: the dwords of the result that are not kept

    @property
    def width(self):
        return int(self.name[1:])

    @property
    def kept(self):
        return min(max(self.width, 32), 256)


LOADS = [*(Load(f"b{width}") for width in (32, 64, 96, 128, 256, 512)), Load("b512", skip=8),
         Load("u8", 15), Load("i8", 17), Load("u16", 18), Load("i16", 14)]


@functools.cache
def check(load, size):
    given = inputs(a="u32")
    assert len(given.states) == GROUP_SIZE
    visible = given.data[:size].ljust(len(given.data), b"\0")
    wanted = []
    for index, state in enumerate(given.states):
        start = index * RECORD_BYTES + load.start + 4 * load.skip
        value = int.from_bytes(visible[start:start + load.width // 8], "little")
        value = signed(value, load.width) if load.name[0] == "i" else value
        both = insert(state.c | state.d << 128, value, load.kept)
        wanted.append(state._replace(c=both & ones(128), d=both >> 128))
    return Check(given, wanted)


def addressing(generation, start):
    """The mnemonic's prefix, the code before it, its address, and the bytes that it may read."""
    in_sgpr = f"s_add_u32 s36, s9, {start}"
    yield "s_load", "s_add_u32 s36, s4, s9\ns_addc_u32 s37, s5, 0", f"s[36:37], {start}", WHOLE
    yield "s_load", in_sgpr, "s[4:5], s36", WHOLE
    yield "s_buffer_load", descriptor(generation, 4, PART) + in_sgpr, "s[32:35], s36", PART
    moved = descriptor(generation, 4, WHOLE) + "s_add_u32 s32, s32, s9\ns_addc_u32 s33, s33, 0"
    yield "s_buffer_load", moved, f"s[32:35], {start}", WHOLE
    if generation > 8:
        yield "s_load", "", f"s[4:5], s9 offset:{start}", WHOLE
        yield ("s_buffer_load", descriptor(generation, 4, WHOLE), f"s[32:35], s9 offset:{start}",
               WHOLE)


def case(load, prefix, setup, address, size):
    moves = "".join(f"s_mov_b32 s{24 + n}, s{40 + load.skip + n}\n" for n in range(load.kept // 32))
    code = f"""s_cselect_b32 s38, 1, 0
               {setup}
               {prefix}_{load.name} s[40:{40 + (load.width - 1) // 32}], {address}
               s_waitcnt lgkmcnt(0)
               {moves}s_cmp_lg_u32 s38, 0"""
    return Case(f"{prefix}_{load.name}", code, functools.partial(check, load, size), scalar=True)


def cases(target):
    return [case(load, *mode) for load in LOADS
            for mode in addressing(target.generation, load.start)]
