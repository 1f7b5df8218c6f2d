"""Turns a gfx11 mnemonic into the name that LLVM gives the instruction on another generation."""

import functools
import re

BEFORE_GFX11 = [
    (r"_not1_", "n2_"), (r"_not0_", "n1_"),
    (r"^s_ctz_", "s_ff1_"), (r"^s_clz_i32_u", "s_flbit_i32_b"), (r"^s_cls_", "s_flbit_"),
    (r"^v_ctz_i32_", "v_ffbl_"), (r"^v_cl[zs](_i32(?=_))?", "v_ffbh"),
    (r"^v_cvt_nearest_", "v_cvt_rpi_"), (r"^v_cvt_floor_", "v_cvt_flr_"),
    (r"^v_cvt_pk_(rtz|norm)_", r"v_cvt_pk\1_"), (r"_dx9_zero_", "_legacy_"),
    (r"^v_dot2acc_", "v_dot2c_"), (r"^(v_cmpx?)_t_f", r"\1_tru_f"),
    (r"^ds_load", "ds_read"), (r"^ds_storexchg", "ds_wrxchg"), (r"^ds_store", "ds_write"),
    (r"^ds_cmpstore", "ds_cmpst"), (r"_2addr_stride64", "2st64"), (r"_2addr", "2"),
    *((rf"^(?!ds_)(\w+_(load|store))_{new}$", rf"\1_{old}") for new, old in {
        "u8": "ubyte", "i8": "sbyte", "u16": "ushort", "i16": "sshort", "b8": "byte",
        "b16": "short", "b32": "dword", "b64": "dwordx2", "b96": "dwordx3", "b128": "dwordx4",
        "b256": "dwordx8", "b512": "dwordx16"}.items()),
    (r"^buffer_store_lds_b32$", "buffer_store_lds_dword"),
    (r"_d16(_hi)?_u8$", r"_ubyte_d16\1"), (r"_d16(_hi)?_i8$", r"_sbyte_d16\1"),
    (r"_d16(_hi)?_b8$", r"_byte_d16\1"), (r"_d16(_hi)?_b16$", r"_short_d16\1"),
    (r"_atomic_(min|max)_i", r"_atomic_s\1_i"), (r"_atomic_(min|max)_u", r"_atomic_u\1_u"),
    (r"_atomic_(min|max|cmpswap)_f32", r"_atomic_f\1"),
    (r"(_atomic_[a-z]+)_[biu]32$", r"\1"), (r"(_atomic_[a-z]+)_[biu]64$", r"\1_x2"),
]
BEFORE_GFX10 = [
    (r"^(v_add|v_sub|v_subrev)_nc_", r"\1_"), (r"^v_add_co_ci_", "v_addc_co_"),
    (r"^v_sub_co_ci_", "v_subb_co_"), (r"^v_subrev_co_ci_", "v_subbrev_co_"),
]
#: gfx803's additions all write a carry, and have the names of gfx9's that do not.
BEFORE_GFX9 = [
    (r"^(v_add|v_sub|v_subrev)_([iu]32)", r"\1_nc_\2"), (r"_co_u32$", "_u32"),
    (r"^global_(load|store|atomic)_", r"flat_\1_"),
]
FROM_GFX12 = [
    (r"^s_(add|sub|addk)_([iu]32)", r"s_\1_co_\2"), (r"^s_(add|sub)[cb]_u32", r"s_\1_co_ci_u32"),
    (r"^v_mad_([iu]64)", r"v_mad_co_\1"),
    (r"_((?:min|max)+3?|med3)(_rtn)?_f", r"_\1_num\2_f"),
    (r"^image_atomic_(add|sub)$", r"\g<0>_uint"),
    (r"^image_atomic_s(min|max)", r"image_atomic_\1_int"),
    (r"^image_atomic_u(min|max)", r"image_atomic_\1_uint"),
    (r"^s_waitcnt_depctr", "s_wait_alu"), (r"^lds_param_", "ds_param_"), (r"^exp$", "export"),
]
RENAMES = {8: BEFORE_GFX11 + BEFORE_GFX10 + BEFORE_GFX9, 9: BEFORE_GFX11 + BEFORE_GFX10,
           10: BEFORE_GFX11, 11: [], 12: FROM_GFX12}


@functools.cache
def spell(mnemonic, generation):
    """Names that gfx11 does not have pass through unchanged."""
    base, suffix = re.fullmatch(r"(.*?)(_e32|_e64|_e64_dpp|_dpp|_sdwa|)", mnemonic).groups()
    for pattern, other in RENAMES[generation]:
        base = re.sub(pattern, other, base)
    return base + suffix


def spell_line(line, generation):
    halves = (half.strip().partition(" ") for half in line.split("::"))
    return " :: ".join(spell(mnemonic, generation) + space + operands
                       for mnemonic, space, operands in halves)
