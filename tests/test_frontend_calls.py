"""Real calls: what DontInline functions compute, how values travel, and what is derived of them."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from amber.shaders import assemble, cached
from devices import GENERATIONS, LAVAPIPE, UNOPTIMIZED, Shader

LANES = 64
INLINE, DONT_INLINE, PURE, CONST = 1, 2, 4, 8
OP_NAME, OP_FUNCTION = 5, 54
EXTENSIONS = "".join(f"#extension GL_EXT_{name} : require\n" for name in (
    "shader_explicit_arithmetic_types", "buffer_reference",
    "demote_to_helper_invocation")) + "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
HEADS = {
    "comp": f"""layout(local_size_x = {LANES}) in;
        layout(binding = 0) buffer Out {{ uint results[]; }};
        layout(binding = 1) readonly buffer In {{ uint words[]; }};""",
    "frag": """layout(binding = 0) buffer Out { uint results[]; };
        layout(binding = 1) uniform sampler2D image;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;"""}
INDEX = np.arange(LANES, dtype=np.uint32)
X = np.random.default_rng(2).integers(1000, size=LANES, dtype=np.uint32)


def build(source, stage="comp", control=DONT_INLINE):
    """Declares the functions whose names start with f_ with `control`."""
    glsl = f"#version 450\n{EXTENSIONS}{HEADS[stage]}\n{source}"
    words = np.frombuffer(cached(["glslangValidator", "-V", "--quiet", "-S", stage,
                                  "--target-env", "spirv1.5"], glsl.encode()), "u4").copy()
    marked, at = set(), 5
    while at < len(words):
        length, opcode = divmod(int(words[at]), 1 << 16)
        if opcode == OP_NAME and words[at + 2].tobytes().startswith(b"f_"):
            marked.add(words[at + 1])
        if opcode == OP_FUNCTION and words[at + 2] in marked:
            words[at + 3] = control
        at += length
    return words.tobytes()


def in_main(functions, body):
    return (f"{functions} void main() {{ uint i = gl_LocalInvocationIndex, x = words[i], r;"
            f"{body} results[i] = r; }}")


def read(shop, spirv, options=""):
    (shop / "in.spv").write_bytes(spirv)
    run = shop.run(f"-t gfx1030 --verify --emit ir --print-after read in.spv -o out.ir {options}")
    assert run.status == 0, run.errors
    return run.output.decode() + run.errors


def callees(ir):
    """The name, up to glslang's parenthesis, and the line of each."""
    return [(name, line) for line, name in re.findall(r'^(callee\d+ name="(\w+).*)', ir, re.M)]


def summary(ir, name):
    return set(re.search(rf'^function name="{name}\b[^"]*"([^;\n]*)', ir, re.M)[1].split())


# Each has its functions, the body of main, and the r of each lane.
PROGRAMS = {
    "scalars_of_each_width": (
        """struct S { uint64_t wide; bool flag; uint8_t narrow; };
           S f_mix(const S s, const int16_t h) {
               return S(s.wide << 20, !s.flag, s.narrow + uint8_t(h)); }""",
        """S s = f_mix(S(uint64_t(x) << 20, i % 2 == 0, uint8_t(i)), int16_t(-1));
           r = uint(s.wide >> 40) + uint(s.flag) * 1000 + uint(s.narrow) * 10000;""",
        X + INDEX % 2 * 1000 + (INDEX - 1) % 256 * 10000),
    "locals_copied_in_and_out": (
        "void f_step(inout uvec2 v, out uint sum, uint by) { v.y += by; sum = v.x + v.y; }",
        "uvec2 v = uvec2(x, i); uint s; f_step(v, s, 3); f_step(v, r, s); r += v.x;",
        3 * X + 2 * (INDEX + 3)),
    "more_than_the_registers_hold": (
        """struct Big { uvec4 v[6]; };
           Big f_turn(const Big b, inout Big c) {
               c.v[5].w += b.v[0].x;
               return Big(uvec4[](b.v[5], b.v[4], b.v[3], b.v[2], b.v[1], c.v[0])); }""",
        """Big b = Big(uvec4[](uvec4(x), uvec4(1), uvec4(2), uvec4(3), uvec4(4), uvec4(i))), c = b;
           Big d = f_turn(b, c); r = d.v[0].y + 100 * d.v[4].z + d.v[5].w + 7 * c.v[5].w;""",
        8 * (INDEX + X) + 100),
    "dynamic_index_through_a_pointer": (
        "void f_put(inout uint a[4], uint at, uint value) { a[at] += value; }",
        """uint a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
           f_put(a, i % 4, x); f_put(b, 1, i); f_put(a, 0, 10); r = a[i % 4] + b[1];""",
        INDEX % 4 + 1 + X + 10 * (INDEX % 4 == 0) + 6 + INDEX),
    "private_variables": (
        """uint total = 5, untouched;
           void add(uint x) { total += x; }
           void f_twice(uint x) { add(x); add(x); }""",
        "untouched = i; total += 1; f_twice(x); add(untouched); r = total;", 6 + 2 * X + INDEX),
    "nested_in_a_divergent_loop": (
        """uint scaled(uint x) { uint t[3] = {x, 2 * x, 3 * x}; return t[x % 3]; }
           uint f_inner(uint x) { if (x % 2 == 0) return 1; return scaled(x); }
           uint f_outer(uint x) { uint t[2] = {1, 2}; t[x % 2] = f_inner(x); return t[0] + t[1]; }
        """,
        "r = scaled(i); for (uint n = 0; n < i % 3; n++) r += f_outer(x);",
        (INDEX % 3 + 1) * INDEX + INDEX % 3 * np.where(X % 2, 1 + (X % 3 + 1) * X, 3)),
    "callee_array_passed_on": (
        """void f_put(inout uint a[4], uint at) { a[at] = 9; }
           uint f_own(uint at) { uint a[4] = {1, 2, 3, 4}; f_put(a, at); return a[2]; }""",
        "r = f_own(i % 4) + 10 * f_own(x % 4);",
        np.where(INDEX % 4 == 2, 9, 3) + 10 * np.where(X % 4 == 2, 9, 3)),
    "shared_memory_and_built_ins": (
        """shared uint tile[64];
           uint f_mirror(uint x) {
               tile[gl_LocalInvocationIndex] = x + gl_SubgroupID * gl_SubgroupSize;
               barrier();
               return tile[63 - gl_LocalInvocationIndex]; }""",
        "r = f_mirror(x + gl_SubgroupInvocationID);", (X + INDEX)[::-1]),
}


@pytest.fixture(params=(LAVAPIPE, *GENERATIONS[:3], UNOPTIMIZED[3]), ids=str)
def target(request):
    return request.param


@pytest.mark.parametrize("name", PROGRAMS)
def test_running(device, name):
    functions, body, expected = PROGRAMS[name]
    results, _ = device.run(Shader(build(in_main(functions, body))), np.zeros(LANES, "u4"), X)
    assert_array_equal(results, expected)


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_is_really_called_within_the_convention(shop, name):
    functions, body, _ = PROGRAMS[name]
    ir = read(shop, build(in_main(functions, body)))
    assert {name for name, _ in callees(ir)} == set(re.findall(r"\bf_\w+", functions))
    assert all(int(count) <= 16 for count in re.findall(r"(?:parameters|results)=(\d+)\b", ir))
    assert "warning" not in ir


def pointer_program(main):
    """%f(p, q) adds 1 through p, adds 10 through q, and returns what p then points to."""
    callee = """
        %f_CLASS = OpFunction %uint DontInline %takes_CLASS
        %p_CLASS = OpFunctionParameter %to_CLASS
        %q_CLASS = OpFunctionParameter %to_CLASS
        %start_CLASS = OpLabel
        %a_CLASS = OpLoad %uint %p_CLASS
        %b_CLASS = OpIAdd %uint %a_CLASS %1u
        OpStore %p_CLASS %b_CLASS
        %c_CLASS = OpLoad %uint %q_CLASS
        %d_CLASS = OpIAdd %uint %c_CLASS %10u
        OpStore %q_CLASS %d_CLASS
        %e_CLASS = OpLoad %uint %p_CLASS
        OpReturnValue %e_CLASS
        OpFunctionEnd"""
    types = """%to_CLASS = OpTypePointer CLASS %uint
        %takes_CLASS = OpTypeFunction %uint %to_CLASS %to_CLASS
        """
    classes = ("Function", "Private", "Workgroup", "StorageBuffer")
    return assemble(f"""
        OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %buffer %private %shared
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %procedure = OpTypeFunction %void
        %block = OpTypeStruct %uint %uint
        %to_block = OpTypePointer StorageBuffer %block
        {"".join(types.replace("CLASS", name) for name in classes)}
        %0u = OpConstant %uint 0
        %1u = OpConstant %uint 1
        %10u = OpConstant %uint 10
        %buffer = OpVariable %to_block StorageBuffer
        %private = OpVariable %to_Private Private %1u
        %shared = OpVariable %to_Workgroup Workgroup
        {"".join(callee.replace("CLASS", name) for name in classes)}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %local = OpVariable %to_Function Function %1u
        %other = OpVariable %to_Function Function %0u
        %first = OpAccessChain %to_StorageBuffer %buffer %0u
        %second = OpAccessChain %to_StorageBuffer %buffer %1u
        OpStore %shared %1u
        {main}
        OpReturn
        OpFunctionEnd""")


@pytest.mark.parametrize("storage, p, q, expected", [
    ("Function", "local", "other", [2, 10]), ("Function", "local", "local", [12, 12]),
    ("Private", "private", "private", [12, 12]), ("Workgroup", "shared", "shared", [12, 12]),
    ("StorageBuffer", "first", "second", [6, 17])])
def test_pointers_that_may_alias(device, storage, p, q, expected):
    spirv = pointer_program(f"""%result = OpFunctionCall %uint %f_{storage} %{p} %{q}
        %after = OpLoad %uint %{q}
        OpStore %first %result
        OpStore %second %after""")
    assert_array_equal(device.run(Shader(spirv), np.array([5, 7], "u4"))[0], expected)


def test_calls_share_one_routine_and_keep_locals_in_registers(shop):
    ir = read(shop, build(in_main(*PROGRAMS["locals_copied_in_and_out"][:2])))
    assert len(callees(ir)) == 1 and len(re.findall(r"= call ", ir)) == 2
    assert "space=private" not in ir


@pytest.mark.parametrize("control, called", [
    (0, False), (INLINE, False), (DONT_INLINE, True), (INLINE | DONT_INLINE, True)])
def test_dont_inline_wins(shop, control, called):
    source = in_main("uint f_twice(uint x) { return 2 * x; }", "r = f_twice(x);")
    ir = read(shop, build(source, control=control))
    assert bool(callees(ir)) == ("called" in summary(ir, "f_twice")) == called


@pytest.mark.parametrize("function, argument, reason", [
    ("(sampler2D s) { return textureLod(s, vec2(0), 0).x; }", "image", "image or a sampler"),
    ("() { return uv.x; }", "", "inputs or outputs"),
    ("(float x) { return dFdx(x); }", "uv.x", "derivatives"),
    ("(vec2 p) { return texture(image, p).x; }", "uv", "derivatives"),
    ("(float x) { if (x < 0) discard; return x; }", "uv.x", "end the invocation"),
    ("(float x) { if (x < 0) demote; return x; }", "uv.x", "demotes")])
def test_what_cannot_be_called_is_inlined_with_a_warning(shop, function, argument, reason):
    ir = read(shop, build(f"float f_it{function} void main() {{ color.x = f_it({argument}); }}",
                          "frag"))
    assert not callees(ir)
    assert re.search(f"warning: the function f_it.* DontInline .*{reason}", ir), ir


def test_a_callee_may_sample_at_a_level_and_spares_helper_lanes_its_stores(shop):
    ir = read(shop, build("""
        void f_note(vec2 p) { results[0] = uint(textureLod(image, p, 1).x); }
        void main() { f_note(uv); color = texture(image, uv); }""", "frag"))
    callee = ir[ir.index("\ncallee0"):ir.index("\nentry")]
    assert "parameters=3" in callee and re.search(r"branch .*\bstore ", callee, re.S), ir


@pytest.mark.parametrize("function, argument, expected", [
    ("(const uint x) { uint t = x; return t; }", "x", set()),
    ("(const uint x) { return words[x]; }", "x", {"reads", "classes_read=storage_buffer"}),
    ("() { own = 1; return tile; }", "",
     {"reads", "writes", "classes_read=workgroup", "classes_written=private"}),
    ("(const uint x) { return subgroupAdd(x); }", "x", {"convergent"}),
    ("() { barrier(); return 0; }", "", {"reads", "writes", "convergent"}),
    ("(const Far far) { far.word = 1; return 0; }", "Far(uint64_t(x))",
     {"writes", "classes_written=physical_storage_buffer"})])
def test_effects_reach_the_caller(shop, function, argument, expected):
    ir = read(shop, build(in_main(f"""uint own; shared uint tile;
        layout(buffer_reference) buffer Far {{ uint word; }};
        uint inner{function}
        uint outer(const uint x) {{ return inner({argument}); }}""", "r = outer(x);")))
    assert summary(ir, "outer") == expected
    assert expected <= summary(ir, "inner")


def test_effects_name_the_pointer_parameter(shop):
    ir = read(shop, build(in_main("void copy(inout uint idle, out uint to, in uint from) "
                                  "{ to = from; }", "copy(x, r, i);")))
    facts = dict(fact.split("=") for fact in summary(ir, "copy") if "=" in fact)
    assert {key: int(bits, 0) for key, bits in facts.items()} == {
        "parameters_written": 1 << 1, "parameters_read": 1 << 2}


def test_ending_the_invocation_reaches_the_caller(shop):
    ir = read(shop, build("""void clip(float x) { if (x < 0) discard; }
        float plain(float x) { return x; }
        void main() { clip(plain(uv.x)); }""", "frag"))
    assert ["may_terminate" in summary(ir, name) for name in ("clip", "plain", "main")] == [
        True, False, True]


@pytest.mark.parametrize("control, body, complaint", [
    (CONST, "return x + 1;", None), (CONST, "return words[x];", "Const but reads"),
    (PURE, "return words[x];", None), (PURE, "return results[x]++;", "Pure but writes")])
def test_a_declaration_that_promises_too_much(shop, control, body, complaint):
    source = in_main(f"uint f_it(const uint x) {{ {body} }}", "r = f_it(x);")
    warnings = re.findall(r"warning: .* is declared (\w+ but \w+)",
                          read(shop, build(source, control=control)))
    assert warnings == [complaint] * bool(complaint)


def test_clause_limits_go_by_name(shop):
    spirv = build(in_main("uint f_a(uint x) { return x; } uint b(uint x) { return x; }",
                          "r = f_a(b(x));"))
    ir = read(shop, spirv, "--max-memory-clause f_a=3 --max-memory-clause b=4")
    assert re.findall(r"clause=(\d+)", ir) == ["3"] and "clause=3" in callees(ir)[0][1]
    assert re.search("warning: the function b.* is inlined", ir)
    assert "'f_'" in shop.fail(2, "-t gfx1030 in.spv -o out --max-memory-clause f_=3")
