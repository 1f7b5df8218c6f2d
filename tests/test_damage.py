"""Damaged modules: each kind of fault is refused by name, and no mutant ends uncleanly."""

import re
import subprocess

import pytest

from amber.shaders import compile_glsl, optimize
from cli import FRAGMENT, VERTEX
from devices.make import make
from fuzz.module import module
from fuzz.seeds import examples

IF = "OpSelectionMerge %merge None\nOpBranchConditional %odd %then %merge\n%then = OpLabel\n"
END_IF = "\nOpBranch %merge\n%merge = OpLabel\n"
LOOP = """OpBranch %header
          %header = OpLabel
          OpLoopMerge %after %latch None
          OpBranchConditional %odd %body %after
          %body = OpLabel
          """
END_LOOP = "\n%latch = OpLabel\nOpBranch %header\n%after = OpLabel\n"
NEVER = IF.replace("%odd", "%false")
FALSE = "%false = OpConstantFalse %bool"
FUNCTION = "%f = OpFunction %void None {}\n{}\n%start = OpLabel\nOpReturn\nOpFunctionEnd"
CALL = "%y = OpFunctionCall %void %f"

# For each kind: the instruction that is blamed, the message, and the module. `!N` is a raw word.
FAULTS = {
    "operand type": ("IAdd", "has the wrong type", dict(body="%y = OpIAdd %uint %x %odd")),
    "result type": ("FAdd", "result has the wrong type", dict(body="%y = OpFAdd %uint %x %x")),
    "loaded type": ("Load", "result has the wrong type", dict(
        body="%y = OpLoad %twin %buffer", declarations="%twin = OpTypeStruct %float")),
    "stored sign": ("Store", "has the wrong type", dict(
        body="OpStore %word %k", declarations="%int = OpTypeInt 32 1\n%k = OpConstant %int 1")),
    "chain's type": ("AccessChain", "result has the wrong type", dict(
        body="%y = OpAccessChain %to_block %buffer %zero")),
    "logical copy": ("CopyLogical", "result has the wrong type", dict(
        body="%b = OpLoad %block %buffer\n%y = OpCopyLogical %twin %b",
        declarations="%twin = OpTypeStruct %float")),
    "parameter's type": ("FunctionParameter", "does not fit", dict(
        body=CALL + " %x", declarations="%takes = OpTypeFunction %void %float",
        functions=FUNCTION.format("%takes", "%p = OpFunctionParameter %uint"))),
    "missing parameter": ("Function", "parameter .* is missing", dict(
        body=CALL, declarations="%takes = OpTypeFunction %void %uint",
        functions=FUNCTION.format("%takes", ""))),
    "initializer": ("Variable", "initializer is not a constant of", dict(
        declarations="%p = OpTypePointer Private %float\n%v = OpVariable %p Private %zero")),
    "own operand": ("IAdd", "is not a value", dict(body="%y = OpIAdd %uint %x %y")),
    "own composite": ("CompositeInsert", "is not a value", dict(
        body="%y = OpCompositeInsert %block %x %y 0")),
    "few operands": ("IAdd", "operand is missing", dict(body="!0x40080 %uint %y %x")),
    "many operands": ("IAdd", "too many operands", dict(body="!0x60080 %uint %y %x %x %x")),
    "many memory operands": ("Store", "too many operands", dict(body="!0x5003e %word %x !0 !0")),
    "swallowed decoration": ("Name", "words after the string", dict(
        decorations="OpNop !0x60005 %x !0 !0x30047 %buffer !23")),
    "many indices": ("AccessChain", "too many indices", dict(
        body="%y = OpAccessChain %to_word %word %zero")),
    "empty array": ("TypeArray", "array's length", dict(
        declarations="%a = OpTypeArray %uint %zero")),
    "empty workgroup": ("EntryPoint", "workgroup size", dict(
        modes="OpExecutionMode %main LocalSize 0 1 1")),
    "twin entry points": ("EntryPoint", "has this name and stage", dict(
        modes='OpEntryPoint GLCompute %main "main"')),
    "stray decoration": ("Decorate", "cannot have this decoration", dict(
        decorations="OpDecorate %uint Coherent")),
    "undefined target": ("Decorate", "is not defined", dict(
        decorations="OpDecorate %nothing NoContraction")),
    "two bindings": ("Decorate", "contradicts", dict(decorations="OpDecorate %buffer Binding 1")),
    "two offsets": ("TypeStruct", "contradict", dict(
        decorations="OpMemberDecorate %block 0 Offset 4")),
    "odd offset": ("TypeStruct", "not aligned", dict(
        decorations="OpMemberDecorate %s 0 Offset 2", declarations="%s = OpTypeStruct %uint")),
    "odd stride": ("TypeRuntimeArray", "not aligned", dict(
        decorations="OpDecorate %a ArrayStride 6", declarations="%a = OpTypeRuntimeArray %uint")),
    "recursion": ("FunctionCall", "cannot recurse", dict(body="%y = OpFunctionCall %void %main")),
    "dominance": ("Store", "does not dominate", dict(
        body=IF + "%y = OpIAdd %uint %x %x" + END_IF + "OpStore %word %y")),
    "undefined in dead code": ("Store", "is not a value", dict(
        body=NEVER + "OpStore %word %nothing" + END_IF, declarations=FALSE)),
    "dominance in dead code": ("Store", "does not dominate", dict(
        body=NEVER + "OpStore %word %y" + END_IF + "%y = OpIAdd %uint %x %x", declarations=FALSE)),
    "undefined in an uncalled function": ("Store", "is not a value", dict(
        functions=FUNCTION.format("%procedure", "").replace(
            "OpReturn", "OpStore %buffer %nothing OpReturn"))),
    "phi's parent": ("Phi", "is not a predecessor", dict(
        body=IF + END_IF + "%y = OpPhi %uint %x %then %x %merge")),
    "phi's parent twice": ("Phi", "named twice", dict(
        body=IF + END_IF + "%y = OpPhi %uint %x %then %zero %then")),
    "phi's count": ("Phi", "each of 2 predecessors", dict(
        body=IF + END_IF + "%y = OpPhi %uint %x %then")),
    "late phi": ("Phi", "must come first", dict(
        body=IF + END_IF + "OpStore %word %x\n%y = OpPhi %uint %x %then %x %entry")),
    "late variable": ("Variable", "first block", dict(
        body=IF + "%v = OpVariable %p Function" + END_IF,
        declarations="%p = OpTypePointer Function %uint")),
    "early merge": ("BranchConditional", "must stand just before", dict(
        body=IF.replace("None", "None\nOpStore %word %x") + END_IF)),
    "no selection merge": ("BranchConditional", "needs an OpSelectionMerge", dict(
        body=IF.split("\n", 1)[1] + END_IF)),
    "no switch merge": ("Switch", "needs an OpSelectionMerge", dict(
        body="OpSwitch %x %next\n%next = OpLabel")),
    "no loop merge": ("BranchConditional", "back edge does not go", dict(
        body="OpBranch %l\n%l = OpLabel\nOpBranchConditional %odd %l %done\n%done = OpLabel")),
    "shared merge": ("SelectionMerge", "also reached from elsewhere", dict(
        body=IF + IF.replace("%then", "%inner") + END_IF)),
    "exit of two selections": ("Branch", "enters or leaves", dict(
        body=IF + IF.replace("%then", "%inner").replace("%merge", "%join")
        + "OpBranch %merge\n%join = OpLabel" + END_IF)),
    "second back edge": ("BranchConditional", "one back edge", dict(
        body=LOOP + "OpBranchConditional %odd %header %latch" + END_LOOP)),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_fault_is_refused_by_name(shop, kind):
    instruction, message, parts = FAULTS[kind]
    (shop / "in.spv").write_bytes(module(**parts))
    errors = shop.fail(1, "-t gfx1030 in.spv -o out.elf")
    assert re.search(rf"word \d+ \(Op{instruction}\): .*{message}", errors), errors


def test_unknown_stage_is_not_offered_as_a_choice(shop):
    (shop / "in.spv").write_bytes(module(modes="OpNop !0x4000f !99 %main !0"))
    assert "execution model 99" in shop.fail(3, "-t gfx1030 in.spv -o out.elf")


def run_mutants(folder, arguments, modules):
    """Returns how many were compiled, and how many refused."""
    for number, spirv in enumerate(modules):
        (folder / str(number)).write_bytes(spirv)
    run = subprocess.run([make("build/mutants"), *arguments, *map(str, range(len(modules)))],
                         cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert (run.returncode, run.stderr) == (0, "")
    return map(int, run.stdout.split())


def test_every_truncation_and_changed_word_ends_cleanly(shop, tmp_path):
    modules = [(shop / "scale.spv").read_bytes(), compile_glsl(VERTEX, stage="vertex"),
               compile_glsl(FRAGMENT, stage="fragment")]
    compiled, refused = run_mutants(tmp_path, ["words"], modules)
    assert compiled + refused == sum(map(len, modules)) * 9 // 4
    assert compiled > 500 and refused > 5000


def test_random_mutants_end_cleanly(tmp_path):
    modules = [*examples(), *map(optimize, examples())]
    compiled, refused = run_mutants(tmp_path, ["random", "16000"], modules)
    assert compiled > 1000 and refused > 1000
