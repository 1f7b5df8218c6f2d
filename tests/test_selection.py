"""Each pattern of instruction selection: that it is taken, and that it computes what NumPy does.

One shader holds a table's expressions. Its specialization constant picks one, or by default all.
"""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import compile_glsl
from backend import Code, fragment
from devices import OUTER_GENERATIONS, TARGETS, Shader

LANES = 64
EDGES = [0, 1, 2, 3, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 0x7fffffff,
         0x80000000, 0xfffffffe, 0xffffffff]


def signed(x):
    return np.asarray(x, np.uint32).view(np.int32)


def byte(x, n, kind=np.uint8):
    return (x >> 8 * n).astype(kind).astype(np.int64)


def half(x):
    return x.astype(np.float16).astype(np.float32)


# x, y and z differ by lane. u, v and w are uniform, and so is `loaded`, which a vector load brings.
# (the expression, NumPy's, a target, and the start of an instruction in its code)
INTEGERS = [
    ("x ^ y ^ z", lambda x, y, z: x ^ y ^ z, "gfx1030", "v_xor3_b32"),
    ("(x ^ y) + z", lambda x, y, z: (x ^ y) + z, "gfx900", "v_xad_u32"),
    ("x & y | ~y & z", lambda x, y, z: x & y | ~y & z, "gfx900", "v_bfi_b32"),
    ("x & 0xf0f | y & ~0xf0fu", lambda x, y, z: x & 0xf0f | y & 0xfffff0f0, "gfx1030", "v_bfi"),
    ("x << 7 | x >> 25", lambda x, y, z: x << 7 | x >> 25, "gfx803", "v_alignbit_b32"),
    ("y >> 1 | x << 31", lambda x, y, z: x << 31 | y >> 1, "gfx1100", "v_alignbit_b32"),
    ("x << 8 | y >> 25", lambda x, y, z: x << 8 | y >> 25, "gfx1100", "v_lshl_or_b32"),
    ("clamp(x, 2u, 60u)", lambda x, y, z: x.clip(2, 60), "gfx900", "v_med3_u32"),
    ("max(min(int(x), 3), -16)", lambda x, y, z: signed(x).clip(-16, 3), "gfx900", "v_med3_i32"),
    ("min(max(int(y), 3), -16)", lambda x, y, z: 0 * signed(y) - 16, "gfx900", "(?!v_med3)v_"),
    ("x * 257", lambda x, y, z: x * 257, "gfx900", "v_lshl_add_u32"),
    ("(x >> 24) + y", lambda x, y, z: (x >> 24) + y, "gfx900", "v_add_u32_sdwa.*BYTE_3"),
    ("(y >> 8 & 255) << 2", lambda x, y, z: (y >> 8 & 255) << 2, "gfx1030", "v_lshl.*BYTE_1"),
    ("z - (x & 0xffff)", lambda x, y, z: z - (x & 0xffff), "gfx803", "v_sub_u32"),
    ("(x >> 16) ^ (y & 255)", lambda x, y, z: x >> 16 ^ y & 255, "gfx803", "v_xor.*sdwa"),
    ("(z >> 16) ^ 0x12345", lambda x, y, z: z >> 16 ^ 0x12345, "gfx1030", "v_lshrrev_b32"),
    ("max(int(x) >> 24, int(y))", lambda x, y, z: np.maximum(signed(x) >> 24, signed(y)),
     "gfx1030", "v_max_i32_sdwa.*sext"),
    ("bitfieldExtract(int(z), 8, 8) < int(y) ? 5 : 9",
     lambda x, y, z: np.where(byte(z, 1, np.int8) < signed(y), 5, 9), "gfx900", "v_cmp.*sdwa"),
    *((f"int(float(z >> {8 * n} & 255) * 3.0)", lambda x, y, z, n=n: byte(z, n) * 3, "gfx1100",
       f"v_cvt_f32_ubyte{n}") for n in range(4)),
    ("int(float(int(y) >> 24) * 3.0)", lambda x, y, z: byte(y, 3, np.int8) * 3, "gfx1030",
     "v_cvt_f32_i32_sdwa"),
    *((f"(u << {n}) + v", lambda x, y, z, n=n: (x[-1:] << n) + y[-1:], "gfx900", f"s_lshl{n}_add")
      for n in range(1, 5)),
    *((f"(w & {1 << n}u) {test} 0 ? u : v",
       lambda x, y, z, n=n, bit=bit: (x if z[-1] >> n & 1 == bit else y)[-1:], "gfx900",
       "s_bitcmp") for n, test, bit in ((0, "!=", 1), (5, "==", 0), (9, "!=", 1), (30, "==", 0))),
    ("loaded * u + (loaded >> 3) * v", lambda x, y, z: z[:1] * x[-1:] + (z[:1] >> 3) * y[-1:],
     "gfx1030", "s_mul_i32"),
    *((f"subgroupShuffleXor(x, {n})", lambda x, y, z, n=n: x[np.arange(LANES) ^ n], "gfx1030", op)
      for n, op in ((1, "v_mov_b32_dpp"), (3, "v_mov_b32_dpp"), (4, "ds_swiz"), (21, "ds_swiz"))),
    ("loaded + 1", lambda x, y, z: z[:1] + 1, "gfx1030", "v_add_nc_u32"),
]
FLOATS = [
    ("(x * y + z) * (x * y - 3.0)", lambda x, y, z: (x * y + z) * (x * y - 3), "gfx1030",
     r"v_fma.*\n(?:.*\n)*\tv_fma"),
    ("z * z + 7.25", lambda x, y, z: z * z + 7.25, "gfx900", "v_madak_f32"),
    ("y * 7.25 + z", lambda x, y, z: y * 7.25 + z, "gfx900", "v_madmk_f32"),
    ("u * x + 7.25", lambda x, y, z: x[-1] * x + 7.25, "gfx900", "v_ma[cd]_f32"),
    ("clamp(x, -2.0, 0.5)", lambda x, y, z: x.clip(-2, 0.5), "gfx900", "v_med3_f32"),
    ("clamp(floor(x), 0.0, 1.0)", lambda x, y, z: np.floor(x).clip(0, 1), "gfx900",
     "v_floor.*clamp"),
    ("fract(y) * 4.0", lambda x, y, z: y % 1 * 4, "gfx1100", "v_fract.*mul:4"),
    ("clamp(max(x, z) * 0.5, 0.0, 1.0)", lambda x, y, z: (np.maximum(x, z) / 2).clip(0, 1),
     "gfx1030", "v_max.*clamp div:2"),
    ("clamp(ceil(z), 0.0, 1.0) * 2.0", lambda x, y, z: np.ceil(z).clip(0, 1) * 2, "gfx1030",
     "v_ceil.*clamp$"),
    ("(trunc(x) * 2.0 + y) * (trunc(x) * 2.0 + z * y)",
     lambda x, y, z: (np.trunc(x) * 2 + y) * (np.trunc(x) * 2 + z * y), "gfx1030", "v_trunc"),
    ("x < y ? -z : abs(x)", lambda x, y, z: np.where(x < y, -z, abs(x)), "gfx900",
     r"v_cndmask.*\|v"),
    ("u * v + w", lambda x, y, z: (x * y + z)[-1:], "gfx1200", "s_fmac_f32"),
    ("u * w + v * w + v", lambda x, y, z: (x * z + y * z + y)[-1:], "gfx1150", "s_fmac_f32"),
    ("w - u * u", lambda x, y, z: (z - x * x)[-1:], "gfx1200", "s_sub_f32"),
    ("float(h.y) * x - float(h.x)", lambda x, y, z: half(z) * x - half(y), "gfx1030", "v_fma_mix"),
    ("z - abs(float(k.y))", lambda x, y, z: z - abs(half(x)), "gfx1100", "v_fma_mix_f32"),
    ("float(float16_t(x * z))", lambda x, y, z: half(x * z), "gfx1200", "v_fma_mixlo_f16"),
    ("float(h.y * k.x)", lambda x, y, z: half(z * y), "gfx1030", "v_mul_f16_sdwa"),
    ("dot(vec2(h * k.y), vec2(1, 64))", lambda x, y, z: (y + 64 * z) * x, "gfx900",
     "v_pk_mul_f16.*op_sel"),
    ("float(max(h.y, k.y))", lambda x, y, z: np.maximum(z, x), "gfx1100", r"v_max_f16.*\.h"),
]
TABLES = {"uint": INTEGERS, "float": FLOATS}


def shader(kind):
    stores = "".join(f"if (only < 0 || only == {n}) results[{n * LANES} + i] = {kind}({row[0]});\n"
                     for n, row in enumerate(TABLES[kind]))
    return compile_glsl(f"""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        layout(local_size_x = {LANES}) in;
        layout(constant_id = 0) const int only = -1;
        layout(binding = 0) buffer Out {{ {kind} results[]; }};
        layout(binding = 1) readonly buffer In {{ {kind} inputs[3][{LANES}]; uint pairs[]; }};
        layout(binding = 2) coherent buffer Shared {{ {kind} first; }};
        void main() {{
            uint i = gl_LocalInvocationIndex;
            {kind} x = inputs[0][i], y = inputs[1][i], z = inputs[2][i], loaded = first;
            {kind} u = inputs[0][{LANES - 1}], v = inputs[1][{LANES - 1}];
            {kind} w = inputs[2][{LANES - 1}];
            f16vec2 h = unpackFloat2x16(pairs[i]), k = unpackFloat2x16(pairs[{LANES} + i]);
            {stores}
        }}""")


def inputs(kind):
    """Floats are small multiples of 1/8, so that no order of operations rounds."""
    random = np.random.default_rng(1)
    if kind == "float":
        return (random.integers(-24, 25, (3, LANES)) / 8).astype(np.float32)
    values = random.integers(0, 1 << 32, (3, LANES), np.uint32)
    values[:, 1:49] = [random.permutation(3 * EDGES) for _ in range(3)]
    return values


@pytest.mark.parametrize("target", dict.fromkeys([*TARGETS, *OUTER_GENERATIONS]), ids=str)
@pytest.mark.parametrize("kind", TABLES)
def test_patterns_compute_their_expressions(kind, target):
    x, y, z = values = inputs(kind)
    pairs = np.array([[y, z], [y, x]]).swapaxes(1, 2).clip(max=4)
    data = np.frombuffer(values.tobytes() + pairs.astype(np.float16).tobytes(), np.uint32)
    results = np.zeros((len(TABLES[kind]), LANES), values.dtype)
    results = target.open().run(Shader(shader(kind)), results, data, z[:1])[0]
    for (expression, calculate, _, _), result in zip(TABLES[kind], results):
        expected = np.broadcast_to(calculate(x, y, z), LANES).astype(values.dtype)
        assert_array_equal(result, expected, expression)


@pytest.mark.parametrize("kind", TABLES)
def test_patterns_are_taken(kind):
    module = shader(kind)
    missed = [expression for n, (expression, _, target, instruction) in enumerate(TABLES[kind])
              if not Code(module, f"{target} --spec 0={n}").lines(instruction)]
    assert not missed


def test_a_derivative_subtracts_across_the_quad():
    module = fragment("color = dFdxFine(p);", "layout(location = 0) in vec4 p;")
    assert len(Code(module, "gfx1030").lines("v_sub_f32_dpp")) == 4


def test_a_layer_is_not_taken_from_a_rounding_that_is_then_saturated():
    module = fragment("""float r = roundEven(p.z);
                         color = texture(t, p.xyz);
                         color.a = clamp(r, 0, 1);""",
                      """layout(location = 0) in vec4 p;
                         layout(binding = 0) uniform sampler2DArray t;""")
    roundings = Code(module, "gfx1030").lines("v_rndne")
    assert sorted("clamp" in line for line in roundings) == [False, True]


def matrix_chain(qualifier):
    return compile_glsl(f"""#version 450
        layout(local_size_x = {LANES}) in;
        layout(binding = 0) buffer Points {{ vec4 points[][3]; }};
        layout(binding = 1) readonly buffer Matrices {{ mat4 a, b, c; }};
        void main() {{
            uint i = gl_LocalInvocationIndex;
            {qualifier} vec4 column = a * b * c * points[i][0];
            {qualifier} vec4 row = points[i][1] * (a * (c * b));
            {qualifier} vec4 long_chain = c * b * a * c * b * a * c * b * a * c * points[i][2];
            points[i] = vec4[](column, row, long_chain);
        }}""")


@pytest.mark.parametrize("qualifier, regroups", [("", True), ("precise", False)])
def test_a_chain_of_matrices_starts_at_the_vector(qualifier, regroups):
    random = np.random.default_rng(2)
    a, b, c = matrices = random.integers(-1, 2, (3, 4, 4)).astype(np.float32)
    points = random.integers(-3, 4, (LANES, 3, 4)).astype(np.float32)
    code = Code(matrix_chain(qualifier), "gfx1030")
    result = code.run(points, matrices.swapaxes(1, 2).copy())[0]
    assert_array_equal(result[:, 0], points[:, 0] @ (a @ b @ c).T)
    assert_array_equal(result[:, 1], points[:, 1] @ a @ c @ b)
    assert_array_equal(result[:, 2], points[:, 2] @ (np.linalg.matrix_power(c @ b @ a, 3) @ c).T)
    assert (len(code.lines("v_mul|v_fma")) < 800) == regroups
