"""That the builder's rules fire, and hold back where they must. test_ir_builder.py checks that
what they give is equal. The notation is described in ir/notation.py."""

import re
import struct

import pytest

from ir.notation import build

INTEGER_RULES = """
iadd(3, x) => iadd(x, 3)
iadd(y, x) => iadd(x, y)
iadd(x, 0) => x
isub(x, 3) => iadd(x, -3)
isub(iadd(x, y), y) => x
iadd(isub(x, y), y) => x
isub(x, isub(x, y)) => y
iadd(x, isub(0, y)) => isub(x, y)
iadd(isub(5, x), 2) => isub(7, x)
isub(iadd(x, 8), iadd(x, 3)) => 5
iadd(iadd(x, 1), iadd(y, 2)) => iadd(iadd(x, y), 3)
iadd(imul(iadd(x, 1), 16), 4) => iadd(shl(x, 4), 20)
imul(iadd(x, 2), 12) => iadd(imul(x, 12), 24)
iadd(or(shl(x, 4), 4), 8) => iadd(shl(x, 4), 12)
iadd(or(x, 4), 8) => iadd(or(x, 4), 8)
imul(imul(x, 3), 5) => imul(x, 15)
shl(imul(x, 3), 2) => imul(x, 12)
imul(x, -1) => isub(0, x)
imul(x, 0) => 0
imul(local_id(0), 12) => umul24(local_id(0), 12)
imul(local_id(0), x) => imul(x, local_id(0))
imul(and(x, 0xffffff), 3) => umul24(and(x, 0xffffff), 3)
imul(and(x, 0x1ffffff), 3) => imul(and(x, 0x1ffffff), 3)
umul_high(x, 16) => lshr(x, 28)
umul_high(local_id(0), 1000) => 0
udiv(x, 8) => lshr(x, 3)
umod(x, 8) => and(x, 7)
umod(local_id(0), 100) => local_id(0)
sdiv(local_id(0), 4) => lshr(local_id(0), 2)
sdiv(x, 4) => sdiv(x, 4)
and(umod(local_id(0), and(x, 3)), 63) => and(umod(local_id(0), and(x, 3)), 63)
local_id(2) => 0
and(local_id(0), 63) => local_id(0)
and(local_id(0), 31) => and(local_id(0), 31)
lshr(lane_id(), 5) => 0
ult(local_id(1), 4) => true
ult(local_id(1), 3) => ult(local_id(1), 3)
slt(local_id(0), 0) => false
ieq(shl(x, 1), 5) => false
umin(local_id(0), 64) => local_id(0)
smax(local_id(0), 0) => local_id(0)
umin(umin(x, 9), 5) => umin(x, 5)
and(lshr(x, 8), 255) => ubfe(x, 8, 8)
and(ashr(x, 8), 255) => ubfe(x, 8, 8)
and(lshr(x, 24), 255) => lshr(x, 24)
lshr(and(x, 0xff00), 8) => ubfe(x, 8, 8)
lshr(shl(x, 8), 16) => ubfe(x, 8, 16)
ashr(shl(x, 24), 24) => sbfe(x, 0, 8)
select(ine(and(x, 8), 0), -1, 0) => sbfe(x, 3, 1)
select(ieq(and(x, 8), 0), -1, 0) => not(sbfe(x, 3, 1))
select(ieq(and(x, 8), 0), 0, 1) => ubfe(x, 3, 1)
select(ine(and(lshr(x, 5), 1), 0), -1, 0) => sbfe(x, 5, 1)
select(ine(and(x, 12), 0), -1, 0) => select(ine(and(x, 12), 0), -1, 0)
select(ine(and(x, 8), 0), -1, 1) => select(ine(and(x, 8), 0), -1, 1)
shl(lshr(x, 2), 2) => and(x, -4)
shl(shl(x, 2), 3) => shl(x, 5)
shl(x, 33) => shl(x, 1)
shl(x, and(y, 31)) => shl(x, y)
shl(X, and(y, 31)) => shl(X, and(y, 31))
and(or(shl(x, 8), y), 255) => and(y, 255)
and(x, or(x, y)) => x
xor(xor(x, y), x) => y
xor(x, -1) => not(x)
not(not(x)) => x
not(ult(x, y)) => ule(y, x)
not(ieq(x, y)) => ine(x, y)
not(flt(x, y)) => not(flt(x, y))
ult(x, 1) => ieq(x, 0)
ieq(isub(x, y), 0) => ieq(x, y)
and(p, not(p)) => false
select(not(p), x, y) => select(p, y, x)
select(p, q, 0) => and(p, q)
select(p, x, undef) => x
select(p, select(p, x, y), z) => select(p, x, z)
select(p, x, select(q, x, y)) => select(or(p, q), x, y)
select(p, select(q, x, y), y) => select(and(p, q), x, y)
select(ult(x, y), p, ule(y, x)) => or(p, ule(y, x))
select(ult(x, y), ule(y, x), p) => and(p, ule(y, x))
select(ult(x, y), p, ule(x, y)) => select(ult(x, y), p, ule(x, y))
or(ieq(x, y), ine(y, x)) => true
and(slt(x, y), sle(y, x)) => false
and(slt(x, y), ule(y, x)) => and(slt(x, y), ule(y, x))
sint_to_float.b32(and(x, 255)) => uint_to_float.b32(and(x, 255))
sint_to_float.b32(x) => sint_to_float.b32(x)
select(slt(x, y), y, x) => smax(x, y)
ine(select(p, 1, 0), 0) => p
ieq(select(p, 1, 0), 0) => not(p)
ult(select(p, 1, 6), 7) => true
uint_to_float.b32(select(p, 1, 0)) => select(p, 1.0, 0)
ballot(const.bool(0)) => 0
inverse_ballot(ballot(p)) => p
inverse_ballot(-1) => true
inverse_ballot(0) => false
inverse_ballot(1) => inverse_ballot(1)
lanes_below(-1) => lane_id()
lanes_below(7) => lanes_below(7)
read_first(read_first(x)) => read_first(x)
read_lane(7, x) => 7
shuffle(x, lane_id()) => x
shuffle(x, y) => shuffle(x, y)
and(shuffle(local_id(0), y), 63) => and(shuffle(local_id(0), y), 63)
trunc.b32(zext.b64(x)) => x
high32(pack64(x, y)) => y
trunc.b16(zext.b32(h)) => h
zext.b32(trunc.b8(x)) => and(x, 255)
sext.b32(trunc.b16(x)) => sbfe(x, 0, 16)
zext.b32(trunc.b8(h)) => zext.b32(trunc.b8(h))
and(X, 0xffffffff) => pack64(trunc.b32(X), 0)
or(zext.b64(x), shl(zext.b64(y), 32)) => pack64(x, y)
lshr(X, 40) => pack64(lshr(high32(X), 8), 0)
shl(zext.b64(x), 2) => pack64(shl(x, 2), lshr(x, 30))
imul(zext.b64(x), 12) => pack64(imul(x, 12), umul_high(x, 12))
imul(sext.b64(x), sext.b64(y)) => pack64(imul(x, y), smul_high(x, y))
udiv(zext.b64(x), zext.b64(y)) => pack64(udiv(x, y), 0)
slt(zext.b64(x), zext.b64(y)) => ult(x, y)
slt(sext.b64(x), -5) => slt(x, -5)
slt(pack64(x, ashr(x, 30)), 5) => slt(pack64(x, ashr(x, 30)), 5)
select(p, zext.b64(x), zext.b64(y)) => pack64(select(p, x, y), 0)
iadd(X, zext.b64(iadd(local_id(0), 4))) => iadd(iadd(X, pack64(local_id(0), 0)), 4)
iadd(X, zext.b64(iadd(x, 4))) => iadd(X, pack64(iadd(x, 4), 0))
"""

# These hold under any flags, where denormals are kept.
EXACT_RULES = """
fneg(fneg(x)) => x
fabs(fneg(x)) => fabs(x)
fmul(x, 1.0) => x
fmul(x, -1.0) => fneg(x)
fadd(x, -0.0) => x
fmul(fneg(x), fneg(y)) => fmul(x, y)
fmul(x, fneg(y)) => fneg(fmul(x, y))
fmul(fneg(x), 2.0) => fmul(x, -2.0)
ffma(x, 1.0, y) => fadd(x, y)
ffma(0.1, -2.0, x) => fadd(x, -0.2)
ffma(-0.1, 0.0, x) => x
ffma(0.1, 3.0, x) => ffma(0.1, 3.0, x)
ffma(3.0e38, 2.0, x) => ffma(3.0e38, 2.0, x)
fmin(x, x) => x
ffloor(fceil(x)) => fceil(x)
flt(fneg(x), 2.0) => flt(-2.0, x)
flt(x, x) => false
feq(x, x) => feq(x, x)
fordered(x, x) => fordered(x, x)
fmul(x, 0.0) => fmul(x, 0.0)
fadd(x, fneg(x)) => fadd(x, fneg(x))
"""

RELAXED_RULES = """
fadd(x, 0.0) => x
ffma(x, y, 0.0) => fmul(x, y)
fmul(fmul(x, 2.0), 3.0) => fmul(x, 6.0)
fadd(fneg(x), fneg(y)) => fneg(fadd(x, y))
fmax(fmin(x, 1.0), 0.0) => fsaturate(x)
fmax(fmin(x, 2.0), 0.0) => fmax(fmin(x, 2.0), 0.0)
fmax(fmax(x, 0.0), 0.25) => fmax(x, 0.25)
fmin(fmin(x, 2.0), 3.0) => fmin(x, 2.0)
frcp(fsqrt(x)) => frsq(x)
frcp(frsq(x)) => fsqrt(x)
"""

UNOPTIMIZED = """
iadd(imul(2, 3), 1) => 7
select(const.bool(1), x, y) => x
iadd(x, 0) => iadd(x, 0)
imul(4, x) => imul(x, 4)
iadd(h, g) => iadd(h, g)
ult(h, g) => ult(zext.b32(h), zext.b32(g))
smin(h, 3) => trunc.b16(smin(sext.b32(h), 3))
lshr(b, x) => trunc.b8(lshr(zext.b32(b), and(x, 7)))
zext.b16(b) => trunc.b16(zext.b32(b))
umax(X, Y) => select(ult(X, Y), Y, X)
ine(p, q) => xor(p, q)
"""


def rules(table):
    return [line.split(" => ") for line in table.strip().splitlines()]


def as_bits(number):
    text = number.group()
    if "." in text:
        return str(struct.unpack("<I", struct.pack("<f", float(text)))[0])
    return str(int(text, 0) % 2 ** 32)


def check(before, after, **options):
    assert build([before], **options) == [re.sub(r"(?<!\w)-?\d[\w.]*", as_bits, after)]


@pytest.mark.parametrize("before, after", rules(INTEGER_RULES))
def test_integer_rule(before, after):
    check(before, after)


@pytest.mark.parametrize("before, after", rules(EXACT_RULES))
@pytest.mark.parametrize("flags", ["", "exact keep_specials"])
def test_exact_float_rule(before, after, flags):
    check(before, after, module="optimize keep_denormals32", flags=flags)


@pytest.mark.parametrize("before, after", rules(RELAXED_RULES))
@pytest.mark.parametrize("flags", ["", "exact", "keep_specials"])
def test_relaxed_float_rule_needs_its_freedom(before, after, flags):
    check(before, before if flags else after, module="optimize keep_denormals32", flags=flags)


def test_saturation_needs_signed_zeros_not_to_matter():
    clamp = "fmin(fmax(x, 0.0), 1.0)"
    check(clamp, "fsaturate(x)", flags="exact")
    check(clamp, clamp, flags="keep_specials")


def test_factors_stay_apart_if_their_product_overflows():
    product = "fmul(fmul(x, 1.0e30), 1.0e30)"
    check(product, product)


def test_multiplying_by_one_stays_where_it_must_flush():
    check("fmul(x, 1.0)", "fmul(x, 1.0)")
    check("fmul(fadd(x, y), 1.0)", "fadd(x, y)")
    check("fmul(x, 1.0)", "x", module="optimize flush_is_optional32")


@pytest.mark.parametrize("before, after", rules(UNOPTIMIZED))
def test_without_optimization_only_constants_and_widths_change(before, after):
    check(before, after, module="")
