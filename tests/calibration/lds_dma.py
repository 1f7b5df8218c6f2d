"""Transfers between memory and LDS that pass no VGPR.

LLVM's intrinsics make the loads. It has none for gfx803's load or GCN's store, which are assembly
cases. All follow the formula in docs/simulator.md, which says how far that is confirmed.
"""

import struct

import numpy

from sim import draw
from sim.draw.registers import Register

from . import memory, stages
from .harness import Case
from .stages import call
from .states import each, inputs, insert

LANES = 128
LDS_DWORDS = 2 * LANES
#: In dwords: where the transfer starts in LDS, and the instruction's offset.
START, OFFSET = 24, 3
FILLER = 0xabc00000
PLACE = "ptr addrspace(3) %place", "i32 4"
#: By the names of the compiler's table. The simulator counts them as plain loads.
LOADS = {
    "buffer_load_lds_b32": call(
        "void", "raw.buffer.load.lds", "<4 x i32> %buffer", *PLACE, "i32 %offset", "i32 0",
        f"i32 {4 * OFFSET}", "i32 0"),
    "global_load_lds_b32": call(
        "void", "global.load.lds", "ptr addrspace(1) %source", *PLACE, f"i32 {4 * OFFSET}",
        "i32 0"),
}
BARRIER = f"""fence syncscope("workgroup") release
    {call("void", "s.barrier")}
    fence syncscope("workgroup") acquire"""


def function(target, transfer):
    """Fills LDS, has three lanes in four transfer a scattered dword, and copies all of LDS out."""
    return f"""
    @lds = addrspace(3) global [{LDS_DWORDS} x i32] poison, align 8
    define amdgpu_cs void @main(<4 x i32> inreg %buffer, ptr addrspace(1) inreg %in,
            ptr addrspace(1) inreg %out, i32 %id) "amdgpu-flat-work-group-size"="{LANES},{LANES}" {{
        %own = getelementptr <2 x i32>, ptr addrspace(3) @lds, i32 %id
        store <2 x i32> splat (i32 {FILLER}), ptr addrspace(3) %own
        {BARRIER}
        %wave.id = and i32 %id, {-target.wave}
        %wave.first = {call("i32", "readfirstlane", "i32 %wave.id")}
        %start = add i32 %wave.first, {START}
        %place = getelementptr i32, ptr addrspace(3) @lds, i32 %start
        %offset = mul i32 %id, 20
        %source = getelementptr i8, ptr addrspace(1) %in, i32 %offset
        %quarter = and i32 %id, 3
        %is.active = icmp ne i32 %quarter, 1
        br i1 %is.active, label %transfer, label %copy
    transfer:
        {transfer}
        br label %copy
    copy:
        {BARRIER}
        %pair = load <2 x i32>, ptr addrspace(3) %own
        %result = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %id
        store <2 x i32> %pair, ptr addrspace(1) %result
        ret void
    }}"""


def transfer(device, target, shader, seed):
    values = numpy.random.default_rng(seed).integers(1 << 32, size=(LANES, 5), dtype="u4")
    given, output = device.allocate(values.tobytes(), "in"), device.allocate(4 * LDS_DWORDS, "out")
    arguments = stages.buffer_descriptor(
        given.address, 0, given.size, memory.BUFFER_FORMAT[target.generation]
    ) + struct.pack("<QQ", given.address, output.address)
    opcodes = draw.dispatch(device, draw.Stage(shader, arguments), [1], seed=seed).opcodes
    wanted = numpy.full(LDS_DWORDS, FILLER, "u4")
    active = numpy.flatnonzero(numpy.arange(LANES) % 4 != 1)
    wanted[START + OFFSET + active] = values[active, OFFSET]
    return [stages.difference("LDS dword", stages.contents(output), wanted)], opcodes


def run(target):
    if target.generation not in (9, 10):
        return
    registers = {Register.COMPUTE_NUM_THREAD_X + axis: size
                 for axis, size in enumerate((LANES, 1, 1))}
    for row, code in LOADS.items():
        shader = stages.build(target, function(target, code), registers, range(8))
        yield from (stages.outcome(row, transfer, target, shader, seed) for seed in range(4))


def load_case(generation):
    """Each lane sends its c to LDS, and d gets what arrived."""
    code = f"""{memory.descriptor(generation, 4, -1)}
        v_add_co_u32 v20, {{spare_mask}}, v1, {32 - 4 * OFFSET}
        s_mov_b32 m0, {4 * START}
        {{settle}}
        buffer_load_b32 v20, s[32:35], 0 offen offset:{4 * OFFSET} lds
        {{drain}}
        {{unlimit_lds}}
        v_lshlrev_b32 v20, 2, v0
        ds_load_b32 v16, v20 offset:{4 * (START + OFFSET)}
        {{drain}}"""
    return Case("buffer_load_lds_b32", code,
                each(inputs(a="u32"), lambda state: state._replace(d=insert(state.d, state.c, 32))))


def store_case(generation):
    """Each lane puts a in LDS, and d gets what the store made of it. There is no VGPR address."""
    # With ADD_TID_ENABLE, a lane's number is its index, and the format's bits extend the stride.
    code = f"""v_lshlrev_b32 v20, 2, v0
        ds_store_b32 v20, v4 offset:{4 * (START + OFFSET)}
        {memory.descriptor(generation, 6, -1)}
        s_or_b32 s33, s33, {{record_bytes}}<<16
        s_mov_b32 s35, {1 << 23 | 0x7fac}
        s_mov_b32 m0, {4 * START}
        {{drain}}
        buffer_store_lds_b32 s[32:35], 0 offset:{4 * OFFSET} lds
        {{drain}}
        global_load_b32 v16, v1, s[6:7] offset:{4 * OFFSET}
        {{drain}}"""
    return Case("buffer_store_lds_b32", code,
                each(inputs(a="u32"), lambda state: state._replace(d=insert(state.d, state.a, 32))))


def cases(target):
    return [case(target.generation) for case in (load_case, store_case) if target.generation <= 9]
