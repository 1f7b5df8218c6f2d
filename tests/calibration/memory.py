"""Loads, stores and atomics in each address space and addressing mode, after AMD's ISA manuals.

Each lane has a cell of 16 bytes. A case fills it from c, runs the instruction, and reads it back
into c. Filling and reading always use the space's plainest addressing, so that the mode under test
has to agree with another.
"""

import functools
import operator
import random
from typing import NamedTuple

from .datatypes import TYPES, Mode, ones, signed
from .harness import Case
from .states import RECORD_BYTES, Inputs, each, inputs, insert
from .vector import FIRST_VGPR

#: The last dword of a raw buffer's descriptor, as docs/abi.md gives it.
BUFFER_FORMAT = {8: 0x00027fac, 9: 0x00027fac, 10: 0x31016fac, 11: 0x30016fac, 12: 0x30016fac}

LOADS = {"u8": 8, "i8": 8, "u16": 16, "i16": 16, "b32": 32, "b64": 64, "b96": 96, "b128": 128}
STORES = {"b8": 8, "b16": 16, "b32": 32, "b64": 64, "b96": 96, "b128": 128}
#: Name, the letter of its type, and the new value from the old value and the data.
ATOMICS = [
    ("add", "u", operator.add), ("sub", "u", operator.sub),
    ("min", "u", min), ("min", "i", min), ("max", "u", max), ("max", "i", max),
    ("and", "b", operator.and_), ("or", "b", operator.or_), ("xor", "b", operator.xor),
    ("inc", "u", lambda old, data: 0 if old >= data else old + 1),
    ("dec", "u", lambda old, data: data if old == 0 or old > data else old - 1),
    ("swap", "b", lambda old, data: data),
]
FLOAT_ATOMICS = {"add": operator.add, "min": min, "max": max}


class Space(NamedTuple):
    """`load` and `store` are operand lists, in which $ is the value and @ the place in the cell."""
    prefix: str
    setup: str
    load: str
    store: str
    plain: "Space" = None


def descriptor(generation, address, size):
    return f"""s_mov_b32 s32, s{address}
               s_and_b32 s33, s{address + 1}, 0xffff
               s_mov_b32 s34, {size}
               s_mov_b32 s35, {BUFFER_FORMAT[generation]}
            """


GLOBAL = Space("global", "", "$, v1, s[6:7] offset:@", "v1, $, s[6:7] offset:@")
GLOBAL_64 = Space("global", """v_mov_b32 v21, s7
                               v_add_nc_u32 v20, 2000, v1
                               v_add_co_u32 v20, {spare_mask}, s6, v20
                               {settle}
                               v_add_co_ci_u32 v21, {spare_mask}, 0, v21, {spare_mask}""",
                  "$, v[20:21], off offset:@-2000", "v[20:21], $, off offset:@-2000", GLOBAL)
GLOBAL_NEGATIVE = Space("global", "v_add_nc_u32 v20, 2000, v1", "$, v20, s[6:7] offset:@-2000",
                        "v20, $, s[6:7] offset:@-2000", GLOBAL)
LDS = Space("ds", "v_lshlrev_b32 v20, 4, v0", "$, v20 offset:@+1024", "v20, $ offset:@+1024")
LDS_NO_OFFSET = LDS._replace(setup=LDS.setup + "\nv_or_b32 v21, 1024, v20",
                             load="$, v21 offset:@", store="v21, $ offset:@", plain=LDS)
SCRATCH = Space("scratch", "v_mov_b32 v20, 12\ns_mov_b32 s32, 8",
                "$, off, off offset:@+32", "off, $, off offset:@+32")
SCRATCH_MODES = [
    SCRATCH,
    *(SCRATCH._replace(load=f"$, {vector}, {scalar} offset:@+{rest}",
                       store=f"{vector}, $, {scalar} offset:@+{rest}", plain=SCRATCH)
      for vector, scalar, rest in (("v20", "off", 20), ("off", "s32", 24), ("v20", "s32", 12)))]


def buffer_space(generation, size=-1):
    operands = "$, v1, s[32:35], 0 offen offset:@"
    return Space("buffer", descriptor(generation, 6, size), operands, operands, GLOBAL)


def buffer_with_scalar_offset(generation):
    operands = "$, v20, s[32:35], s9 offen offset:@"
    setup = descriptor(generation, 6, -1) + "v_subrev_co_u32 v20, {spare_mask}, s9, v1"
    return Space("buffer", setup, operands, operands, GLOBAL)


def vgprs(register, width, skip=0):
    first = FIRST_VGPR[register] + skip // 32
    return f"v[{first}:{first + (width - 1) // 32}]"


def operands(pattern, value, at=0):
    return pattern.replace("$", value).replace("@", str(at // 8))


def memory_case(space, instruction, reference, given):
    """Inactive lanes fill and read their cells too, to show that nothing else touches them."""
    plain = space.plain or space
    code = f"""s_mov_{{mask}} {{saved_mask}}, {{exec}}
               s_mov_{{mask}} {{exec}}, -1
               {space.setup}
               {plain.prefix}_store_b128 {operands(plain.store, "v[12:15]")}
               {{drain}}
               s_mov_{{mask}} {{exec}}, {{saved_mask}}
               {instruction}
               {{drain}}
               s_mov_{{mask}} {{exec}}, -1
               {plain.prefix}_load_b128 {operands(plain.load, "v[12:15]")}
               {{drain}}"""
    return Case(instruction.split()[0], code, each(given, reference))


def place(width):
    """A bit position in the cell: aligned, and not the start if there is room."""
    return width if width <= 64 else 0


@functools.cache
def load(space, name, width):
    def reference(state):
        value = state.c >> place(width) & ones(width)
        value = signed(value, width) if name[0] == "i" else value
        return state._replace(d=insert(state.d, value, max(width, 32)))

    text = operands(space.load, vgprs("d", width), place(width))
    return memory_case(space, f"{space.prefix}_load_{name} {text}", reference, inputs(a="u32"))


@functools.cache
def store(space, name, width):
    text = operands(space.store, vgprs("a", width), place(width))
    return memory_case(
        space, f"{space.prefix}_store_{name} {text}",
        lambda state: state._replace(c=insert(state.c, state.a, width, place(width))),
        inputs(a="u32"))


def atomic_instruction(space, name, suffix, width, returns):
    """Buffer atomics return the old value in their data register, so their data is in d."""
    data_width = width * 2 if name == "cmpswap" else width
    if space.prefix == "buffer":
        text = operands(space.store, vgprs("d", data_width))
    elif space.prefix == "ds" and name == "cmpswap":
        text = operands(space.store, f"{vgprs('a', width)}, {vgprs('a', width, skip=width)}")
    else:
        text = operands(space.store, vgprs("a", data_width))
    result = f"{vgprs('d', width)}, " * (returns and space.prefix != "buffer")
    if space.prefix != "ds":
        return f"{space.prefix}_atomic_{name}_{suffix} {result}{text} {'glc' * returns}"
    name = {"swap": "storexchg", "cmpswap": "cmpstore"}.get(name, name)
    return f"ds_{name}{'_rtn' * returns}_{suffix} {result}{text}"


@functools.cache
def atomic(space, name, letter, combine, width, returns):
    register = "d" if space.prefix == "buffer" else "a"
    kind = f"{letter.replace('b', 'u')}{width}"

    def reference(state):
        new = combine(*(TYPES[kind].decode(bits, Mode())
                        for bits in (state.c, getattr(state, register))))
        return state._replace(c=insert(state.c, new, width),
                              d=insert(state.d, state.c, width * returns))

    return memory_case(space, atomic_instruction(space, name, f"{letter}{width}", width, returns),
                       reference, inputs(**{register: kind, "c": kind}))


@functools.cache
def float_atomic(space, name, combine, returns):
    """Of normal numbers only: the rules for NaNs, zeros and denormals vary with the memory."""
    register = "d" if space.prefix == "buffer" else "a"
    kind, rng = TYPES["f32"], random.Random(name)

    def with_numbers(state):
        return state._replace(**{
            place: insert(getattr(state, place), kind.bits(rng.uniform(-9, 9)), 32)
            for place in (register, "c")})

    def reference(state):
        new = combine(*(kind.decode(bits, Mode()) for bits in (state.c, getattr(state, register))))
        return state._replace(c=insert(state.c, kind.encode(new, Mode()), 32),
                              d=insert(state.d, state.c, 32 * returns))

    return memory_case(space, atomic_instruction(space, name, "f32", 32, returns), reference,
                       Inputs([*map(with_numbers, inputs(a="u32").states)]))


@functools.cache
def compare_and_swap(space, width, returns, generation):
    """The new value comes first, then the one to compare, except in LDS before gfx11."""
    register = "d" if space.prefix == "buffer" else "a"
    new_at, compare_at = (width, 0) if space.prefix == "ds" and generation < 11 else (0, width)

    def nearly_equal(lane, state):
        compared = state.c ^ (lane & 1) << lane % width
        return state._replace(
            **{register: insert(getattr(state, register), compared, width, compare_at)})

    def reference(state):
        data = getattr(state, register)
        is_equal = not (data >> compare_at ^ state.c) & ones(width)
        return state._replace(c=insert(state.c, data >> new_at, width * is_equal),
                              d=insert(state.d, state.c, width * returns))

    given = Inputs([nearly_equal(*pair) for pair in enumerate(inputs(a="u32").states)])
    return memory_case(space, atomic_instruction(space, "cmpswap", f"b{width}", width, returns),
                       reference, given)


def two_address_cases(width):
    """The offsets count elements. The second is the lower here, so that swapping them shows."""
    last = 128 // width - 1
    space = LDS_NO_OFFSET

    def loaded(state):
        return state._replace(
            d=insert(state.d, insert(state.c >> last * width, state.c, width, width), 2 * width))

    def stored(state):
        second_only = insert(state.c, state.b, width)
        return state._replace(c=insert(second_only, state.a, width, last * width))

    base = f"v_sub_co_u32 v22, {{spare_mask}}, v21, {5 * width // 8}"
    space = space._replace(setup=f"{space.setup}\n{base}")
    offsets = f"offset0:{5 + last} offset1:5"
    yield memory_case(space, f"ds_load_2addr_b{width} {vgprs('d', 2 * width)}, v22 {offsets}",
                      loaded, inputs(a="u32"))
    yield memory_case(
        space, f"ds_store_2addr_b{width} v22, {vgprs('a', width)}, {vgprs('b', width)} {offsets}",
        stored, inputs(a="u32"))


def strided_cases(width):
    """The offsets count 64 elements. The second element is in the cell, and the first beyond all
    the cells, where a plain access reaches it."""
    stride = 64 * width // 8
    space = LDS._replace(setup=f"""{LDS.setup}
                                   v_mov_b32 v22, {stride}
                                   v_add_co_u32 v22, {{spare_mask}}, v22, v20""")
    offsets = f"offset0:{3072 // stride - 1} offset1:{1024 // stride - 1}"
    load = f"ds_load_2addr_stride64_b{width} {vgprs('d', 2 * width)}, v22 {offsets}"
    store = (f"ds_store_2addr_stride64_b{width} v22, {vgprs('a', width)}, {vgprs('b', width)} "
             + offsets)
    yield memory_case(
        space, f"ds_store_b{width} v20, {vgprs('a', width)} offset:3072\n{load}",
        lambda state: state._replace(
            d=insert(state.d, insert(state.a, state.c, width, width), 2 * width)), inputs(a="u32"))
    yield memory_case(
        space, f"{store}\nds_load_b{width} {vgprs('d', width)}, v20 offset:3072",
        lambda state: state._replace(c=insert(state.c, state.b, width),
                                     d=insert(state.d, state.a, width)), inputs(a="u32"))


def out_of_range_cases(generation):
    """A raw buffer is checked dword by dword: beyond its end, loads give 0 and stores vanish."""
    size = 40 * RECORD_BYTES + 8
    space = buffer_space(generation, size)
    states = inputs(a="u32").states
    inside = {state: min(max(size - lane * RECORD_BYTES, 0), 16) * 8
              for lane, state in enumerate(states)}
    accesses = {
        f"buffer_load_b128 {operands(space.load, 'v[16:19]')}":
            lambda state: state._replace(d=state.c & ones(inside[state])),
        f"buffer_store_b128 {operands(space.store, 'v[4:7]')}":
            lambda state: state._replace(c=insert(state.c, state.a, inside[state])),
        f"buffer_atomic_swap_b32 {operands(space.store, 'v16')} glc":
            lambda state: state._replace(c=insert(state.c, state.d, min(inside[state], 32)),
                                         d=insert(state.d, state.c & ones(inside[state]), 32)),
    }
    return [memory_case(space, *access, inputs(a="u32")) for access in accesses.items()]


def cases(target):
    generation = target.generation
    shared = [GLOBAL, *[GLOBAL_64] * (generation > 8), buffer_space(generation),
              buffer_with_scalar_offset(generation), LDS, LDS_NO_OFFSET]
    for space in shared + [GLOBAL_NEGATIVE] * (generation > 8) + SCRATCH_MODES * (generation >= 11):
        yield from (load(space, *row) for row in LOADS.items())
        yield from (store(space, *row) for row in STORES.items())
    for space in shared:
        for width, returns in ((32, False), (32, True), (64, False), (64, True)):
            yield from (atomic(space, *row, width, returns) for row in ATOMICS
                        if returns or (space.prefix, row[0]) != ("ds", "swap"))
            yield compare_and_swap(space, width, returns, generation)
        yield from (float_atomic(space, *row, returns) for row in FLOAT_ATOMICS.items()
                    for returns in (False, True))
    for width in (32, 64):
        yield from two_address_cases(width)
        yield from strided_cases(width)
    yield from out_of_range_cases(generation)
