"""Runs the reader's expansions of float operations, against Vulkan's precision table and NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from amber.shaders import compile_glsl
from devices import GENERATIONS, Shader

COUNT = 256
GLSL_TYPES = {"f2": "float16_t", "f4": "float", "f8": "double", "i2": "int16_t", "u1": "uint8_t",
              "i4": "int", "u4": "uint", "i8": "int64_t", "u8": "uint64_t"}
OP_EXECUTION_MODE, OP_CAPABILITY, OP_DECORATE, OP_F_CONVERT, FP_ROUNDING_MODE = 16, 17, 71, 115, 39
# Each float control is a capability and an execution mode.
DENORM_PRESERVE, KEEP_SPECIALS, ROUND_TO_ZERO = (4464, 4459), (4466, 4461), (4468, 4463)


def with_controls(spirv, controls, rounding):
    """Adds what GLSL cannot say: float controls, and an FPRoundingMode for the conversion."""
    words = np.frombuffer(spirv, np.uint32).tolist()
    if rounding is not None:
        conversion = words[words.index(4 << 16 | OP_F_CONVERT) + 2]
        place = words.index(4 << 16 | OP_DECORATE)
        words[place:place] = [4 << 16 | OP_DECORATE, conversion, FP_ROUNDING_MODE, rounding]
    for (capability, mode), width in controls:
        place = words.index(6 << 16 | OP_EXECUTION_MODE)
        words[place:place] = [4 << 16 | OP_EXECUTION_MODE, words[place + 1], mode, width]
        words[5:5] = [2 << 16 | OP_CAPABILITY, capability]
    return np.array(words, np.uint32).tobytes()


@pytest.fixture(params=GENERATIONS, ids=str)
def evaluate(request):
    """Gives each expression of x, y and z for all inputs. Lavapipe's precision is not at issue."""
    device = request.param.open()

    def evaluate(expressions, result_type, *inputs, controls=(), rounding=None):
        result = GLSL_TYPES[result_type]
        types = [GLSL_TYPES[array.dtype.str[1:]] for array in inputs]
        buffers = "".join(f"layout(binding = {n + 1}) buffer In{n} {{ {kind} in{n}[]; }};\n"
                          for n, kind in enumerate(types))
        loads = "".join(f"{kind} {'xyz'[n]} = in{n}[i];" for n, kind in enumerate(types))
        stores = "".join(f"results[{n * COUNT} + i] = {result}({expression});\n"
                         for n, expression in enumerate(expressions))
        source = f"""#version 450
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(local_size_x = {COUNT}) in;
            layout(binding = 0) buffer Out {{ {result} results[]; }};
            {buffers}
            void main() {{ uint i = gl_LocalInvocationIndex; {loads} {stores} }}"""
        results = np.zeros((len(expressions), COUNT), result_type)
        shader = Shader(with_controls(compile_glsl(source), controls, rounding))
        return device.run(shader, results, *inputs)[0]
    return evaluate


def uniform(low, high, dtype="f4", seed=1):
    return np.random.default_rng(seed).uniform(low, high, COUNT).astype(dtype)


def spread(low_exponent, high_exponent, dtype, seed=1):
    return np.exp2(uniform(low_exponent, high_exponent, "f8", seed)).astype(dtype)


def starting_with(values, array):
    array[:len(values)] = values
    return array


def ulps(actual, exact):
    return np.abs(actual - exact) / np.spacing(np.abs(exact).astype(actual.dtype))


def assert_same_floats(actual, expected):
    assert_array_equal(actual, expected)
    numbers = ~np.isnan(expected)
    assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize("dtype, limit", [("f4", 4096), ("f2", 5)])
def test_inverse_trigonometry(evaluate, dtype, limit):
    x = starting_with([1, -1, 0, 1e-3, 1e-4], uniform(-1, 1, dtype))
    y = uniform(-30, 30, dtype, seed=2)
    results = evaluate(["asin(x)", "acos(x)", "atan(y)", "atan(y, x)", "atan(x, y)"], dtype, x, y)
    x, y = x.astype("f8"), y.astype("f8")
    exact = [np.arcsin(x), np.arccos(x), np.arctan(y), np.arctan2(y, x), np.arctan2(x, y)]
    assert ulps(results, np.array(exact)).max() <= limit


def test_exponentials_and_trigonometry(evaluate):
    x, y = uniform(-np.pi, np.pi), spread(1, 20, "f4")
    sin, cos, exp, log, root, quotient = evaluate(
        ["sin(x)", "cos(x)", "exp(x)", "log(y)", "inversesqrt(y)", "x / y"], "f4", x, y)
    x, y = x.astype("f8"), y.astype("f8")
    assert_allclose([sin, cos], [np.sin(x), np.cos(x)], rtol=0, atol=2**-11)
    assert (ulps(exp, np.exp(x)) <= 3 + 2 * np.abs(x)).all()
    assert ulps(log, np.log(y)).max() <= 3
    assert ulps(root, y**-0.5).max() <= 2
    assert ulps(quotient, x / y).max() <= 2.5


def test_formulas(evaluate):
    inputs = uniform(-0.9, 0.9), uniform(1.1, 4, seed=2), uniform(0, 1, seed=3)
    x, y, z = (array.astype("f8") for array in inputs)
    t = np.clip((z - x) / (y - x), 0, 1)
    k = 1 - y * y * (1 - x * x)
    formulas = {
        "tan(x)": np.tan(x), "sinh(y)": np.sinh(y), "cosh(x)": np.cosh(x),
        "tanh(x * 200)": np.tanh(x * 200), "asinh(x)": np.arcsinh(x), "acosh(y)": np.arccosh(y),
        "atanh(x)": np.arctanh(x), "pow(y, x)": y**x, "pow(y, 3)": y**3, "sign(x)": np.sign(x),
        "mix(x, y, z)": x * (1 - z) + y * z, "smoothstep(x, y, z)": t * t * (3 - 2 * t),
        "step(x, z)": z >= x, "mod(x, y)": x % y, "clamp(x, 0, 1)": x.clip(0, 1),
        "distance(vec2(x, y), vec2(z))": np.hypot(x - z, y - z),
        "normalize(vec2(x, y)).x": x / np.hypot(x, y),
        "cross(vec3(x, y, z), vec3(1, 2, 3)).y": z - 3 * x,
        "reflect(vec2(x, y), vec2(z, 1)).x": x - 2 * (x * z + y) * z,
        "faceforward(vec2(y), vec2(x), vec2(1)).x": np.where(x < 0, y, -y),
        "refract(vec2(x, z), vec2(1, 0), y).x": -np.sqrt(k.clip(0)),
        "determinant(mat3(x, y, z, 1, 2, 3, 0, 1, 5))": 7 * x - 5 * y + z,
        "inverse(mat2(y, x, z, 3))[1][0]": -z / (3 * y - x * z),
        "(vec2(x, y) * mat3x2(1, 2, 3, 4, 5, 6)).y": 3 * x + 4 * y,
        "transpose(outerProduct(vec2(x, y), vec3(z, 2, 3)))[1][2]": 3 * y,
        "(mat2(x, y, z, 1) * mat2(1, 2, 3, 4))[1][0]": 3 * x + 4 * z}
    for (text, exact), actual in zip(formulas.items(), evaluate(list(formulas), "f4", *inputs)):
        assert_allclose(actual, exact, rtol=2e-5, atol=2e-5, err_msg=text)


def test_double_division_and_root(evaluate):
    x = starting_with([0, -0.0, np.inf, 1, np.inf, 0, 5e-324, -1, 1e308], spread(-500, 500, "f8"))
    y = starting_with([1, 3, 2, 0, np.inf, 0, 2e-323, np.inf, 1.5e308], spread(-500, 500, "f8", 2))
    quotient, root = evaluate(["x / y", "sqrt(x)"], "f8", x, y)
    with np.errstate(all="ignore"):
        assert_same_floats(quotient, x / y)
        assert_same_floats(root, np.sqrt(x))


def test_denormals_are_kept_on_request(evaluate):
    x, y, z = spread(-148, -120, "f4"), spread(-140, -100, "f4", 2), uniform(-148, -120)
    results = evaluate(["sqrt(x)", "inversesqrt(x)", "log2(x)", "x / y", "exp2(z)"], "f4", x, y, z,
                       controls=[(DENORM_PRESERVE, 32)])
    x, y, z = (array.astype("f8") for array in (x, y, z))
    assert ulps(results, np.array([x**0.5, x**-0.5, np.log2(x), x / y, 2**z])).max() <= 3


def test_tests_for_special_values_survive(evaluate):
    x = starting_with([np.nan, np.inf, -np.inf, 0], uniform(-1, 1))
    results = evaluate(["isnan(x)", "isinf(x)", "x != x", "isinf(x * 2)"], "u4", x)
    assert_array_equal(results, [np.isnan(x), np.isinf(x), np.isnan(x), np.isinf(x)])


@pytest.mark.parametrize("integer", ["i8", "u8"])
@pytest.mark.parametrize("real", ["f4", "f8"])
def test_64_bit_conversions(evaluate, integer, real):
    rng = np.random.default_rng(3)
    bits = rng.integers(2**64, size=COUNT, dtype="u8").view(integer)
    ties = [0, 2**40 + 2**16, 2**40 + 2**16 + 1, 2**62 + 2**38 + 1, np.iinfo(integer).min]
    x = starting_with(ties, bits >> rng.integers(1, 64, size=COUNT).astype(integer))
    reals = x.astype(real)
    assert_array_equal(evaluate(["x"], real, x)[0], reals)
    reals *= 0.75
    assert_array_equal(evaluate(["x"], integer, reals)[0], reals.astype(integer))


def near_halves(dtype):
    """Values at and beside the midpoints between halves, where rounding twice would show."""
    halves = spread(-24, 15, "f2")
    middles = halves.astype("f8") + np.spacing(halves).astype("f8") / 2
    nudges = np.resize([1, 1 + np.finfo(dtype).eps, 1 - np.finfo(dtype).eps], COUNT)
    values = (middles * nudges * np.resize([1, -1], COUNT)).astype(dtype)
    return starting_with([65519, 65520, 1e10, np.inf, -np.inf, np.nan, -0.0], values)


@pytest.mark.parametrize("source, result", [("f4", "f2"), ("f8", "f2"), ("f8", "f4")])
@pytest.mark.parametrize("truncating", [(), (32,), (16, 64), (16, 32, 64)], ids=str)
def test_narrowing_rounds_by_the_results_mode(evaluate, source, result, truncating):
    x = near_halves(source)
    with np.errstate(over="ignore"):
        expected = x.astype(result)
    if 8 * expected.itemsize in truncating:
        expected = np.where(np.abs(expected) > np.abs(x),
                            np.nextafter(expected, expected.dtype.type(0)), expected)
    controls = [(ROUND_TO_ZERO, width) for width in truncating] or [(KEEP_SPECIALS, 32)]
    assert_same_floats(evaluate(["x"], result, x, controls=controls)[0], expected)


@pytest.mark.parametrize("source", ["f4", "f8"])
@pytest.mark.parametrize("rounding, toward", [(1, 0), (2, np.inf), (3, -np.inf)])
def test_directed_rounding(evaluate, source, rounding, toward):
    x = near_halves(source)
    with np.errstate(over="ignore"):
        nearest = x.astype("f2")
        overshot = {0: np.abs(nearest) > np.abs(x), np.inf: nearest < x, -np.inf: nearest > x}
        expected = np.where(overshot[toward], np.nextafter(nearest, np.float16(toward)), nearest)
    assert_same_floats(evaluate(["x"], "f2", x, rounding=rounding)[0], expected)


def test_splitting_through_pointers(evaluate):
    x, y = uniform(-100, 100), np.zeros(COUNT, "f4")
    results = evaluate(["modf(x, y)", "y", "frexp(x, z)", "z"], "f4", x, y, y.astype("i4"))
    assert_array_equal(results, [*np.modf(x), *np.frexp(x)])


def test_packing(evaluate):
    x, y = uniform(-1.2, 1.2), uniform(-1.2, 1.2, seed=2)

    def fields(low, scale, dtype, *columns):
        scaled = np.rint(np.stack(columns, axis=1).clip(low, 1) * np.float32(scale))
        return scaled.astype(dtype).view("u4")[:, 0]

    packed = evaluate(["packUnorm4x8(vec4(x, y, y, x))", "packSnorm4x8(vec4(x, y, y, x))",
                       "packUnorm2x16(vec2(x, y))", "packSnorm2x16(vec2(x, y))"], "u4", x, y)
    assert_array_equal(packed, [fields(0, 255, "u1", x, y, y, x), fields(-1, 127, "i1", x, y, y, x),
                                fields(0, 65535, "u2", x, y), fields(-1, 32767, "i2", x, y)])
    bits = starting_with([0x80008080, 0xffffffff], packed[3].copy())
    unpacked = evaluate(["unpackUnorm4x8(x).z", "unpackSnorm4x8(x).y", "unpackSnorm2x16(x).y"],
                        "f4", bits)
    assert_allclose(unpacked, [bits.view("u1")[2::4] / 255, (bits.view("i1")[1::4] / 127).clip(-1),
                               (bits.view("i2")[1::2] / 32767).clip(-1)], rtol=3e-7)
