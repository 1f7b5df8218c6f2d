"""Message passing goes wrong when any one cache bit, wait or invalidate is left out, and only then.

A writer stores 1 to the data and then to the flag. A reader, which has the old data in its caches,
waits for the flag and copies the data to the outcome.
"""

import pytest

from sim import SimError
from sim.snippets import GFX9, GFX10, GFX11, GFX12, assemble, assemble_pair

SEEDS = range(1000)
DATA, FLAG = "v3, s[12:13]", "v3, s[12:13] offset:128"
OUTCOME = 64
LD, DS, ST = "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)", "s_waitcnt_vscnt null, 0"
INVALIDATE = "buffer_gl1_inv; buffer_gl0_inv"
WRITE_DATA = "global_store_dword v3, v4, s[12:13]"
WRITE_FLAG = "global_store_dword v3, v4, s[12:13] offset:128"
READ_DATA = f"global_load_dword v2, {DATA}"
SCALAR_READ = f"s_load_dword s22, s[12:13], 0 {{}}; {DS}; v_mov_b32 v2, s22"
DEVICE_SCOPE = {9: "glc", 10: "glc dlc", 11: "glc"}

CU10, CU11 = (machine.where(workgroup_processor_mode=0) for machine in (GFX10, GFX11))
WGP10, WGP11 = (machine.where(workgroup_processor_mode=1) for machine in (GFX10, GFX11))


def roles(writer, reader, warm=READ_DATA):
    """The first wave of the first workgroup writes."""
    return f"""
        v_readfirstlane_b32 s20, v0; s_mov_b64 exec, 1; v_mov_b32 v3, 0; v_mov_b32 v4, 1
        s_or_b32 s21, s20, s15; s_cbranch_scc1 1f
        {writer}; s_endpgm
        1: {warm}; {LD}; {reader}; {LD}; {DS}
        global_store_dword v3, v2, s[12:13] offset:{4 * OUTCOME}"""


def await_flag(bits):
    return (f"2: global_load_dword v5, {FLAG} {bits}; {LD}; v_readfirstlane_b32 s21, v5;"
            "s_cmp_eq_u32 s21, 0; s_cbranch_scc1 2b")


def message(machine, release=None, bits=None, acquire=None, read=READ_DATA):
    """Right at device scope, but for the parts that are given."""
    gcn = machine.generation == 9
    release = (LD if gcn else ST) if release is None else release
    acquire = ("buffer_wbinvl1" if gcn else INVALIDATE) if acquire is None else acquire
    bits = DEVICE_SCOPE[machine.generation] if bits is None else bits
    return roles(f"{WRITE_DATA}; {release}; {WRITE_FLAG}", f"{await_flag(bits)}; {acquire}; {read}",
                 warm=read)


def outcome(snippet, **options):
    try:
        return {0: "stale", 1: "fresh"}.get(
            snippet.run(step_limit=20_000, **options)[0][OUTCOME], "garbage")
    except SimError as error:
        return error.kind


def assert_remedy_is_needed(machine, template, failure, **shape):
    right, wrong = assemble_pair(machine, template)
    assert {outcome(right, seed=seed, **shape) for seed in SEEDS} == {"fresh"}
    seed = next(seed for seed in SEEDS if outcome(wrong, seed=seed, **shape) == failure)
    assert outcome(wrong, seed=seed, caches=False, **shape) == "fresh"


def case_id(value):
    return " ".join(value.values()) if isinstance(value, dict) else str(value)


@pytest.mark.parametrize("machine, parts, failure", [
    (GFX9, {"release": f"<{LD}|>"}, "stale"),
    (GFX9, {"acquire": "<buffer_wbinvl1|>"}, "stale"),
    (GFX9, {"bits": "<glc|slc>"}, "step-limit"),
    (GFX9, {"acquire": "", "read": f"{READ_DATA} <glc|>"}, "stale"),
    (GFX9, {"acquire": f"<s_dcache_inv; {DS}|buffer_wbinvl1>", "read": SCALAR_READ.format("")},
     "stale"),
    (GFX9, {"read": SCALAR_READ.format("<glc|>")}, "stale"),
    *((machine, parts, "stale") for machine in (GFX10, GFX11) for parts in [
        {"release": f"<{ST}|{LD}>"},
        {"acquire": "<buffer_gl1_inv|>; buffer_gl0_inv"},
        {"acquire": "buffer_gl1_inv; <buffer_gl0_inv|>"},
        {"acquire": f"{INVALIDATE}; <s_dcache_inv; {DS}|>", "read": SCALAR_READ.format("")}]),
    (GFX10, {"bits": "glc <dlc|>"}, "step-limit"),
    (GFX10, {"bits": "<glc|> dlc"}, "step-limit"),
    (GFX11, {"bits": "<glc|dlc>"}, "step-limit"),
], ids=case_id)
def test_between_workgroups(machine, parts, failure):
    assert_remedy_is_needed(machine, message(machine, **parts), failure, groups=2)


@pytest.mark.parametrize("parts, failure", [
    ({"release": "s_wait_<store|load>cnt 0"}, "stale"),
    ({"bits": "scope:SCOPE_<DEV|SE>"}, "step-limit"),
    ({"acquire": "global_inv scope:SCOPE_<DEV|SE>"}, "stale"),
], ids=case_id)
def test_gfx12_needs_device_scope_between_workgroups(parts, failure):
    right = {"release": "s_wait_storecnt 0", "bits": "scope:SCOPE_DEV",
             "acquire": "global_inv scope:SCOPE_DEV"}
    template = message(GFX12, **right | parts).replace(LD, "s_wait_loadcnt 0").replace(DS, "")
    assert_remedy_is_needed(GFX12, template, failure, groups=2)


@pytest.mark.parametrize("machine", (CU10, CU11), ids=str)
def test_middle_cache_must_be_invalidated_before_the_first(machine):
    """The first wave of the reader's workgroup keeps refilling the first level."""
    acquire = f"<{INVALIDATE}|buffer_gl0_inv; buffer_gl1_inv>"
    neighbours = f"""v_readfirstlane_b32 s20, v0; s_cmp_lg_u32 s20, 0; s_cselect_b32 s20, 1, 0
        s_cmp_eq_u32 s20, s15; s_cbranch_scc1 4f; s_cmp_eq_u32 s15, 0; s_cbranch_scc1 3f
        v_mov_b32 v3, 0; .rept 100; {READ_DATA}; {LD}; .endr; 3: s_endpgm; 4:"""
    assert_remedy_is_needed(machine, f"{neighbours}; {message(machine, acquire=acquire)}", "stale",
                            groups=2, waves=2)


@pytest.mark.parametrize("machine", (GFX9, GFX10, GFX11), ids=str)
def test_acquire_must_wait_for_its_load_before_it_invalidates(machine):
    """No branch depends on the flag, so only the wait orders the loads. No flag counts as fresh."""
    gcn = machine.generation == 9
    template = roles(
        f"{WRITE_DATA}; {LD if gcn else ST}; {WRITE_FLAG}",
        f"""global_load_dword v5, {FLAG} {DEVICE_SCOPE[machine.generation]}; <{LD}|>
        {"buffer_wbinvl1" if gcn else INVALIDATE}; {READ_DATA}; {LD}
        v_xor_b32 v5, 1, v5; v_or_b32 v2, v2, v5""")
    assert_remedy_is_needed(machine, template, "stale", groups=2)


@pytest.mark.parametrize("machine, parts, failure", [
    *((machine, {"bits": "", "acquire": "", "release": f"<{ST}|>"}, "stale")
      for machine in (CU10, CU11)),
    *((machine, parts, failure) for machine in (WGP10, WGP11) for parts, failure in [
        ({"bits": "glc", "acquire": "<buffer_gl0_inv|>"}, "stale"),
        ({"bits": "<glc|>", "acquire": "buffer_gl0_inv"}, "step-limit")]),
], ids=case_id)
def test_within_a_workgroup(machine, parts, failure):
    assert_remedy_is_needed(machine, message(machine, **parts), failure, waves=2)


def test_a_gfx9_workgroup_needs_no_wait_or_invalidate_for_global_memory():
    snippet = assemble(GFX9, message(GFX9, release="", bits="", acquire=""))
    assert {outcome(snippet, seed=seed, waves=2) for seed in SEEDS} == {"fresh"}


@pytest.mark.parametrize("machine, write, read, failure", [
    *((machine, f"{WRITE_DATA}; <{ST}|>", READ_DATA, "stale") for machine in (CU10, CU11)),
    (WGP11, f"{WRITE_DATA}; {ST}", f"<buffer_gl0_inv|>; {READ_DATA}", "stale"),
    *((machine, f"ds_write_b32 v3, v4; <{DS}|>", "ds_read_b32 v2, v3", "garbage")
      for machine in (GFX9, WGP10, CU11)),
], ids=str)
def test_a_barrier_waits_for_no_memory(machine, write, read, failure):
    assert_remedy_is_needed(machine, roles(f"{write}; s_barrier", f"s_barrier; {read}"), failure,
                            waves=2)


@pytest.mark.parametrize("machine", (GFX9, WGP10, WGP11), ids=str)
def test_a_wave_sees_its_own_stores_and_atomics_without_waiting(machine):
    snippet = assemble(machine, f"""s_mov_b64 exec, 1; v_mov_b32 v3, 0; v_mov_b32 v4, 1
        {READ_DATA}; {WRITE_DATA}; global_load_dword v6, {DATA}
        global_atomic_add v3, v4, s[12:13]; global_load_dword v7, {DATA}; {LD}
        global_store_dwordx2 v3, v[6:7], s[12:13] offset:4""")
    assert {snippet.run(seed=seed)[0][:3] for seed in SEEDS} == {(2, 1, 2)}
