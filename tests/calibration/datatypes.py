"""The types of operands: their bits, their edge values, and IEEE 754 rounding.

A reference computes with Python's numbers. A float result is a Fraction when it is exact and has
yet to be rounded; Fraction(0) is a cancellation, whose sign depends on the rounding mode.
"""

import math
import struct
from fractions import Fraction
from typing import NamedTuple

NEAREST, UP, DOWN, TO_ZERO = range(4)
#: Told from other NaNs by identity, because converting one to a Python float would quiet it.
SIGNALLING = float("nan")
INLINE_FLOATS = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0]


class Unspecified(Exception):
    """AMD's manuals do not settle the result for these inputs, so the sample is left out."""


class Mode(NamedTuple):
    """The kernel descriptor's float mode. Each pair is for 32 bits, then for 16 and 64."""
    rounding: tuple = (NEAREST, NEAREST)
    flush: tuple = (False, False)
    ieee: bool = True


def ones(count):
    return (1 << count) - 1


def signed(value, width):
    value &= ones(width)
    return value - (value >> width - 1 << width) if width else 0


class Integer:
    def __init__(self, width, is_signed, has_sign_modifiers=False):
        self.width = width
        self.is_signed = is_signed
        self.has_sign_modifiers = has_sign_modifiers
        top = 1 << width - 1
        self.range = (-top, top - 1) if is_signed else (0, ones(width))
        self.edges = sorted({value & ones(width) for value in (
            0, 1, 2, 15, 16, 31, 32, 63, 64, 0xff, 0x8000, 0xffff, 0x800000, 0xffffff, 0x1000001,
            0x80000000, 0xffffffff, 1 << 32, top - 1, top, top + 1, -2, -1)})

    def random(self, rng):
        shortened = rng.getrandbits(rng.randint(1, self.width))
        return rng.choice([rng.getrandbits(self.width), shortened, -shortened & ones(self.width)])

    def decode(self, bits, mode):
        return signed(bits, self.width) if self.is_signed else bits & ones(self.width)

    def encode(self, value, mode):
        return value & ones(self.width)

    def clamp(self, value):
        return min(max(value, self.range[0]), self.range[1])

    def matches(self, got, wanted, error):
        return got == wanted

    def inline_constants(self):
        # A 16-bit integer operand takes the low half of a 32-bit float constant: nothing useful.
        floats = TYPES[f"f{self.width}"].inline_constants() if self.width > 16 else []
        return sorted({*floats, *(n & ones(self.width) for n in (0, 1, 33, 64, -1, -16))})

    def literal(self):
        """A 64-bit literal is extended by its type's sign, which the assembler cannot check."""
        return {16: 0x9234, 32: 0x87654321, 64: 0x47654321 if self.is_signed else 0x87654321}[
            self.width]


class Float:
    has_sign_modifiers = True

    def __init__(self, width, fraction_bits, code, flush=None):
        """`flush`, if given, overrides the mode."""
        self.width = width
        self.fraction_bits = fraction_bits
        self.code = code
        self.flush = flush
        self.sign = 1 << width - 1
        self.infinity = self.sign - (1 << fraction_bits)
        self.quiet = 1 << fraction_bits - 1
        self.bias = self.infinity >> fraction_bits + 1
        normal = 1 << fraction_bits
        one = self.bias << fraction_bits
        both_signs = [0, normal - 1, one, self.bits(2.5), self.infinity - 1, self.infinity]
        self.edges = [*both_signs, *(bits | self.sign for bits in both_signs), 1, normal, one - 1,
                      one + 1, self.bits(0.5), self.bits(-1.5), self.infinity | self.quiet,
                      self.infinity | 1]

    def bits(self, value):
        return int.from_bytes(struct.pack(self.code, value), "little")

    def random(self, rng):
        """Mostly near 1, where sums cancel and round, or near the limits of the integers."""
        exponent = rng.choice([rng.randint(-3, 3), rng.randint(-3, 3), rng.randint(-26, 33),
                               rng.choice([7, 15, 16, 31, 32]), rng.randint(-self.bias, self.bias)])
        field = min(max(exponent + self.bias, 0), 2 * self.bias)
        zeros = rng.choice([0, 0, rng.randint(0, self.fraction_bits)])
        fraction = rng.getrandbits(self.fraction_bits) >> zeros << zeros
        return rng.getrandbits(1) * self.sign | field << self.fraction_bits | fraction

    def flushes(self, mode):
        return mode.flush[self.width != 32] if self.flush is None else self.flush

    def decode(self, bits, mode):
        bits &= ones(self.width)
        if bits & ~self.sign > self.infinity:
            return math.nan if bits & self.quiet else SIGNALLING
        if not bits & self.infinity and self.flushes(mode):
            bits &= self.sign
        return struct.unpack(self.code, bits.to_bytes(self.width // 8, "little"))[0]

    def encode(self, value, mode):
        rounding = mode.rounding[self.width != 32]
        if isinstance(value, float) and (value == 0 or not math.isfinite(value)):
            return self.bits(value)
        numerator, denominator = value.as_integer_ratio()
        if numerator == 0:
            return self.sign if isinstance(value, Fraction) and rounding == DOWN else 0
        outward = rounding == (DOWN if numerator < 0 else UP)
        below, rest = self.truncate(abs(numerator), denominator)
        if rounding == NEAREST:
            rounded = min(below + (rest > 2 or rest == 2 and below & 1), self.infinity)
        else:
            rounded = min(below + (outward and rest > 0), self.infinity - (not outward))
        if not below >> self.fraction_bits and self.flushes(mode):
            if rounded >> self.fraction_bits:
                raise Unspecified  # whether denormals are flushed before or after rounding
            rounded = 0
        return rounded | self.sign * (numerator < 0)

    def truncate(self, numerator, denominator):
        """The bits of the next float toward zero, and what is left: 0, or 1 to 3 about half."""
        exponent = numerator.bit_length() - denominator.bit_length()
        exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
        exponent = max(exponent, 1 - self.bias)
        shift = self.fraction_bits + 1 - exponent
        halves, sticky = divmod(numerator << max(shift, 0), denominator << max(-shift, 0))
        bits = (exponent + self.bias - 1 << self.fraction_bits) + (halves >> 1)
        return bits, (halves & 1) * 2 + (sticky != 0)

    def clamp(self, value):
        """With DX10_CLAMP, which turns a NaN into 0."""
        if value == 0 and (isinstance(value, Fraction) or math.copysign(1, value) < 0):
            raise Unspecified  # whether -0 stays
        return 0.0 if value != value or value < 0 else min(value, 1.0)

    def matches(self, got, wanted, error):
        values = self.decode(got, Mode()), self.decode(wanted, Mode())
        if any(map(math.isnan, values)):
            return all(map(math.isnan, values))
        if error.absolute:
            return abs(values[0] - values[1]) <= error.absolute
        is_special = values[1] == 0 or math.isinf(values[1])
        return abs(got - wanted) <= (0 if is_special else error.ulps)

    def inline_constants(self):
        inverse_two_pi = {16: 0x3118, 32: 0x3e22f983, 64: 0x3fc45f306dc9c882}[self.width]
        return [*map(self.bits, INLINE_FLOATS), inverse_two_pi, 0, 1, 64, ones(self.width)]

    def literal(self):
        """Of a double, the literal holds the upper half."""
        return self.bits(-3.140625)


class Packed:
    """Equal elements side by side in one register. The value is a tuple, lowest first."""
    width = 32
    has_sign_modifiers = False

    def __init__(self, element):
        self.element = element
        self.edges = [low | high << 16 for low, high in zip(element.edges, element.edges[::-1])]

    def random(self, rng):
        return self.element.random(rng) | self.element.random(rng) << 16

    def decode(self, bits, mode):
        return self.element.decode(bits, mode), self.element.decode(bits >> 16, mode)

    def encode(self, value, mode):
        return self.element.encode(value[0], mode) | self.element.encode(value[1], mode) << 16

    def clamp(self, value):
        return tuple(map(self.element.clamp, value))

    def matches(self, got, wanted, error):
        return all(self.element.matches(got >> at & 0xffff, wanted >> at & 0xffff, error)
                   for at in (0, 16))

    def inline_constants(self):
        return [0, 1, 64, *(map(self.element.bits, INLINE_FLOATS)
                            if isinstance(self.element, Float) else [0xffffffff])]

    def literal(self):
        return 0x4248c123


class Error(NamedTuple):
    """How far an approximate instruction may be from the correctly rounded result."""
    ulps: int = 0
    absolute: float = 0


TYPES = {
    **{f"{letter}{width}": Integer(width, letter == "i")
       for letter in "iu" for width in (16, 32, 64)},
    "b32": Integer(32, False, has_sign_modifiers=True),
    "f16": Float(16, 10, "<e"), "f32": Float(32, 23, "<f"), "f64": Float(64, 52, "<d"),
    "ftz16": Float(16, 10, "<e", flush=True), "ftz32": Float(32, 23, "<f", flush=True),
    "unflushed16": Float(16, 10, "<e", flush=False),
    "unflushed32": Float(32, 23, "<f", flush=False),
    "unflushed64": Float(64, 52, "<d", flush=False),
}
TYPES |= {f"2{name}": Packed(TYPES[name]) for name in ("i16", "u16", "f16")}
