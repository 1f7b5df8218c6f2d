"""Runs the reader's expansions of subgroup operations, memory accesses and control flow."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import assemble, compile_glsl, optimize
from devices import Binding, Shader

LANES = 128
EXTENSIONS = [
    "EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout", "EXT_shader_atomic_float",
    "EXT_null_initializer", "EXT_nonuniform_qualifier", "EXT_buffer_reference2",
    "EXT_spirv_intrinsics",
    *(f"EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64")),
    *(f"KHR_shader_subgroup_{name}" for name in (
        "vote", "ballot", "arithmetic", "shuffle", "shuffle_relative", "clustered", "quad"))]
INDEX = np.arange(LANES)
WORDS = np.random.default_rng(1).integers(2**32, size=LANES, dtype=np.uint32)


def shader(declarations, body, prepare=bytes):
    extensions = "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)
    return Shader(prepare(compile_glsl(f"""#version 450\n{extensions}
        layout(local_size_x = {LANES}) in;
        {declarations}
        void main() {{ uint i = gl_LocalInvocationIndex; {body} }}""")))


def check(device, expected, declarations="", prepare=bytes):
    """`expected` gives the value in each lane of expressions of i and of x, which is WORDS[i]."""
    stores = "".join(f"results[{n * LANES} + i] = uint({expression});\n"
                     for n, expression in enumerate(expected))
    buffers = """layout(binding = 0) buffer Out { uint results[]; };
                 layout(binding = 1) buffer In { uint words[]; };"""
    program = shader(buffers + declarations, "uint x = words[i];" + stores, prepare)
    results, _ = device.run(program, np.zeros((len(expected), LANES), np.uint32), WORDS)
    for (expression, values), actual in zip(expected.items(), results):
        assert_array_equal(actual, np.broadcast_to(values, LANES).astype(np.uint32), expression)


def test_shuffles(device):
    size = device.subgroup_size
    lane, first = INDEX % size, INDEX // size * size
    check(device, {
        "subgroupShuffle(x, x % gl_SubgroupSize)": WORDS[first + WORDS % size],
        "subgroupShuffle(uint64_t(x) << 16, x % gl_SubgroupSize) >> 16":
            WORDS[first + WORDS % size],
        "subgroupShuffle(x > 1u << 31, gl_SubgroupSize - 1 - gl_SubgroupInvocationID)":
            WORDS[first + size - 1 - lane] > 2**31,
        "subgroupShuffle(u8vec2(x, x >> 8), 5).y": WORDS[first + 5] >> 8 & 255,
        "subgroupShuffleXor(x, 3)": WORDS[INDEX ^ 3],
        "subgroupShuffleXor(x, 5)": WORDS[INDEX ^ 5],
        "subgroupShuffleXor(x, gl_SubgroupSize / 2)": WORDS[INDEX ^ size // 2],
        "subgroupShuffleUp(x, 2) * uint(gl_SubgroupInvocationID >= 2)":
            WORDS[INDEX - 2] * (lane >= 2),
        "subgroupShuffleDown(x, 1) * uint(gl_SubgroupInvocationID + 1 < gl_SubgroupSize)":
            WORDS[(INDEX + 1) % LANES] * (lane + 1 < size),
        "subgroupBroadcastFirst(x)": WORDS[first],
        "subgroupQuadBroadcast(x, 2)": WORDS[INDEX & ~3 | 2],
        "subgroupQuadSwapVertical(x)": WORDS[INDEX ^ 2]})


def test_votes_and_reductions(device):
    size = device.subgroup_size
    lane, words = INDEX % size, WORDS.reshape(-1, size)
    odd, small = words & 1, words.astype(np.int8)
    earlier = np.insert(np.minimum.accumulate(small, axis=1)[:, :-1], 0, 127, axis=1)
    check(device, {
        "gl_SubgroupID * 1000 + gl_NumSubgroups": INDEX // size * 1000 + LANES // size,
        "subgroupElect()": lane == 0,
        "subgroupAny(i == 70)": INDEX // size == 70 // size,
        "subgroupAllEqual(uvec2(1, i < 67))": INDEX // size != 67 // size,
        "subgroupBallotBitCount(gl_SubgroupLeMask)": lane + 1,
        "subgroupBallotBitCount(gl_SubgroupGtMask)": size - 1 - lane,
        "subgroupBallotFindMSB(gl_SubgroupEqMask)": lane,
        "subgroupBallotFindLSB(gl_SubgroupGeMask)": lane,
        "subgroupBallotInclusiveBitCount(subgroupBallot(x % 2 == 1))": odd.cumsum(1).ravel(),
        "subgroupInverseBallot(uvec4(0x55555555))": lane % 2 == 0,
        "subgroupExclusiveXor(x % 2 == 1)": (odd.cumsum(1) - odd).ravel() % 2,
        "subgroupInclusiveAnd(x % 16 != 0)": np.minimum.accumulate(words % 16 != 0, 1).ravel(),
        "subgroupClusteredOr(x % 4 == 0, 2)": (WORDS % 4 == 0).reshape(-1, 2).any(1).repeat(2),
        "subgroupExclusiveMin(int8_t(x))": earlier.ravel(),
        "subgroupMul(uint16_t(x | 1))": (words | 1).prod(1, np.uint16).repeat(size),
        "subgroupAdd(uint64_t(x)) >> 16": words.sum(1, np.uint64).repeat(size) >> 16,
        "subgroupClusteredMax(x, 4)": WORDS.reshape(-1, 4).max(1).repeat(4)})


def test_integer_expansions(device):
    signed, wide = WORDS.view(np.int32), WORDS.astype(np.int64)
    count = INDEX % 33
    check(device, {
        "findMSB(x >> i % 32 >> 1)": [(int(x) >> i % 32 + 1).bit_length() - 1
                                      for i, x in enumerate(WORDS)],
        "findMSB(int(x) >> i % 32)": [max(x, ~x).bit_length() - 1
                                      for x in (signed >> INDEX % 32).tolist()],
        "bitfieldExtract(x, 32 - int(i % 33), int(i % 33))": wide >> 32 - count,
        "bitfieldInsert(x, 0u, 0, int(i % 33))": wide >> count << count,
        "sign(int(x)) * 7 + abs(int8_t(x | 1))":
            np.sign(signed) * 7 + np.abs((WORDS | 1).astype(np.int8)),
        "unpack8(x).z": WORDS >> 16 & 255,
        "pack64(u16vec4(1, x, x >> 16, 2)) >> 16": WORDS,
        "uvec4(x, i, 5, 6)[i % 4]": np.choose(INDEX % 4, [WORDS, INDEX, 5, 6]),
        "gl_LocalInvocationID[i % 3]": INDEX * (INDEX % 3 == 0)})


def test_operations_that_glsl_lacks(device):
    if device.subgroup_size < 32:
        pytest.skip("Vulkan asks drivers for bit operations only at 32 bits")
    size, count = device.subgroup_size, INDEX % 33
    floats = (WORDS >> 1).view(np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        halves = np.where(floats < 2**-14, 0, floats.astype("f2")).astype("f4").view("u4")
    check(device, {
        "quantize(uintBitsToFloat(min(x >> 1, 0x7f800000)))":
            np.where(np.isnan(floats), 0x7f800000, halves),
        "extract(uint64_t(x) << 32, 64 - i % 33, i % 33)":
            (WORDS.view("i4").astype("i8") >> 32 - count) * (count > 0),
        "reverse(uint64_t(x)) >> 32": [int(f"{x:032b}"[::-1], 2) for x in WORDS],
        "rotate(3, x, 5u)": WORDS[INDEX // size * size + (INDEX + 5) % size]}, """
        spirv_instruction(id = 116) float quantize_bits(float x);
        spirv_instruction(id = 202) uint64_t extract(uint64_t x, uint offset, uint count);
        spirv_instruction(id = 204) uint64_t reverse(uint64_t x);
        spirv_instruction(id = 4431) uint rotate(int scope, uint x, uint delta);
        uint quantize(float x) { return floatBitsToUint(quantize_bits(x)); }""")


def test_integer_dot_products(device):
    left, right = (WORDS.view(kind).reshape(-1, 4).astype(np.int64) for kind in ("i1", "u1"))
    functions = "".join(f"""
        spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019],
                          id = {opcode})
        {kind} {name}(uint a, uint b, {kind} c, spirv_literal int f);"""
                        for name, opcode, kind in [("udot", 4454, "uint"), ("sudot", 4455, "int")])
    mixed, unsigned = (left * right).sum(1), (right * right).sum(1)
    check(device, {"udot(x, x, 0xffff0000u, 0)": (unsigned + 0xffff0000).clip(0, 2**32 - 1),
                   "sudot(x, x, 0x7ffffff0, 0)": (mixed + 0x7ffffff0).clip(None, 2**31 - 1),
                   "sudot(x, x, -0x7ffffff0, 0)": (mixed - 0x7ffffff0).clip(-2**31)}, functions)


@pytest.mark.parametrize("prepare", [bytes, optimize], ids=["variables", "phis"])
def test_switch_chains(device, prepare):
    def reference(key):
        return {0: 111, 1: 110, 5: 110, 2: 7, 3: 1000, 4: 0}.get(key, 100)

    check(device, {"pick(i % 9)": [reference(i % 9) for i in INDEX],
                   "pick(words[0] % 9)": reference(WORDS[0] % 9),
                   "pick(1) + pick(8)": 210}, """
        uint pick(uint key) {
            uint sum = 0;
            for (uint round = 0; round < 2; round++) {
                switch (key) {
                case 0: sum += 1;
                case 1: case 5: sum += 10;
                default: sum += 100; break;
                case 2: return 7;
                case 3: sum += 500; continue;
                case 4: break;
                }
                break;
            }
            return sum;
        }""", prepare)


def test_packed_structs_keep_their_neighbours(device):
    record = np.dtype([("bytes", "3u1"), ("tag", "u1"), ("halves", "3u2"), ("kept", "u2"),
                       ("rows", "f4", (2, 3))])
    before = np.zeros(LANES, record)
    before.view(np.uint8)[:] = np.arange(before.nbytes) % 61
    before["rows"] = np.arange(6 * LANES).reshape(-1, 2, 3)
    after, = device.run(shader("""
        struct Record { u8vec3 bytes; uint8_t tag; u16vec3 halves; uint16_t kept; mat3x2 rows; };
        layout(binding = 0, scalar, row_major) buffer Data { Record records[]; };""", """
        Record r = records[i];
        records[i].bytes = r.bytes.zxy;
        records[i].halves = r.halves.yzx;
        records[i].rows[i % 3] = r.rows[0] + r.rows[2];"""), before)
    expected = before.copy()
    expected["bytes"] = before["bytes"][:, [2, 0, 1]]
    expected["halves"] = before["halves"][:, [1, 2, 0]]
    expected["rows"][INDEX, :, INDEX % 3] = before["rows"][:, :, 0] + before["rows"][:, :, 2]
    assert_array_equal(after, expected)


def test_float_atomics_on_cleared_workgroup_memory(device):
    totals, = device.run(shader(
        "layout(binding = 0) buffer Data { float totals[]; }; shared float sums[301] = {};", """
        atomicAdd(sums[i % 3 * 150], float(i));
        barrier();
        atomicAdd(totals[i % 3], sums[i % 3 * 150]);
        totals[3] = totals.length();"""), np.zeros(5, np.float32))
    assert_array_equal(totals, [*(INDEX[n::3].sum() * len(INDEX[n::3]) for n in range(3)), 5, 0])


@pytest.mark.parametrize("index, chosen", [
    ("nonuniformEXT(i % 3)", INDEX % 3), ("gl_NumWorkGroups.x", 1)], ids=["by-lane", "uniform"])
def test_arrays_of_buffers(device, index, chosen):
    buffers = [device.buffer(np.full(LANES, n, np.uint32)) for n in range(3)]
    device.dispatch(shader("layout(binding = 0) buffer Data { uint words[]; } arrays[3];",
                           f"arrays[{index}].words[i] += 10;"),
                    [Binding(buffer, 0, element=n) for n, buffer in enumerate(buffers)])
    for n, buffer in enumerate(buffers):
        assert_array_equal(buffer.array(np.uint32), n + 10 * (chosen == n))


def test_device_addresses_step_both_ways(device):
    data = device.buffer(WORDS)
    device.dispatch(shader("""
        layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
        layout(push_constant) uniform Push { Word middle; };""",
                           f"(middle + (int(i) - {LANES // 2})).value += i;"),
                    push_constants=(data.address + 2 * LANES).to_bytes(8, "little"))
    assert_array_equal(data.array(np.uint32), WORDS + INDEX.astype(np.uint32))


VARIABLE_POINTERS = """
    OpCapability Shader
    OpCapability VariablePointers
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %buffer_a %buffer_b %shared_a %shared_b
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %index BuiltIn WorkgroupId
    OpDecorate %words ArrayStride 4
    OpDecorate %to_word ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer_a DescriptorSet 0
    OpDecorate %buffer_a Binding 0
    OpDecorate %buffer_b DescriptorSet 0
    OpDecorate %buffer_b Binding 1
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %uvec3 = OpTypeVector %uint 3
    %procedure = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %to_input = OpTypePointer Input %uvec3
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %to_shared = OpTypePointer Workgroup %uint
    %index = OpVariable %to_input Input
    %buffer_a = OpVariable %to_block StorageBuffer
    %buffer_b = OpVariable %to_block StorageBuffer
    %shared_a = OpVariable %to_shared Workgroup
    %shared_b = OpVariable %to_shared Workgroup
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %seven = OpConstant %uint 7
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %id = OpLoad %uvec3 %index
    %i = OpCompositeExtract %uint %id 0
    %first = OpIEqual %bool %i %zero
    OpStore %shared_a %one
    OpStore %shared_b %one
    %cell = OpSelect %to_shared %first %shared_a %shared_b
    OpStore %cell %seven
    %value = OpLoad %uint %shared_a
    %a = OpAccessChain %to_word %buffer_a %zero %one
    %b = OpAccessChain %to_word %buffer_b %zero %one
    %word = OpSelect %to_word %first %a %b
    %back = OpSNegate %uint %i
    %target = OpPtrAccessChain %to_word %word %back
    OpStore %target %value
    OpReturn
    OpFunctionEnd"""


def test_variable_pointers(device):
    zeros = np.zeros(2, np.uint32)
    results = device.run(Shader(assemble(VARIABLE_POINTERS)), zeros, zeros, groups=(2, 1, 1))
    assert_array_equal(results, [[0, 7], [1, 0]])
