"""Float operations before rounding, with the hardware's rules for NaNs, zeros and infinities."""

import math
from fractions import Fraction

from .datatypes import SIGNALLING, TYPES, Unspecified


def is_negative(value):
    return math.copysign(1, value) < 0


def multiply(a, b):
    if a and b and math.isfinite(a) and math.isfinite(b):
        return Fraction(a) * Fraction(b)
    return a * b


def add(a, b):
    """`a` may be an exact product, which is finite even if no double holds it."""
    if isinstance(a, Fraction):
        return a + Fraction(b) if math.isfinite(b) else b
    if not (math.isfinite(a) and math.isfinite(b)):
        return a + b
    if a == b == 0 and is_negative(a) == is_negative(b):
        return a
    return Fraction(a) + Fraction(b)


def fma(a, b, c):
    return add(multiply(a, b), c)


def ldexp(value, exponent):
    if value == 0 or not math.isfinite(value):
        return value
    return Fraction(value) * Fraction(2) ** min(max(exponent, -2200), 2200)


def ordered(pick):
    """Minimum or maximum: -0 is below +0, and a quiet NaN loses to a number."""
    def reference(a, b):
        if a is SIGNALLING or b is SIGNALLING:
            raise Unspecified  # it depends on the IEEE bit; `control` has the cases
        if math.isnan(a) or math.isnan(b):
            return a if math.isnan(b) else b
        return pick(a, b, key=lambda value: (value, not is_negative(value)))
    return reference


minimum, maximum = ordered(min), ordered(max)


def median(a, b, c):
    if any(map(math.isnan, (a, b, c))):
        return minimum(minimum(a, b), c)
    largest = maximum(maximum(a, b), c)
    return maximum(b, c) if largest == a else maximum(a, c) if largest == b else maximum(a, b)


def integral(rounding):
    return lambda a: math.copysign(rounding(a), a) if math.isfinite(a) else a


def fraction(kind):
    """Never rounds up to 1."""
    limit = 1 - Fraction(1, 2 << TYPES[kind].fraction_bits)

    def reference(a):
        if not math.isfinite(a):
            return math.nan
        return min(Fraction(a) - math.floor(a), limit) or 0.0
    return reference


def to_integer(kind, rounding=math.trunc):
    """Saturates, and turns a NaN into 0."""
    return lambda a: 0 if math.isnan(a) else TYPES[kind].clamp(a if math.isinf(a) else rounding(a))


def to_normalized(kind):
    low, high = TYPES[kind].range
    floor = -1 if low else 0
    return lambda a: 0 if math.isnan(a) else round(Fraction(min(max(a, floor), 1)) * high)


def reciprocal(a):
    if a == 0:
        return math.copysign(math.inf, a)
    return 1 / Fraction(a) if math.isfinite(a) else 1 / a


def square_root(a):
    return math.nan if a < 0 else math.sqrt(a)


def log2(a):
    return -math.inf if a == 0 else math.nan if a < 0 else math.log2(a)


def exp2(a):
    return math.inf if a > 1000 else 2.0 ** a


def of_turns(function):
    return lambda a: function(math.tau * math.fmod(a, 1)) if math.isfinite(a) else math.nan


def of_few_turns(function):
    """The GCN3 manual: beyond 256 turns, the sine is 0 and the cosine 1."""
    return lambda a: of_turns(function)(0.0 if 256 < abs(a) < math.inf else a)


def class_bit(kind, bits):
    """The bit of v_cmp_class's mask that stands for this value."""
    magnitude = bits & kind.sign - 1
    if magnitude > kind.infinity:
        return 1 if bits & kind.quiet else 0
    rank = (magnitude > 0) + (magnitude >> kind.fraction_bits > 0) + (magnitude == kind.infinity)
    return 5 - rank if bits & kind.sign else 6 + rank
