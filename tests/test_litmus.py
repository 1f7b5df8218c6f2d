"""The memory model, on caches that are really not coherent and accesses that complete late."""

import itertools
from dataclasses import replace

import pytest

from devices import ALL_TARGETS, OUTER_GENERATIONS, Target
from litmus import LITMUS, Litmus, Program, without
from litmus.programs import PUBLISH, await_flag

GFX9, GFX10, GFX11 = Target("gfx900", 64), Target("gfx1030", 32), Target("gfx1100", 64)
GFX8, GFX1150, GFX12 = OUTER_GENERATIONS
#: gfx1150 has gfx11's caches, and gfx803 gfx9's, so a few of the programs will do for them.
FEW = [name for name in LITMUS if name.startswith(("atomics", "barrier-workgroup"))]
RUNS = [*itertools.product(LITMUS, (GFX9, GFX10, GFX11, GFX12)),
        *itertools.product(LITMUS if ALL_TARGETS else FEW, (GFX8, GFX1150))]
MACHINES = (GFX8, GFX9, GFX10, GFX11, GFX1150, GFX12)
SEEDS, SEEDS_TO_FAIL = 300, 3000


@pytest.mark.parametrize("name, machine", RUNS, ids=str)
def test_no_forbidden_outcome(name, machine):
    program = Program(LITMUS[name], machine)
    seeds = SEEDS // 4 if "large" in name else SEEDS  # it has four times the waves
    assert set(program.outcomes(program.compile("elf"), seeds)) == {"allowed"}


#: The reader does not acquire, so only the data's own tag can keep it from a stale line.
UNSYNCHRONIZED = Litmus(f"data = 1; {PUBLISH}", await_flag(1, "RELAXED") + "bad = data != 1;")


@pytest.mark.parametrize("machine", MACHINES, ids=str)
@pytest.mark.parametrize("qualifier, outcomes", [("nonprivate", {"allowed"}),
                                                 ("", {"allowed", "forbidden"})])
def test_only_private_data_is_cached(machine, qualifier, outcomes):
    program = Program(replace(UNSYNCHRONIZED, data=qualifier), machine)
    assert set(program.outcomes(program.compile("elf"), SEEDS)) == outcomes


LOAD_GLC, LOAD_DLC = r"buffer_load.*( glc)", r"buffer_load.*( dlc)"
STORE_GLC = r"buffer_store.*( glc)"
NEXT_STORE = r"(\n(?:\s*(?:v_mov|s_waitcnt_vscnt).*\n)*\s*buffer_store.*)"
VECTOR_WAIT = r"(s_waitcnt vmcnt\(0\))" + NEXT_STORE
LDS_WAIT = r"(s_waitcnt.*lgkmcnt\(0\))" + NEXT_STORE
STORE_WAIT = r"(s_waitcnt_vscnt.*)"
DEVICE_SCOPE = r"( scope:SCOPE_DEV)"

REMEDIES = [
    *((machine, UNSYNCHRONIZED, LOAD_GLC) for machine in (GFX8, GFX9, GFX10, GFX11)),
    (GFX10, UNSYNCHRONIZED, LOAD_DLC),
    *((machine, LITMUS[name], pattern) for machine in (GFX8, GFX9) for name, pattern in [
        ("atomics-device", VECTOR_WAIT),
        ("atomics-device-cached", "(buffer_wbinvl1)")]),
    *((machine, LITMUS["atomics-workgroup-shared-data"], LDS_WAIT)
      for machine in (GFX8, GFX9, GFX10, GFX11)),
    *((machine, LITMUS[name], pattern) for machine in (GFX10, GFX11) for name, pattern in [
        ("atomics-device", STORE_WAIT),
        ("barrier-workgroup", STORE_WAIT),
        ("write-after-read-device", VECTOR_WAIT),
        ("atomics-device-cached", "(buffer_gl1_inv)"),
        ("atomics-device-cached", "(buffer_gl0_inv)"),
        ("barrier-large-workgroup-cached", "(buffer_gl0_inv)")]),
    (GFX12, UNSYNCHRONIZED, "buffer_load.*" + DEVICE_SCOPE),
    *((GFX12, LITMUS[name], pattern) for name, pattern in [
        ("atomics-device", "(s_wait_storecnt.*)"),
        ("barrier-workgroup", "(s_wait_storecnt.*)"),
        ("write-after-read-device", "(s_wait_loadcnt 0)" + NEXT_STORE),
        ("atomics-workgroup-shared-data", "(s_wait_dscnt 0)" + NEXT_STORE),
        ("atomics-device-cached", "(global_inv.*)"),
        ("atomics-device-cached", "global_inv" + DEVICE_SCOPE),
        ("barrier-large-workgroup-cached", "(global_inv.*)")]),
]


@pytest.mark.parametrize("machine, litmus, pattern", REMEDIES,
                         ids=[f"{i}-{machine}" for i, (machine, _, _) in enumerate(REMEDIES)])
def test_each_remedy_is_needed(machine, litmus, pattern):
    """It must be a wrong result that shows, not just a report of an unawaited register."""
    program = Program(litmus, machine)
    damaged = without(program.compile("asm").decode(), pattern)
    assert any(fails(program, elf) for elf in damaged)


def fails(program, elf):
    verdict = next((outcome for outcome in program.outcomes(elf, SEEDS_TO_FAIL)
                    if outcome != "allowed"), None)
    return verdict == "forbidden"


def test_a_store_of_a_whole_line_needs_glc_on_gfx10():
    """Mesa knows this rule but not what goes wrong, so the simulator reports it."""
    program = Program(LITMUS["whole-line-device"], GFX10)
    damaged = without(program.compile("asm").decode(), STORE_GLC)
    assert any("store-scope" in program.outcomes(elf, SEEDS) for elf in damaged)
