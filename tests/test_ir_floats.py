"""Folding of float constants, against exact fractions, in every format and mode."""

import math
import random
import struct
from fractions import Fraction

import pytest

from ir.notation import FLOAT_CODES, WIDTHS, build

# Bits of the fraction, and the exponent of the smallest normal number.
FORMATS = {"b16": (10, -14), "b32": (23, -126), "b64": (52, -1022)}
MODES = ["", "keep_denormals", "round_toward_zero", "keep_denormals round_toward_zero"]
ROUNDED = {
    "fadd": (2, lambda a, b: a + b),
    "fmul": (2, lambda a, b: a * b),
    "ffma": (3, lambda a, b, c: a * b + c),
    "frcp": (1, lambda a: 1 / a),
    "ffloor": (1, math.floor),
    "fceil": (1, math.ceil),
    "ftrunc": (1, math.trunc),
    "fround_even": (1, round),
    "ffract": (1, lambda a: a % 1),
    "fmin": (2, min),
    "fmax": (2, max),
}


def decode(bits, kind):
    return struct.unpack("<" + FLOAT_CODES[kind], bits.to_bytes(WIDTHS[kind] // 8, "little"))[0]


def rounded(exact, kind, toward_zero):
    fraction_bits, lowest = FORMATS[kind]
    size = abs(Fraction(exact))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, lowest) - fraction_bits)
    size = (math.floor if toward_zero else round)(size / step) * step
    largest = (2 - Fraction(1, 2 ** fraction_bits)) * 2 ** (1 - lowest)
    if size > largest:
        size = largest if toward_zero else math.inf
    return float(size) if exact > 0 else -float(size)


def flushed(value, kind, mode):
    tiny = abs(value) < Fraction(2) ** FORMATS[kind][1]
    return 0 if tiny and "keep_denormals" not in mode else value


def random_float(generator, kind):
    """Finite and not zero; often at the ends of the range, or with few bits so that ties occur."""
    fraction_bits, lowest = FORMATS[kind]
    bias = 1 - lowest
    exponent = generator.choice([0, 1, 2 * bias, generator.randint(0, 2 * bias)]
                                + [bias + generator.randint(-14, 14) for _ in range(8)])
    fraction = generator.choice([generator.getrandbits(fraction_bits), 2 ** fraction_bits - 1,
                                 generator.getrandbits(3) << fraction_bits - 3, 1])
    sign = generator.getrandbits(1) << WIDTHS[kind] - 1
    return sign | (exponent << fraction_bits | fraction or 1)


def fold(expressions, mode):
    module = " ".join(f"{word}32 {word}16_64" for word in mode.split())
    return [int(text) if text.isdigit() else None for text in build(expressions, module=module)]


def check_folded(cases, kind, mode):
    """Each case is an expression and its exact value. Returns the share that was folded."""
    results = fold([expression for expression, _ in cases], mode)
    for (expression, exact), bits in zip(cases, results, strict=True):
        expected = flushed(rounded(exact, kind, "round_toward_zero" in mode), kind, mode)
        assert bits is None or decode(bits, kind) == expected, expression
    return 1 - results.count(None) / len(results)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", FORMATS)
def test_arithmetic_rounds_as_the_mode_says(kind, mode):
    generator, cases = random.Random(1), []
    for op, (count, meaning) in ROUNDED.items():
        for _ in range(120):
            args = [random_float(generator, kind) for _ in range(count)]
            values = [flushed(Fraction(decode(bits, kind)), kind, mode) for bits in args]
            if op != "frcp" or values[0]:
                constants = ", ".join(f"const.{kind}({bits})" for bits in args)
                cases.append((f"{op}({constants})", meaning(*values)))
    assert check_folded(cases, kind, mode) > 0.5


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("source, kind", [("b32", "b16"), ("b16", "b32"), ("b64", "b32"),
                                          ("b32", "b64")])
def test_conversions_round_as_the_mode_says(source, kind, mode):
    generator, cases = random.Random(2), []
    for _ in range(200):
        bits = random_float(generator, source)
        exact = flushed(Fraction(decode(bits, source)), source, mode)
        cases.append((f"fconvert.{kind}(const.{source}({bits}))", exact))
        if kind != "b16":
            integer = generator.getrandbits(32)
            cases.append((f"uint_to_float.{kind}({integer})", integer))
            cases.append((f"sint_to_float.{kind}({integer})", integer - (integer >> 31 << 32)))
    assert check_folded(cases, kind, mode) > 0.7


NAN, INFINITY = 0x7fc00000, 0x7f800000


@pytest.mark.parametrize("expression, bits", [
    ("fadd(-0.0, -0.0)", 0x80000000),
    ("fadd(1.0, -1.0)", 0),
    ("fround_even(-0.5)", 0x80000000),
    ("fmin(0.0, -0.0)", 0x80000000),
    (f"fmax({NAN}, 2.0)", 0x40000000),
    (f"fsaturate({NAN})", 0),
    (f"fneg({NAN + 1})", 0xffc00001),
    (f"fmul({INFINITY}, 0.0)", None),
    ("frcp(0.0)", INFINITY),
    ("frcp(1)", None),
    ("fsqrt(2.0)", 0x3fb504f3),
    ("fsqrt(-1.0)", None),
    ("frsq(4.0)", 0x3f000000),
    ("fexp2(3.0)", 0x41000000),
    ("fexp2(0.5)", None),
    ("fexp2(-140.0)", None),
    ("flog2(8.0)", 0x40400000),
    ("flog2(3.0)", None),
    ("fsin_turns(0.0)", 0),
    ("fcos_turns(0.0)", 0x3f800000),
    ("fsin_turns(0.1)", None),
    ("fldexp(1.0, -149)", 1),
    ("fldexp(1.0, 128)", INFINITY),
    ("fmantissa(-6.0)", 0xbf400000),
    ("fexponent(0.125)", 0xfffffffe),
    ("fconvert.b16(65520.0)", 0x7c00),
    ("fconvert_rtz(65520.0)", 0x7bff),
    ("float_to_sint(-2.9)", 0xfffffffe),
    ("float_to_sint(3.0e9)", 0x7fffffff),
    ("float_to_sint(-3.0e9)", 0x80000000),
    ("float_to_uint(-1.0)", 0),
    (f"float_to_uint({INFINITY})", 0xffffffff),
    (f"float_to_uint({NAN})", 0),
])
def test_special_case_folds_or_is_left_to_the_hardware(expression, bits):
    assert fold([expression], "keep_denormals") == [bits]
