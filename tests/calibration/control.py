"""Branches, EXEC masks, and the single cases that fit no table, after AMD's ISA manuals."""

import functools

from .datatypes import TYPES, Mode, ones
from .harness import Case
from .scalar import LOGIC
from .states import Inputs, each, inputs, insert

#: The new EXEC from the source and the old EXEC.
SAVE_EXEC = LOGIC | {"and_not0": lambda a, b: ~a & b, "or_not0": lambda a, b: ~a | b}
#: What to run first, and when the branch is taken.
BRANCHES = {
    "s_branch": ("", lambda state, wave: True),
    "s_cbranch_scc0": ("", lambda state, wave: not state.flag),
    "s_cbranch_scc1": ("", lambda state, wave: state.flag),
    "s_cbranch_vccz": ("s_mov_b64 vcc, s[16:17]", lambda state, wave: not state.a & ones(wave)),
    "s_cbranch_vccnz": ("s_mov_b64 vcc, s[16:17]", lambda state, wave: state.a & ones(wave)),
    "s_cbranch_execz": ("s_mov_{mask} {exec}, $", lambda state, wave: not state.a & ones(wave)),
    "s_cbranch_execnz": ("s_mov_{mask} {exec}, $", lambda state, wave: state.a & ones(wave)),
}
#: These change no register. The simulator's own tests show what they are needed for.
WITHOUT_RESULT = [
    "s_clause 1\nglobal_load_b32 v20, v1, s[4:5]\nglobal_load_b32 v21, v1, s[4:5]",
    "s_delay_alu instid0(VALU_DEP_1)", "s_waitcnt_depctr 0xfffe", "buffer_wbinvl1",
    "buffer_gl0_inv", "buffer_gl1_inv", "s_setprio 2", "s_waitcnt_expcnt null, 0"]


def mask_in(first, wave):
    return f"s[{first}:{first + 1}]" if wave == 64 else f"s{first}"


@functools.cache
def save_exec(name, logic, wave):
    """EXEC starts as b and is copied to c."""
    def reference(state):
        new = logic(state.a, state.b) & ones(wave)
        return state._replace(c=insert(state.c, new, wave), d=insert(state.d, state.b, wave),
                              flag=int(new != 0))

    a, b, c, d = (mask_in(first, wave) for first in (16, 20, 24, 28))
    code = (f"s_mov_b{wave} {{exec}}, {b}\ns_{name}_saveexec_b{wave} {d}, {a}\n"
            f"s_mov_b{wave} {c}, {{exec}}")
    given = inputs(a="u64", b="u64", exhaustive=True)
    return Case(f"s_{name}_saveexec_b{wave}", code, each(given, reference), scalar=True)


@functools.cache
def branch(name, setup, is_taken, wave):
    code = f"{setup.replace('$', mask_in(16, wave))}\n{name} 1\ns_mov_b32 s28, 7"
    return Case(name, code, each(inputs(a="u64", exhaustive=True), lambda state: (
        state if is_taken(state, wave) else state._replace(d=insert(state.d, 7, 32)))), scalar=True)


def signalling_nan(name, kind, ieee):
    """In IEEE mode a signalling NaN wins, quieted. Outside it, and on gfx12, it loses."""
    nan, number = kind.infinity | 1, kind.bits(2.5)
    pairs = [(nan, number), (number, nan)]
    given = Inputs([state._replace(a=pairs[lane % 2][0], b=pairs[lane % 2][1], d=0)
                    for lane, state in enumerate(inputs(a="u32", all_active=True).states)])
    operands = "v[16:17], v[4:5], v[8:9]" if kind.width == 64 else "v16, v4, v8"
    scalar = name.startswith("s_")
    return Case(f"{name} of a signalling NaN", f"{name} {'s28, s16, s20' if scalar else operands}",
                each(given, lambda state: state._replace(d=nan | kind.quiet if ieee else number)),
                scalar, Mode(ieee=ieee))


def fused_scale():
    """v_div_fmas rounds once, after scaling. Here rounding first would leave a tie."""
    bits = TYPES["f64"].bits
    operands = {"a": bits(2.0**-999), "b": bits(1.0), "c": bits(2.0**-896) + 2, "d": 0, "flag": 1}
    given = Inputs([state._replace(**operands) for state in inputs(a="u32").states])
    return Case("v_div_fmas_f64", "v_div_fmas_f64 v[16:17], v[4:5], v[8:9], v[12:13]",
                each(given, lambda state: state._replace(d=bits(2.0**-1024) + 1)))


def exchanged(state):
    return state._replace(c=insert(state.c, state.d, 32), d=insert(state.d, state.c, 32))


def release_vgprs():
    """Stores that are under way keep their data. The wave ends here, so it does the frame's job."""
    code = """s_mov_{mask} {exec}, -1
              v_cndmask_b32 v2, 0, 1, {vcc}
              global_store_b128 v1, v[4:7], s[6:7] offset:32
              global_store_b128 v1, v[8:11], s[6:7] offset:48
              global_store_b32 v1, v2, s[6:7] offset:64
              s_nop 0
              s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
              s_endpgm"""
    return Case("s_sendmsg", code, each(inputs(a="u32", all_active=True),
                                        lambda state: state._replace(c=state.a, d=state.b)))


def cases(target):
    lanes = functools.partial(each, inputs(a="u32"))
    yield from (save_exec(*row, target.wave) for row in SAVE_EXEC.items())
    yield from (branch(name, *row, target.wave) for name, row in BRANCHES.items())
    yield from (signalling_nan(f"{unit}_{name}_{kind}", TYPES[kind], ieee)
                for unit, kind in (("v", "f16"), ("v", "f32"), ("v", "f64"), ("s", "f32"))
                for name in ("min", "max") for ieee in {False, target.generation < 12})
    yield Case("v_swap_b32", "v_swap_b32 v16, v12", lanes(exchanged))
    yield fused_scale()
    if target.generation >= 11:
        yield release_vgprs()
    for code in WITHOUT_RESULT:
        yield Case(code.split()[0], code + "\n{drain}", lanes(lambda state: state))
