"""Gathers probes into one amdgpu_ps function, draws the scene with each and checks its results.

A probe is a few lines of LLVM IR that define `%.result`; its own names start with `%.`. It may use:

    %i0 to %i11, %f0 to %f11    the pixel's operands, as integers and as floats
    %image, %sampler, %buffer   its descriptors; a buffer's takes the place of an image's
    %mask                       the primitive mask, for interpolation
    %perspective, %linear       the barycentrics at the pixel's centre
    %x, %y, %z, %w              the position
"""

import struct
from typing import Callable, NamedTuple, Optional

import numpy

from sim import draw
from sim.draw.registers import Register

from . import scene, stages, vertices
from .stages import FLOAT4

OPERANDS = 12
IMAGE, SAMPLER, BUFFER = "<8 x i32> %image", "<4 x i32> %sampler", "<4 x i32> %buffer"
NO_RESULT = numpy.zeros((scene.PIXELS, 0), "u4")
FLAT = 1 << 10
RUN_EVEN_IF_HIDDEN = 3 << 9
OUTPUT_REGISTERS = {Register.SPI_SHADER_COL_FORMAT: 9, Register.CB_SHADER_MASK: 15,
                    Register.DB_SHADER_CONTROL: RUN_EVEN_IF_HIDDEN}
#: llc enables those that the function uses, and gives only them registers.
INPUTS = """i32 inreg %mask, <2 x float> %sample, <2 x float> %perspective, <2 x float> %centroid,
    <3 x float> %pull, <2 x float> %linear.sample, <2 x float> %linear,
    <2 x float> %linear.centroid, float %stipple, float %x, float %y, float %z, float %w"""
#: Defines %pixel, the row in the scene's arrays.
FIND_PIXEL = f"""%column = fptoui float %x to i32
    %row = fptoui float %y to i32
    %row.start = mul i32 %row, {scene.SIZE}
    %pixel = add i32 %row.start, %column"""


class Probe(NamedTuple):
    name: str
    code: str
    result_type: str = ""
    wanted: numpy.ndarray = NO_RESULT  #: up to four dwords for each pixel
    operands: tuple = ()  #: each a 32-bit array, with an element for each pixel
    memory: bytes = bytes(4)
    #: The descriptors of the memory, given the target and its address.
    describe: Callable = lambda target, address: b""
    written: Optional[bytes] = None  #: the memory afterwards, if the probe changes it
    tolerance: float = 0.0


def input_registers(target):
    """The first parameter is interpolated, and the second is flat."""
    count = ({Register.SPI_SHADER_GS_OUT_CONFIG_PS: 2 << 11, Register.PA_SC_HISZ_CONTROL: 2}
             if target.generation >= 12 else {Register.SPI_PS_IN_CONTROL: 2})
    return count | {Register.SPI_INTERP_CONTROL_0: 1, Register.SPI_PS_INPUT_CNTL_0 + 1: FLAT}


def arm(number, code, result_type, dwords):
    floats = f"<{dwords} x float>"
    places = ", ".join(f"i32 {min(place, dwords)}" for place in range(4))
    widen = (f"%.bits = bitcast {result_type} %.result to {floats}\n"
             f"%.wide = shufflevector {floats} %.bits, {floats} zeroinitializer,"
             f" <4 x i32> <{places}>" if dwords else f"%.wide = freeze {FLOAT4} zeroinitializer")
    return f"arm{number}:\n{code}\n{widen}\nbr label %end".replace("%.", f"%arm{number}.")


def function(arms):
    operands = "\n".join(f"%i{n} = extractelement <{OPERANDS} x i32> %operands, i32 {n}\n"
                         f"%f{n} = bitcast i32 %i{n} to float" for n in range(OPERANDS))
    numbers = range(len(arms))
    bodies = "\n".join(arm(number, *key) for number, key in enumerate(arms))
    return f"""
    define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(1) inreg %records,
                                i32 inreg %arm, {INPUTS}) {{
        {FIND_PIXEL}
        %record = getelementptr [{OPERANDS} x i32], ptr addrspace(1) %records, i32 %pixel
        %operands = load <{OPERANDS} x i32>, ptr addrspace(1) %record, align 16
        {operands}
        %image = load <8 x i32>, ptr addrspace(4) %table
        %buffer = load <4 x i32>, ptr addrspace(4) %table
        %table.sampler = getelementptr i8, ptr addrspace(4) %table, i32 32
        %sampler = load <4 x i32>, ptr addrspace(4) %table.sampler
        switch i32 %arm, label %arm0 [{" ".join(f"i32 {n}, label %arm{n}" for n in numbers)}]
    {bodies}
    end:
        %color = phi {FLOAT4} {", ".join(f"[%arm{n}.wide, %arm{n}]" for n in numbers)}
        {stages.split("%color")}
        {stages.export(0, stages.names("%color"), done=True, valid_mask=True)}
        ret void
    }}"""


def records(operands):
    columns = numpy.zeros((OPERANDS, scene.PIXELS), "u4")
    for column, operand in zip(columns, operands):
        column[:] = operand.view("u4")
    return columns.T.tobytes()


def draw_probe(device, target, shader, number, probe):
    memory = device.allocate(probe.memory, "the resource", writable=probe.written is not None)
    table = device.allocate(probe.describe(target, memory.address).ljust(48, b"\0"), "descriptors")
    operands = device.allocate(records(probe.operands), "operands")
    arguments = struct.pack("<QQI", table.address, operands.address, number)
    drawn = scene.render(device, target, draw.Stage(shader, arguments), seed=number)
    fragments = numpy.sort(drawn.fragments, order=["y", "x"])
    shaded = list(fragments["y"] * scene.SIZE + fragments["x"])
    if shaded != list(numpy.flatnonzero(scene.COVERED)):
        return [f"the pixels are {shaded}"], drawn.statistics.opcodes
    return [
        stages.difference("result", fragments["colors"][:, 0, :probe.wanted.shape[1]],
                          probe.wanted[scene.COVERED], probe.tolerance),
        stages.difference("byte", stages.contents(memory),
                          numpy.frombuffer(probe.written or probe.memory, "u1")),
    ], drawn.statistics.opcodes


def run(target, probes):
    """Probes that differ only in their data share their code."""
    keys = [(probe.code, probe.result_type, probe.wanted.shape[1]) for probe in probes]
    arms = list(dict.fromkeys(keys))
    shader = stages.build(target, function(arms), input_registers(target) | OUTPUT_REGISTERS,
                          range(5), vertices.VARYINGS)
    return [stages.outcome(probe.name, draw_probe, target, shader, arms.index(key), probe)
            for probe, key in zip(probes, keys)]
