"""The vector unit's float instructions, after the pseudocode in AMD's ISA manuals.

v_div_scale, v_div_fmas and v_div_fixup mean something only together, so they are calibrated by the
divisions in kernels/floats.cl.
"""

import math
import operator
from fractions import Fraction

from . import real
from .datatypes import TO_ZERO, TYPES, Error, Mode
from .real import add, fma, maximum, minimum, multiply
from .vector import Op
from .vector_integer import halves, same

WIDTHS = ("f16", "f32", "f64")
ONE_ULP = Error(ulps=1)
RELATIONS = {"lt": operator.lt, "eq": operator.eq, "le": operator.le, "gt": operator.gt,
             "ge": operator.ge, "lg": lambda a, b: a < b or a > b,
             "o": lambda a, b: a == a and b == b}
RELATIONS |= {"u" if name == "o" else f"n{name}": lambda a, b, holds=holds: not holds(a, b)
              for name, holds in RELATIONS.items()}


def half_toward_zero(value):
    bits = TYPES["f16"].encode(value, Mode(rounding=(TO_ZERO, TO_ZERO)))
    return TYPES["f16"].decode(bits, Mode())


def unfused(a, b, c):
    kind = TYPES["ftz32"]
    return add(kind.decode(kind.encode(multiply(a, b), Mode()), Mode()), c)


def in_class(kind):
    def reference(value, mask):
        is_signalling = value is real.SIGNALLING
        return mask >> (0 if is_signalling else real.class_bit(kind, kind.bits(value))) & 1
    return reference


def each(convert):
    return lambda a, b: (convert(a), convert(b))


def cube(x, y, z):
    """What v_cubeid, v_cubesc, v_cubetc and v_cubema give. A tie goes to z, then to y."""
    if abs(z) >= abs(x) and abs(z) >= abs(y):
        return 4.0 + (z < 0), -x if z < 0 else x, -y, 2 * z
    if abs(y) >= abs(x):
        return 2.0 + (y < 0), x, -z if y < 0 else z, 2 * y
    return 0.0 + (x < 0), z if x < 0 else -z, -y, 2 * x


def waves(of_turns):
    return [Op(f"v_{function.__name__}_{kind}", same(kind, 1), of_turns(function),
               error=Error(absolute=absolute))
            for function in (math.sin, math.cos)
            for kind, absolute in (("f16", 2**-10), ("f32", 2**-22))]


ARITHMETIC = [
    *(Op(f"v_add_{kind}", same(kind, 2), add, every_constant=True) for kind in WIDTHS),
    *(Op(f"v_mul_{kind}", same(kind, 2), multiply) for kind in WIDTHS),
    *(Op(f"v_fma_{kind}", same(kind, 3), fma, gfx9_keeps_high_half=True) for kind in WIDTHS),
    *(op for kind in ("f16", "f32") for op in (
        Op(f"v_sub_{kind}", same(kind, 2), lambda a, b: add(a, -b)),
        Op(f"v_subrev_{kind}", same(kind, 2), lambda a, b: add(b, -a)),
        Op(f"v_fmac_{kind}", f"{kind} = {kind} {kind} d:{kind}", fma),
        Op(f"v_fmamk_{kind}", f"{kind} = {kind} k:{kind} {kind}", fma),
        Op(f"v_fmaak_{kind}", f"{kind} = {kind} {kind} k:{kind}", fma))),
    Op("v_mad_f32", same("ftz32", 3), unfused, plain=True),
    Op("v_mac_f32", "ftz32 = ftz32 ftz32 d:ftz32", unfused, plain=True),
    Op("v_madmk_f32", "ftz32 = ftz32 k:ftz32 ftz32", unfused, plain=True),
    Op("v_madak_f32", "ftz32 = ftz32 ftz32 k:ftz32", unfused, plain=True),
    Op("v_mul_dx9_zero_f32", same("f32", 2), lambda a, b: multiply(a, b) if a and b else 0.0),
    Op("v_ldexp_f16", "f16 = f16 i16", real.ldexp),
    Op("v_ldexp_f32", "f32 = f32 i32", real.ldexp),
    Op("v_ldexp_f64", "f64 = f64 i32", real.ldexp),
    Op("v_pk_add_f16", same("2f16", 2), halves(add), every_constant=True),
    Op("v_pk_mul_f16", same("2f16", 2), halves(multiply)),
    Op("v_pk_fma_f16", same("2f16", 3), halves(fma)),
]

PARTS = [
    *(Op(f"v_{name}_{kind}", same(kind, 1), real.integral(rounding)) for kind in WIDTHS
      for name, rounding in {"trunc": math.trunc, "floor": math.floor, "ceil": math.ceil,
                             "rndne": round}.items()),
    *(Op(f"v_fract_{kind}", same(kind, 1), real.fraction(kind), plain=True) for kind in WIDTHS),
    *(Op(f"v_frexp_mant_{kind}", same(kind, 1), lambda a: math.frexp(a)[0]) for kind in WIDTHS),
    *(Op(f"v_frexp_exp_{result}_{kind}", f"{result} = {kind}", lambda a: math.frexp(a)[1])
      for result, kind in zip(("i16", "i32", "i32"), WIDTHS)),
]

OF_THREE = {
    "min3": lambda a, b, c: minimum(minimum(a, b), c),
    "max3": lambda a, b, c: maximum(maximum(a, b), c),
    "minmax": lambda a, b, c: maximum(minimum(a, b), c),
    "maxmin": lambda a, b, c: minimum(maximum(a, b), c),
    "med3": real.median,
}
ORDER = [
    *(Op(f"v_min_{kind}", same(kind, 2), minimum) for kind in WIDTHS),
    *(Op(f"v_max_{kind}", same(kind, 2), maximum) for kind in WIDTHS),
    *(Op(f"v_{name}_{kind}", same(kind, 3), reference, gfx9_keeps_high_half=True)
      for kind in ("f16", "f32") for name, reference in OF_THREE.items()),
    Op("v_pk_min_f16", same("2f16", 2), halves(minimum)),
    Op("v_pk_max_f16", same("2f16", 2), halves(maximum)),
    *(op for prefix, result in (("cmp", "flag"), ("cmpx", "exec")) for kind in WIDTHS for op in (
        *(Op(f"v_{prefix}_{name}_{kind}", f"{result} = {kind} {kind}", relation)
          for name, relation in RELATIONS.items()),
        Op(f"v_{prefix}_class_{kind}", f"{result} = {kind} u{16 if kind == 'f16' else 32}",
           in_class(TYPES[kind]), plain=True))),
]

CONVERSIONS = [
    *(Op(f"v_cvt_{result}_{kind}", f"{result} = {kind}", lambda a: a) for result, kind in (
        ("f32", "f16"), ("f16", "f32"), ("f64", "f32"), ("f32", "f64"), ("f16", "i16"),
        ("f16", "u16"), ("f32", "i32"), ("f32", "u32"), ("f64", "i32"), ("f64", "u32"))),
    *(Op(f"v_cvt_{result}_{kind}", f"{result} = {kind}", real.to_integer(result))
      for result, kind in (("i16", "f16"), ("u16", "f16"), ("i32", "f32"), ("u32", "f32"),
                           ("i32", "f64"), ("u32", "f64"))),
    *(Op(f"v_cvt_f32_ubyte{n}", "f32 = u32", lambda a, n=n: a >> 8 * n & 0xff) for n in range(4)),
    Op("v_cvt_off_f32_i4", "f32 = u32", lambda a: Fraction((a & 15 ^ 8) - 8, 16), plain=True),
    Op("v_cvt_pk_rtz_f16_f32", "2f16 = f32 f32", each(half_toward_zero), plain=True),
    Op("v_cvt_pk_norm_i16_f32", "2i16 = f32 f32", each(real.to_normalized("i16")), plain=True),
    Op("v_cvt_pk_norm_u16_f32", "2u16 = f32 f32", each(real.to_normalized("u16")), plain=True),
    Op("v_pack_b32_f16", "2f16 = f16 f16", lambda a, b: (a, b), plain=True),
]

# In 32 bits these flush denormals whatever the mode says. In 64 they are only first guesses.
APPROXIMATIONS = [
    *(Op(f"v_{name}_{suffix}", same(kind, 1), reference, error=error)
      for suffix, kind, error in (("f16", "f16", ONE_ULP), ("f32", "ftz32", ONE_ULP),
                                  ("f64", "f64", Error(ulps=1 << 29)))
      for name, reference in {"rcp": real.reciprocal, "sqrt": real.square_root,
                              "rsq": lambda a: real.reciprocal(real.square_root(a))}.items()),
    Op("v_rcp_iflag_f32", same("ftz32", 1), real.reciprocal, error=ONE_ULP),
    Op("v_exp_f16", same("f16", 1), real.exp2, error=ONE_ULP),
    Op("v_exp_f32", same("ftz32", 1), real.exp2, error=ONE_ULP),
    Op("v_log_f16", same("f16", 1), real.log2, error=ONE_ULP),
    Op("v_log_f32", same("ftz32", 1), real.log2, error=ONE_ULP),
    *waves(real.of_turns),
]

CUBES = [Op(f"v_cube{name}_f32", same("f32", 3), lambda *point, n=n: cube(*point)[n], plain=True)
         for n, name in enumerate(("id", "sc", "tc", "ma"))]

OPS = ARITHMETIC + PARTS + ORDER + CONVERSIONS + APPROXIMATIONS + CUBES

#: What gfx803 has in place of those rows. That its minima and maxima ignore the denormal mode is
#: known from LLVM, which flushes their results itself.
GFX8_OPS = [
    *(Op(f"v_{name}_f{width}", same(f"unflushed{width}", 2), reference)
      for name, reference in {"min": minimum, "max": maximum}.items() for width in (16, 32, 64)),
    *(Op(f"v_{name}_f32", same("unflushed32", 3), OF_THREE[name])
      for name in ("min3", "max3", "med3")),
    *waves(real.of_few_turns),
]
