"""Evaluates GLSL expressions on a device, once for each row of operands."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from amber.shaders import compile_glsl
from devices import Device, Shader

Array = NDArray[Any]
#: The numbers of each float-control execution mode and of its capability.
MODES = {"DenormPreserve": (4459, 4464), "DenormFlushToZero": (4460, 4465),
         "SignedZeroInfNanPreserve": (4461, 4466), "RoundingModeRTE": (4462, 4467),
         "RoundingModeRTZ": (4463, 4468)}
EXECUTION_MODE_WITH_ONE_OPERAND = 4 << 16 | 16
GROUP_SIZE = 64
# Values travel as 64 raw bits, so that moving them cannot round, flush or quieten.
PRELUDE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Operands { uint64_t operands[]; };
layout(binding = 1) writeonly buffer Results { uint64_t results[]; };
#define float16_from(x) uint16BitsToFloat16(uint16_t(x))
#define float32_from(x) uintBitsToFloat(uint(x))
#define float64_from(x) uint64BitsToDouble(x)
#define float16_bits(x) float16BitsToUint16(x)
#define float32_bits(x) floatBitsToUint(x)
#define float64_bits(x) doubleBitsToUint64(x)
spirv_instruction(id = 116) float quantize(float x);
spirv_instruction(id = 140) float16_t rem(float16_t x, float16_t y);
spirv_instruction(id = 140) float rem(float x, float y);
spirv_instruction(id = 140) double rem(double x, double y);
"""


def raw_bits(values: Array) -> Array:
    return values.view(f"u{values.itemsize}").astype(np.uint64)


def mode_lines(modes: Sequence[str]) -> str:
    return "".join(f'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = '
                   f'[{MODES[mode][1]}], {MODES[mode][0]}, 32);\n' for mode in modes)


def with_all_widths(spirv: bytes, modes: Sequence[str]) -> bytes:
    """Glslang keeps one width for each execution mode, so the others are added to its output."""
    words = np.frombuffer(spirv, np.uint32).tolist()
    numbers = {MODES[mode][0] for mode in modes}
    output, at = words[:5], 5
    while at < len(words):
        instruction = words[at:at + (words[at] >> 16)]
        at += len(instruction)
        output += instruction
        if instruction[0] == EXECUTION_MODE_WITH_ONE_OPERAND and instruction[2] in numbers:
            output += [word for width in (16, 64) for word in (*instruction[:3], width)]
    return np.array(output, np.uint32).tobytes()


def row_function(operands: Mapping[str, Array], results: Mapping[str, Any], precise: bool) -> str:
    lines = [f"void row(uint i, {', '.join(f'uint64_t raw_{name}' for name in operands)}) {{"]
    for name, values in operands.items():
        read = f"{values.dtype}_from" if values.dtype.kind == "f" else f"{values.dtype}_t"
        lines.append(f"{values.dtype}_t {name} = {read}(raw_{name});")
    for slot, (expression, dtype) in enumerate(results.items()):
        kind = np.dtype(dtype)
        *steps, last = expression.split(";")
        bits = f"{kind}_bits(r)" if kind.kind == "f" else "r"
        lines.append(f"{{ {''.join(step + ';' for step in steps)} "
                     f"{'precise ' * precise}{kind}_t r = {kind}_t({last}); "
                     f"results[i * {len(results)} + {slot}] = uint64_t({bits}); }}")
    return "\n".join([*lines, "}\n"])


def evaluate(device: Device, operands: Mapping[str, Array], results: Mapping[str, Any], *,
             modes: Sequence[str] = (), precise: bool = False,
             constant_rows: int = 0) -> dict[str, Array]:
    """`results` gives each expression's type. Statements may come before an expression.

    The first `constant_rows` rows are written into the shader, where a compiler can fold them.
    """
    table = np.stack([raw_bits(values) for values in operands.values()], axis=1)
    count, arity = table.shape
    loads = ", ".join(f"operands[i * {arity} + {k}]" for k in range(arity))
    folded = "".join(f"row({i}, {', '.join(f'{bits:#x}ul' for bits in row)});\n"
                     for i, row in enumerate(table[:constant_rows].tolist()))
    source = (f"{PRELUDE}{mode_lines(modes)}{row_function(operands, results, precise)}"
              "void main() {\nuint i = gl_GlobalInvocationID.x;\n"
              f"if (i >= {constant_rows} && i < {count}) row(i, {loads});\n"
              f"if (i == 0) {{\n{folded}}}\n}}\n")
    _, output = device.run(Shader(with_all_widths(compile_glsl(source), modes)), table,
                           np.full((count, len(results)), 0x5555555555555555, np.uint64),
                           groups=(-(-count // GROUP_SIZE), 1, 1))
    return {expression: column.astype(f"u{np.dtype(dtype).itemsize}").view(dtype)
            for (expression, dtype), column in zip(results.items(), output.T)}
