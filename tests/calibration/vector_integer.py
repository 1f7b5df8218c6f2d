"""The vector unit's integer instructions, after the pseudocode in AMD's ISA manuals."""

import operator

from .bitwise import (RELATIONS, extract, fields, leading_sign_bits, leading_zeros, reverse,
                      trailing_zeros)
from .datatypes import TYPES, ones, signed
from .vector import Op

U1, U2, U3 = "u32 = u32", "u32 = u32 u32", "u32 = u32 u32 u32"
I2, I3 = "i32 = i32 i32", "i32 = i32 i32 i32"
SHORT2, SIGNED_SHORT2 = "u16 = u16 u16", "i16 = i16 i16"
CARRY, CARRY_IN = "u32 flag = u32 u32", "u32 flag = u32 u32 flag"


def same(kind, count):
    return f"{kind} = " + " ".join([kind] * count)


def halves(reference):
    return lambda *pairs: tuple(map(reference, *pairs))


def median(*values):
    return sorted(values)[1]


def with_carry(exact):
    return exact, not 0 <= exact <= ones(32)


def with_bit_64(exact):
    return exact, exact >> 64 & 1


def u24(value):
    return value & ones(24)


def i24(value):
    return signed(value, 24)


def permute(high, low, selectors):
    data = fields(low, 8) + fields(high, 8)
    choices = data + [0xff * (data[n] >> 7) for n in (1, 3, 5, 7)] + [0, 0xff]
    return int.from_bytes(bytes(choices[min(n, 13)] for n in fields(selectors, 8)), "little")


def dot(width):
    return lambda a, b, c: c + sum(map(operator.mul, fields(a, width), fields(b, width)))


def absolute_differences(width):
    return lambda a, b, c: c + sum(abs(x - y) for x, y in zip(fields(a, width), fields(b, width)))


BITS = [
    Op("v_mov_b32", U1, lambda a: a, every_constant=True),
    Op("v_cndmask_b32", "u32 = b32 b32 flag", lambda a, b, flag: b if flag else a),
    Op("v_not_b32", U1, operator.invert),
    Op("v_and_b32", U2, operator.and_),
    Op("v_or_b32", U2, operator.or_),
    Op("v_xor_b32", U2, operator.xor),
    Op("v_xnor_b32", U2, lambda a, b: ~(a ^ b)),
    Op("v_and_b16", SHORT2, operator.and_),
    Op("v_or_b16", SHORT2, operator.or_),
    Op("v_xor_b16", SHORT2, operator.xor),
    Op("v_or3_b32", U3, lambda a, b, c: a | b | c),
    Op("v_xor3_b32", U3, lambda a, b, c: a ^ b ^ c),
    Op("v_and_or_b32", U3, lambda a, b, c: a & b | c),
    Op("v_bfrev_b32", U1, lambda a: reverse(a, 32)),
    Op("v_ctz_i32_b32", U1, trailing_zeros),
    Op("v_clz_i32_u32", U1, lambda a: leading_zeros(a, 32)),
    Op("v_cls_i32", "i32 = i32", lambda a: leading_sign_bits(a, 32)),
    Op("v_bcnt_u32_b32", U2, lambda a, b: a.bit_count() + b),
    Op("v_bfe_u32", U3, lambda a, b, c: extract(a, b & 31, c & 31, False)),
    Op("v_bfe_i32", I3, lambda a, b, c: extract(a, b & 31, c & 31, True)),
    Op("v_bfi_b32", U3, lambda a, b, c: a & b | ~a & c),
    Op("v_bfm_b32", U2, lambda a, b: ones(a & 31) << (b & 31)),
    Op("v_alignbit_b32", U3, lambda a, b, c: (a << 32 | b) >> (c & 31)),
    Op("v_alignbyte_b32", U3, lambda a, b, c: (a << 32 | b) >> 8 * (c & 3)),
    Op("v_perm_b32", U3, permute),
    Op("v_cvt_i32_i16", "i32 = i16", lambda a: a),
    Op("v_cvt_u32_u16", "u32 = u16", lambda a: a),
    Op("v_cvt_pk_u16_u32", "2u16 = u32 u32", lambda *pair: TYPES["2u16"].clamp(pair)),
    Op("v_cvt_pk_i16_i32", "2i16 = i32 i32", lambda *pair: TYPES["2i16"].clamp(pair)),
]

SHIFTS = [
    Op("v_lshlrev_b16", SHORT2, lambda a, b: b << (a & 15)),
    Op("v_lshrrev_b16", SHORT2, lambda a, b: b >> (a & 15)),
    Op("v_ashrrev_i16", SIGNED_SHORT2, lambda a, b: b >> (a & 15)),
    Op("v_lshlrev_b32", U2, lambda a, b: b << (a & 31)),
    Op("v_lshrrev_b32", U2, lambda a, b: b >> (a & 31)),
    Op("v_ashrrev_i32", I2, lambda a, b: b >> (a & 31)),
    Op("v_lshlrev_b64", "u64 = u32 u64", lambda a, b: b << (a & 63)),
    Op("v_lshrrev_b64", "u64 = u32 u64", lambda a, b: b >> (a & 63), every_constant=True),
    Op("v_ashrrev_i64", "i64 = u32 i64", lambda a, b: b >> (a & 63)),
    Op("v_lshl_add_u32", U3, lambda a, b, c: (a << (b & 31)) + c),
    Op("v_add_lshl_u32", U3, lambda a, b, c: a + b << (c & 31)),
    Op("v_lshl_or_b32", U3, lambda a, b, c: a << (b & 31) | c),
]

SUMS = [
    Op("v_add_nc_u32", U2, operator.add, saturates=True),
    Op("v_sub_nc_u32", U2, operator.sub, saturates=True),
    Op("v_subrev_nc_u32", U2, lambda a, b: b - a, saturates=True),
    Op("v_add_nc_i32", I2, operator.add, saturates=True),
    Op("v_sub_nc_i32", I2, operator.sub, saturates=True),
    Op("v_add_nc_u16", SHORT2, operator.add, saturates=True, every_constant=True),
    Op("v_sub_nc_u16", SHORT2, operator.sub, saturates=True),
    Op("v_add_nc_i16", SIGNED_SHORT2, operator.add, saturates=True, gfx9_keeps_high_half=True),
    Op("v_sub_nc_i16", SIGNED_SHORT2, operator.sub, saturates=True, gfx9_keeps_high_half=True),
    Op("v_add_co_u32", CARRY, lambda a, b: with_carry(a + b), saturates=True),
    Op("v_sub_co_u32", CARRY, lambda a, b: with_carry(a - b), saturates=True),
    Op("v_subrev_co_u32", CARRY, lambda a, b: with_carry(b - a), saturates=True),
    Op("v_add_co_ci_u32", CARRY_IN, lambda a, b, flag: with_carry(a + b + flag)),
    Op("v_sub_co_ci_u32", CARRY_IN, lambda a, b, flag: with_carry(a - b - flag)),
    Op("v_subrev_co_ci_u32", CARRY_IN, lambda a, b, flag: with_carry(b - a - flag)),
    Op("v_add3_u32", U3, lambda a, b, c: a + b + c),
    Op("v_xad_u32", U3, lambda a, b, c: (a ^ b) + c),
    Op("v_sad_u8", U3, absolute_differences(8)),
    Op("v_sad_u16", U3, absolute_differences(16)),
    Op("v_sad_u32", U3, absolute_differences(32)),
]

PRODUCTS = [
    Op("v_mul_lo_u16", SHORT2, operator.mul),
    Op("v_mul_lo_u32", U2, operator.mul),
    Op("v_mul_hi_u32", U2, lambda a, b: a * b >> 32),
    Op("v_mul_hi_i32", I2, lambda a, b: a * b >> 32),
    Op("v_mul_u32_u24", U2, lambda a, b: u24(a) * u24(b)),
    Op("v_mul_i32_i24", I2, lambda a, b: i24(a) * i24(b)),
    Op("v_mul_hi_u32_u24", U2, lambda a, b: u24(a) * u24(b) >> 32),
    Op("v_mul_hi_i32_i24", I2, lambda a, b: i24(a) * i24(b) >> 32),
    Op("v_mad_u32_u24", U3, lambda a, b, c: u24(a) * u24(b) + c),
    Op("v_mad_i32_i24", I3, lambda a, b, c: i24(a) * i24(b) + c),
    Op("v_mad_u16", same("u16", 3), lambda a, b, c: a * b + c, gfx9_keeps_high_half=True),
    Op("v_mad_i16", same("i16", 3), lambda a, b, c: a * b + c, gfx9_keeps_high_half=True),
    Op("v_mad_u32_u16", "u32 = u16 u16 u32", lambda a, b, c: a * b + c),
    Op("v_mad_i32_i16", "i32 = i16 i16 i32", lambda a, b, c: a * b + c),
    Op("v_mad_u64_u32", "u64 flag = u32 u32 u64", lambda a, b, c: with_bit_64(a * b + c)),
    Op("v_mad_i64_i32", "i64 flag = i32 i32 i64", lambda a, b, c: with_bit_64(a * b + c)),
    Op("v_dot4_u32_u8", U3, dot(8), saturates=True),
    Op("v_dot8_u32_u4", U3, dot(4), saturates=True),
]

ORDER = [
    *(Op(f"v_{pick.__name__}_{kind}", same(kind, 2), pick)
      for pick in (min, max) for kind in ("i16", "u16", "i32", "u32")),
    *(Op(f"v_{name}_{kind}", same(kind, 3), pick, gfx9_keeps_high_half=True)
      for name, pick in {"min3": min, "max3": max, "med3": median}.items()
      for kind in ("i16", "u16", "i32", "u32")),
    *(Op(f"v_minmax_{kind}", same(kind, 3), lambda a, b, c: max(min(a, b), c))
      for kind in ("i32", "u32")),
    *(Op(f"v_maxmin_{kind}", same(kind, 3), lambda a, b, c: min(max(a, b), c))
      for kind in ("i32", "u32")),
    *(Op(f"v_{prefix}_{name}_{kind}", f"{result} = {kind} {kind}", relation)
      for prefix, result in (("cmp", "flag"), ("cmpx", "exec"))
      for name, relation in RELATIONS.items()
      for kind in ("i16", "u16", "i32", "u32", "i64", "u64")),
]

PACKED = [
    *(Op(f"v_pk_{name}_{kind}", same(f"2{kind}", 2), halves(reference), saturates=saturates)
      for name, reference, saturates in (("add", operator.add, True), ("sub", operator.sub, True),
                                         ("min", min, False), ("max", max, False))
      for kind in ("i16", "u16")),
    Op("v_pk_mul_lo_u16", same("2u16", 2), halves(operator.mul), every_constant=True),
    Op("v_pk_mad_u16", same("2u16", 3), halves(lambda a, b, c: a * b + c)),
    Op("v_pk_mad_i16", same("2i16", 3), halves(lambda a, b, c: a * b + c)),
    Op("v_pk_lshlrev_b16", same("2u16", 2), halves(lambda a, b: b << (a & 15))),
    Op("v_pk_lshrrev_b16", same("2u16", 2), halves(lambda a, b: b >> (a & 15))),
    Op("v_pk_ashrrev_i16", same("2i16", 2), halves(lambda a, b: b >> (a & 15))),
]

OPS = BITS + SHIFTS + SUMS + PRODUCTS + ORDER + PACKED
