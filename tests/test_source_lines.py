"""Messages name the line of source, from either kind of debug information."""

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
    assert " shader:8: word " in shop.fail(1, "-t gfx900 wrong.spv -o -")


@pytest.mark.parametrize("body, start", [
    (WRONG, "blur.hlsl:12:3: word"), (f"OpNoLine\n{WRONG}", "word"),
    (f"OpBranch %next\n%next = OpLabel\n{WRONG}", "word"),
    (f"OpLine %one 7 7\n{WRONG}", "word")], ids=["line", "no-line", "next-block", "no-file"])
def test_how_far_a_line_reaches(shop, body, start):
    (shop / "wrong.spv").write_bytes(assemble(MODULE.format(control="None", body=body)))
    assert f"error: {start} " in shop.fail(1, "-t gfx900 wrong.spv -o -")


def test_a_warning_about_a_function_has_its_first_line(shop):
    (shop / "impure.spv").write_bytes(assemble(MODULE.format(control="Pure", body="")))
    assert "warning: blur.hlsl:5:9: the function" in shop.run("-t gfx900 impure.spv -o -").errors
