"""Runs packed math, atomics on floats, quads, clocks and the older subgroup extensions."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import compile_glsl
from devices import Binding, Color, Framebuffer, Geometry, Sampler, Shape, Texture, View
from lanes import GPUS, INDEX, LANES, WORDS, check, lanes
from scenes import canvas, fragment, vertex

STAGES = "compute", "vertex", "fragment"
QUAD_VOTES = """
    spirv_instruction(extensions = ["SPV_KHR_quad_control"], capabilities = [5087], id = 5110)
    bool quad_all(bool vote);
    spirv_instruction(extensions = ["SPV_KHR_quad_control"], capabilities = [5087], id = 5111)
    bool quad_any(bool vote);"""


@pytest.fixture(params=GPUS, ids=str)
def target(request):
    return request.param


def halves(words, kind):
    return np.ascontiguousarray(words, np.uint32).view(kind).reshape(-1, 2)


def dwords(pairs):
    return np.ascontiguousarray(pairs).view(np.uint32).ravel()


def test_vectors_of_halves(device):
    """The operands have few bits, so that it does not matter what is fused."""
    a, b = (halves(WORDS >> shift & 0x8700_8700 | 0x4000_3800, "f2") for shift in (0, 4))
    m, n = halves(WORDS, "u2"), halves(WORDS[INDEX ^ 1], "u2")
    tiny = halves(WORDS & 0x83ff_83ff, "f2")
    check(device, {f"packFloat2x16({text})": dwords(value.astype("f2")) for text, value in {
        "a + b": a + b, "a - b": a - b, "-a * b.yx": -a * b[:, ::-1], "a * b - a": a * b - a,
        "fma(a, b, a.xx)": a * b + a[:, :1], "a * b.y": a * b[:, 1:],
        "min(a, b)": np.minimum(a, b), "clamp(a, -1.hf, 2.5hf)": a.clip(-1, 2.5),
        "a * f16vec2(2, -3) + 1.hf": a * (2, -3) + 1, "mix(a, b, .25hf)": a * .75 + b * .25,
        "(f16vec3(a, b.x) * f16vec3(b, a.y)).yz": a[:, 1:] * b[:, ::-1],
        "f16mat2(a, b) * f16vec2(2, 4)": 2 * a + 4 * b,
        "tiny.yx + tiny": tiny[:, ::-1] + tiny,
        "unpackFloat2x16(words[0] & 0x43004300) * a": halves(WORDS[:1] & 0x43004300, "f2") * a,
    }.items()} | {f"pack32({text})": dwords(value) for text, value in {
        "m + n": m + n, "m - n.yx": m - n[:, ::-1], "m * n + m": m * n + m,
        "u16vec2(7, 0) - m": np.array((7, 0), "u2") - m}.items()},
        prologue="""f16vec2 a = unpackFloat2x16(x & 0x87008700u | 0x40003800u);
                    f16vec2 b = unpackFloat2x16(x >> 4 & 0x87008700u | 0x40003800u);
                    f16vec2 tiny = unpackFloat2x16(x & 0x83ff83ffu);
                    u16vec2 m = unpack16(x), n = unpack16(words[i ^ 1]);""")


def test_dot_products_of_halves(device):
    small, large = INDEX % 8, 1000 + INDEX
    check(device, {"narrow(f16vec2(i % 8, 3), f16vec2(5, i % 8), 1.hf)": 8 * small + 1,
                   "wide(f16vec2(1000 + i, 3), f16vec2(1000 + i, i), 7.)":
                       large**2 + 3 * INDEX + 7},
          """spirv_instruction(capabilities = [6912], id = 6916)
             float wide(f16vec2, f16vec2, float);
             spirv_instruction(capabilities = [6913], id = 6917)
             float16_t narrow(f16vec2, f16vec2, float16_t);""")


@pytest.mark.parametrize("name, precise, packed", [
    ("gfx900", "", ["v_pk_fma_f16"] * 2), ("gfx803", "", []),
    ("gfx1100", "precise", ["v_pk_add_f16"] * 2 + ["v_pk_mul_f16"] * 2)])
def test_halves_stay_packed_from_load_to_store(shop, name, precise, packed):
    shop.add("halves.spv", f"""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data {{ f16vec4 v[]; }};
        void main() {{
            uint i = gl_LocalInvocationIndex;
            {precise} f16vec4 sum = v[i] * v[i + 64] + v[i + 128];
            v[i] = sum;
        }}""")
    words = shop.succeed(f"-t {name} halves.spv --emit asm -o -").decode().split()
    assert sorted(word for word in words if word.startswith("v_pk_")) == packed
    assert not packed or not any(word.startswith(("v_perm", "v_pack", "v_lshr")) for word in words)


@pytest.mark.parametrize("kind, dtype", [("float", "f4"), ("double", "f8")])
def test_float_atomics(device, kind, dtype):
    values = (WORDS % 256).astype(dtype) - 100
    cells = device.buffer(np.array([.5, 0, 0, *INDEX], dtype))
    check(device, {"int(atomicAdd(cells[3 + i], v))": INDEX, "int(near[0])": values.sum(),
                   "int(near[1])": values.min().astype(int), "int(near[2])": values.max()},
          f"layout(binding = 0) buffer Cells {{ {kind} cells[]; }}; shared {kind} near[3];",
          ["EXT_shader_atomic_float", "EXT_shader_atomic_float2"], bindings=[Binding(cells, 0)],
          prologue=f"""{kind} v = int(x % 256) - 100;
              if (i < 3) near[i] = 0;
              barrier();
              atomicAdd(cells[0], v); atomicMin(cells[1], v); atomicMax(cells[2], v);
              atomicAdd(near[0], v); atomicMin(near[1], v); atomicMax(near[2], v);
              barrier();""")
    assert_array_equal(cells.array(dtype),
                       [values.sum() + .5, values.min(), values.max(), *(INDEX + values)])


@pytest.mark.parametrize("stage", STAGES)
def test_float_atomics_on_images(device, stage):
    image = device.image(Shape("R32_SFLOAT", 4))
    check(device, {"imageAtomicAdd(cells, ivec2(3, 0), 0.)": 0},
          "layout(binding = 0, r32f) uniform image2D cells;",
          ["EXT_shader_atomic_float", "EXT_shader_atomic_float2"], stage=stage,
          bindings=[Binding(View(image), 0)],
          prologue="""imageAtomicAdd(cells, ivec2(0), float(i));
                      imageAtomicMin(cells, ivec2(1, 0), 5. - i);
                      imageAtomicMax(cells, ivec2(2, 0), i - 5.);""")
    assert struct.unpack("4f", image.read()) == (INDEX.sum(), -58, 58, 0)


def test_atomics_of_64_bits(device):
    """The hardware knows R64_UINT as two channels."""
    wide = WORDS.astype("u8") << 24
    cell, image = device.buffer(bytes(8)), device.image(Shape("R32G32_UINT", 2))
    check(device, {"near >> 24": WORDS.max()},
          """layout(binding = 0) buffer Cell { uint64_t cell; }; shared uint64_t near;
             layout(binding = 1, r64ui) uniform u64image2D texels;""",
          ["EXT_shader_atomic_int64", "EXT_shader_image_int64"],
          bindings=[Binding(cell, 0), Binding(View(image), 1)],
          prologue="""uint64_t v = uint64_t(x) << 24;
              if (i == 0) near = 0;
              barrier();
              atomicAdd(cell, v); atomicMax(near, v); imageAtomicXor(texels, ivec2(1, 0), v);
              barrier();""")
    assert cell.array("u8") == wide.sum()
    assert struct.unpack("2Q", image.read()) == (0, np.bitwise_xor.reduce(wide))


def test_ballots_and_votes_before_vulkan_1_1(device):
    size = device.subgroup_size
    first, odd = INDEX // size * size, (WORDS & 1).reshape(-1, size).astype("u8")
    ballots = (odd << np.arange(size, dtype="u8")).sum(1).repeat(size)
    check(device, {
        "ballotARB(x % 2 == 1)": ballots, "ballotARB(x % 2 == 1) >> 32": ballots >> 32,
        "readFirstInvocationARB(x)": WORDS[first], "readInvocationARB(x, 9)": WORDS[first + 9],
        "readInvocationARB(x, words[0] % 32)": WORDS[first + WORDS[0] % 32],
        "gl_SubGroupLtMaskARB": (1 << np.minimum(INDEX % size, 32)) - 1,
        "anyInvocationARB(i == 40)": first == 40 // size * size,
        "allInvocationsARB(i != 40)": first != 40 // size * size,
        "allInvocationsEqualARB(i < 32)": size == 32,
    }, "", ["ARB_shader_ballot", "ARB_shader_group_vote"])


def test_amd_ballots(device):
    size = device.subgroup_size
    lane, words = INDEX % size, WORDS.reshape(-1, size)
    swizzled = INDEX & ~3 | np.array([3, 3, 0, 1])[INDEX % 4]
    masked = INDEX & 32 | (INDEX & 27 | 2) ^ 17
    check(device, {
        "addInvocationsAMD(x)": words.sum(1).repeat(size),
        "minInvocationsInclusiveScanNonUniformAMD(int(x))":
            np.minimum.accumulate(words.view("i4"), 1).ravel(),
        "maxInvocationsNonUniformAMD(float(x >> 8))": (words >> 8).max(1).repeat(size),
        "swizzleInvocationsAMD(uvec2(1, x), uvec4(3, 3, 0, 1)).y": WORDS[swizzled],
        "sparse": np.where((WORDS % 3 > 0) & (WORDS[masked] % 3 > 0), WORDS[masked], 0),
        "writeInvocationAMD(x, 7u, 5)": np.where(lane == 5, 7, WORDS),
        "mbcntAMD(0x5555555555555555ul)": (lane + 1) // 2,
    }, "", ["AMD_shader_ballot"], prologue="""uint sparse = 0;
        if (x % 3 > 0) sparse = swizzleInvocationsMaskedAMD(x, uvec3(27, 2, 17));""")


def test_minimum_median_and_maximum_of_three(device):
    expected = {}
    for kind, dtype in ("uint", "u4"), ("int", "i4"), ("float", "f4"), ("int16_t", "i2"):
        rows = np.sort([WORDS[INDEX ^ n].view("i4").astype(dtype) for n in range(3)], axis=0)
        arguments = ", ".join(f"{kind}(int(words[i ^ {n}]))" for n in range(3))
        for name, row in zip(("min3", "mid3", "max3"), rows):
            expected[f"int64_t({name}({arguments}))"] = row.astype("i8")
    check(device, expected, "", ["AMD_shader_trinary_minmax"])


@pytest.mark.parametrize("stage", STAGES)
def test_clocks_advance(device, stage):
    """Two readings that were merged would be equal."""
    check(device, {"later > earlier": True, "packUint2x32(clock2x32ARB()) >= later": True,
                   "clockRealtimeEXT() >= start": True}, "",
          ["ARB_shader_clock", "EXT_shader_realtime_clock"], stage=stage,
          prologue="""uint64_t start = clockRealtimeEXT(), earlier = clockARB();
                      for (uint n = 0; n < x % 4 + 1; n++) results[0][i] = uint(earlier);
                      uint64_t later = clockARB();""")


@pytest.mark.parametrize("stage", STAGES)
def test_quad_votes(device, stage):
    quad = INDEX // 16 * 4 + INDEX % 8 // 2 if stage == "fragment" else INDEX // 4

    def some(votes):
        return np.isin(quad, quad[votes])

    present = WORDS % 5 > 1
    check(device, {"quad_any(x % 4 == 0)": some(WORDS % 4 == 0),
                   "quad_all(x % 4 != 1)": ~some(WORDS % 4 == 1),
                   "among_some": present & ~some(present & (WORDS % 2 == 1))},
          QUAD_VOTES, stage=stage,
          prologue="bool among_some = false; if (x % 5 > 1) among_some = quad_all(x % 2 == 0);")


@pytest.mark.parametrize("declarations, sees_helpers", [
    (QUAD_VOTES, "quad_any(gl_HelperInvocation)"),
    ("""spirv_execution_mode(extensions = ["SPV_KHR_quad_control"], capabilities = [5087], 5089);
        spirv_execution_mode(5088);""", "subgroupAny(gl_HelperInvocation)")],
    ids=["vote", "mode"])
def test_full_quads_have_their_helpers(device, declarations, sees_helpers):
    one_pixel = vertex("""void main() {
        gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * .3 - 1, 0, 1); }""")
    image = canvas(device)
    device.draw(one_pixel, fragment(f"""{declarations} layout(location = 0) out vec4 color;
        void main() {{ color = vec4({sees_helpers} ? 7 : 3); }}""", "EXT_spirv_intrinsics",
                                    "KHR_shader_subgroup_vote"),
                Geometry(3), Framebuffer(8, 8, [Color(View(image))]))
    red = image.values()[..., 0].ravel()
    assert red[0] == 7 and (red[1:] < 1).all()


@pytest.mark.parametrize("group, width, down", [("quads", 2, 2), ("quads", 16, 16),
                                                ("linear", 16, 2)])
def test_derivatives_in_compute_shaders(device, group, width, down):
    """`down` is how far the index goes with a step down within a quad."""
    value = (WORDS % 1024).astype(int)
    levels = [np.full((8 >> level) ** 2, level, "f4") for level in range(4)]
    image = device.image(Shape("R32_SFLOAT", 8, 8, levels=4), *levels)
    check(device, {
        "int(dFdxFine(v))": value[INDEX | 1] - value[INDEX & ~1],
        "int(dFdyFine(v))": value[INDEX | down] - value[INDEX & ~down],
        "int(dFdxCoarse(v))": value[INDEX & ~down | 1] - value[INDEX & ~down & ~1],
        f"gl_GlobalInvocationID.x + {width} * gl_LocalInvocationID.y": INDEX,
        "gl_SubgroupID == subgroupBroadcastFirst(gl_SubgroupID)": True,
        f"texture(levels, vec2(i & 1, i / {down} & 1) / 2).x": 2,
    }, f"""layout(derivative_group_{group}NV) in;
           layout(binding = 0) uniform sampler2D levels;""", ["NV_compute_shader_derivatives"],
        width=width, prologue="float v = x % 1024;",
        bindings=[Binding(Texture(View(image), Sampler()), 0)])


def test_a_derivative_group_must_be_whole_quads(shop):
    module = bytearray(compile_glsl("""#version 450
        #extension GL_NV_compute_shader_derivatives : require
        layout(local_size_x_id = 0, local_size_x = 2, local_size_y = 2) in;
        layout(derivative_group_quadsNV) in;
        void main() {}"""))
    (shop / "odd.spv").write_bytes(module)
    shop.succeed("-t gfx900 odd.spv -o - --spec 0=6")
    assert "does not divide into quads" in shop.fail(1, "-t gfx900 odd.spv -o - --spec 0=3")


@pytest.mark.parametrize("stage", STAGES[1:])
def test_subgroup_operations_on_every_type_in_graphics_stages(device, stage):
    """Which lanes share a wave is not fixed here, so a ballot says who takes part."""
    kinds = "int8_t", "uint16_t", "uint", "int64_t", "float16_t", "float", "double"
    expressions = [text for kind in kinds for text in (
        f"subgroupAdd({kind}(odd)) == {kind}(subgroupBallotBitCount(mask))",
        f"subgroupExclusiveAdd({kind}(odd)) == {kind}(subgroupBallotExclusiveBitCount(mask))",
        f"subgroupShuffleXor({kind}(lane), 5) == {kind}(lane ^ 5)",
        f"subgroupClusteredMax({kind}(lane), 8) == {kind}(lane | 7)",
        f"subgroupQuadSwapDiagonal({kind}(lane)) == {kind}(lane ^ 3)")]
    extensions = [*(f"EXT_shader_subgroup_extended_types_{name}"
                    for name in ("int8", "int16", "int64", "float16")),
                  *(f"KHR_shader_subgroup_{name}"
                    for name in ("arithmetic", "shuffle", "clustered", "quad"))]
    results = lanes(device, expressions, "", extensions, stage=stage,
                    prologue="""uint odd = x % 2, lane = gl_SubgroupInvocationID;
                                uvec4 mask = subgroupBallot(odd == 1);""")
    assert not [text for text, row in zip(expressions, results) if row.sum() != LANES]
