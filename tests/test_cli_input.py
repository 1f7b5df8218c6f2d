"""Input in each form, and bad input: one message, its exit status, and the output untouched."""

import struct
import subprocess

import pytest

from cli import SCALE

ASSEMBLY = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first"
OpEntryPoint GLCompute %second "second"
OpExecutionMode %first LocalSize 8 1 1
OpExecutionMode %second LocalSize 2 3 4
%void = OpTypeVoid
%function = OpTypeFunction %void
%first = OpFunction %void None %function
%a = OpLabel
OpReturn
OpFunctionEnd
%second = OpFunction %void None %function
%b = OpLabel
OpReturn
OpFunctionEnd
"""
TAGGED = """#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) nonprivate buffer Data { uint data[]; };
void main() { data[gl_LocalInvocationIndex] += 1; }
"""


@pytest.fixture(autouse=True)
def existing_outputs(shop):
    (shop / "out").write_bytes(b"the last good build")
    (shop / "info").write_bytes(b"its description")


def reject(shop, status, contents, name="bad.spv", options=""):
    (shop / name).write_bytes(contents)
    message = shop.fail(status, f"-t gfx1030 {name} -o out --info info {options}")
    assert message.startswith(f"{name}:")
    return message


def test_every_form_of_input_gives_the_same_code(shop):
    spirv = (shop / "scale.spv").read_bytes()
    words = struct.unpack(f"<{len(spirv) // 4}I", spirv)
    text = subprocess.check_output(["spirv-dis", "--raw-id", shop / "scale.spv"])
    (shop / "swapped.spv").write_bytes(struct.pack(f">{len(words)}I", *words))
    (shop / "text.spvasm").write_bytes(text)
    (shop / "windows.spvasm").write_bytes(b"\xef\xbb\xbf" + text.strip().replace(b"\n", b"\r\n"))

    expected = shop.succeed("-t gfx900 scale.spv -o -")
    for name in "swapped.spv", "text.spvasm", "windows.spvasm":
        assert shop.succeed(f"-t gfx900 {name} --validate -o -") == expected, name
    for piped in spirv, text:
        assert shop.succeed("-t gfx900 - -o -", piped) == expected


def test_entry_point_is_chosen_by_name(shop):
    assert "entry point" in reject(shop, 2, ASSEMBLY.encode(), "two.spvasm")
    info = shop.info("-t gfx900 two.spvasm --entry second")
    assert (info["entry"], info["workgroup_size"]) == ("second", [2, 3, 4])


@pytest.mark.parametrize("contents", [b"", b"\x03", SCALE.encode(), bytes(400), b"\x7fELF" * 9],
                         ids=["empty", "byte", "glsl", "zeros", "elf"])
def test_what_is_not_spirv(shop, contents):
    assert "not a SPIR-V module" in reject(shop, 1, contents)


@pytest.mark.parametrize("name, contents, words", [
    ("bad.spv", SCALE.encode(), "GLSL; compile it first: glslangValidator"),
    ("a.spvasm", b"\xef\xbb\xbf" + SCALE.encode(), "-S comp a.spvasm"),
    ("a.frag", b"void main() {}", "vulkan1.2 a.frag"),
    ("a.comp", b"[numthreads(1, 1, 1)] void main() {}", "dxc -spirv -T cs_6_0"),
    ("a.hlsl", b"void main() {}", "HLSL; compile it first: dxc"),
    ("a.txt", b"half4 main() : SV_Target { return 1; }", "-T ps_6_0"),
    ("a.bin", b"DXBC" + bytes(60), "DXIL"),
    ("a.spvasm", ASSEMBLY.encode("utf-16"), "UTF-16"),
], ids=["glsl", "marked", "by-name", "hlsl", "hlsl-name", "pixel", "dxil", "utf-16"])
def test_another_language_is_named(shop, name, contents, words):
    assert words in reject(shop, 1, contents, name)


def test_the_suggested_command_makes_spirv(shop):
    command = reject(shop, 1, SCALE.encode(), "scale.glsl").partition("first: ")[2]
    subprocess.run(command.split(), cwd=shop.folder, check=True, capture_output=True)
    assert shop.succeed("-t gfx900 shader.spv -o -") == shop.succeed("-t gfx900 scale.spv -o -")


def test_module_cut_short_anywhere(shop):
    spirv = (shop / "scale.spv").read_bytes()
    lengths = [*range(4, len(spirv), 4), 7, len(spirv) - 1]
    for length in lengths:
        (shop / f"{length}.spv").write_bytes(spirv[:length])
    names = [f"{length}.spv" for length in lengths]
    run = shop.run(f"-t gfx1030 --out-dir folder {' '.join(names)}")
    assert run.status == 1
    assert [line.partition(": error: ")[0] for line in run.errors.splitlines()] == names
    assert not list((shop / "folder").iterdir())


def test_unsupported_capability_is_named(shop):
    text = "OpCapability RayQueryKHR\n" + ASSEMBLY
    assert "RayQueryKHR" in reject(shop, 3, text.encode(), "rays.spvasm", "--entry first")


def test_assembly_error_has_its_place(shop):
    text = ASSEMBLY.replace("OpTypeVoid", "OpTypeNothing")
    assert reject(shop, 1, text.encode(), "typo.spvasm").startswith("typo.spvasm:7:9: error:")


def test_validator_finds_what_the_compiler_does_not_rely_on(shop):
    text = ASSEMBLY.replace("%function =", "%x = OpTypeFloat 32\n%y = OpTypeFloat 32\n%function =")
    assert "Duplicate" in reject(shop, 1, text.encode(), "twice.spvasm", "--entry first --validate")


@pytest.mark.parametrize("name, reason", [("absent.spv", "No such file"), (".", "directory")])
def test_unreadable_input(shop, name, reason):
    assert reason in shop.fail(1, f"-t gfx1030 {name} -o out", env={"LC_ALL": "C"})


def test_warnings(shop):
    shop.add("tagged.spv", TAGGED)
    command = "-t gfx1030 tagged.spv --memory-model glsl450 -o out"
    assert "-Werror" in shop.fail(1, f"{command} -Werror")
    run = shop.run(command)
    assert run.status == 0 and run.errors.startswith("tagged.spv: warning: ")
    assert shop.succeed(f"{command} -w -Werror") == b""


def test_an_endless_input_is_refused_at_the_limit(shop):
    assert "limit of 64 MiB" in shop.fail(3, "-t gfx900 /dev/zero -o out")
