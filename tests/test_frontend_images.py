"""Images and samplers: how they reach their instructions, the operands, and the facts on texels."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from amber.shaders import assemble, cached
from devices import (GENERATIONS, LAVAPIPE, UNOPTIMIZED, Binding, Color, Framebuffer, Geometry,
                     Kind, Sampler, Shader, Shape, TexelBuffer, Texture, View, ViewType)

LANES = 16
INDEX = np.arange(LANES)
X, Y = INDEX % 4, INDEX // 4
HEAD = "#version 450\n" + "".join(f"#extension GL_{name} : require\n" for name in (
    "EXT_nonuniform_qualifier", "ARB_sparse_texture2", "KHR_memory_scope_semantics",
    "EXT_shader_atomic_float"))
VULKAN = "#pragma use_vulkan_memory_model\n"


@pytest.fixture(params=(LAVAPIPE, GENERATIONS[0], GENERATIONS[1], GENERATIONS[4], UNOPTIMIZED[2]),
                ids=str)
def target(request):
    return request.param


def build(stage, source):
    return cached(["glslangValidator", "-V", "--quiet", "-S", stage, "--target-env", "spirv1.5"],
                  (HEAD + source).encode())


def compute(declarations, body):
    """`at` is a texel of a 4 x 4 image, and `uv` its centre."""
    return build("comp", f"""{declarations}
        layout(local_size_x = {LANES}) in;
        layout(binding = 0) buffer Out {{ vec4 results[]; }};
        void main() {{
            int i = int(gl_LocalInvocationIndex);
            ivec2 at = ivec2(i % 4, i / 4);
            vec2 uv = (at + 0.5) / 4;
            vec4 r;
            {body}
            results[i] = r;
        }}""")


def run(device, spirv, *bindings):
    results = device.buffer(np.zeros((LANES, 4), "f4"))
    device.dispatch(Shader(spirv), [Binding(results, 0), *bindings])
    return results.array("f4").reshape(LANES, 4).T


def numbered(device, first=0):
    """Texels count up from `first`, and from 100 more in the next level."""
    return View(device.image(Shape("R32_SFLOAT", 4, 4, levels=2), (first + INDEX).astype("f4"),
                             (first + 100 + INDEX[:4]).astype("f4")))


def texel(x, y):
    return x % 4 + y % 4 * 4


def shown(shop, spirv):
    (shop / "in.spv").write_bytes(spirv)
    result = shop.run("-t gfx1030 --verify --emit ir --print-after read in.spv -o out")
    assert result.status == 0, result.errors
    return result.output.decode() + result.errors


def facts(ir, pattern):
    lines = [line for line in ir.splitlines() if re.search(pattern, line)]
    assert len(lines) == 1, ir
    return set(re.search(r"\{(.*)\}", lines[0])[1].split())


def test_operands(device):
    spirv = compute("layout(binding = 1) uniform sampler2D s;", """
        r = vec4(textureProjLodOffset(s, vec4(uv * 2, 9, 2), 0, ivec2(1, -1)).x,
                 textureGrad(s, uv, vec2(0.5, 0), vec2(0, 0.5)).x,
                 texelFetchOffset(s, ivec2(1), 1, ivec2(-1, 0)).x,
                 textureSize(s, int(gl_NumWorkGroups.x)).y + 10 * textureQueryLevels(s));""")
    results = run(
        device, spirv, Binding(Texture(numbered(device), Sampler()), 1))
    assert_array_equal(results, np.broadcast_arrays(
        texel(X + 1, Y - 1), 100 + X // 2 + Y // 2 * 2, 102, 22))


def test_gather_with_four_offsets(device):
    offsets = [(0, 0), (1, -1), (-2, 2), (3, 1)]
    listed = ", ".join(f"ivec2{offset}" for offset in offsets)
    results = run(device, compute("layout(binding = 1) uniform sampler2D s;",
                                  f"r = textureGatherOffsets(s, uv + 0.125, ivec2[]({listed}));"),
                  Binding(Texture(numbered(device), Sampler()), 1))
    assert_array_equal(results, [texel(X + x, Y + y) for x, y in offsets])


def test_arrays_pass_through_functions(device):
    spirv = compute("""layout(binding = 1) uniform texture2D images[3];
        layout(binding = 2) uniform sampler nearest;
        layout(set = 1, binding = 0) uniform sampler2D both[];
        float one(texture2D t, sampler s, vec2 uv) { return textureLod(sampler2D(t, s), uv, 0).x; }
        float nth(texture2D t[3], int n, vec2 uv) { return one(t[n], nearest, uv); }""", """
        r = vec4(one(images[2], nearest, uv), nth(images, int(gl_NumWorkGroups.x), uv),
                 textureLod(both[nonuniformEXT(i % 2)], uv, 0).x,
                 textureLod(nonuniformEXT(sampler2D(images[i % 3], nearest)), uv, 0).x);""")
    results = run(
        device, spirv,
        *(Binding(numbered(device, 20 * n), 1, element=n, kind=Kind.SAMPLED_IMAGE)
          for n in range(3)), Binding(Sampler(), 2),
        *(Binding(Texture(numbered(device, 500 * n), Sampler()), 0, 1, n) for n in range(2)))
    assert_array_equal(results - INDEX,
                       np.broadcast_arrays(40, 20, INDEX % 2 * 500, INDEX % 3 * 20))


def test_an_image_and_a_sampler_share_a_combined_binding(device):
    spirv = compute("""layout(binding = 1) uniform texture2D t;
        layout(binding = 1) uniform sampler s;""", "r = textureLod(sampler2D(t, s), uv + 1, 0);")
    results = run(
        device, spirv, Binding(Texture(numbered(device), Sampler()), 1))
    assert_array_equal(results[0], INDEX)


def test_an_image_chosen_at_run_time(device, target):
    """Compilers of HLSL leave this in modules that they have not legalized."""
    if target.is_lavapipe:
        pytest.skip("Vulkan does not demand it")
    spirv = assemble("""
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %a %b %out
        OpExecutionMode %main LocalSize 16 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %a Binding 1
        OpDecorate %b DescriptorSet 1
        OpDecorate %b Binding 0
        OpDecorate %out Binding 0
        OpDecorate %array ArrayStride 16
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %uvec2 = OpTypeVector %uint 2
        %float = OpTypeFloat 32
        %vec4 = OpTypeVector %float 4
        %array = OpTypeRuntimeArray %vec4
        %block = OpTypeStruct %array
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %procedure = OpTypeFunction %void
        %to_image = OpTypePointer UniformConstant %image
        %to_local = OpTypePointer Function %image
        %to_input = OpTypePointer Input %uint
        %to_block = OpTypePointer StorageBuffer %block
        %to_vec4 = OpTypePointer StorageBuffer %vec4
        %zero = OpConstant %uint 0
        %five = OpConstant %uint 5
        %origin = OpConstantNull %uvec2
        %index = OpVariable %to_input Input
        %a = OpVariable %to_image UniformConstant
        %b = OpVariable %to_image UniformConstant
        %out = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %local = OpVariable %to_local Function
        %i = OpLoad %uint %index
        %low = OpULessThan %bool %i %five
        %first = OpLoad %image %a
        %second = OpLoad %image %b
        %chosen = OpSelect %image %low %first %second
        OpStore %local %chosen
        %again = OpLoad %image %local
        %texel = OpImageFetch %vec4 %again %origin
        %place = OpAccessChain %to_vec4 %out %zero %i
        OpStore %place %texel
        OpReturn
        OpFunctionEnd""")
    results = run(device, spirv, Binding(numbered(device, 3), 1, kind=Kind.SAMPLED_IMAGE),
                  Binding(numbered(device, 7), 0, 1, kind=Kind.SAMPLED_IMAGE))
    assert_array_equal(results[0], np.where(INDEX < 5, 3, 7))


def test_writes_and_atomics(device):
    counts = device.image(Shape("R32_UINT", 4, 4, layers=2, type=ViewType.D2_ARRAY))
    sums = device.buffer(np.ones(4, "f4"))
    pairs = device.image(Shape("R16G16_SINT", 4, 4))
    spirv = compute("""layout(binding = 1, r32ui) uniform uimage2DArray counts;
        layout(binding = 2, r32f) uniform imageBuffer sums;
        layout(binding = 3, rg16i) uniform iimage2D pairs;""", """
        imageAtomicAdd(counts, ivec3(at.x, 0, 1), i);
        imageAtomicCompSwap(counts, ivec3(at, 0), i % 2, i + 1);
        imageAtomicAdd(sums, at.y, 0.5);
        imageStore(pairs, at, ivec4(-i, i, 7, 7));
        r = vec4(imageSize(counts), imageSize(sums));""")
    results = run(
        device, spirv, Binding(View(counts), 1), Binding(View(pairs), 3),
        Binding(TexelBuffer(sums, "R32_SFLOAT"), 2, kind=Kind.STORAGE_TEXEL_BUFFER))
    first, second = counts.values()[..., 0].reshape(2, LANES)
    assert_array_equal(first, np.where(INDEX % 2, 0, INDEX + 1))
    assert_array_equal(second[:4], INDEX.reshape(4, 4).sum(axis=0))
    assert_array_equal(sums.array("f4"), 3)
    assert_array_equal(pairs.values().reshape(LANES, 4).T[:2], [-INDEX, INDEX])
    assert_array_equal(results[:, 0], [4, 4, 2, 4])


def test_implicit_levels(device):
    picture = device.image(Shape("R32G32B32A32_SFLOAT", 4, 4))
    vertex = build("vert", """void main() {
        gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }""")
    fragment = build("frag", """layout(binding = 0) uniform sampler2D s;
        layout(location = 0) out vec4 color;
        void main() {
            vec2 uv = gl_FragCoord.xy / 4;
            if (uv.x < 0.25) discard;
            color = vec4(texture(s, uv).x, texture(s, uv, 1).x, textureProj(s, vec3(uv * 3, 3)).x,
                         textureQueryLod(s, uv * 4).y); }""")
    device.draw(Shader(vertex), Shader(fragment), Geometry(3),
                Framebuffer(4, 4, [Color(View(picture))]),
                [Binding(Texture(numbered(device), Sampler()), 0)])
    expected = np.broadcast_arrays(INDEX, 100 + X // 2 + Y // 2 * 2, INDEX, 2)
    assert_allclose(picture.values().reshape(LANES, 4).T, np.where(X, expected, 0), atol=0.02)


def test_an_input_attachment_is_read_at_the_fragment(shop):
    ir = shown(shop, build("frag", """layout(location = 0) out vec4 color;
        layout(input_attachment_index = 0, binding = 0) uniform subpassInputMS before;
        void main() { color = subpassLoad(before, 2); }"""))
    assert {"action=fetch", "arrayed", "multisampled"} <= facts(ir, "= image_load")
    assert len(re.findall("lane_value (frag_coord|layer)", ir)) == 3, ir
    assert "type=input_attachment" in ir


def test_sparse_residency(shop):
    ir = shown(shop, compute("layout(binding = 1) uniform sampler2D s;", """
        if (!sparseTexelsResidentARB(sparseTextureLodARB(s, uv, 1, r))) r.x = 2;"""))
    assert "sparse" in facts(ir, "b32x5 = image_load")
    code = re.search(r"(%\d+):b32 = extract %\d+, 4", ir)[1]
    assert re.search(rf"= (ieq|ine) {code}, 0", ir), ir


@pytest.mark.parametrize("pragma, qualifier, write, expected", [
    ("", "", "", {"privacy=private", "invariant"}),
    ("", "", "imageStore(other, at, r);", {"privacy=private"}),
    ("", "readonly", "imageStore(other, at, r);", {"privacy=private", "invariant"}),
    ("", "coherent", "", {"privacy=non_private", "scope=device"}),
    (VULKAN, "nonprivate", "", {"privacy=non_private"}),
    (VULKAN, "workgroupcoherent", "", {"privacy=non_private", "scope=workgroup"}),
    (VULKAN, "volatile", "", {"privacy=non_private", "scope=device", "volatile"})])
def test_facts_on_texels(shop, pragma, qualifier, write, expected):
    ir = shown(shop, build("comp", f"""{pragma}
        layout(binding = 0, r32f) {qualifier} uniform image2D image;
        layout(binding = 1, r32f) uniform image2D other;
        shared vec4 r;
        void main() {{ ivec2 at = ivec2(0); r = imageLoad(image, at); {write} }}"""))
    model = r"privacy=.*|scope=.*|invariant|volatile"
    assert {fact for fact in facts(ir, "= image_load") if re.fullmatch(model, fact)} == expected


@pytest.mark.parametrize("kind, invariant", [("Buffer", False), ("1D", True)])
def test_a_texel_buffer_may_overwrite_a_buffer(shop, kind, invariant):
    ir = shown(shop, build("comp", f"""layout(binding = 0) buffer In {{ vec4 x; }};
        layout(binding = 1, r32f) uniform image{kind} image;
        void main() {{ imageStore(image, 0, x); }}"""))
    assert ("invariant" in facts(ir, "= load.*space=buffer")) == invariant


@pytest.mark.parametrize("index, flagged", [("1", False), ("i", False), ("nonuniformEXT(i)", True)])
def test_non_uniform_descriptors(shop, index, flagged):
    ir = shown(shop, compute("layout(binding = 1) uniform sampler2D s[16];",
                             f"r = textureLod(s[{index}], uv, 0);"))
    assert ("non_uniform" in facts(ir, "= image_load")) == flagged
    assert ("read_first" in ir) == (index == "i")


# The type, and expressions of its variable s and of the vec4 p and ivec4 n.
FORMS = {
    "sampler1DShadow": ["textureProjOffset(s, p, 1, p.x)", "textureGrad(s, p.xyz, p.w, p.x)"],
    "sampler1DArray": ["texelFetch(s, n.xy, n.z)", "textureSize(s, n.x).y"],
    "sampler2DArrayShadow": ["textureGradOffset(s, p, p.yx, p.wz, ivec2(1))",
                             "textureGatherOffset(s, p.xyz, p.w, n.xy)"],
    "isampler3D": ["textureProjGrad(s, p, p.yzw, p.zyx)", "textureClampARB(s, p.xyz, p.w)"],
    "samplerCubeArrayShadow": ["texture(s, p, p.x)", "textureSize(s, 0).z",
                               "textureQueryLod(s, p.xyz).x"],
    "usamplerCube": ["textureGather(s, p.xyz, 2)", "textureGrad(s, p.xyz, p.yzw, p.zyx)"],
    "sampler2D": ["sparseTextureGatherOffsetsARB(s, p.xy, ivec2[](ivec2(0), ivec2(1), ivec2(2),"
                  " ivec2(3)), color)", "sparseTexelFetchARB(s, n.xy, 0, color)"],
    "sampler2DMSArray": ["texelFetch(s, n.xyz, n.w)", "textureSamples(s) + textureSize(s).z"],
    "samplerBuffer": ["texelFetch(s, n.x)", "textureSize(s)"],
    "layout(r32i) iimageCubeArray": ["imageAtomicMin(s, n.xyz, 1)", "imageSize(s).z"],
    "layout(r32ui) uimage2DMS": [
        "imageAtomicExchange(s, n.xy, n.z, 1u)", "imageAtomicLoad(s, n.xy, n.z, 1, 0, 0)"],
    "layout(r64ui) u64image2D": ["imageLoad(s, n.xy).x >> 9", "imageAtomicAdd(s, n.xy, 1ul << 40)",
                                 "imageAtomicCompSwap(s, n.xy, 1ul, 2ul)"],
}


@pytest.mark.parametrize("kind", FORMS)
def test_rarer_forms_reach_machine_code(shop, kind):
    extensions = "".join(f"#extension GL_{name} : require\n" for name in (
        "ARB_sparse_texture_clamp", "EXT_shader_image_int64", "ARB_gpu_shader_int64"))
    sums = "".join(f"color += vec4({expression});" for expression in FORMS[kind])
    (shop / "in.spv").write_bytes(build("frag", f"""{extensions}
        layout(binding = 0) uniform {kind} s;
        layout(location = 0) in vec4 p;
        layout(location = 0) out vec4 color;
        void main() {{ ivec4 n = ivec4(p); color = p; {sums} }}"""))
    for processor in ("gfx900", "gfx1030", "gfx1100"):
        listing = shop.succeed(f"-t {processor} --verify --emit asm in.spv -o -").decode()
        assert re.search(r"\b(image_|buffer_load_format)", listing)
