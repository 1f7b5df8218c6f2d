"""With --robust, loads beyond a buffer or an image give zero, and stores there are dropped."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import assemble
from devices import Binding, Kind, Sampler, Shader, Shape, TexelBuffer, Texture, View
from devices.simulated import SimulatedDevice
from lanes import GPUS, INDEX, WORDS, check

COUNT = 10
DATA = np.arange(100, 100 + COUNT, dtype=np.uint32)


@pytest.fixture(params=GPUS, ids=str)
def device(request):
    target = request.param
    return SimulatedDevice((*target.compiler_options(), "--robust"), target.wave, target.seed)


def element(index, data=DATA):
    """Of exact indices, which do not wrap."""
    index = np.asarray(index, np.int64)
    return np.where((index >= 0) & (index < len(data)), data[index.clip(0, len(data) - 1)], 0)


@pytest.mark.parametrize("qualifier", ["readonly", "coherent"])
def test_offsets_do_not_wrap_back_into_range(device, qualifier):
    far, zero = INDEX << 26, "(words[0] & 0u | gl_WorkGroupID.x)"
    check(device, {
        "flat_.v[i]": element(INDEX), "flat_.v[i << 26]": element(far),
        "flat_.v[int(i) - 1] + flat_.v[i]": element(INDEX - 1) + element(INDEX),
        "flat_.v[int16_t(i) - 3s]": element(INDEX - 3),
        "flat_.v[0x40000001]": 0, "flat_.v[0x3fffffff] + flat_.v[9]": DATA[9],
        f"flat_.v[{zero} + 0x40000000]": 0,
        f"flat_.v[{zero} - 1] + flat_.v[{zero}]": DATA[0],
        "flat_.v[8] + flat_.v[9] + flat_.v[10] + flat_.v[11]": DATA[8] + DATA[9],
        "late.v[i - 2]": element(INDEX) * (INDEX >= 2),
        "late.v[0x3ffffffe + i % 2]": 0,
        "nested.v[i << 22][(64 - i) << 24]": 0,
        "nested.v[i % 4][i / 16]": element(INDEX % 4 * 4 + INDEX // 16),
        "huge.v[i << 8][i % 8]": element(INDEX << 24),
        "huge.v[i % 2 * 0x3fff][0x10000]": 0,
    }, "".join(f"layout(binding = 0) {qualifier} buffer B{name} {{ {members}; }} {name};"
               for name, members in [("flat_", "uint v[]"), ("late", "uvec2 head; uint v[]"),
                                     ("nested", "uint v[][4]"), ("huge", "uint v[][0x10001]")]),
        bindings=[Binding(device.buffer(DATA), 0)])


def test_wide_accesses_keep_the_part_that_is_in_range(device):
    data = device.buffer(DATA)
    check(device, {"sum": sum(element(4 * INDEX + n) for n in range(4))},
          "layout(binding = 0) buffer Data { uvec4 v[]; };", bindings=[Binding(data, 0)],
          prologue="uvec4 old = v[i]; uint sum = old.x + old.y + old.z + old.w; v[i] = old + 1;")
    assert_array_equal(data.array(np.uint32), DATA + 1)


@pytest.mark.parametrize("stage", ["compute", "vertex", "fragment"])
def test_a_dropped_store_is_not_read_back(device, stage):
    data = device.buffer(DATA)
    check(device, {"back": WORDS * (INDEX < COUNT)},
          "layout(binding = 0) buffer Data { uint v[]; };", bindings=[Binding(data, 0)],
          stage=stage, prologue="v[i] = x; uint back = v[i]; atomicAdd(v[i + 0x40000000], 1);")
    assert_array_equal(data.array(np.uint32), WORDS[:COUNT])


def test_loops_of_compare_exchanges_end_beyond_the_buffer(device):
    data = device.buffer(np.ones(COUNT))
    check(device, {"atomicAdd(v[i], 2.lf) * (i < 10 ? 1 : 0)": INDEX < COUNT},
          "layout(binding = 0) buffer Data { double v[]; };", ["EXT_shader_atomic_float"],
          bindings=[Binding(data, 0)])
    assert_array_equal(data.array(np.float64), 3)


@pytest.mark.parametrize("kind", [Kind.STORAGE_BUFFER, Kind.STORAGE_BUFFER_DYNAMIC], ids=str)
@pytest.mark.parametrize("index, chosen", [("nonuniformEXT(i % 3)", INDEX % 3),
                                           ("gl_NumWorkGroups.x", INDEX * 0 + 1)],
                         ids=["by-lane", "uniform"])
def test_each_buffer_of_an_array_has_its_own_size(device, index, chosen, kind):
    contents = [np.arange(size, dtype=np.uint32) + 1000 * size for size in (5, 40, 21)]
    buffers = [device.buffer(words) for words in contents]
    own = np.choose(chosen, [element(INDEX, words) for words in contents])
    check(device, {
        "old": own, f"arrays[{index}].v[i]": (own + 3) * (own > 0),
        f"bytes[{index}].v[4 * i]": (own + 3) * (own > 0) % 256,
    }, """layout(binding = 0) buffer Data { uint v[]; } arrays[3];
          layout(binding = 0) buffer Bytes { uint8_t v[]; } bytes[3];""",
        ["EXT_nonuniform_qualifier"],
        bindings=[Binding(buffer, 0, element=n, kind=kind) for n, buffer in enumerate(buffers)],
        prologue=f"""uint old = arrays[{index}].v[i]; arrays[{index}].v[i] = old + 1;
                     memoryBarrierBuffer(); atomicAdd(arrays[{index}].v[i], 2);""")


VARIABLE_POINTERS = """
    OpCapability Shader
    OpCapability VariablePointersStorageBuffer
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %a %b %out
    OpExecutionMode %main LocalSize 64 1 1
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpDecorate %to_word ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %a DescriptorSet 0
    OpDecorate %a Binding 1
    OpDecorate %b DescriptorSet 1
    OpDecorate %b Binding 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %procedure = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %to_input = OpTypePointer Input %uint
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %index = OpVariable %to_input Input
    %a = OpVariable %to_block StorageBuffer
    %b = OpVariable %to_block StorageBuffer
    %out = OpVariable %to_block StorageBuffer
    %null = OpConstantNull %to_word
    %0 = OpConstant %uint 0
    %1 = OpConstant %uint 1
    %3 = OpConstant %uint 3
    %5 = OpConstant %uint 5
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %i = OpLoad %uint %index
    %which = OpUMod %uint %i %3
    %is_a = OpIEqual %bool %which %0
    %is_b = OpIEqual %bool %which %1
    %in_a = OpAccessChain %to_word %a %0 %3
    %in_b = OpAccessChain %to_word %b %0 %3
    %other = OpSelect %to_word %is_b %in_b %null
    %chosen = OpSelect %to_word %is_a %in_a %other
    %third = OpUDiv %uint %i %3
    %step = OpISub %uint %third %5
    %target = OpPtrAccessChain %to_word %chosen %step
    %value = OpLoad %uint %target
    OpStore %target %i
    %result = OpAccessChain %to_word %out %0 %i
    OpStore %result %value
    OpReturn
    OpFunctionEnd"""


@pytest.mark.parametrize("kind", [Kind.STORAGE_BUFFER, Kind.STORAGE_BUFFER_DYNAMIC], ids=str)
def test_variable_pointers_keep_their_buffers_size(device, kind):
    out, a, b = (device.buffer(words) for words in (WORDS, DATA, DATA[:4] * 2))
    device.dispatch(Shader(assemble(VARIABLE_POINTERS)),
                    [Binding(out, 0), Binding(a, 1), Binding(b, 0, set=1, kind=kind)])
    at = INDEX // 3 - 2
    assert_array_equal(out.array(np.uint32),
                       np.choose(INDEX % 3, [element(at), element(at, DATA[:4] * 2), 0]))
    assert_array_equal(a.array(np.uint32), 3 * np.arange(COUNT) + 6)
    assert_array_equal(b.array(np.uint32), 3 * np.arange(4) + 7)


def test_texels_and_levels_beyond_an_image(device):
    levels = [np.full(size * size, 7 + size, np.uint32) for size in (4, 2, 1)]
    texture = Texture(View(device.image(Shape("R32_UINT", 4, 4, levels=3), *levels), 1), Sampler())
    storage, texels = device.image(Shape("R32_UINT", COUNT), DATA), device.buffer(DATA)
    check(device, {
        "texelFetch(levels, ivec2(0), int(i) - 2).x": element(INDEX - 2, np.array([9, 8])),
        "texelFetch(levels, ivec2(0), int(i << 26)).x": 9 * (INDEX == 0),
        "texelFetch(levels, ivec2(i, 0) - ivec2(1, 0), 0).x": element(INDEX - 1, np.full(2, 9)),
        "texelFetch(levels, ivec2(i, 0), 1).x": 8 * (INDEX == 0),
        "imageLoad(image, ivec2(i, 0)).x": WORDS * (INDEX < COUNT),
        "imageLoad(image, ivec2(0, i << 16 | 1 << 16)).x": 0,
        "texelFetch(texels, int(i << 26)).x": element(INDEX << 26),
    }, """layout(binding = 0) uniform usampler2D levels;
          layout(binding = 1, r32ui) coherent uniform uimage2D image;
          layout(binding = 2) uniform usamplerBuffer texels;""",
        bindings=[Binding(texture, 0), Binding(View(storage), 1),
                  Binding(TexelBuffer(texels, "R32_UINT"), 2)],
        prologue="imageStore(image, ivec2(i, 0), uvec4(x));")
