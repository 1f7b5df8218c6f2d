"""-g, and messages that name a place in the shader's source."""

import re
import subprocess

import pytest

import golden

PEAK = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data { vec4 data[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    vec4 a = data[i], b = data[i + 64], c = data[i + 128], d = data[i + 192];
    memoryBarrierBuffer();
    data[i] = a * b + c * d;
    memoryBarrierBuffer();
    data[i + 64].x = sqrt(float(i));
}
"""
MISPLACED_INSTRUCTION = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "my shaders/blur.comp"
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%entry = OpLabel
OpLine %file 12 7
OpEmitVertex
OpReturn
OpFunctionEnd
"""


def with_lines(shop, source, option):
    subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", option, source,
                    "-o", "lines.spv"], cwd=shop.folder, check=True)


@pytest.mark.parametrize("option", ["-g", "-gVS"])
def test_assembly_shows_what_causes_the_peak(shop, option):
    (shop / "peak.comp").write_text(PEAK)
    with_lines(shop, "peak.comp", option)
    assembly = shop.succeed("-t gfx1030 lines.spv -g --emit asm -o -").decode()
    rows, line = [], None
    for text in assembly.splitlines():
        if heading := re.match(r"\s*; peak\.comp:(\d+)[:\d]*: (.*)", text):
            line = int(heading[1])
            assert heading[2] == PEAK.splitlines()[line - 1].strip()
        elif re.match(r"\t[a-z]", text):
            rows.append((text.split()[0], line, int(re.search(r"; (\d+) live VGPRs$", text)[1])))
    assert {line for name, line, _ in rows if name.startswith("buffer_load")} == {6}
    assert {line for name, line, _ in rows if name.startswith("v_sqrt")} == {10}
    assert 17 <= max(live for *_, live in rows) <= shop.info("-t gfx1030 lines.spv")["vgprs"]
    assert max(live for _, line, live in rows[-3:]) <= 3


@pytest.mark.parametrize("option", ["-g", "-gVS"])
@pytest.mark.parametrize("shader", golden.SHADERS)
def test_g_never_changes_the_code(shop, shader, option):
    with_lines(shop, golden.EXAMPLES / shader, option)
    for options in "-t gfx900 --max-vgprs 12", "-t gfx1030 -O0", "-t gfx1100", "-t gfx1200":
        command = f"{options} lines.spv -o -"
        assert shop.succeed(f"{command} -g") == shop.succeed(command), options
        plain, annotated = (golden.code_lines(shop.succeed(f"{command} --emit asm {g}").decode())
                            for g in ("", "-g"))
        assert [line.partition(";")[0].rstrip() for line in annotated] == plain != annotated


def test_message_opens_with_the_place_in_the_source(shop):
    (shop / "bad.spvasm").write_text(MISPLACED_INSTRUCTION)
    run = shop.run("-t gfx900 bad.spvasm -o out")
    assert re.fullmatch(r"my shaders/blur\.comp:12:7: error: .*EmitVertex.* \(in bad\.spvasm\)\n",
                        run.errors)
