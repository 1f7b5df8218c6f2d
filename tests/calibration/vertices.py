"""LLVM's vertex stages: a hardware VS, and an NGG shader that uses the attribute ring from gfx11.

A vertex has three vectors of floats: its position and two parameters. The shader adds the
instance's number to the second parameter's x, and exports that as the point size too.
"""

import functools

import numpy

from sim import draw
from sim.draw.launch import GLOBAL_TABLE, VERTEX_BUFFER_TABLE
from sim.draw.registers import Register
from sim.draw.snippets import geometry, vertex_registers

from . import formats, stages
from .stages import FLOAT4, call, export, names, split

POSITION, PRIMITIVE, PARAMETER = 12, 20, 32  # export targets
GS_ALLOC_REQ = 9
VARYINGS = (0, 1)
REGISTERS = {Register.SPI_SHADER_POS_FORMAT: 0x44,
             Register.PA_CL_VS_OUT_CNTL: 1 << 16 | 1 << 21 | 1 << 24}
HARDWARE_VS_REGISTERS = {Register.SPI_SHADER_PGM_RSRC1_VS: 3 << 24}


def descriptor_in(table, offset):
    """Defines `table`.descriptor. A table shares the upper half of the code's address."""
    return f"""{table}.pc = {call("i64", "s.getpc")}
        {table}.high = and i64 {table}.pc, -4294967296
        {table}.low = zext i32 {table} to i64
        {table}.start = or i64 {table}.high, {table}.low
        {table}.place = add i64 {table}.start, {offset}
        {table}.pointer = inttoptr i64 {table}.place to ptr addrspace(4)
        {table}.descriptor = load <4 x i32>, ptr addrspace(4) {table}.pointer"""


def fetch(target, vector, offset):
    code = formats.buffer_codes(target)[formats.Format("32_32_32_32", "FLOAT")]
    load = call(FLOAT4, "struct.tbuffer.load", "<4 x i32> %buffers.descriptor", "i32 %vertex",
                f"i32 {offset}", "i32 0", f"i32 {code}", "i32 0")
    return f"{vector} = {load}\n{split(vector)}"


def store_to_ring(generation):
    """The stores are coherent and swizzled. gfx12 has other bits for that, and needs no wait."""
    policy = 16 | 64 if generation >= 12 else 1 | 8
    stores = "\n".join(
        call("void", "struct.buffer.store", f"{FLOAT4} {vector}", "<4 x i32> %ring", "i32 %lane",
             f"i32 {16 * number}", "i32 %ring.offset", f"i32 {policy}")
        for number, vector in enumerate(("%first", "%sum")))
    return f"""{descriptor_in("%global", 176)}
        %ring = add <4 x i32> %global.descriptor, <i32 0, i32 {16 << 16}, i32 0, i32 0>
        %ring.place = and i32 %s5, 32767
        %ring.offset = shl i32 %ring.place, 9
        {stores}
        {'fence syncscope("agent") release' * (generation == 11)}"""


def shade(target):
    parameters = store_to_ring(target.generation) if target.generation >= 11 else "\n".join(
        export(PARAMETER + number, names(vector))
        for number, vector in enumerate(("%first", "%sum")))
    return f"""{descriptor_in("%buffers", 0)}
        {fetch(target, "%position", 0)}
        {fetch(target, "%first", 16)}
        {fetch(target, "%second", 32)}
        %number = uitofp i32 %instance to float
        %size = fadd float %second0, %number
        %sum = insertelement {FLOAT4} %second, float %size, i32 0
        {split("%sum")}
        {parameters}
        {export(POSITION, names("%position"))}
        {export(POSITION + 1, ["%size"], done=True)}"""


def hardware_vs(target):
    ids = "i32 %instance" if target.generation <= 9 else "i32 %v1, i32 %v2, i32 %instance"
    return f"""
    define amdgpu_vs void @main(i32 inreg %global, i32 inreg %buffers, i32 %vertex, {ids}) {{
        {shade(target)}
        ret void
    }}"""


def ngg(target):
    system = ", ".join(f"i32 inreg %s{number}" for number in range(8))
    ids = ("i32 %vertex, i32 %instance" if target.generation >= 12
           else "i32 %v3, i32 %v4, i32 %vertex, i32 %v6, i32 %v7, i32 %instance")
    allocate = call("void", "s.sendmsg", f"i32 {GS_ALLOC_REQ}", "i32 %request")
    return f"""
    define amdgpu_gs void @main({system}, i32 inreg %global, i32 inreg %buffers, float %primitive,
            i32 %v1, i32 %v2, {ids}) {{
        {call("void", "init.exec", "i64 -1")}
        %lane.low = {call("i32", "mbcnt.lo", "i32 -1", "i32 0")}
        %lane = {call("i32", "mbcnt.hi", f"i32 {-(target.wave == 64)}", "i32 %lane.low")}
        %vertices = {call("i32", "ubfe", "i32 %s3", "i32 0", "i32 8")}
        %primitives = {call("i32", "ubfe", "i32 %s3", "i32 8", "i32 8")}
        %counts = lshr i32 %s2, 10
        %request.primitives = and i32 %counts, {511 << 12}
        %request.vertices = {call("i32", "ubfe", "i32 %s2", "i32 12", "i32 9")}
        %request = or i32 %request.primitives, %request.vertices
        {allocate * (target.generation == 10)}
        %has.primitive = icmp ult i32 %lane, %primitives
        br i1 %has.primitive, label %connect, label %connected
    connect:
        {export(PRIMITIVE, ["%primitive"], done=True)}
        br label %connected
    connected:
        %has.vertex = icmp ult i32 %lane, %vertices
        br i1 %has.vertex, label %shade, label %end
    shade:
        {shade(target)}
        br label %end
    end:
        ret void
    }}"""


def kinds(target):
    return [ngg] * (target.generation >= 10) + [hardware_vs] * (target.generation <= 10)


@functools.cache
def stage(target, kind):
    registers = vertex_registers(target) if kind is ngg else HARDWARE_VS_REGISTERS
    count = ({Register.SPI_SHADER_GS_OUT_CONFIG_PS: len(VARYINGS) - 1} if target.generation >= 12
             else {Register.SPI_VS_OUT_CONFIG: len(VARYINGS) - 1 << 1})
    return draw.Stage(stages.build(target, kind(target), REGISTERS | registers | count,
                                   (GLOBAL_TABLE, VERTEX_BUFFER_TABLE), VARYINGS))


def capture(device, vertex_stage, seed):
    """Indexed and instanced, so that waves share vertices and have unequal counts."""
    rng = numpy.random.default_rng(seed)
    vectors = rng.uniform(1, 9, (3, 100, 4)).astype("f4")
    indices = rng.integers(100, size=3 * 70)
    got = draw.capture(device, vertex_stage, seed=seed, geometry=geometry(
        device, *vectors, count=len(indices), indices=indices, instances=2))
    position, first, second = vectors[:, numpy.tile(indices, 2)]
    second[len(indices):, 0] += 1
    # A capture has no statistics. The draws of `pixels` give this stage's opcodes.
    return [stages.difference("position", got.position, position),
            stages.difference("point size", got.point_size, second[:, 0]),
            stages.difference("first parameter", got.varyings[0], first),
            stages.difference("second parameter", got.varyings[1], second)], frozenset()


def run(target):
    return [stages.outcome(kind.__name__, capture, stage(target, kind), seed)
            for kind in kinds(target) for seed in (1, 2)]
