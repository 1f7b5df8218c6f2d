"""Instructions that move data between lanes or read the lane's number, after AMD's ISA manuals.

A reference takes the states of a whole wave and a lane, and returns the new low dword of that
lane's d, or None if the lane is not written.
"""

from .datatypes import ones
from .harness import Case
from .states import Check, inputs, insert

SELECTORS = 0x3c5a_f00d_9e71_b824  # a nibble for each lane of a row


def in_row(step):
    return lambda lane: lane + step if 0 <= lane % 16 + step < 16 else None


def in_wave(step):
    return lambda lane: lane + step if 0 <= lane + step < 64 else None


#: The lane that each control reads, or None if that is out of range.
DPP = {
    "quad_perm:[2,0,3,3]": lambda lane: lane & ~3 | (2, 0, 3, 3)[lane & 3],
    **{f"row_shl:{n}": in_row(n) for n in (1, 7, 15)},
    **{f"row_shr:{n}": in_row(-n) for n in (1, 2, 4, 8, 15)},
    **{f"row_ror:{n}": lambda lane, n=n: lane & ~15 | lane - n & 15 for n in (1, 8, 13)},
    "row_mirror": lambda lane: lane ^ 15,
    "row_half_mirror": lambda lane: lane ^ 7,
}
DPP_GCN = {
    "wave_shl:1": in_wave(1), "wave_shr:1": in_wave(-1),
    "wave_rol:1": lambda lane: (lane + 1) % 64, "wave_ror:1": lambda lane: (lane - 1) % 64,
}
DPP_RDNA = {
    **{f"row_share:{n}": lambda lane, n=n: lane & ~15 | n for n in (0, 15)},
    **{f"row_xmask:{n}": lambda lane, n=n: lane ^ n for n in (1, 8, 13)},
}
#: These give the first rows nothing to read, so their row masks are the ones that scans use.
BROADCASTS = [("row_bcast:15", 0xa, lambda lane: (lane & ~15) - 1),
              ("row_bcast:31", 0xc, lambda lane: 31)]
SWIZZLES = {
    0x8000 | 0b00_11_01_10: lambda lane: lane & ~3 | (2, 1, 3, 0)[lane & 3],
    **{keep | force << 5 | flip << 10:
       lambda lane, keep=keep, force=force, flip=flip: lane & 32 | (lane & keep | force) ^ flip
       for keep, force, flip in ((31, 0, 16), (31, 0, 1), (0, 15, 0), (16, 7, 0), (27, 2, 10))},
}


def wave_case(target, code, reference, writes_inactive=False):
    def check(given):
        wanted = []
        for start in range(0, len(given.states), target.wave):
            wave = given.states[start:start + target.wave]
            for lane, state in enumerate(wave):
                value = reference(wave, lane) if state.active or writes_inactive else None
                wanted.append(
                    state if value is None else state._replace(d=insert(state.d, value, 32)))
        return Check(given, wanted)

    name = next(line for line in code.splitlines() if not line.startswith("s_")).split()[0]
    return [Case(name, code, lambda given=given: check(given))
            for given in (inputs(a="u32", b="u32"), inputs(a="u32", b="u32", all_active=True))]


def fetch(wave, source, zero_fill, fetch_inactive=False):
    if source is not None and (wave[source].active or fetch_inactive):
        return wave[source].a
    return 0 if zero_fill else None


def dpp(target, control, source_of, rows=15, banks=15, zero_fill=False, fetch_inactive=False,
        instruction=("v_mov_b32_dpp v16, v4", lambda a, b: a)):
    def reference(wave, lane):
        if not (rows >> lane // 16 & banks >> lane // 4 % 4 & 1):
            return None
        value = fetch(wave, source_of(lane), zero_fill, fetch_inactive)
        return None if value is None else instruction[1](value, wave[lane].b)

    flags = " bound_ctrl:1" * zero_fill + " fi:1" * fetch_inactive
    return wave_case(
        target, f"{instruction[0]} {control} row_mask:{rows} bank_mask:{banks}{flags}", reference)


def dpp_cases(target):
    shift = ("v_lshlrev_b32_dpp v16, v4, v8", lambda a, b: b << (a & 31))
    for control, source_of in (DPP | (DPP_GCN if target.generation <= 9 else DPP_RDNA)).items():
        yield from dpp(target, control, source_of)
        yield from dpp(target, control, source_of, zero_fill=True, instruction=shift)
        yield from dpp(target, control, source_of, rows=0b0110, banks=0b1101, zero_fill=True)
        if target.generation >= 10:
            yield from dpp(target, control, source_of, zero_fill=True, fetch_inactive=True)
    for control, rows, source_of in BROADCASTS * (target.generation <= 9):
        yield from dpp(target, control, source_of, rows)
    if target.generation >= 10:
        picks = (7, 0, 0, 3, 6, 1, 2, 4)
        yield from wave_case(target, f"v_mov_b32_dpp v16, v4 dpp8:{list(picks)} fi:1",
                             lambda wave, lane: wave[lane & ~7 | picks[lane & 7]].a)


def permlane(target, name, other_row, fetch_inactive, zero_fill):
    def reference(wave, lane):
        source = lane & ~15 ^ other_row | SELECTORS >> 4 * (lane & 15) & 15
        return fetch(wave, source, zero_fill, fetch_inactive)

    code = (f"s_mov_b32 s32, {SELECTORS & ones(32)}\ns_mov_b32 s33, {SELECTORS >> 32}\n"
            f"{name} v16, v4, s32, s33 op_sel:[{fetch_inactive},{zero_fill}]")
    return wave_case(target, code, reference)


def permute_cases(target):
    reach = 64 if target.generation <= 9 else 32  # RDNA stays within each half of a wave64

    def backward(wave, lane):
        return fetch(wave, lane & -reach | (wave[lane].b + 12) // 4 % reach, zero_fill=True)

    yield from wave_case(target, "ds_bpermute_b32 v16, v8, v4 offset:12\n{drain}", backward)
    for pattern, source_of in SWIZZLES.items():
        yield from wave_case(target, f"ds_swizzle_b32 v16, v4 offset:{pattern}\n{{drain}}",
                             lambda wave, lane, of=source_of: fetch(wave, of(lane), zero_fill=True))
    for name, other_row in (("v_permlane16_b32", 0), ("v_permlanex16_b32", 16)):
        for flags in ((0, 0), (0, 1), (1, 0)):
            yield from permlane(target, name, other_row, *flags)
    if target.wave == 64:
        yield from wave_case(target, "v_permlane64_b32 v16, v4",
                             lambda wave, lane: wave[lane ^ 32].a)


def lane_number_cases(target):
    to_d = "\n{settle}\nv_mov_b32 v16, s32"
    yield from wave_case(target, "v_mbcnt_lo_u32_b32 v16, v4, v8", lambda wave, lane: (
        wave[lane].a & ones(min(lane, 32))).bit_count() + wave[lane].b)
    yield from wave_case(target, "v_mbcnt_hi_u32_b32 v16, v4, v8", lambda wave, lane: (
        wave[lane].a & ones(max(lane - 32, 0))).bit_count() + wave[lane].b)
    for cleared in (0, 19, target.wave - 5):
        yield from wave_case(
            target, f"s_lshl_{{mask}} {{spare_mask}}, -1, {cleared}\n"
                    "s_and_saveexec_{mask} {spare_mask}, {spare_mask}\n{settle}\n"
                    "v_readfirstlane_b32 s32, v4\ns_mov_{mask} {exec}, {spare_mask}" + to_d,
            lambda wave, lane, cleared=cleared: next(s.a for s in wave[cleared:] if s.active))
    # Both ignore EXEC, and take the lane number modulo the wave size.
    for setup, operand, number in (("", 5, 5), ("s_mov_b32 s33, 0x17e\n", "s33", 0x17e)):
        chosen = number % target.wave
        yield from wave_case(target, f"{setup}v_readlane_b32 s32, v4, {operand}" + to_d,
                             lambda wave, lane, chosen=chosen: wave[chosen].a)
        yield from wave_case(
            target, f"{setup}s_mov_b32 m0, {operand}\ns_mov_b32 s32, 0x12345\n"
                    f"s_mov_{{mask}} {{exec}}, 0\nv_writelane_b32 v16, s32, {'m0' if setup else 5}",
            lambda wave, lane, chosen=chosen: 0x12345 if lane == chosen else None,
            writes_inactive=True)


def cases(target):
    return [*dpp_cases(target), *permute_cases(target), *lane_number_cases(target)]
