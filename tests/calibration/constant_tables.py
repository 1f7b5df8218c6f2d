"""Loads from a table in the code, whose address comes from s_getpc_b64."""

import random

from .datatypes import ones, signed
from .harness import Case
from .memory import descriptor
from .states import each, inputs, insert

DWORDS = 16
TABLE = random.Random(0).getrandbits(32 * DWORDS)
#: Leaves the table's address in s[36:37].
ADDRESS = f"""s_getpc_b64 s[36:37]
    s_branch {DWORDS}
    .long {", ".join(hex(TABLE >> 32 * n & ones(32)) for n in range(DWORDS))}
    s_sext_i32_i16 s37, s37
    s_add_u32 s36, s36, 4
    s_addc_u32 s37, s37, 0"""
#: A name, its width, and the bits of a that give the offset in bytes.
LOADS = [("u8", 8, 63), ("i8", 8, 63), ("u16", 16, 62), ("i16", 16, 62), ("b32", 32, 60),
         ("b128", 128, 48)]


def loaded(name, width, offset_bits):
    def reference(state):
        value = TABLE >> 8 * (state.a & offset_bits) & ones(width)
        return state._replace(
            d=insert(state.d, signed(value, width) if name[0] == "i" else value, max(width, 32)))
    return reference


def vector_cases(generation, name, width, offset_bits):
    result = f"v[16:{16 + (width - 1) // 32}]"
    loads = {"global": f"global_load_{name} {result}, v20, s[36:37]",
             "buffer": descriptor(generation, 36, 4 * DWORDS)
             + f"buffer_load_{name} {result}, v20, s[32:35], 0 offen"}
    for space, load in loads.items():
        yield Case(f"{space}_load_{name} of a table",
                   f"{ADDRESS}\nv_and_b32 v20, {offset_bits}, v4\n{load}\n{{drain}}",
                   each(inputs(a="u32"), loaded(name, width, offset_bits)))


def scalar_cases(generation, name, width, offset_bits):
    result = f"s[28:{28 + (width - 1) // 32}]"
    loads = {"s_load": f"s_load_{name} {result}, s[36:37], s39",
             "s_buffer_load": descriptor(generation, 36, 4 * DWORDS)
             + f"s_buffer_load_{name} {result}, s[32:35], s39"}
    for prefix, load in loads.items():
        code = f"""s_cselect_b32 s38, 1, 0
                   {ADDRESS}
                   s_and_b32 s39, s16, {offset_bits}
                   {load}
                   s_waitcnt lgkmcnt(0)
                   s_cmp_lg_u32 s38, 0"""
        yield Case(f"{prefix}_{name} of a table", code,
                   each(inputs(a="u32", all_active=True), loaded(name, width, offset_bits)),
                   scalar=True)


def cases(target):
    return [case for load in LOADS for unit in (vector_cases, scalar_cases)
            for case in unit(target.generation, *load)]
