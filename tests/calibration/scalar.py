"""The scalar unit's instructions, after the pseudocode in AMD's ISA manuals.

A signature reads "result = sources". Beside the names of `datatypes.TYPES`, a source may be `scc`;
`d:TYPE`, the destination's old value; or `k:TYPE`, the instruction's 16-bit constant. The result
`scc` is a comparison's. Each row has a rule for SCC, given the exact and the stored result.
"""

import functools
import operator
import random
from typing import Callable, NamedTuple

from .bitwise import (RELATIONS, extract, leading_sign_bits, leading_zeros, reverse,
                      trailing_zeros)
from .datatypes import TYPES, Mode, Unspecified, ones, signed
from .harness import Case
from .states import Check, inputs, insert
from .vector import registers

FIRST_SGPR = {"a": 16, "b": 20, "c": 24, "d": 28}
CONSTANTS = (0, 1, 0x7fff, 0x8000, 0xffff)


def unchanged(exact, stored, scc, values):
    return scc


def nonzero(exact, stored, scc, values):
    return stored != 0


def overflow(exact, stored, scc, values):
    """A carry or borrow for unsigned types, an overflow for signed ones."""
    return exact != stored


def chose_first(exact, stored, scc, values):
    if values[0] == values[1]:
        raise Unspecified  # the manuals of different generations disagree for s_max
    return stored == values[0]


class Op(NamedTuple):
    name: str
    signature: str
    reference: Callable
    scc: Callable = unchanged
    prepare: str = ""  #: code to run first
    every_constant: bool = False


def field(width, is_signed):
    """s_bfe: random bits would seldom give a count below the width, so the case masks them."""
    def reference(a, b):
        return extract(a, b & width - 1, b >> 16 & width - 1, is_signed)
    return reference, nonzero, f"s_and_b32 s20, s20, {~(127 - (width - 1) << 16) & ones(32):#x}"


def whole_quads(a):
    return sum(15 << at for at in range(0, 64, 4) if a >> at & 15)


LOGIC = {
    "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "nand": lambda a, b: ~(a & b), "nor": lambda a, b: ~(a | b), "xnor": lambda a, b: ~(a ^ b),
    "and_not1": lambda a, b: a & ~b, "or_not1": lambda a, b: a | ~b,
}
U2, I2 = "u32 = u32 u32", "i32 = i32 i32"


def of_width(width):
    """The rows that exist for both 32 and 64 bits."""
    u, i, b, last = f"u{width}", f"i{width}", f"b{width}", width - 1
    return [
        Op(f"s_mov_{b}", f"{u} = {u}", lambda a: a, every_constant=True),
        Op(f"s_cmov_{b}", f"{u} = {u} d:{u} scc", lambda a, d, scc: a if scc else d),
        Op(f"s_cselect_{b}", f"{u} = {u} {u} scc", lambda a, b, scc: a if scc else b),
        Op(f"s_not_{b}", f"{u} = {u}", operator.invert, nonzero),
        *(Op(f"s_{name}_{b}", f"{u} = {u} {u}", logic, nonzero) for name, logic in LOGIC.items()),
        Op(f"s_lshl_{b}", f"{u} = {u} u32", lambda a, b: a << (b & last), nonzero),
        Op(f"s_lshr_{b}", f"{u} = {u} u32", lambda a, b: a >> (b & last), nonzero),
        Op(f"s_ashr_{i}", f"{i} = {i} u32", lambda a, b: a >> (b & last), nonzero),
        Op(f"s_bfe_{u}", f"{u} = {u} u32", *field(width, False)),
        Op(f"s_bfe_{i}", f"{i} = {i} u32", *field(width, True)),
        Op(f"s_bfm_{b}", f"{u} = u32 u32", lambda a, b: ones(a & last) << (b & last)),
        Op(f"s_brev_{b}", f"{u} = {u}", lambda a: reverse(a, width)),
        Op(f"s_wqm_{b}", f"{u} = {u}", whole_quads, nonzero),
        Op(f"s_bcnt0_i32_{b}", f"i32 = {u}", lambda a: width - a.bit_count(), nonzero),
        Op(f"s_bcnt1_i32_{b}", f"i32 = {u}", int.bit_count, nonzero),
        Op(f"s_ctz_i32_{b}", f"i32 = {u}", trailing_zeros),
        Op(f"s_clz_i32_{u}", f"i32 = {u}", lambda a: leading_zeros(a, width)),
        Op(f"s_bitset0_{b}", f"{u} = u32 d:{u}", lambda a, d: d & ~(1 << (a & last))),
        Op(f"s_bitset1_{b}", f"{u} = u32 d:{u}", lambda a, d: d | 1 << (a & last)),
        Op(f"s_bitcmp0_{b}", f"scc = {u} u32", lambda a, b: not a >> (b & last) & 1),
        Op(f"s_bitcmp1_{b}", f"scc = {u} u32", lambda a, b: a >> (b & last) & 1),
    ]


OPS = [
    *of_width(32), *of_width(64),
    Op("s_add_u32", U2, operator.add, overflow),
    Op("s_sub_u32", U2, operator.sub, overflow),
    Op("s_add_i32", I2, operator.add, overflow),
    Op("s_sub_i32", I2, operator.sub, overflow),
    Op("s_addc_u32", U2 + " scc", lambda a, b, scc: a + b + scc, overflow),
    Op("s_subb_u32", U2 + " scc", lambda a, b, scc: a - b - scc, overflow),
    *(Op(f"s_lshl{n}_add_u32", U2, lambda a, b, n=n: (a << n) + b, overflow) for n in range(1, 5)),
    Op("s_mul_i32", I2, operator.mul),
    Op("s_mul_hi_u32", U2, lambda a, b: a * b >> 32),
    Op("s_mul_hi_i32", I2, lambda a, b: a * b >> 32),
    Op("s_min_i32", I2, min, lambda exact, stored, scc, values: values[0] < values[1]),
    Op("s_min_u32", U2, min, lambda exact, stored, scc, values: values[0] < values[1]),
    Op("s_max_i32", I2, max, chose_first),
    Op("s_max_u32", U2, max, chose_first),
    Op("s_abs_i32", "i32 = i32", abs, nonzero),
    Op("s_absdiff_i32", I2, lambda a, b: abs(signed(a - b, 32)), nonzero),
    Op("s_sext_i32_i8", "i32 = i32", lambda a: signed(a, 8)),
    Op("s_sext_i32_i16", "i32 = i32", lambda a: signed(a, 16)),
    Op("s_cls_i32", "i32 = i32", lambda a: leading_sign_bits(a, 32)),
    Op("s_cls_i32_i64", "i32 = i64", lambda a: leading_sign_bits(a, 64)),
    Op("s_pack_ll_b32_b16", U2, lambda a, b: a & 0xffff | b << 16),
    Op("s_pack_lh_b32_b16", U2, lambda a, b: a & 0xffff | b & 0xffff0000),
    Op("s_pack_hl_b32_b16", U2, lambda a, b: a >> 16 | b << 16),
    Op("s_pack_hh_b32_b16", U2, lambda a, b: a >> 16 | b & 0xffff0000),
    Op("s_movk_i32", "i32 = k:i16", lambda k: k),
    Op("s_cmovk_i32", "i32 = k:i16 d:i32 scc", lambda k, d, scc: k if scc else d),
    Op("s_addk_i32", "i32 = k:i16 d:i32", operator.add, overflow),
    Op("s_mulk_i32", "i32 = k:i16 d:i32", operator.mul),
    *(op for name, holds in RELATIONS.items() for name in [name.replace("ne", "lg")]
      for sign in "iu" for op in (
          Op(f"s_cmp_{name}_{sign}32", f"scc = {sign}32 {sign}32", holds),
          Op(f"s_cmpk_{name}_{sign}32", f"scc = {sign}32 k:{sign}16", holds))),
    Op("s_cmp_eq_u64", "scc = u64 u64", operator.eq),
    Op("s_cmp_lg_u64", "scc = u64 u64", operator.ne),
]


def parse(op):
    """The result's type (None for a comparison), and each source's place and type name."""
    result, sources = op.signature.split(" = ")
    places = [tuple(token.split(":")) if ":" in token else (register, token)
              for token, register in zip(sources.split(), "ab-") if token != "scc"]
    return TYPES.get(result), places


def expected_state(op, state, fixed, result, places):
    values = [TYPES[kind].decode(fixed[place] if place in fixed else getattr(state, place), Mode())
              for place, kind in places]
    exact = op.reference(*values, *[state.flag] * op.signature.endswith("scc"))
    if not result:
        return state._replace(flag=int(exact))
    flag = op.scc(exact, result.decode(exact, Mode()), state.flag, values)
    return state._replace(d=insert(state.d, exact, result.width), flag=int(flag))


@functools.cache
def check(op, constant):
    fixed = dict([constant] if constant else [])
    result, places = parse(op)
    given = inputs(**{place: kind for place, kind in places if place != "k"},
                   exhaustive=not fixed or "k" in fixed)
    wanted = []
    for state in given.states:
        try:
            wanted.append(expected_state(op, state, fixed, result, places))
        except Unspecified:
            wanted.append(None)
    return Check(given, wanted)


def constants(op):
    """The operands to try beside registers, each as (place, bits)."""
    places = dict(parse(op)[1])
    if "k" in places:
        return [("k", bits) for bits in CONSTANTS]
    kind = TYPES[places["a"]]
    inline = kind.inline_constants()
    chosen = inline if op.every_constant else [random.Random(op.name).choice(inline)]
    return [None, *(("a", bits) for bits in (*chosen, kind.literal()))]


def code(op, constant):
    result, places = parse(op)
    operands = [registers("s", FIRST_SGPR["d"], result)] if result else []
    operands += [hex(constant[1]) if constant and constant[0] == place
                 else registers("s", FIRST_SGPR[place], TYPES[kind])
                 for place, kind in places if place != "d"]
    return f"{op.prepare}\n{op.name} {', '.join(operands)}"


@functools.cache
def all_cases():
    return [Case(op.name, code(op, constant), functools.partial(check, op, constant), scalar=True)
            for op in OPS for constant in constants(op)]


def cases(target):
    return all_cases()
