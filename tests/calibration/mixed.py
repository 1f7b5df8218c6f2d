"""Instructions that mix widths, after AMD's ISA manuals: v_fma_mix and the dot products."""

import functools
import itertools
import math
import operator
from fractions import Fraction

from . import real, vector
from .bitwise import fields
from .datatypes import TYPES, Mode, Unspecified, signed
from .forms import MODES, Fixed, Form, bit_list
from .vector import Op
from .vector_float import unfused


def to_single(value):
    return TYPES["f32"].decode(TYPES["f32"].encode(value, Mode()), Mode())


def mix_op(family, result, is_half):
    """A 16-bit result is rounded to 32 bits first. gfx900's unfused family flushes both widths."""
    prefix, formula = ("ftz", unfused) if family == "mad" else ("f", real.fma)
    sources = " ".join(prefix + ("16" if half else "32") for half in is_half)
    if result == "_f32":
        return Op(f"v_{family}_mix_f32", f"{prefix}32 = {sources}", formula)
    return Op(f"v_{family}_mix{result}", f"{prefix}16 = {sources}",
              lambda *values: to_single(formula(*values)))


def mix_forms(op, is_half):
    """op_sel_hi says which sources are halves, and op_sel which half each is."""
    def form(name, high=(0, 0, 0), more="", **rest):
        high = [*map(operator.and_, high, is_half)]
        text = f"{bit_list('op_sel', high)} {bit_list('op_sel_hi', is_half)} {more}"
        return Form(name, modifiers=text, select=lambda index, bits: bits >> 16 * high[index],
                    result_at=16 * ("mixhi" in op.name), **rest)

    kinds = [source.type for source in op.sources]
    yield form("mix", (1, 0, 1), negated=(0, 1), absolute=(1, 2))
    yield form("mix", (0, 1, 0), negated=(2,), absolute=(0,))
    yield form("mix", more="clamp", clamp=True)
    yield form("mix", (1, 1, 1), fixed=Fixed(1, 0x4248c123, in_sgpr=True))
    yield form("mix", fixed=Fixed(2, kinds[2].bits(-2.0), text="-2.0"))
    for name in ("flush 32", "flush 16 and 64") * (sum(is_half) == 2 and is_half[0]):
        yield form(name, mode=MODES[name], exhaustive=True)


@functools.cache
def mixes(family):
    return [(op, form) for result in ("_f32", "lo_f16", "hi_f16")
            for is_half in itertools.product((0, 1), repeat=3)
            for op in [mix_op(family, result, is_half)] for form in mix_forms(op, is_half)]


def integer_dot(width, signs):
    def elements(bits, is_signed):
        return [signed(field, width) if is_signed else field for field in fields(bits, width)]

    return lambda a, b, c: c + sum(map(operator.mul, elements(a, signs[0]), elements(b, signs[1])))


def float_dot(a, b, c):
    """The manuals give neither an order of rounding nor a rule for denormals and zeros, so only
    the results on which all orders agree are specified."""
    if any(0 < abs(half) < 2**-14 for half in (*a, *b)) or 0 < abs(c) < 2**-126:
        raise Unspecified
    terms = a[0] * b[0], a[1] * b[1], c
    if not all(map(math.isfinite, terms)):
        return sum(terms)
    result = to_single(sum(map(Fraction, terms)))
    if not result or any(to_single(real.add(to_single(real.add(x, y)), z)) != result
                         for x, y, z in itertools.permutations(terms)):
        raise Unspecified
    return result


SIGNED_DOT = "i32 = u32 u32 i32"
DOTS = [
    Op("v_dot2_u32_u16", "u32 = u32 u32 u32", integer_dot(16, (0, 0)), saturates=True),
    Op("v_dot2_i32_i16", SIGNED_DOT, integer_dot(16, (1, 1)), saturates=True),
    Op("v_dot2_f32_f16", "f32 = 2f16 2f16 f32", float_dot, plain=True),
    Op("v_dot2acc_f32_f16", "f32 = 2f16 2f16 d:f32", float_dot, plain=True),
]
#: From gfx11 the assembler takes these names for the instructions below, and makes them unsigned.
DOTS_BEFORE_GFX11 = [
    Op("v_dot4_i32_i8", SIGNED_DOT, integer_dot(8, (1, 1)), saturates=True),
    Op("v_dot8_i32_i4", SIGNED_DOT, integer_dot(4, (1, 1)), saturates=True),
]
#: neg_lo says which factors are signed.
DOTS_OF_EITHER_SIGN = [
    (op, Form("signs", modifiers=bit_list("neg_lo", [*signs, 0]) + " clamp" * clamp, clamp=clamp,
              exhaustive=clamp))
    for width in (8, 4) for signs in itertools.product((0, 1), repeat=2)
    for op in [Op(f"v_dot{32 // width}_i32_iu{width}", SIGNED_DOT, integer_dot(width, signs))]
    for clamp in {False, any(signs)}]


def dot_forms(op):
    """A constant is left out: which halves it fills varies with the generation."""
    yield Form("", exhaustive=True)
    yield Form("sgpr", fixed=Fixed(0, op.sources[0].type.literal(), in_sgpr=True))
    if op.saturates:
        yield Form("clamp", modifiers="clamp", clamp=True, exhaustive=True)
    if op.name == "v_dot2_f32_f16":
        yield Form("negated", modifiers="neg_lo:[1,0,1] neg_hi:[0,1,0]",
                   select=lambda index, bits: bits ^ (0x8000, 1 << 31, 1 << 31)[index])


@functools.cache
def dots(op):
    return [(op, form) for form in dot_forms(op)]


def cases(target):
    rows = [*mixes("mad" if target.processor == "gfx900" else "fma"), *DOTS_OF_EITHER_SIGN]
    for op in DOTS + DOTS_BEFORE_GFX11 * (target.generation < 11):
        rows += dots(op)
    return [vector.case(op, form, target) for op, form in rows]
