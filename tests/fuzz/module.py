"""The frame of the small modules with which the reader is tested."""

import re

from amber.shaders import assemble


def module(body: str = "", declarations: str = "", decorations: str = "", functions: str = "",
           capabilities: str = "", modes: str = "") -> bytes:
    """A shader that loads %x from, and may store through, the pointer %word."""
    variables = re.findall(r"(%\w+) = OpVariable \S+ (?!Function)", declarations)
    return assemble(f"""
        OpCapability Shader
        {capabilities}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %buffer {" ".join(variables)}
        {modes or "OpExecutionMode %main LocalSize 1 1 1"}
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        {decorations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %procedure = OpTypeFunction %void
        %block = OpTypeStruct %uint
        %to_block = OpTypePointer StorageBuffer %block
        %to_word = OpTypePointer StorageBuffer %uint
        %buffer = OpVariable %to_block StorageBuffer
        %zero = OpConstant %uint 0
        {declarations}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %word = OpAccessChain %to_word %buffer %zero
        %x = OpLoad %uint %word
        %odd = OpINotEqual %bool %x %zero
        {body}
        OpReturn
        OpFunctionEnd
        {functions}""")
