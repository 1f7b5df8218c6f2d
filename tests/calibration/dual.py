"""VOPD: each instruction in each half, against the reference that it has when it stands alone.

The other half works on odd registers, so that no bank conflicts.
"""

import re

from . import mixed, vector, vector_float, vector_integer
from .forms import MODES, Fixed, Form, is_float
from .harness import Case
from .states import each, inputs, insert

EITHER_HALF = ["fmac_f32", "fmaak_f32", "fmamk_f32", "mul_f32", "add_f32", "sub_f32", "subrev_f32",
               "mul_dx9_zero_f32", "mov_b32", "cndmask_b32", "max_f32", "min_f32",
               "dot2acc_f32_f16"]
SECOND_HALF = ["add_nc_u32", "lshlrev_b32", "and_b32"]
OPS = {op.name[2:]: op for op in vector_integer.OPS + vector_float.OPS + mixed.DOTS}
PARTNERS = ["v_dual_mul_f32 v21, v23, v25", "v_dual_mov_b32 v21, s40",
            "v_dual_fmac_f32 v21, v23, v25", "v_dual_cndmask_b32 v21, v23, v25"]


def forms(op):
    kind = op.sources[0].type
    yield Form("", exhaustive=True)
    if not op.reads_flag:
        yield Form("sgpr", fixed=Fixed(0, kind.literal(), in_sgpr=True))
    if op.name != "v_dot2acc_f32_f16":
        yield Form("literal", fixed=Fixed(0, kind.literal()))
        yield Form("inline constant", fixed=Fixed(0, kind.inline_constants()[1]))
    if is_float(op.result) and not op.plain:
        yield Form("flush 32", mode=MODES["flush 32"], exhaustive=True)


def dual_case(target, op, form, is_first, number):
    alone = vector.case(op, form, target)
    *setup, line = alone.code.splitlines()
    half = re.sub(r"^v_", "v_dual_", line).replace(", {vcc}", "")
    # With a scalar source already, a partner's might be one too many.
    partner = PARTNERS[number % len(PARTNERS) & (2 if form.fixed else 3)]
    pair = f"{half} :: {partner}" if is_first else f"{partner} :: {half}"
    return alone._replace(name=f"v_dual_{alone.name[2:]}", code="\n".join([*setup, pair]), form="")


def exchanged(state):
    return state._replace(c=insert(state.c, state.d >> 32, 32),
                          d=insert(state.d, state.c + (state.a >> 32), 32, 32))


def overwritten(state):
    return state._replace(c=insert(state.c, state.d >> 32, 32),
                          d=insert(state.d, state.b + (state.a >> 32), 32, 32))


def cases(target):
    """Both halves read before either writes. On gfx12 only the second may rely on that."""
    if target.generation < 11 or target.wave != 32:
        return
    places = [*((name, True) for name in EITHER_HALF),
              *((name, False) for name in EITHER_HALF + SECOND_HALF)]
    for number, (name, is_first) in enumerate(places):
        yield from (dual_case(target, OPS[name], form, is_first, number)
                    for form in forms(OPS[name]))
    crossings = [("v8", overwritten), *[("v12", exchanged)] * (target.generation == 11)]
    for source, reference in crossings:
        yield Case("v_dual_mov_b32",
                   f"v_dual_mov_b32 v12, v17 :: v_dual_add_nc_u32 v17, {source}, v5",
                   each(inputs(a="u32"), reference))
