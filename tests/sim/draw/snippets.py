"""Makes vertex and fragment stages from a few lines of assembly, for the tests of drawing.

The vertex stage reads three vectors for each vertex: v[12:15] is exported as its position,
v[16:19] as its parameter, and v[20:23] as its second position if the registers ask for one.
"""

import functools
import re
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..device import Device
from ..snippets import GFX8, GFX9, GFX10, GFX11, GFX12, S_CODE_END, Target
from . import launch
from .commands import render
from .registers import STAGES, Register, place_registers
from .shader import SHF_EXECINSTR, Shader, Stage, read_sections
from .state import Framebuffer, Geometry, State, VertexBuffer

R = Register
#: Not gfx1150: it launches as gfx11 does, and these stages ignore its rule for exports.
GENERATIONS = (GFX8, GFX9, GFX10, GFX11, GFX12)
VGPRS = 32
VERTEX_USER_DATA = (launch.GLOBAL_TABLE, launch.VERTEX_BUFFER_TABLE, launch.BASE_VERTEX,
                    launch.BASE_INSTANCE, launch.VIEW_INDEX, launch.DRAW_INDEX)
#: It covers the viewport, and is counter-clockwise.
COVERING = ((-1, -1, 0.5, 1), (-1, 3, 0.5, 1), (3, -1, 0.5, 1))

# From here on, the user data is in s[32:37], the vertex's id in v5 and its instance's in v8.
HARDWARE_VS_START = """s_mov_b64 s[32:33], s[0:1]; s_mov_b64 s[34:35], s[2:3]
    s_mov_b64 s[36:37], s[4:5]; v_add_u32 v5, s34, v0; v_mov_b32 v8, v1"""
ALLOCATE = """s_bfe_u32 s0, s2, 0x9000c; s_bfe_u32 s1, s2, 0x90016; s_lshl_b32 s1, s1, 12
    s_or_b32 m0, s0, s1; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)"""
NGG_START = """s_mov_b64 s[32:33], s[8:9]; s_mov_b64 s[34:35], s[10:11]
    s_mov_b64 s[36:37], s[12:13]
    s_and_b32 s0, s3, 0xff00; s_lshl_b32 s0, s0, 8; s_bfe_u64 exec, -1, s0
    exp prim v0, off, off, off done; s_waitcnt expcnt(0)
    s_and_b32 s0, s3, 0xff; s_lshl_b32 s0, s0, 16; s_bfe_u64 exec, -1, s0
    v_add_nc_u32 v5, s34, v5"""
STARTS = {8: HARDWARE_VS_START.replace("v5, s34", "v5, vcc, s34"), 9: HARDWARE_VS_START,
          10: f"{ALLOCATE}; {NGG_START}", 11: NGG_START,
          12: NGG_START.replace("s34, v5", "s34, v3; v_mov_b32 v8, v4")}
FETCH = """s_getpc_b64 s[20:21]; s_mov_b32 s20, s33; s_load_dwordx4 s[24:27], s[20:21], 0
    s_waitcnt lgkmcnt(0); buffer_load_dwordx4 v[12:15], v5, s[24:27], 0 idxen
    buffer_load_dwordx4 v[16:19], v5, s[24:27], 0 idxen offset:16
    buffer_load_dwordx4 v[20:23], v5, s[24:27], 0 idxen offset:32; s_waitcnt vmcnt(0)"""
STORE_PARAMETER = """s_mov_b32 s20, s32; s_load_dwordx4 s[28:31], s[20:21], 176
    s_and_b32 s5, s5, 0x7fff; s_lshl_b32 s5, s5, 9; s_waitcnt lgkmcnt(0)
    v_mbcnt_lo_u32_b32 v9, -1, 0; v_mbcnt_hi_u32_b32 v9, -1, v9
    buffer_store_dwordx4 v[16:19], v9, s[28:31], s5 idxen; s_waitcnt_vscnt null, 0"""
#: What gfx12 has in place of gfx11's text.
GFX12_TEXT = {
    "s5 idxen; s_waitcnt_vscnt null, 0": "s5 idxen scope:SCOPE_DEV",
    "s_getpc_b64 s[20:21]": "s_getpc_b64 s[20:21]; s_sext_i32_i16 s21, s21",
    "s_waitcnt expcnt(0)": "s_wait_expcnt 0", "s_waitcnt lgkmcnt(0)": "s_wait_kmcnt 0",
    "s_waitcnt vmcnt(0)": "s_wait_loadcnt 0", "], 0 idxen": "], null idxen",
    "lds_param_load": "ds_param_load", "wait_vdst:0": "wait_va_vdst:0 wait_vm_vsrc:0"}
EXPORT_PARAMETER = "exp param0 v16, v17, v18, v19"
ONE_POSITION = "exp pos0 v12, v13, v14, v15 done"
TWO_POSITIONS = "exp pos0 v12, v13, v14, v15; exp pos1 v20, v21, v22, v23 done"


@functools.cache
def assemble(target: Target, source: str) -> bytes:
    text = f"{source}\ns_endpgm\n.fill 96, 4, {S_CODE_END}\n".replace(";", "\n")
    elf = subprocess.run(
        ["llvm-mc-22", "-triple=amdgcn-amd-amdpal", f"-mcpu={target.name.split(':')[0]}",
         f"-mattr=+wavefrontsize{target.wave},-real-true16", "-filetype=obj"],
        input=text.encode(), stdout=subprocess.PIPE, check=True).stdout
    return next(data for _, flags, data in read_sections(elf) if flags & SHF_EXECINSTR)


def spell(target: Target, source: str) -> str:
    for old, new in GFX12_TEXT.items() if target.generation == 12 else ():
        source = source.replace(old, new)
    return source


def stage(target: Target, name: str, source: str, registers: Mapping[int, int],
          user_data: Sequence[int] = (), arguments: bytes = b"", **facts: Any) -> Stage:
    layout = STAGES[name]
    rsrc1 = (VGPRS * target.wave // 256 - 1) | 7 << 6 | 0xc0 << 12
    if target.generation in (10, 11):
        rsrc1 |= 1 << layout.mem_ordered_bit
    values = {**registers, **dict(enumerate(user_data, layout.user_data))}
    for offset, bits in ((layout.rsrc1, rsrc1), (layout.rsrc1 + 1, len(user_data) << 1),
                         (layout.wave32[0], (target.wave == 32) << layout.wave32[1])):
        values[offset] = values.get(offset, 0) | bits
    code = assemble(target, spell(target, source))
    return Stage(Shader(target.name.split(":")[0], name, code,
                        place_registers(target.generation, values), **facts), arguments)


def vertex_registers(target: Target) -> dict[int, int]:
    if target.generation <= 9:
        return {R.SPI_SHADER_PGM_RSRC1_VS: 1 << 24, R.VGT_REUSE_OFF: 1}
    wave, gfx12 = target.wave, target.generation == 12
    return {R.SPI_SHADER_PGM_RSRC2_GS: (1 if gfx12 else 3) << 16, R.SPI_SHADER_IDX_FORMAT: 1,
            R.VGT_SHADER_STAGES_EN: (0 if gfx12 else 0x2010 | 1 << 25)
            | (target.generation >= 11) << 26,
            R.GE_CNTL: wave | wave << 9 | 252 << 21, R.GE_MAX_OUTPUT_PER_SUBGROUP: wave,
            R.VGT_GS_ONCHIP_CNTL: wave | wave << 11 | wave << 22, R.GE_NGG_SUBGRP_CNTL: 1}


def vertex_stage(target: Target, body: str = "", outputs: int = 0,
                 registers: Mapping[int, int] | None = None,
                 edit: tuple[str, str] | None = None) -> Stage:
    """`outputs` is PA_CL_VS_OUT_CNTL. `edit` replaces a piece of the source."""
    source = "; ".join([STARTS[target.generation], FETCH, body,
                        STORE_PARAMETER if target.generation >= 11 else EXPORT_PARAMETER,
                        TWO_POSITIONS if outputs else ONE_POSITION])
    if edit:
        assert edit[0] in source
        source = source.replace(*edit)
    values: dict[int, int] = {
        **vertex_registers(target), R.PA_CL_VS_OUT_CNTL: outputs,
        R.SPI_SHADER_POS_FORMAT: 0x44 if outputs else 4, **(registers or {})}
    return stage(target, "vs" if target.generation <= 9 else "gs", source, values,
                 VERTEX_USER_DATA, varyings=[0])


def interpolation(target: Target, match: re.Match[str]) -> str:
    result, channel, i = match[1], match[2], int(match[3])
    if target.generation < 11:
        return (f"v_interp_p1_f32 {result}, v{i}, attr0.{channel}; "
                f"v_interp_p2_f32 {result}, v{i + 1}, attr0.{channel}")
    lanes = "b64" if target.wave == 64 else "b32"
    saved, mask = ("s[20:21]", "exec") if target.wave == 64 else ("s20", "exec_lo")
    return (f"s_mov_{lanes} {saved}, {mask}; s_wqm_{lanes} {mask}, {mask}; "
            f"lds_param_load v31, attr0.{channel} wait_vdst:0; "
            f"v_interp_p10_f32 {result}, v31, v{i}, v31 wait_exp:0; "
            f"v_interp_p2_f32 {result}, v31, v{i + 1}, {result} wait_exp:7; "
            f"s_mov_{lanes} {mask}, {saved}; s_waitcnt_depctr 0xfff")


def fragment_stage(target: Target, body: str, registers: Mapping[int, int] | None = None,
                   inputs: int = 2) -> Stage:
    """`inputs` is SPI_PS_INPUT_ENA. `interpolate v9, x, v0` takes the parameter's x at v[0:1]."""
    source = re.sub(r"interpolate (v\d+), ([xyzw]), v(\d+)",
                    functools.partial(interpolation, target), body)
    if target.generation >= 11:
        source = source.replace(" vm", "").replace("exp null", "exp mrt0")
    one_input: dict[int, int] = (
        {R.SPI_SHADER_GS_OUT_CONFIG_PS: 1 << 11, R.PA_SC_HISZ_CONTROL: 2}
        if target.generation == 12 else {R.SPI_PS_IN_CONTROL: 1})
    values: dict[int, int] = {
        R.SPI_PS_INPUT_ENA: inputs, R.SPI_PS_INPUT_ADDR: inputs, **one_input,
        R.SPI_INTERP_CONTROL_0: 1, R.SPI_SHADER_COL_FORMAT: 9, R.CB_SHADER_MASK: 15,
        **(registers or {})}
    return stage(target, "ps", f"s_mov_b32 m0, s0; s_nop 0; {source}", values, varyings=[0])


def geometry(device: Device, positions: ArrayLike, parameters: ArrayLike = 0,
             seconds: ArrayLike = 0, **options: Any) -> Geometry:
    columns = np.broadcast_arrays(*(np.asarray(each, np.float32)
                                    for each in (positions, parameters, seconds)))
    buffer = device.allocate(np.stack(columns, axis=1).tobytes(), "vertices")
    options.setdefault("count", len(columns[0]))
    return Geometry(vertex_buffers={0: VertexBuffer(buffer.address, buffer.size, 48)}, **options)


def fragments(vertex: Stage, fragment: Stage, *vectors: ArrayLike, size: int = 8, samples: int = 1,
              state: State = State(), seed: int = 0, **options: Any) -> NDArray[Any]:
    """Draws without attachments, and returns what was exported."""
    device = Device()
    return render(device, vertex, fragment, geometry(device, *vectors or [COVERING], **options),
                  Framebuffer(size, size, samples=samples), state, record=True, seed=seed).fragments
