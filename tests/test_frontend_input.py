"""What the reader accepts and refuses: byte order, truncation, entry points and specialization."""

import re

import numpy as np
import pytest

from fuzz.module import module

INVALID, USAGE, UNSUPPORTED = 1, 2, 3
READ = "-t gfx1030 --verify --emit ir in.spv -o -"


@pytest.fixture
def read(shop):
    def read(spirv, options=""):
        (shop / "in.spv").write_bytes(spirv)
        return shop.succeed(f"{READ} {options}").decode()
    return read


@pytest.fixture
def refuse(shop):
    def refuse(status, spirv, options=""):
        (shop / "in.spv").write_bytes(spirv)
        return shop.fail(status, f"{READ} {options}")
    return refuse


def test_either_byte_order(shop, read):
    spirv = (shop / "scale.spv").read_bytes()
    assert read(np.frombuffer(spirv, np.uint32).byteswap().tobytes()) == read(spirv)


def test_every_truncation_is_invalid(shop):
    spirv = (shop / "scale.spv").read_bytes()
    names = [f"{length}.spv" for length in range(4, len(spirv), 4)]
    for name in names:
        (shop / name).write_bytes(spirv[:int(name[:-4])])
    run = shop.run(f"-t gfx1030 --out-dir out {' '.join(names)}")
    assert (run.status, run.errors.count(": error: ")) == (INVALID, len(names))


UNSUPPORTED_MODULES = {
    "capability RayQueryKHR": dict(capabilities="OpCapability RayQueryKHR"),
    "workgroup size of 64 x 64 x 1": dict(modes="OpExecutionMode %main LocalSize 64 64 1"),
    "one mode for both": dict(modes="""OpExecutionMode %main LocalSize 1 1 1
                                       OpExecutionMode %main RoundingModeRTE 16
                                       OpExecutionMode %main RoundingModeRTZ 64"""),
}


@pytest.mark.parametrize("feature", UNSUPPORTED_MODULES)
def test_unsupported_module_names_the_feature(refuse, feature):
    assert feature in refuse(UNSUPPORTED, module(**UNSUPPORTED_MODULES[feature]))


def test_entry_point_must_be_chosen(read, refuse):
    spirv = module(modes="""OpEntryPoint GLCompute %other "other"
                            OpExecutionMode %main LocalSize 1 1 1
                            OpExecutionMode %other LocalSize 7 1 1""",
                   functions="""%other = OpFunction %void None %procedure
                                %start = OpLabel
                                OpReturn
                                OpFunctionEnd""")
    assert "main (GLCompute), other (GLCompute)" in refuse(USAGE, spirv)
    assert "no entry point is named 'third'" in refuse(USAGE, spirv, "--entry third")
    assert "size_x=7" in read(spirv, "--entry other")


def stored_constant(ir):
    return int(re.search(r"store .*, (\S+):b32 \{", ir)[1], 0) % 2**32


def specialized(kind):
    return module("%bits = OpBitcast %uint %k\nOpStore %word %bits",
                  f"%k = OpSpecConstant %{kind} 1", "OpDecorate %k SpecId 5")


@pytest.mark.parametrize("kind, text, bits", [
    ("uint", "4294967295", 0xffffffff), ("uint", "-2", 0xfffffffe), ("uint", "0x10", 16),
    ("uint", "010", 10), ("float", "-1.5", 0xbfc00000), ("float", "2", 0x40000000),
    ("float", "0x7fc00001", 0x7fc00001), ("float", "0x1p-1", 0x3f000000)])
def test_specialization_is_read_by_type(read, kind, text, bits):
    assert stored_constant(read(specialized(kind), f"--spec 5={text}")) == bits


@pytest.mark.parametrize("kind, text", [
    ("uint", "4294967296"), ("uint", "-2147483649"), ("uint", "1.5"), ("float", "1.5x")])
def test_specialization_must_fit(refuse, kind, text):
    assert f"constant 5 cannot be '{text}'" in refuse(USAGE, specialized(kind), f"--spec 5={text}")


def test_unknown_specialization_is_a_warning(shop):
    run = shop.run("-t gfx1030 --emit ir --spec 99=1 scale.spv -o -")
    assert run.status == 0 and "no specialization constant 99" in run.errors


@pytest.mark.parametrize("operation, a, b, result", [
    ("SDiv", -7, 2, -3), ("SRem", -7, 2, -1), ("SMod", -7, 2, 1), ("SMod", 7, -2, -1),
    ("SDiv", -2**31, -1, -2**31), ("UDiv", -1, 2, 2**31 - 1), ("IMul", 65536, 65537, 65536),
    ("ShiftRightArithmetic", -8, 1, -4), ("ShiftRightLogical", -8, 28, 15)])
def test_spec_constant_op(read, operation, a, b, result):
    spirv = module("OpStore %word %c", f"""%a = OpSpecConstant %uint {a % 2**32}
                                           %b = OpSpecConstant %uint {b % 2**32}
                                           %c = OpSpecConstantOp %uint {operation} %a %b""")
    assert stored_constant(read(spirv)) == result % 2**32


def test_array_may_be_empty_until_specialized(read):
    spirv = module("OpStore %word %length", """%length = OpSpecConstant %uint 0
                                               %array = OpTypeArray %uint %length""")
    assert stored_constant(read(spirv)) == 0


@pytest.mark.parametrize("control, body, warning", [
    ("Const", "", None), ("Const", "%v = OpLoad %block %buffer", "declared Const but reads"),
    ("Pure", "%v = OpLoad %block %buffer", None),
    ("Pure", "OpStore %p %zero", "declared Pure but writes")])
def test_function_control_is_checked_against_the_body(shop, control, body, warning):
    (shop / "in.spv").write_bytes(module(
        "%y = OpFunctionCall %void %f %word", "%takes_word = OpTypeFunction %void %to_word",
        functions=f"""%f = OpFunction %void {control} %takes_word
                      %p = OpFunctionParameter %to_word
                      %start = OpLabel
                      {body}
                      OpReturn
                      OpFunctionEnd"""))
    run = shop.run(READ)
    assert run.status == 0
    assert warning in run.errors if warning else not run.errors
    assert (b"store " in run.output) == ("OpStore" in body)


def test_long_vectors(read):
    """The numbers are LongVectorEXT and OpTypeVectorIdEXT, which older assemblers lack."""
    ir = read(module(capabilities="OpCapability !5425", declarations="""
        %six = OpConstant %uint 6
        !0x000414a8 %long %uint %six
        %sixes = OpConstantComposite %long %zero %zero %zero %zero %zero %six""", body="""
        %squares = OpIMul %long %sixes %sixes
        %turned = OpVectorShuffle %long %sixes %squares 1 2 3 4 11 5
        %y = OpCompositeExtract %uint %turned 4
        OpStore %word %y"""))
    assert stored_constant(ir) == 36
