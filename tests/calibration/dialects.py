"""Turns a case's code, which is written for gfx11, into a target's.

`spelling` renames instructions. This fills in the `fields`, and rewrites what a generation has to
say in other words.
"""

import functools
import re

from .spelling import spell_line
from .states import GROUP_SIZE, RECORD_BYTES

#: These include the registers that gfx803's flat addresses are made in, and cases leave alone.
VGPRS, SGPRS = 34, 66

GFX8_REWRITES = [(
    r"global_(\w+ .*?)(v1|v20), (.*?)s\[(\d+):(\d+)\](?: offset:(\d+))?(.*)",
    lambda match: f"""v_mov_b32 v32, {match[6] or 0}
        v_add_co_u32 v32, s[64:65], {match[2]}, v32
        v_mov_b32 v33, s{match[5]}
        v_add_co_u32 v32, s[64:65], s{match[4]}, v32
        v_add_co_ci_u32 v33, s[64:65], 0, v33, s[64:65]
        flat_{match[1]}{f"v[32:33], {match[3]}".rstrip(", ")}{match[7]}""")]
GFX12_REWRITES = [
    (r"s_waitcnt lgkmcnt\(0\)", "s_wait_kmcnt 0"),  # LDS is waited for with `drain`
    (r"s_waitcnt vmcnt\(0\)", "s_wait_loadcnt 0"),
    (r"(_atomic_.*) glc", r"\1 th:TH_ATOMIC_RETURN"),
    (r"\], 0 offen", "], null offen"),
    (r"HW_REG_SHADER_CYCLES", "HW_REG_SHADER_CYCLES_LO"),
    # Any write of an SGPR can be a hazard. LLVM's code shows where a wait may be left out.
    (r"(?m)^ *(?!s_\w+pc_b64)[sv]_\w+ (v\S+ )?(s\[?\d|vcc).*", r"\g<0>\ns_waitcnt_depctr 0"),
]
REWRITES = {8: GFX8_REWRITES, 12: GFX12_REWRITES}
WAITS_FOR_ALL = {
    **dict.fromkeys((8, 9), "s_waitcnt 0"),
    **dict.fromkeys((10, 11), "s_waitcnt 0\ns_waitcnt_vscnt null, 0"),
    12: "s_wait_loadcnt_dscnt 0\ns_wait_storecnt 0\ns_wait_kmcnt 0"}


@functools.cache
def fields(target):
    wide, generation = target.wave == 64, target.generation
    return {
        "vcc": "vcc" if wide else "vcc_lo",
        "exec": "exec" if wide else "exec_lo",
        "spare_mask": "s[62:63]" if wide else "s62",
        "saved_mask": "s[60:61]" if wide else "s60",
        "mask": f"b{target.wave}",
        # Outlasts every ALU hazard.
        "settle": {8: "s_nop 4", 9: "s_nop 4", 10: "s_nop 0"}.get(generation, "s_waitcnt_depctr 0"),
        "drain": WAITS_FOR_ALL[generation],
        "group_id": "ttmp9" if generation >= 12 else "s15",
        "unlimit_lds": "s_mov_b32 m0, -1" * (generation == 8),
        "record_bytes": RECORD_BYTES,
        "group_bytes": RECORD_BYTES * GROUP_SIZE,
    }


@functools.cache
def rewrite(line, generation):
    for pattern, replacement in REWRITES.get(generation, ()):
        line = re.sub(pattern, replacement, line)
    return [spell_line(part, generation) for part in line.splitlines() if part.strip()]


def translate(code, target, **more_fields):
    generation = target.generation
    return [part for line in code.format(**fields(target), **more_fields).splitlines()
            for part in rewrite(line, generation)]
