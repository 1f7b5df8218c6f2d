"""Messages and instructions know their line of source, from either kind of debug information."""

import re

import pytest

from amber.shaders import assemble, run_tool

SOURCE = """#version 450
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint word; };
spirv_instruction(id = 129) uint float_sum(uint a, uint b);
void main() {
    word += 1;
    word = float_sum(word, word);
    word += 2;
}
"""
MODULE = """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %file = OpString "blur.hlsl"
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %procedure = OpTypeFunction %void
    %to_shared = OpTypePointer Workgroup %uint
    %cell = OpVariable %to_shared Workgroup
    %one = OpConstant %uint 1
    %writer = OpFunction %void {control} %procedure
    %start = OpLabel
    OpLine %file 5 9
    OpStore %cell %one
    OpReturn
    OpFunctionEnd
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %nothing = OpFunctionCall %void %writer
    OpLine %file 12 3
    {body}
    OpReturn
    OpFunctionEnd"""
WRONG = "%sum = OpFAdd %uint %one %one"


@pytest.mark.parametrize("option", ["-g", "-gVS"])
def test_errors_in_glslangs_modules(shop, option):
    (shop / "wrong.spv").write_bytes(
        run_tool(["glslangValidator", "-V", "--quiet", "-S", "comp", option], SOURCE.encode()))
    assert shop.fail(1, "-t gfx900 wrong.spv -o -").startswith("shader:8: error: word ")


@pytest.mark.parametrize("body, start", [
    (WRONG, "blur.hlsl:12:3"), (f"OpNoLine\n{WRONG}", "wrong.spv"),
    (f"OpBranch %next\n%next = OpLabel\n{WRONG}", "wrong.spv"),
    (f"OpLine %one 7 7\n{WRONG}", "wrong.spv")], ids=["line", "no-line", "next-block", "no-file"])
def test_how_far_a_line_reaches(shop, body, start):
    (shop / "wrong.spv").write_bytes(assemble(MODULE.format(control="None", body=body)))
    assert shop.fail(1, "-t gfx900 wrong.spv -o -").startswith(f"{start}: error: ")


def test_a_warning_about_a_function_has_its_first_line(shop):
    (shop / "impure.spv").write_bytes(assemble(MODULE.format(control="Pure", body="")))
    assert "blur.hlsl:5:9: warning: the function" in shop.run("-t gfx900 impure.spv -o -").errors


TRAVELLED = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float v[]; };
float root(float x) {
    return sqrt(x);
}
void main() {
    uint i = gl_LocalInvocationIndex;
    float s = v[i];
    for (int n = 0; n < 2; n++)
        s *= v[i + 64 + n];
    if (s > 1)
        s = root(s);
    v[i] = s;
}
"""


@pytest.mark.parametrize("option", ["-g", "-gVS"])
def test_lines_survive_inlining_unrolling_flattening_and_merging(shop, option):
    (shop / "lines.spv").write_bytes(
        run_tool(["glslangValidator", "-V", "--quiet", "-S", "comp", option], TRAVELLED.encode()))
    text = shop.succeed("-t gfx900 -g lines.spv --emit ir -o -").decode()
    found = re.findall(r"(fsqrt|fmul|flt|store|x2 = load %).* ; line (\d+)", text)
    assert found == [("x2 = load %", "11"), ("fmul", "11"), ("fmul", "11"), ("flt", "12"),
                     ("fsqrt", "5"), ("store", "14")]
    plain = shop.succeed("-t gfx900 lines.spv --emit ir -o -").decode()
    assert re.sub(r" ; line \d+", "", text) == plain
