"""Runs what few shaders declare, and what is newer than Debian's tools, which `!number` spells."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import assemble, compile_glsl
from devices import (Binding, Geometry, Kind, Sampler, Shader, Shape, TexelBuffer, Texture, View,
                     ViewType)
from lanes import GPUS, INDEX, WORDS, check
from scenes import BACKGROUND, COVERING_TRIANGLE, fragment, paint, vertex


@pytest.fixture(params=GPUS, ids=str)
def target(request):
    return request.param


def declaring(*capabilities):
    """Defines `same(x)`, whose use declares capabilities that glslang leaves out."""
    return f"spirv_instruction(capabilities = {list(capabilities)}, id = 83) uint same(uint x);"


NEWER = """
    OpCapability Shader
    OpCapability VariablePointersStorageBuffer
    OpCapability Int8
    OpCapability Int16
    OpCapability GroupNonUniform
    OpCapability GroupNonUniformRotateKHR
    OpCapability DotProduct
    OpCapability DotProductInputAll
    OpCapability DotProductInput4x8Bit
    OpCapability ExpectAssumeKHR
    OpCapability UniformDecoration
    OpCapability !5425 ; LongVectorEXT
    OpCapability !6024 ; ReplicatedCompositesEXT
    OpCapability !6029 ; FloatControls2
    %notes = OpExtInstImport "NonSemantic.Notes"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %data
    OpExecutionModeId %main LocalSizeId %64 %1 %1
    OpExecutionModeId %main !6028 %float %0 ; FPFastMathDefault: none
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    OpDecorate %sevens Uniform
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %u8 = OpTypeInt 8 0
    %u16 = OpTypeInt 16 0
    %u8vec4 = OpTypeVector %u8 4
    %u16vec2 = OpTypeVector %u16 2
    %procedure = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %to_input = OpTypePointer Input %uint
    %to_block = OpTypePointer StorageBuffer %block
    %to_word = OpTypePointer StorageBuffer %uint
    %index = OpVariable %to_input Input
    %data = OpVariable %to_block StorageBuffer
    %0 = OpConstant %uint 0
    %1 = OpConstant %uint 1
    %3 = OpConstant %uint 3
    %7 = OpConstant %uint 7
    %8 = OpConstant %uint 8
    %64 = OpConstant %uint 64
    %zero = OpConstant %float 0
    %uvec2 = OpTypeVector %uint 2
    %ones = OpConstantComposite %uvec2 %1 %1
    %uvec7 = OpTypeVector %uint 7
    !0x0004116d %uvec7 %sevens %7 ; OpConstantCompositeReplicateEXT
    %note = OpExtInst %void %notes 1
    !0x00061151 %void %early %notes !1 %main ; OpExtInstWithForwardRefsKHR
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %i = OpLoad %uint %index
    %cell = OpAccessChain %to_word %data %0 %i
    %x = OpLoad %uint %cell
    {}
    OpStore %cell %result
    OpReturn
    OpFunctionEnd"""
BYTES, SHORTS = (WORDS.view(kind).reshape(len(WORDS), -1).astype("i8") for kind in ("i1", "u2"))
NEWER_CASES = {
    "replicated": ("""%copy = OpCopyObject %uint %x
                      !0x0004116f %uvec7 %copies %copy ; OpCompositeConstructReplicateEXT
                      %products = OpIMul %uvec7 %copies %sevens
                      %result = OpCompositeExtract %uint %products 6""", WORDS * 7),
    "hints": ("""%small = OpULessThan %bool %i %64
                 OpAssumeTrueKHR %small
                 %result = OpExpectKHR %uint %x %7""", WORDS),
    "choice": ("""%low = OpULessThan %bool %i %7
                  %last = OpAccessChain %to_word %data %0 %64
                  %chosen = OpSelect %to_word %low %cell %last
                  %result = OpLoad %uint %chosen""", np.where(INDEX < 7, WORDS, 99)),
    "rotate": ("%result = OpGroupNonUniformRotateKHR %uint %3 %x %3 %8",
               WORDS[INDEX & ~7 | INDEX + 3 & 7]),
    "dot-bytes": ("%v = OpBitcast %u8vec4 %x\n%result = OpSDot %uint %v %v", (BYTES ** 2).sum(1)),
    "dot-shorts": ("""%whole = OpBitcast %u16vec2 %x
                      %v = OpShiftRightLogical %u16vec2 %whole %ones
                      %result = OpUDotAccSat %uint %v %v %x""",
                   (((SHORTS >> 1) ** 2).sum(1) + WORDS).clip(0, 2**32 - 1)),
    "signed-zeros": ("""%signed = OpConvertSToF %float %x
                        %product = OpFMul %float %signed %zero
                        %result = OpBitcast %uint %product""", WORDS & 1 << 31)}


@pytest.mark.parametrize("case", NEWER_CASES)
def test_newer_instructions(device, case):
    text, expected = NEWER_CASES[case]
    results, = device.run(Shader(assemble(NEWER.format(text), "vulkan1.3")),
                          np.append(WORDS, np.uint32(99)))
    assert_array_equal(results[:-1], expected)


def test_narrow_numbers_in_uniforms_push_constants_and_workgroup_blocks(device):
    check(device, {
        "uniforms[same(1)].b + uniforms[1].s": 2 + 0x0403, "push_byte + push_short": 9 + 500,
        "uniforms[nonuniformEXT(i % 2)].b": 2 * (INDEX % 2), "storage[words[0] & 1].w": 77,
        "as_bytes[4 * (i ^ 1) + 1]": WORDS[INDEX ^ 1] >> 8 & 255,
        "as_shorts[2 * (i ^ 1) + 1]": WORDS[INDEX ^ 1] >> 16,
        "(mat2(1, 2, 3, 4) * vec2(i, 1)).y": 2 * INDEX + 4,
    }, declaring(0, 28, 30) + """
        layout(binding = 0) uniform Narrow { uint8_t a, b; uint16_t s; } uniforms[2];
        layout(binding = 1) buffer Word { uint w; } storage[2];
        layout(push_constant) uniform Push { uint16_t push_short; uint8_t push_byte; };
        shared AsWords { uint as_words[64]; };
        shared AsShorts { uint16_t as_shorts[128]; };
        shared AsBytes { uint8_t as_bytes[256]; };""",
        ["EXT_shared_memory_block", "EXT_nonuniform_qualifier"],
        prologue="as_words[i] = x; barrier();", push_constants=struct.pack("<HBx", 500, 9),
        bindings=[*(Binding(device.buffer(data), 0, element=n, kind=Kind.UNIFORM_BUFFER)
                    for n, data in enumerate((bytes(4), b"\1\2\3\4"))),
                  *(Binding(device.buffer(np.array([77 * (n == WORDS[0] & 1)], "u4")), 1, element=n)
                    for n in range(2))])


def test_the_vulkan_memory_model(device):
    cells = device.buffer(np.zeros(64, "u4"))
    check(device, {"cells[63 - i]": WORDS[::-1]},
          "#pragma use_vulkan_memory_model\n"
          "layout(binding = 0) devicecoherent buffer Cells { uint cells[]; };",
          ["KHR_memory_scope_semantics"], bindings=[Binding(cells, 0)],
          prologue="""atomicStore(cells[i], x, gl_ScopeDevice, 0, 0);
                      controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                                     gl_SemanticsAcquireRelease);""")


def test_arrays_of_every_kind_of_image(device):
    """Each element holds ten times its binding, plus its index."""
    def resource(binding, element, kind):
        texels = np.full(64, 10 * binding + element, "u4")
        if kind in (Kind.UNIFORM_TEXEL_BUFFER, Kind.STORAGE_TEXEL_BUFFER):
            return TexelBuffer(device.buffer(texels), "R32_UINT")
        view = View(device.image(Shape("R32_UINT", 8, 8), texels))
        if kind is Kind.INPUT_ATTACHMENT:
            return view._replace(type=ViewType.D2_ARRAY)
        return Texture(view, Sampler()) if kind is Kind.COMBINED_IMAGE_SAMPLER else view

    arrays = [(Kind.COMBINED_IMAGE_SAMPLER, "usampler2D", "texelFetch({}, ivec2(1), 0)"),
              (Kind.STORAGE_IMAGE, "uimage2D", "imageLoad({}, ivec2(1))"),
              (Kind.UNIFORM_TEXEL_BUFFER, "usamplerBuffer", "texelFetch({}, 1)"),
              (Kind.STORAGE_TEXEL_BUFFER, "uimageBuffer", "imageLoad({}, 1)"),
              (Kind.INPUT_ATTACHMENT, "usubpassInput", "subpassLoad({})")]
    bindings = [Binding(resource(n, element, kind), n, element=element, kind=kind)
                for n, (kind, _, _) in enumerate(arrays) for element in range(2)]
    check(device, {
        read.format(f"a{n}[{index}]") + ".x": 10 * n + chosen
        for n, (_, _, read) in enumerate(arrays)
        for index, chosen in [("same(words[0]) % 2", WORDS[0] % 2),
                              ("nonuniformEXT(x % 2)", WORDS % 2)]
    }, declaring(29, 31) + "".join(
        f"layout(binding = {n}{', input_attachment_index = 0' * (kind is Kind.INPUT_ATTACHMENT)})"
        f"uniform {name} a{n}[2];" for n, (kind, name, _) in enumerate(arrays)),
        ["EXT_nonuniform_qualifier", "EXT_shader_image_load_formatted"], stage="fragment",
        bindings=bindings, prologue="imageStore(a1[1], ivec2(7), uvec4(5));")
    assert bindings[3].resource.image.values().ravel()[-4] == 5


def test_a_layer_from_the_vertex_shader_before_vulkan_1_2(device):
    layered = Shader(compile_glsl(
        "#version 450\n#extension GL_ARB_shader_viewport_layer_array : require\n"
        + COVERING_TRIANGLE.replace("}", "gl_Layer = 1; }"), "vulkan1.1", "vertex"))
    color = fragment("layout(location = 0) out vec4 c; void main() { c = vec4(3); }")
    below, above = paint(device, (layered, color), Geometry(3), layers=2)
    assert (below == BACKGROUND).all() and (above == 3).all()


def test_the_primitive_id_and_the_shading_rate(device):
    """The rate is one pixel, since the draw does not ask for the primitive's."""
    check(device, {"same(gl_PrimitiveID) + 5": 5, "gl_ShadingRateEXT": 0}, declaring(3),
          ["EXT_fragment_shading_rate"], stage="fragment")


def test_coverage_after_the_depth_test(device, target, shop):
    if "SampleMaskPostDepthCoverage" not in shop.succeed(
            f"--list-capabilities -t {target.name}").decode():
        pytest.skip("the hardware lacks it")
    colors = paint(device, (vertex(), fragment("""layout(post_depth_coverage) in;
        layout(location = 0) out vec4 c; void main() { c = vec4(gl_SampleMaskIn[0]); }""",
                                               "ARB_post_depth_coverage")), samples=4)
    assert (colors == 15).all()
