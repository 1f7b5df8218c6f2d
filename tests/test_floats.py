"""Floats meet Vulkan's precision table, and honour NoContraction and the float-control modes."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from amber.shaders import compile_glsl
from devices import GENERATIONS, LAVAPIPE, Shader
from floats.exact import rationals, rounded
from floats.ranges import (arc, atan2, dot, exactly, exp, exponential, inverse_sqrt, log, logarithm,
                           sinusoid, smoothstep, sqrt)
from floats.rows import evaluate, raw_bits

F16, F32, F64 = FLOATS = (np.float16, np.float32, np.float64)
INTEGERS = [np.dtype(f"{sign}{size}").type for size in (1, 2, 4, 8) for sign in "iu"]
ROWS = 256
CONSTANT_ROWS = 8
# What lavapipe 25.0 gets wrong: signs of zero, and the rounding of large doubles.
LAVAPIPE_FAULTS = {
    F16: ("a + float16_t(0)", "float16_t(0) - a"), F32: ("a + float32_t(0)", "float32_t(0) - a"),
    F64: ("a + float64_t(0)", "float64_t(0) - a", "abs(a)", "trunc(a)", "roundEven(a)",
          "round(a) == floor(a) || round(a) == ceil(a)")}
each_float = pytest.mark.parametrize("dtype", FLOATS, ids=lambda dtype: dtype.__name__)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(ids=str, params=(LAVAPIPE, *GENERATIONS, replace(GENERATIONS[0], optimize=False),
                                 replace(GENERATIONS[3], optimize=False)))
def target(request):
    return request.param


def not_on_lavapipe(target, reason):
    if target.is_lavapipe:
        pytest.skip(f"lavapipe {reason}")


def glsl(dtype):
    return f"{np.dtype(dtype)}_t"


def complain(verdicts, operands, actual, expected):
    faults = []
    for expression, holds in verdicts.items():
        if not holds.all():
            i = holds.argmin()
            used = ", ".join(f"{name} = {values[i]!r}" for name, values in operands.items())
            faults.append(f"{expression} is {actual[expression][i]!r}, expected "
                          f"{expected(expression, i)}, in row {i}: {used} ({(~holds).sum()} rows)")
    assert not faults, "\n".join(faults)


def without_faults(target, dtype, expected):
    faults = LAVAPIPE_FAULTS[dtype] if target.is_lavapipe else ()
    return {key: value for key, value in expected.items() if key not in faults}


def run(target, operands, types, constant_rows=CONSTANT_ROWS, **options):
    """Lavapipe gets no constant rows, as it would take minutes to compile them."""
    return evaluate(target.open(), operands, types,
                    constant_rows=0 if target.is_lavapipe else constant_rows, **options)


def check_exact(target, operands, expected, *, signed_zeros=False, **options):
    """Any NaN will do for a NaN."""
    expected = {expression: values.astype(np.uint32) if values.dtype == bool else values
                for expression, values in expected.items()}
    actual = run(target, operands, {key: value.dtype for key, value in expected.items()}, **options)
    view = raw_bits if signed_zeros else np.asarray
    same = {key: (view(actual[key]) == view(value)) | np.isnan(actual[key]) & np.isnan(value)
            for key, value in expected.items()}
    complain(same, operands, actual, lambda expression, i: repr(expected[expression][i]))


def crossed(dtype, values):
    """Every pair of the values, shuffled so that the constant rows are a mixed lot."""
    pairs = np.array(list(itertools.product(values, repeat=2)), dtype)
    np.random.default_rng(5).shuffle(pairs)
    return np.ascontiguousarray(pairs.T)


def scattered(rng, dtype, low_exponent, high_exponent):
    return (rng.choice((-1, 1), ROWS) * 2**rng.uniform(low_exponent, high_exponent, ROWS)
            ).astype(dtype)


def precision_operands(dtype):
    rng = np.random.default_rng(6)
    reach = 6 if dtype is F16 else 50
    operands = {
        "a": scattered(rng, dtype, -reach, reach), "b": scattered(rng, dtype, -reach, reach),
        "p": abs(scattered(rng, dtype, -2 * reach, 2 * reach)),
        "near_one": rng.uniform(.4, 2.2, ROWS),
        "x": scattered(rng, dtype, -3, 3), "y": scattered(rng, dtype, -3, 3),
        "z": scattered(rng, dtype, -3, 3), "power": rng.uniform(-1.5, 1.5, ROWS) * reach,
        "angle": rng.uniform(-3.14, 3.14, ROWS), "unit": rng.uniform(-.99, .99, ROWS)}
    return {name: values.astype(dtype) for name, values in operands.items()}


def algebraic_ranges(kind, a, b, p, x, y, z, unit, **_):
    vector, other = f"{kind}vec3(x, y, z)", f"{kind}vec3(y, unit, x)"
    u, v = [x, y, z], [y, unit, x]
    gaps = [x - 9, y - 9, z - 9]
    facing = dot(u, v)
    k = x.like(1) - (x.like(1) - facing * facing) * 0.25
    return {
        "a + b": a + b, "a - b": a - b, "a * b": a * b, "a / b": a / b, "T(1) / p": p.like(1) / p,
        "a / T(3)": a / 3, "fma(x, y, z)": x * y + z, "inversesqrt(p)": inverse_sqrt(p),
        "sqrt(p)": sqrt(p), "mod(x, y)": x - y * (x / y).image(np.floor),
        "mix(x, y, unit)": x * (x.like(1) - unit) + y * unit | x + (y - x) * unit,
        "smoothstep(T(-1), abs(y), x)": smoothstep(x.like(-1), y.image(np.abs), x),
        f"dot({vector}, {other})": facing, f"length({vector})": sqrt(dot(u, u)),
        f"distance({vector}, {kind}vec3(9))": sqrt(dot(gaps, gaps)),
        f"normalize({vector}).y": y * inverse_sqrt(dot(u, u)) | y / sqrt(dot(u, u)),
        f"cross({vector}, {other}).x": y * x - unit * z,
        f"reflect({vector}, {other}).z": z - facing * 2 * x,
        f"refract({vector}, {other}, T(0.5)).x": x * 0.5 - (facing * 0.5 + sqrt(k)) * y,
        f"faceforward({vector}, {vector}, {other}).x":
            x * facing.image(lambda value: np.where(value < 0, 1, -1)),
        "rem(x, y)": x - y * (x / y).image(np.trunc),
        f"determinant({kind}mat2(x, y, z, unit))": x * unit - z * y}


def transcendental_ranges(p, near_one, x, y, power, angle, unit, a, b, **_):
    one = x.like(1)
    sinh, cosh = (exp(x) - exp(-x)) * 0.5, (exp(x) + exp(-x)) * 0.5
    other_leg = sqrt(one - unit * unit)
    above_one, size = x.image(np.abs) + 1, x.image(np.abs)
    return {
        "exp(power)": exp(power), "exp(unit)": exp(unit),
        "exp2(power)": exponential(np.exp2, power),
        "log(p)": log(p), "log2(p)": logarithm(np.log2, p), "log(near_one)": log(near_one),
        "log2(near_one)": logarithm(np.log2, near_one),
        "pow(near_one, x)": exponential(np.exp2, x * logarithm(np.log2, near_one)),
        "radians(x)": x * (np.pi / 180), "degrees(x)": x * (180 / np.pi),
        "sin(angle)": sinusoid(np.sin, angle), "cos(angle)": sinusoid(np.cos, angle),
        "tan(unit)": sinusoid(np.sin, unit) / sinusoid(np.cos, unit),
        "asin(unit)": atan2(unit, other_leg), "acos(unit)": atan2(other_leg, unit),
        "atan(a)": arc(a.image(np.arctan)), "atan(x)": arc(x.image(np.arctan)),
        "atan(a, b)": atan2(a, b), "atan(y, x)": atan2(y, x),
        "sinh(x)": sinh, "cosh(x)": cosh, "tanh(x)": sinh / cosh,
        "asinh(abs(x))": log(size + sqrt(x * x + 1)),
        "asinh(-abs(unit))": log(sqrt(unit * unit + 1) - unit.image(np.abs)),
        "acosh(abs(x) + T(1))": log(above_one + sqrt(above_one * above_one - 1)),
        "atanh(unit)": log((one + unit) / (one - unit)) * 0.5}


def allowed_ranges(dtype, operands):
    given = {name: exactly(values) for name, values in operands.items()}
    ranges = algebraic_ranges(f"f{np.finfo(dtype).bits}", **given)
    if dtype is not F64:
        ranges |= transcendental_ranges(**given)
    return {key.replace("T(", f"{glsl(dtype)}("): value for key, value in ranges.items()}


@each_float
def test_allowed_ranges_are_narrow(dtype):
    """A slip in the range arithmetic could otherwise allow anything."""
    for expression, allowed in allowed_ranges(dtype, precision_operands(dtype)).items():
        width = allowed.high - allowed.low
        assert np.isfinite(width).all(), expression
        typical = np.median(width / np.maximum(allowed.magnitude(), 1))
        assert typical < (0.1 if dtype is F16 else 0.002), expression


@each_float
def test_precision_table(dtype, target):
    operands = precision_operands(dtype)
    ranges = allowed_ranges(dtype, operands)
    actual = run(target, operands, dict.fromkeys(ranges, dtype))
    complain({key: (allowed.low <= actual[key]) & (actual[key] <= allowed.high)
              for key, allowed in ranges.items()}, operands, actual,
             lambda key, i: f"{float(ranges[key].low[i])} to {float(ranges[key].high[i])}")


@each_float
def test_exact_functions(dtype, target):
    info, kind = np.finfo(dtype), glsl(dtype)
    whole = 2.0**int(info.nmant)
    sizes = [0.25, 0.5, np.nextafter(dtype(0.5), dtype(0)), 1, 1.5, 2.5, 1023.5, whole - 0.5,
             whole + 1, info.max, info.tiny]
    a, b = crossed(dtype, [0, *sizes, *(-size for size in sizes)])
    mantissa, exponent = np.frexp(a)
    shift = np.clip(np.arange(len(a)) % 9 - 4, info.minexp + 1 - exponent,
                    info.maxexp - exponent).astype(np.int32)
    check_exact(target, {"a": a, "b": b, "shift": shift}, without_faults(target, dtype, {
        "floor(a)": np.floor(a), "ceil(a)": np.ceil(a), "trunc(a)": np.trunc(a),
        "roundEven(a)": np.rint(a), "fract(abs(a))": abs(a) % dtype(1), "sign(a)": np.sign(a),
        f"fract(a) >= {kind}(0) && fract(a) <= {kind}(1)": np.ones(len(a), bool),
        "round(a) == floor(a) || round(a) == ceil(a)": np.ones(len(a), bool),
        "abs(a)": abs(a), "-a": -a, "min(a, b)": np.minimum(a, b), "max(a, -b)": np.maximum(a, -b),
        "clamp(a, -abs(b), abs(b))": np.clip(a, -abs(b), abs(b)),
        f"clamp(a, {kind}(0), {kind}(1))": np.clip(a, dtype(0), dtype(1)),
        "step(a, b)": (b >= a).astype(dtype), "ldexp(a, shift)": np.ldexp(a, shift),
        f"{kind} whole; modf(a, whole)": np.modf(a)[0],
        f"{kind} whole; modf(a, whole); whole": np.trunc(a),
        "int e; frexp(a, e)": mantissa, "int e; frexp(a, e); e": exponent}))


def integer_samples(rng, dtype):
    """Many lie at or next to a tie between two floats, where rounding twice goes wrong."""
    info = np.iinfo(dtype)
    ties = [(2**kept + odd << info.bits - kept - lead) + near
            for kept in (11, 24, 53) for lead in (1, 2, 6) for odd in (1, 3) for near in (-1, 0, 1)
            if info.bits > kept + lead]
    others = [int(rng.integers(2**64, dtype=np.uint64)) >> int(rng.integers(64))
              for _ in range(ROWS)]
    values = [*ties, *(-tie for tie in ties), 0, 1, -1, info.min, info.max, *others][:ROWS]
    return rng.permutation(np.array([value % 2**64 for value in values], np.uint64).astype(dtype))


def near_ties(rng, dtype, narrow):
    """Values at and just beside the midpoints of a narrower type."""
    low = scattered(rng, narrow, -10, 15)
    middle = (low.astype(dtype) + np.nextafter(low, narrow(np.inf))) / dtype(2)
    return np.nextafter(middle, middle * rng.choice((0, 1, 2), ROWS).astype(dtype))


@each_float
@pytest.mark.parametrize("mode", ["RoundingModeRTE", "RoundingModeRTZ"])
def test_rounding_mode(dtype, mode, target):
    toward_zero = mode == "RoundingModeRTZ"
    if toward_zero:
        not_on_lavapipe(target, "has no RoundingModeRTZ")
    rng = np.random.default_rng(7)
    a, b = scattered(rng, dtype, -2, 7), scattered(rng, dtype, -2, 7)
    operands = {"a": a, "b": b, **{f"{np.dtype(kind)}_value": integer_samples(rng, kind)
                                   for kind in INTEGERS}}
    operands |= {f"{np.dtype(kind)}_value": near_ties(rng, kind, dtype)
                 for kind in FLOATS[FLOATS.index(dtype) + 1:]}
    exact = {f"{glsl(dtype)}({name})": rationals(values) for name, values in operands.items()}
    exact |= {"a + b": rationals(a) + rationals(b), "a - b": rationals(a) - rationals(b),
              "a * b": rationals(a) * rationals(b)}
    check_exact(target, operands,
                {key: rounded(values, dtype, toward_zero) for key, values in exact.items()},
                modes=[mode, "SignedZeroInfNanPreserve"], precise=True)


@each_float
def test_conversion_to_integers_and_wider_floats(dtype, target):
    rng, largest = np.random.default_rng(8), int(np.finfo(dtype).max)
    operands, expected = {}, {}
    for kind in INTEGERS:
        low, high = max(np.iinfo(kind).min, -largest), min(np.iinfo(kind).max, largest)
        exact = [min(max(value + Fraction(int(rng.integers(4)), 4), low), high)
                 for value in integer_samples(rng, kind).tolist()]
        name = f"for_{np.dtype(kind)}"
        operands[name] = rounded(exact, dtype, toward_zero=True)
        expected[f"{glsl(kind)}({name})"] = np.array([*map(int, operands[name].tolist())], kind)
    for kind in FLOATS[FLOATS.index(dtype) + 1:]:
        expected[f"{glsl(kind)}(for_int16)"] = operands["for_int16"].astype(kind)
    check_exact(target, operands, expected)


@each_float
def test_no_contraction(dtype, target):
    """c nearly cancels a * b, so a fused or regrouped result is far from the plain one."""
    rng = np.random.default_rng(9)
    a, b = scattered(rng, dtype, 1, 6), scattered(rng, dtype, 1, 6)
    c, large = -(a * b), (a * dtype(300)).astype(dtype)
    assert (rounded(rationals(a) * rationals(b) + rationals(c), dtype) != a * b + c).mean() > 0.9
    three, seven = dtype(3), dtype(7)
    with np.errstate(over="ignore"):
        distributed = a * b + a * large
    check_exact(target, {"a": a, "b": b, "c": c, "large": large}, {
        "a * b + c": a * b + c, "-c - a * b": -c - a * b,
        "(large + b) - large": (large + b) - large,
        "(a + b) + c": (a + b) + c, "a * b + a * large": distributed,
        f"a * {glsl(dtype)}(3) * {glsl(dtype)}(7)": a * three * seven,
        f"a + {glsl(dtype)}(3) + {glsl(dtype)}(7)": a + three + seven,
    }, modes=["RoundingModeRTE", "SignedZeroInfNanPreserve"], precise=True)


def special_pairs(dtype):
    return crossed(dtype, [0.0, -0.0, 1, -2, np.finfo(dtype).max, np.inf, -np.inf, np.nan])


@each_float
def test_signed_zeros_infinities_and_nans_are_preserved(dtype, target):
    a, b = special_pairs(dtype)
    zero, kind = dtype(0), glsl(dtype)
    expected = {
        "a + b": a + b, "a - b": a - b, "a * b": a * b, "-a": -a, "abs(a)": abs(a), "a - a": a - a,
        "-(a - b)": -(a - b), "-(a + b)": -(a + b), f"a * {kind}(0)": a * zero,
        f"a + {kind}(0)": a + zero, f"{kind}(0) - a": zero - a,
        "a < b ? a : b": np.where(a < b, a, b), "a > b ? a : b": np.where(a > b, a, b),
        "a == a": a == a, "a != b": a != b, "a <= b": a <= b, "!(a < b)": ~(a < b),
        "!(a >= b)": ~(a >= b), "a < b || a > b": (a < b) | (a > b),
        "a < b || a >= b": (a < b) | (a >= b),
        "float64_t(a)": a.astype(F64), "float32_t(a)": a.astype(F32)}
    check_exact(target, {"a": a, "b": b}, without_faults(target, dtype, expected),
                signed_zeros=True, constant_rows=24,
                modes=["SignedZeroInfNanPreserve", "RoundingModeRTE"])


@each_float
def test_isnan_and_isinf_work_without_any_mode(dtype, target):
    a, b = crossed(dtype, [0, 1, -2, np.inf, -np.inf, np.nan])
    check_exact(target, {"a": a, "b": b}, {
        "isnan(a)": np.isnan(a), "isinf(a)": np.isinf(a), "!isnan(-a)": ~np.isnan(a),
        "isinf(abs(a))": np.isinf(a), "isnan(a) || isnan(b)": np.isnan(a) | np.isnan(b),
        "!isnan(a) && !isinf(a)": np.isfinite(a), "isnan(a + b)": np.isnan(a + b),
        "isinf(a - b)": np.isinf(a - b), "isnan(a * b)": np.isnan(a * b),
        "isinf(a * b)": np.isinf(a * b)}, constant_rows=18)


def denormal_operands(dtype):
    """`d` is denormal. So are `n * f` and `n - m`, though their operands are not."""
    rng, info = np.random.default_rng(10), np.finfo(dtype)
    d = (rng.uniform(0.05, 0.45, ROWS) * rng.choice((-1, 1), ROWS) * float(info.tiny)).astype(dtype)
    n = (rng.uniform(1.5, 2, ROWS) * float(info.tiny)).astype(dtype)
    operands = {"d": d, "n": n, "m": n - d, "f": rng.uniform(0.1, 0.4, ROWS).astype(dtype)}
    if dtype is not F64:
        operands["wider"] = d.astype(FLOATS[FLOATS.index(dtype) + 1])
    return operands


def denormal_results(dtype, d, n, m, f, wider=None):
    kind = glsl(dtype)
    results = {"n * f": n * f, "n - m": n - m, "d + d": d + d, f"d * {kind}(1)": d, "-d": -d,
               f"d - {kind}(0)": d, "abs(d)": abs(d), "min(d, f)": d, "max(d, -f)": d,
               "clamp(d, -f, f)": d, "ldexp(n, -2)": n / dtype(4)}
    return results if wider is None else {**results, f"{kind}(wider)": d}


@each_float
def test_denormals_are_preserved(dtype, target):
    not_on_lavapipe(target, "does not offer DenormPreserve at every width")
    operands = denormal_operands(dtype)
    d, kind = operands["d"], glsl(dtype)
    check_exact(target, operands, {
        **denormal_results(dtype, **operands), f"d > {kind}(0)": d > 0, "floor(d)": np.floor(d),
        "float64_t(d)": d.astype(F64), f"d * {kind}(1024)": d * dtype(1024),
    }, modes=["DenormPreserve", "RoundingModeRTE"])


@each_float
def test_denormals_are_flushed(dtype, target):
    not_on_lavapipe(target, "does not offer DenormFlushToZero at every width")
    operands = denormal_operands(dtype)
    check_exact(target, operands, dict.fromkeys(denormal_results(dtype, **operands),
                                                np.zeros(ROWS, dtype)), modes=["DenormFlushToZero"])


def test_half_packing_and_quantizing(target):
    rng = np.random.default_rng(11)
    halves = np.stack([scattered(rng, F16, -13, 15) for _ in range(2)], axis=1)
    low, high, packed = halves[:, 0].astype(F32), halves[:, 1].astype(F32), halves.view("u4")[:, 0]
    check_exact(target, {"low": low, "high": high, "both": packed}, {
        "packHalf2x16(vec2(low, high))": packed, "unpackHalf2x16(both).x": low,
        "unpackHalf2x16(both).y": high, "quantize(low)": low,
        "quantize(low * 1.0001) != low * 1.0001": np.ones(ROWS, bool),
        "isinf(quantize(1e5 + abs(low)))": np.ones(ROWS, bool),
        "quantize(low * 1e-14)": np.zeros(ROWS, F32)})


def test_normalized_packing(target):
    """The values are a quarter of a step from a whole number of steps, far from any tie."""
    rng = np.random.default_rng(14)
    bits = rng.integers(2**32, size=ROWS, dtype=np.uint32)
    steps = (rng.integers(-140, 270, ROWS) + rng.choice((-.25, .25), ROWS)).astype(F32)
    expected = {}
    for name, kind in (("Unorm4x8", np.uint8), ("Unorm2x16", np.uint16), ("Snorm4x8", np.int8),
                       ("Snorm2x16", np.int16)):
        info = np.iinfo(kind)
        count, floor = 32 // info.bits, max(info.min, -info.max)
        field = np.clip(np.rint(steps), floor, info.max).astype(np.int64)
        vector = f"vec{count}({'0, ' * (count - 1)}steps / {info.max}.0)"
        expected[f"pack{name}({vector})"] = (field << 32 - info.bits).astype(np.uint32)
        expected[f"roundEven(unpack{name}(bits).y * {info.max}.0)"] = np.maximum(
            bits.view(kind).reshape(ROWS, -1)[:, 1], floor).astype(F32)
    check_exact(target, {"bits": bits, "steps": steps}, expected)


@each_float
def test_subgroup_arithmetic(dtype, target):
    """Whole numbers and powers of two, whose sums and products are the same in any order."""
    rng, wave = np.random.default_rng(12), target.open().subgroup_size
    count = ROWS - 3
    whole = rng.integers(-20, 20, ROWS).astype(dtype)
    factor = np.where(np.arange(ROWS) % 8 == 5, 2, rng.choice((1, -1), ROWS)).astype(dtype)
    expected = {}
    for name, function, operand, values, identity in (
            ("Add", np.add, "whole", whole, 0), ("Mul", np.multiply, "factor", factor, 1),
            ("Min", np.minimum, "whole", whole, np.inf),
            ("Max", np.maximum, "whole", whole, -np.inf)):
        active = np.where(np.arange(ROWS) < count, values, dtype(identity))
        scan = function.accumulate(active.reshape(-1, wave), axis=1)
        expected |= {
            f"subgroup{name}({operand})": scan[:, -1].repeat(wave),
            f"subgroupInclusive{name}({operand})": scan,
            f"subgroupExclusive{name}({operand})": np.insert(scan[:, :-1], 0, identity, axis=1),
            f"subgroupClustered{name}({operand}, 4)":
                function.reduce(active.reshape(-1, 4), axis=1).repeat(4)}
    expected["subgroupAllEqual(whole)"] = np.zeros(ROWS, bool)
    expected[f"subgroupAllEqual(sign(abs(factor)) * {glsl(dtype)}(2))"] = np.ones(ROWS, bool)
    check_exact(target, {"whole": whole[:count], "factor": factor[:count]},
                {key: values.ravel()[:count] for key, values in expected.items()},
                constant_rows=0, modes=["SignedZeroInfNanPreserve"])


FLOAT_ATOMICS = """#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 100) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) buffer Cells { float cells[2][3]; };
shared float local[3];
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < 3)
        local[i] = 0.0;
    barrier();
    atomicAdd(cells[0][0], values[i]);
    atomicMin(cells[0][1], values[i]);
    atomicMax(cells[0][2], values[i]);
    atomicAdd(local[0], values[i]);
    atomicMin(local[1], values[i]);
    atomicMax(local[2], values[i]);
    barrier();
    if (i < 3)
        cells[1][i] = local[i];
}
"""


def test_float_atomics(device):
    values = np.random.default_rng(13).integers(-1000, 1000, 100).astype(F32)
    _, cells = device.run(Shader(compile_glsl(FLOAT_ATOMICS)), values, np.zeros((2, 3), F32))
    assert cells.tolist() == [[values.sum(), values.min(), values.max()]] * 2
