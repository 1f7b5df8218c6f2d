"""Assembles cases into one code object, runs each in the simulator and checks its results.

A case is a few instructions, which a frame calls with a `State` in these registers:

              a         b         c          d          flag   active
    vector    v[4:7]    v[8:11]   v[12:15]   v[16:19]   VCC    EXEC
    scalar    s[16:19]  s[20:23]  s[24:27]   s[28:31]   SCC

A case may use v20 to v31 and s32 to s63. It may read v0, the lane's place in its workgroup of 64,
and v1, the offset of the lane's record in the input at s[4:5] and in the output at s[6:7].
Cases are written with gfx11's names, one instruction a line, and with the fields of `dialects`.
"""

import struct
from typing import Callable, NamedTuple

import sim

from . import llvm
from .datatypes import Mode
from .dialects import SGPRS, VGPRS, translate
from .states import GROUP_SIZE, Check
from .targets import Outcome

CASE_BYTES = 320
LDS_BYTES = 4096
SCRATCH_BYTES = 64

PROLOGUE = """
    s_load_b128 s[4:7], s[0:1], 0
    s_load_b32 s8, s[0:1], 16
    s_waitcnt lgkmcnt(0)
    s_getpc_b64 s[10:11]
    {name}_here:
    s_sext_i32_i16 s11, s11
    s_add_u32 s8, s8, cases-{name}_here
    s_add_u32 s10, s10, s8
    s_addc_u32 s11, s11, 0
    s_mul_i32 s9, {group_id}, {group_bytes}
    {unlimit_lds}
"""
VECTOR_FRAME = """
    v_mul_u32_u24 v1, {record_bytes}, v0
    v_add_co_u32 v1, {spare_mask}, s9, v1
    global_load_b128 v[4:7], v1, s[4:5]
    global_load_b128 v[8:11], v1, s[4:5] offset:16
    global_load_b128 v[12:15], v1, s[4:5] offset:32
    global_load_b128 v[16:19], v1, s[4:5] offset:48
    global_load_b64 v[2:3], v1, s[4:5] offset:64
    s_waitcnt vmcnt(0)
    v_cmp_ne_u32 {vcc}, 0, v2
    v_cmp_ne_u32 {spare_mask}, 0, v3
    s_mov_{mask} {exec}, {spare_mask}
    {settle}
    s_swappc_b64 s[12:13], s[10:11]
    {settle}
    s_mov_{mask} {exec}, -1
    v_cndmask_b32 v2, 0, 1, {vcc}
    global_store_b128 v1, v[12:15], s[6:7] offset:32
    global_store_b128 v1, v[16:19], s[6:7] offset:48
    global_store_b32 v1, v2, s[6:7] offset:64
    s_endpgm
"""
SCALAR_FRAME = """
    s_add_u32 s14, s9, {group_bytes}
    {name}_next:
    s_mov_{mask} {exec}, 1
    s_load_b512 s[16:31], s[4:5], s9
    s_add_u32 s2, s9, 64
    s_load_b32 s3, s[4:5], s2
    s_waitcnt lgkmcnt(0)
    s_cmp_lg_u32 s3, 0
    s_swappc_b64 s[12:13], s[10:11]
    s_cselect_b32 s3, 1, 0
    s_mov_{mask} {exec}, 1
    v_mov_b32 v1, s9
    v_mov_b32 v2, s3
""" + "".join(f"v_mov_b32 v{12 + n}, s{24 + n}\n" for n in range(8)) + """
    global_store_b128 v1, v[12:15], s[6:7] offset:32
    global_store_b128 v1, v[16:19], s[6:7] offset:48
    global_store_b32 v1, v2, s[6:7] offset:64
    s_add_u32 s9, s9, {record_bytes}
    s_cmp_lt_u32 s9, s14
    s_cbranch_scc1 {name}_next
    s_endpgm
"""


class Case(NamedTuple):
    name: str
    code: str
    check: Callable[[], Check]  #: called only if the target has the instructions
    scalar: bool = False
    mode: Mode = Mode()
    #: The name of a variation that is tried on many opcodes, and dropped where it has no encoding.
    form: str = ""


def descriptor(target, name, mode):
    fields = {
        "user_sgpr_kernarg_segment_ptr": 1, "kernarg_size": 24,
        "user_sgpr_count": 15,  # the padding that gfx1100 needs; the workgroup id follows in s15
        "next_free_vgpr": VGPRS, "next_free_sgpr": SGPRS, "group_segment_fixed_size": LDS_BYTES,
        "float_round_mode_32": mode.rounding[0], "float_round_mode_16_64": mode.rounding[1],
        "float_denorm_mode_32": 0 if mode.flush[0] else 3,
        "float_denorm_mode_16_64": 0 if mode.flush[1] else 3}
    if target.generation < 12:
        fields["ieee_mode"] = int(mode.ieee)
    if target.generation >= 10:
        fields["wavefront_size32"] = int(target.wave == 32)
    if target.generation >= 11:
        fields |= {"enable_private_segment": 1, "private_segment_fixed_size": SCRATCH_BYTES}
    return [".p2align 6", f".amdhsa_kernel {name}",
            *(f".amdhsa_{key} {value}" for key, value in fields.items()), ".end_amdhsa_kernel"]


def metadata(target, names):
    scratch_bytes = SCRATCH_BYTES if target.generation >= 11 else 0
    kernels = [
        f"  - {{.name: {name}, .symbol: {name}.kd, .kernarg_segment_size: 24,"
        f" .kernarg_segment_align: 8, .group_segment_fixed_size: {LDS_BYTES},"
        f" .private_segment_fixed_size: {scratch_bytes}, .wavefront_size: {target.wave},"
        f" .sgpr_count: {SGPRS}, .vgpr_count: {VGPRS}, .max_flat_workgroup_size: {GROUP_SIZE}}}"
        for name in names]
    return [".amdgpu_metadata", "amdhsa.version: [1, 2]", "amdhsa.kernels:", *kernels,
            ".end_amdgpu_metadata"]


def program(target, frames, bodies):
    """`frames` names a kernel for each (scalar, mode). Case n is at `cases` + n * CASE_BYTES."""
    lines = [".text"]
    for (scalar, _), name in frames.items():
        lines += [f".globl {name}", ".p2align 8", f".type {name},@function", f"{name}:"]
        lines += translate(PROLOGUE + (SCALAR_FRAME if scalar else VECTOR_FRAME), target, name=name)
    lines += [".p2align 8", "cases:"]
    for index, body in enumerate(bodies):
        lines += [*body, "s_setpc_b64 s[12:13]", f".org cases+{(index + 1) * CASE_BYTES}"]
    if target.generation >= 10:
        lines += [".rept 128", "s_code_end", ".endr"]
    lines.append(".rodata")
    for (_, mode), name in frames.items():
        lines += descriptor(target, name, mode)
    return "\n".join(lines + metadata(target, frames.values())) + "\n"


def encodable(target, cases):
    """The cases that the target has the instructions for, each with its lines."""
    bodies = [translate(case.code, target) for case in cases]
    encoded = llvm.true16_bytes(
        target, (line for body in bodies for line in body if ".h" in line))
    bodies = [[encoded.get(line, line) for line in body] for body in bodies]
    rejected = llvm.rejections(
        target, (line for body in bodies for line in body if not line.endswith(":")))
    kept = []
    for case, body in zip(cases, bodies):
        complaints = [rejected[line] for line in body if line in rejected]
        if not complaints:
            kept.append((case, body))
        elif not case.form and not any(map(llvm.is_unknown_instruction, complaints)):
            raise ValueError(f"{case.name} does not assemble for {target}: {complaints} in {body}")
    return kept


def run_case(kernel, index, case):
    check = case.check()
    device = sim.Device()
    given = device.allocate(check.inputs.data, "the input", writable=False)
    output = device.allocate(given.size, "the output")
    arguments = struct.pack("<QQI", given.address, output.address, index * CASE_BYTES)
    try:
        statistics = device.dispatch(
            kernel, arguments, [len(check.inputs.states) // GROUP_SIZE],
            [1 if case.scalar else GROUP_SIZE], seed=index, caches=False, step_limit=100_000)
    except sim.SimError as error:
        return str(error), frozenset()
    return check.first_difference(output.read()), statistics.opcodes


def run(target, cases):
    """Each case that exists on the target, with its outcome."""
    kept = encodable(target, list(cases))
    frames = {}
    for case, _ in kept:
        frames.setdefault((case.scalar, case.mode), f"frame{len(frames)}")
    elf = llvm.assemble(target, program(target, frames, [body for _, body in kept]))
    kernels = {key: sim.Kernel(elf, name) for key, name in frames.items()}
    results = []
    for index, (case, body) in enumerate(kept):
        fault, opcodes = run_case(kernels[case.scalar, case.mode], index, case)
        fault = fault and f"`{'; '.join(body)}`: {fault}"
        results.append((case, Outcome(case.name, fault, opcodes)))
    return results
