"""An amdgpu_ps function that kills some pixels, and exports a depth and each 16-bit format."""

import struct
from typing import Callable, NamedTuple

import numpy

from sim import draw
from sim.draw.registers import Register

from . import pixels, scene, stages, vertices
from .stages import FLOAT4, call

MRTZ = 8
EXPORTS_DEPTH_AND_KILLS = 1 | 1 << 6


class Packing(NamedTuple):
    export_format: int
    attachment: str
    intrinsic: str
    convert: Callable  #: floats -> the attachment's channels


def half_toward_zero(values):
    nearest = values.astype("f2")
    return nearest.view("u2") - (abs(nearest) > abs(values)).astype("u2")


def fixed(kind, scale, low, high, rounding):
    return lambda values: rounding((values.astype(float) * scale).clip(low, high)).astype(kind)


#: The integer formats take the values times this.
INTEGER_SCALE = 65536.0
PACKINGS = [
    Packing(4, "SFLOAT", "pkrtz", half_toward_zero),
    Packing(5, "UNORM", "pknorm.u16", fixed("u2", 65535, 0, 65535, numpy.rint)),
    Packing(6, "SNORM", "pknorm.i16", fixed("i2", 32767, -32767, 32767, numpy.rint)),
    Packing(7, "UINT", "pk.u16",
            lambda values: fixed("u2", INTEGER_SCALE, 0, 65535, numpy.trunc)(abs(values))),
    Packing(8, "SINT", "pk.i16", fixed("i2", INTEGER_SCALE, -32768, 32767, numpy.trunc)),
]
REGISTERS = {
    Register.SPI_SHADER_COL_FORMAT: sum(
        packing.export_format << 4 * number for number, packing in enumerate(PACKINGS)),
    Register.CB_SHADER_MASK: (1 << 4 * len(PACKINGS)) - 1, Register.SPI_SHADER_Z_FORMAT: 1,
    Register.DB_SHADER_CONTROL: EXPORTS_DEPTH_AND_KILLS}


def export_packed(generation, number, packing):
    """gfx11 has no compressed exports: it takes the two dwords as the first two channels."""
    source = {"UINT": "i32 %unsigned", "SINT": "i32 %signed"}.get(packing.attachment, "float %v")
    pair = "<2 x half>" if packing.attachment == "SFLOAT" else "<2 x i16>"
    halves = [f"%packed{number}.{half}" for half in (0, 1)]
    lines = [f"{name} = " + call(pair, f"cvt.{packing.intrinsic}", f"{source}{2 * half}",
                                 f"{source}{2 * half + 1}") for half, name in enumerate(halves)]
    last = number == len(PACKINGS) - 1
    if generation < 11:
        return [*lines, call("void", "exp.compr", f"i32 {number}", "i32 15",
                             *(f"{pair} {name}" for name in halves), *[f"i1 {int(last)}"] * 2)]
    return [*lines, *(f"{name}.bits = bitcast {pair} {name} to float" for name in halves),
            stages.export(number, [f"{name}.bits" for name in halves], last, last)]


def function(generation):
    integers = "\n".join(f"""%scaled{n} = fmul float %v{n}, {INTEGER_SCALE}
        %signed{n} = fptosi float %scaled{n} to i32
        %unsigned{n} = call i32 @llvm.abs(i32 %signed{n}, i1 false)""" for n in range(4))
    colors = "\n".join(line for number, packing in enumerate(PACKINGS)
                       for line in export_packed(generation, number, packing))
    return f"""
    define amdgpu_ps void @main(ptr addrspace(1) inreg %records, {pixels.INPUTS}) {{
        {pixels.FIND_PIXEL}
        %record = getelementptr {FLOAT4}, ptr addrspace(1) %records, i32 %pixel
        %v = load {FLOAT4}, ptr addrspace(1) %record
        {stages.split("%v")}
        %survives = fcmp olt float %v0, %v1
        {call("void", "kill", "i1 %survives")}
        {integers}
        %depth = {call("float", "fract", "float %v2")}
        {stages.export(MRTZ, ["%depth"])}
        {colors}
        ret void
    }}"""


def draw_values(device, target, shader, values):
    """Attachments start as zeros, which is what killed and uncovered pixels must keep."""
    records = device.allocate(values.tobytes(), "values")
    colors = [draw.Surface(device.allocate(8 * scene.PIXELS), f"R16G16B16A16_{each.attachment}")
              for each in PACKINGS]
    depth = draw.Surface(device.allocate(4 * scene.PIXELS), "D32_SFLOAT")
    drawn = scene.render(device, target, draw.Stage(shader, struct.pack("<Q", records.address)),
                         seed=1, colors=list(map(draw.Color, colors)), depth=depth)
    kept = (scene.COVERED & (values[:, 0] < values[:, 1]))[:, None]
    wanted = [*(packing.convert(values) for packing in PACKINGS), values[:, 2:3] % 1]
    return [stages.difference(surface.format, stages.contents(surface.memory), channels * kept)
            for surface, channels in zip([*colors, depth], wanted)], drawn.statistics.opcodes


def run(target):
    shader = stages.build(target, function(target.generation),
                          pixels.input_registers(target) | REGISTERS, range(2), vertices.VARYINGS)
    values = numpy.random.default_rng(0).uniform(-1.2, 1.2, (scene.PIXELS, 4)).astype("f4")
    # LLVM's code leaves by another export once a whole wave is dead.
    return [stages.outcome("exports", draw_values, target, shader, values),
            stages.outcome("a killed wave", draw_values, target, shader, 0 * values)]
