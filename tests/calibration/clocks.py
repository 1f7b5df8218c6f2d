"""The clocks and the other hardware registers, after AMD's ISA manuals.

No manual says what a clock reads. It must not run backwards, nor leap between two instructions.
"""

from .datatypes import DOWN, UP, Mode
from .harness import Case
from .states import each, inputs, insert

#: $ is the result.
CLOCKS = ["s_memtime $", "s_memrealtime $", "s_sendmsg_rtn_b64 $, sendmsg(MSG_RTN_GET_REALTIME)"]


def leaves(value, flag=None):
    return each(inputs(a="u32", all_active=True), lambda state: state._replace(
        d=insert(state.d, value, 32), flag=state.flag if flag is None else flag))


def clock(read):
    """d is the upper half of the time that passed. Registers left as they were would show there."""
    code = f"""s_mov_b64 s[32:33], 2.0
               s_mov_b64 s[34:35], 0
               {read.replace("$", "s[32:33]")}
               s_waitcnt lgkmcnt(0)
               {read.replace("$", "s[34:35]")}
               s_waitcnt lgkmcnt(0)
               s_sub_u32 s34, s34, s32
               s_subb_u32 s28, s35, s33"""
    return Case(read.split()[0], code, leaves(0, flag=0), scalar=True)


def shader_cycles():
    """A counter of 20 bits, which must have moved on a little."""
    code = """s_getreg_b32 s32, hwreg(HW_REG_SHADER_CYCLES)
              s_nop 7
              s_getreg_b32 s33, hwreg(HW_REG_SHADER_CYCLES)
              s_sub_u32 s33, s33, s32
              s_sub_u32 s33, s33, 1
              s_and_b32 s28, s33, 0xf0000"""
    return Case("s_getreg_b32 of the cycles", code, leaves(0, flag=0), scalar=True)


def mode_field():
    """Bits 3:2 are the rounding of 16 and 64 bits, and 5:4 the denormals of 32."""
    return Case("s_getreg_b32 of the mode", "s_getreg_b32 s28, hwreg(HW_REG_MODE, 2, 4)",
                leaves(DOWN | 3 << 2), scalar=True,
                mode=Mode(rounding=(UP, DOWN), flush=(False, True)))


def cases(target):
    return [*map(clock, CLOCKS), mode_field(), *[shader_cycles()] * (target.generation > 9)]
