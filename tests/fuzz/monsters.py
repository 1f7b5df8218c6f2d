"""Modules at the limits, which must work, and past them, which must be refused cheaply.

Each that works reads x from its buffer's first word and leaves a result there.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from .module import module

MAX_ID_BOUND, BOUND_WORD = 4_194_303, 3
BILLION = 10**9
X = 1021  #: the input


class AtLimit(NamedTuple):
    make: Callable[[], bytes]
    result: int


class PastLimit(NamedTuple):
    make: Callable[[], bytes]
    message: str
    status: int = 3


def each(template: str, numbers: Iterable[int]) -> str:
    """The template for each number n, with {m} for the next."""
    return "".join(template.format(n=n, m=n + 1) + "\n" for n in numbers)


def constants(count: int) -> str:
    return each("%k{n} = OpConstant %uint {n}", range(count))


# What opens level n, which is entered if x > n, and what closes it by adding 1 to the word.
COUNT = "%old{n} = OpLoad %uint %word\n%new{n} = OpIAdd %uint %old{n} %k1\nOpStore %word %new{n}\n"
NESTS = {
    "ifs": ("""%c{n} = OpUGreaterThan %bool %y %k{n}
               OpSelectionMerge %m{n} None
               OpBranchConditional %c{n} %t{n} %m{n}
               %t{n} = OpLabel""", COUNT + "OpBranch %m{n}\n%m{n} = OpLabel"),
    "switches": ("""OpSelectionMerge %m{n} None
                    OpSwitch %y %t{n} {n} %m{n}
                    %t{n} = OpLabel""", COUNT + "OpBranch %m{n}\n%m{n} = OpLabel"),
    "loops": ("""OpBranch %h{n}
                 %h{n} = OpLabel
                 %c{n} = OpUGreaterThan %bool %y %k{n}
                 OpLoopMerge %m{n} %l{n} None
                 OpBranchConditional %c{n} %t{n} %m{n}
                 %t{n} = OpLabel""", "OpBranch %l{n}\n%l{n} = OpLabel\n" + COUNT + """
                 %again{n} = OpIEqual %bool %new{n} %k{n}
                 OpBranchConditional %again{n} %h{n} %m{n}
                 %m{n} = OpLabel"""),
}


def nest(kind: str, depth: int) -> bytes:
    """Both lanes have y = x, but the compiler must take them to differ."""
    opening, closing = NESTS[kind]
    return module("""%index = OpLoad %uint %lane
                     %nothing = OpUDiv %uint %index %x
                     %y = OpIAdd %uint %x %nothing
                     """ + each(opening, range(depth)) + each(closing, reversed(range(depth))),
                  constants(depth) + """%to_lane = OpTypePointer Input %uint
                                        %lane = OpVariable %to_lane Input""",
                  "OpDecorate %lane BuiltIn LocalInvocationIndex",
                  modes="OpExecutionMode %main LocalSize 2 1 1")


def wide_switch(cases: int) -> bytes:
    return module(f"""
        OpSelectionMerge %merge None
        OpSwitch %x %merge {each("{n} %case{n}", range(cases))}
        {each("%case{n} = OpLabel OpBranch %merge", range(cases))}
        %merge = OpLabel
        %y = OpPhi %uint %zero %entry {each("%k{m} %case{n}", range(cases))}
        OpStore %word %y""", constants(cases + 1))


def deep_struct(depth: int) -> bytes:
    return module(f"""%whole = OpCompositeInsert %s{depth} %x %null {"0 " * depth}
                      OpStore %v %whole
                      %again = OpLoad %s{depth} %v
                      %y = OpCompositeExtract %uint %again {"0 " * depth}
                      %z = OpIAdd %uint %y %y
                      OpStore %word %z""", f"""
        %s1 = OpTypeStruct %uint
        {each("%s{m} = OpTypeStruct %s{n}", range(1, depth))}
        %null = OpConstantNull %s{depth}
        %to_deep = OpTypePointer Workgroup %s{depth}
        %v = OpVariable %to_deep Workgroup""")


def wide_struct(members: int) -> bytes:
    return module(f"""%whole = OpCompositeInsert %wide %x %null {members - 1}
                      OpStore %v %whole
                      %again = OpLoad %wide %v
                      %y = OpCompositeExtract %uint %again {members - 1}
                      %z = OpIAdd %uint %y %y
                      OpStore %word %z""", f"""
        %wide = OpTypeStruct {"%uint " * members}
        %null = OpConstantNull %wide
        %to_wide = OpTypePointer Private %wide
        %v = OpVariable %to_wide Private""")


def many_parameters(count: int) -> bytes:
    return module(f"%y = OpFunctionCall %uint %f {'%x ' * count}\nOpStore %word %y",
                  f"%sum = OpTypeFunction %uint {'%uint ' * count}", functions=f"""
        %f = OpFunction %uint DontInline %sum
        {each("%p{n} = OpFunctionParameter %uint", range(count))}
        %start = OpLabel
        %s0 = OpCopyObject %uint %p0
        {each("%s{m} = OpIAdd %uint %s{n} %p{m}", range(count - 1))}
        OpReturnValue %s{count - 1}
        OpFunctionEnd""")


def call_tree(levels: int, calls: int, leaf: str = "", control: str = "None",
              declarations: str = "") -> bytes:
    """Each level calls the next so many times."""
    body = "".join(f"%r{i}_{{n}} = OpFunctionCall %void %f{{m}}\n" for i in range(calls))
    head = f"%f{{n}} = OpFunction %void {control} %procedure\n%l{{n}} = OpLabel\n"
    return module("%y = OpFunctionCall %void %f0", declarations, functions=each(
        f"{head}{body}OpReturn\nOpFunctionEnd", range(levels))
        + f"{head.format(n=levels)}{leaf}\nOpReturn\nOpFunctionEnd")


SQUARE = """%p = OpAccessChain %to_word %buffer %zero
            %a = OpLoad %uint %p
            %b = OpIMul %uint %a %a
            OpStore %p %b"""
MATRICES = """%vector = OpTypeVector %float 4
              %matrix = OpTypeMatrix %vector 4
              %to_matrix = OpTypePointer Workgroup %matrix
              %shared = OpVariable %to_matrix Workgroup"""
SQUARE_MATRIX = """%a = OpLoad %matrix %shared
                   %b = OpMatrixTimesMatrix %matrix %a %a
                   OpStore %shared %b"""


def with_bound(bound: int, spirv: bytes, highest_id: bool = False) -> bytes:
    words = np.frombuffer(spirv, np.uint32).copy()
    words[BOUND_WORD] = bound
    op_type_sampler = [2 << 16 | 26, bound - 1] if highest_id else []
    first_function = int(np.flatnonzero(words == (5 << 16 | 54))[0])
    return np.insert(words, first_function, op_type_sampler).tobytes()


def doubled() -> bytes:
    return module("%y = OpIAdd %uint %x %x\nOpStore %word %y")


def array_in(storage_class: str, length: int, body: str = "", initializer: str = "") -> bytes:
    """By default, one element is stored and another loaded."""
    variable = f"%v = OpVariable %to_whole {storage_class} {initializer}"
    is_local = storage_class == "Function"
    is_bound = storage_class in ("StorageBuffer", "Uniform")
    has_layout = is_bound or storage_class == "PushConstant"
    is_writable = storage_class not in ("Uniform", "PushConstant", "Input")
    body = body or f"""%first = OpAccessChain %to_element %v %zero %index
                       {"OpStore %first %index" if is_writable else ""}
                       %twice = OpIAdd %uint %index %index
                       %other = OpAccessChain %to_element %v %zero %twice
                       %value = OpLoad %uint %other
                       OpStore %out %value"""
    return module("%y = OpFunctionCall %void %f", f"""
        %length = OpConstant %uint {length}
        %array = OpTypeArray %uint %length
        %whole = OpTypeStruct %array
        %null = OpConstantNull %whole
        %to_whole = OpTypePointer {storage_class} %whole
        %to_element = OpTypePointer {storage_class} %uint
        {"" if is_local else variable}""", has_layout * """
        OpDecorate %whole Block
        OpMemberDecorate %whole 0 Offset 0
        OpDecorate %array ArrayStride 4
        """ + is_bound * "OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 1", f"""
        %f = OpFunction %void None %procedure
        %start = OpLabel
        {variable if is_local else ""}
        %out = OpAccessChain %to_word %buffer %zero
        %index = OpLoad %uint %out
        {body}
        OpReturn
        OpFunctionEnd""")


def descriptor_array(length: int) -> bytes:
    return module("", f"""%length = OpConstant %uint {length}
                          %sampler = OpTypeSampler
                          %array = OpTypeArray %sampler %length
                          %to_array = OpTypePointer UniformConstant %array
                          %v = OpVariable %to_array UniformConstant""",
                  "OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 1")


def doubling_types(levels: int, first: str, body: str, constant: str = "") -> bytes:
    return module(body, f"""
        %s0 = OpTypeStruct {first}
        {each("%s{m} = OpTypeStruct %s{n} %s{n}", range(levels))}
        %top = OpTypeStruct %s{levels} %uint
        %t0 = OpTypeStruct {first}
        {each("%t{m} = OpTypeStruct %t{n} %t{n}", range(levels))}
        %twin = OpTypeStruct %t{levels} %uint
        %c0 = OpConstantNull %s0
        {each(constant, range(levels))}
        %null = OpConstantNull %top
        %to_top = OpTypePointer Private %top
        %v = OpVariable %to_top Private""")


def nested_calls(levels: int) -> bytes:
    """Each function nests one level; only inlining makes it deep."""
    return module("%y = OpFunctionCall %void %f0 %odd", "%takes = OpTypeFunction %void %bool",
                  functions=each("""%f{n} = OpFunction %void None %takes
                                    %c{n} = OpFunctionParameter %bool
                                    %l{n} = OpLabel
                                    OpSelectionMerge %m{n} None
                                    OpBranchConditional %c{n} %t{n} %m{n}
                                    %t{n} = OpLabel
                                    %r{n} = OpFunctionCall %void %f{m} %c{n}
                                    OpBranch %m{n}
                                    %m{n} = OpLabel
                                    OpReturn
                                    OpFunctionEnd""", range(levels)) + f"""
                               %f{levels} = OpFunction %void None %takes
                               %c = OpFunctionParameter %bool
                               %l = OpLabel OpReturn OpFunctionEnd""")


def padded(count: int, *instruction: int) -> bytes:
    """With so many copies of an instruction before the last OpReturn."""
    spirv = doubled()
    return spirv[:-8] + np.array(instruction, np.uint32).tobytes() * count + spirv[-8:]


OP_NOP, OP_LABEL = 1 << 16, 2 << 16 | 248
AT_LIMITS = {
    **{f"1023 nested {kind}": AtLimit(partial(nest, kind, 1023), 2 * X) for kind in NESTS},
    "16383 cases": AtLimit(lambda: wide_switch(16383), X + 1),
    "255 nested structs": AtLimit(lambda: deep_struct(255), 2 * X),
    "16383 members": AtLimit(lambda: wide_struct(16383), 2 * X),
    "255 parameters": AtLimit(lambda: many_parameters(255), 255 * X),
    "5000 nested calls": AtLimit(lambda: call_tree(5000, 1, SQUARE), X * X),
    "the highest id bound": AtLimit(lambda: with_bound(MAX_ID_BOUND, doubled()), 2 * X),
    "the highest id": AtLimit(lambda: with_bound(MAX_ID_BOUND, doubled(), True), 2 * X),
    "empty structs that double": AtLimit(lambda: doubling_types(
        40, "", "OpStore %v %null\n%all = OpLoad %top %v\n%y = OpCompositeExtract %uint %all 1\n"
        "OpStore %word %y"), 0),
}
PAST_LIMITS = {
    "an id bound of 4 billion": PastLimit(lambda: with_bound(2**32 - 1, doubled()), "id bound", 1),
    "the highest id, and a fault": PastLimit(lambda: with_bound(
        MAX_ID_BOUND, module("%y = OpFAdd %uint %x %x"), True), "wrong type", 1),
    "a module of 64 MiB": PastLimit(lambda: padded(2**24, OP_NOP), "limit of 64 MiB"),
    "a function of 16 MiB": PastLimit(lambda: padded(2**22, OP_NOP), "limit of 4194304 words"),
    "300,000 blocks": PastLimit(lambda: padded(300_000, OP_LABEL, 1), "limit of 262144 blocks"),
    "2049 nested ifs": PastLimit(lambda: nest("ifs", 2049), "limit of 2048 levels"),
    "2049 ifs through calls": PastLimit(lambda: nested_calls(2049), "limit of 2048 levels"),
    "256 nested structs": PastLimit(lambda: deep_struct(256), "more than 255 deep"),
    "256 parameters": PastLimit(lambda: many_parameters(256), "limit of 255"),
    "calls that double 40 times": PastLimit(lambda: call_tree(40, 2, SQUARE), "4194304 words"),
    "the same with empty bodies": PastLimit(lambda: call_tree(40, 2), "4194304 words"),
    "32768 matrix products": PastLimit(
        lambda: call_tree(15, 2, SQUARE_MATRIX, declarations=MATRICES), "operations"),
    "4 million local scalars": PastLimit(lambda: call_tree(
        14, 2, each("%v{n} = OpVariable %to_local Function", range(16)),
        declarations=MATRICES + "\n%to_local = OpTypePointer Function %matrix"), "operations"),
    "20,000 real calls deep": PastLimit(
        lambda: call_tree(20_000, 1, SQUARE, "DontInline"), "operations"),
    "structs that double, loaded": PastLimit(
        lambda: doubling_types(40, "%uint", "%all = OpLoad %top %v"), "a variable of more than"),
    "constants that double": PastLimit(lambda: doubling_types(
        40, "%uint", "", "%c{m} = OpConstantComposite %s{m} %c{n} %c{n}"), "65536 scalars"),
    "empty structs that double, matched": PastLimit(
        lambda: doubling_types(40, "", "%y = OpCopyLogical %twin %null"), "scalars in all"),
    **{f"a billion in {place}": PastLimit(partial(array_in, place, BILLION), message)
       for place, message in {
            "Function": "a variable of more than", "Private": "a variable of more than",
            "Workgroup": "a variable of more than", "PushConstant": "push constants",
            "Input": "locations"}.items()},
    "a billion in Output": PastLimit(lambda: array_in("Output", BILLION), "no outputs", 1),
    "a billion descriptors": PastLimit(lambda: descriptor_array(BILLION), "too many descriptors"),
    "a billion loaded from Uniform": PastLimit(
        lambda: array_in("Uniform", BILLION, "%all = OpLoad %whole %v"), "65536 scalars"),
    "a billion copied in StorageBuffer": PastLimit(
        lambda: array_in("StorageBuffer", BILLION, "OpCopyMemory %v %v"), "65536 scalars"),
    "a billion zeros stored": PastLimit(
        lambda: array_in("StorageBuffer", BILLION, "OpStore %v %null"), "65536 scalars"),
    "a billion zeros as an initializer": PastLimit(
        lambda: array_in("Workgroup", BILLION, initializer="%null"), "a variable of more than"),
    "100 copies of 60,000 words": PastLimit(
        lambda: array_in("StorageBuffer", 60_000, "OpCopyMemory %v %v\n" * 100), "limit of"),
    "64 KiB and a word of Workgroup": PastLimit(
        lambda: array_in("Workgroup", 2**14 + 1), "the limit is 65536"),
    "96 KiB and a word of Private": PastLimit(
        lambda: array_in("Private", 3 * 2**13 + 1), "the limit is 98304"),
}
