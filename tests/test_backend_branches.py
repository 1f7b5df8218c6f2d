"""The shape of branches and of EXEC's changes. Each shader also runs."""

import numpy as np
import pytest

import growth
from backend import Code, compute
from devices import Shader

LANES = np.arange(64, dtype=np.uint32)


def results(code, inputs):
    return code.run(np.zeros(64, np.uint32), inputs)[0]


@pytest.mark.parametrize("size, restores", [(64, ["s_mov_b32 exec_lo, -1"]), (48, None)])
def test_only_a_partial_wave_saves_its_first_mask(size, restores):
    code = Code(compute("if (b[i] < 9) a[i] = 1; a[i] += 2;", size=(size,)), "gfx1030")
    assert len(code.lines("v_cmpx")) == 1
    assert len(code.lines(r"s_mov_b32 s\d+, exec_lo")) == (not restores)
    assert not restores or code.lines("s_mov_b32 exec_lo") == restores
    np.testing.assert_array_equal(results(code, LANES), (2 + (LANES < 9)) * (LANES < size))


def test_a_branch_that_ends_the_shader_saves_nothing():
    code = Code(compute("if (b[i] < 9) a[i] = 1;", size=(48,)), "gfx900")
    assert [line.split()[:2] for line in code.lines(r"\S+ .*exec")] == [["s_and_b64", "exec,"]]
    np.testing.assert_array_equal(results(code, LANES), LANES < 9)


@pytest.mark.parametrize("condition, holds", [("x < 1", [0, 1, 0]), ("!(x >= 1)", [1, 1, 0])])
def test_both_sides_of_a_narrowing_comparison_get_their_nans(condition, holds):
    code = Code(compute(f"""precise float x = uintBitsToFloat(b[i]);
                            if ({condition}) return; a[i] = 1;"""), "gfx1100")
    assert len(code.lines("v_cmpx")) == 1
    inputs = np.resize(np.array([np.nan, 0, 2], np.float32), 64).view(np.uint32)
    np.testing.assert_array_equal(results(code, inputs), 1 - np.resize(holds, 64))


def test_permlane_rules_out_cmpx_where_that_is_a_hazard():
    module = compute("if (b[i] < 9) a[i] = subgroupAdd(i);")
    assert Code(module, "gfx1030").lines("v_cmpx")
    assert not Code(module, "gfx1100").lines("v_cmpx")


@pytest.mark.parametrize("bound, trips, tests", [("1000", 1000, 1), ("n", 3, 2), ("n - 3", 0, 2)])
def test_a_uniform_loop_has_one_branch(bound, trips, tests):
    code = Code(compute(f"""uint x = i, n = subgroupBroadcastFirst(b[3]);
                            for (uint k = 0; k < {bound}; k++) x = x * 3 + 1; a[i] = x;"""),
                "gfx1030 --disable-pass unroll-loops")
    assert (len(code.lines("s_cbranch")), code.lines("s_branch")) == (tests, [])
    expected = LANES
    for _ in range(trips):
        expected = expected * np.uint32(3) + np.uint32(1)
    np.testing.assert_array_equal(results(code, LANES), expected)


@pytest.mark.parametrize("value", [0.5, 2.0])
def test_a_uniform_comparison_of_floats_branches_on_vcc(value):
    code = Code(compute("if (uintBitsToFloat(subgroupBroadcastFirst(b[0])) < 1) a[i] = 1;"),
                "gfx900")
    assert code.opcodes("s_cbranch|s_and_b64") == ["s_cbranch_vccz"]
    inputs = np.full(64, value, np.float32).view(np.uint32)
    assert (results(code, inputs) == (value < 1)).all()


def switch(selector, count):
    """Every third literal is a case. Each fifth case has its two neighbours too."""
    cases = " ".join(f"{f'case {3 * k - 1}: case {3 * k + 1}:' * (k % 5 == 0)} case {3 * k}: "
                     f"a[i] = {k}; break;" for k in range(1, count))
    return compute(f"switch (int({selector})) {{ default: a[i] = 999; break; {cases} }}")


def test_a_search_finds_every_case_and_every_gap():
    code = Code(switch("b[i]", 19), "gfx1030")
    nearest = (LANES + 1) // 3
    is_case = (nearest >= 1) & (nearest < 19) & ((LANES % 3 == 0) | (nearest % 5 == 0))
    np.testing.assert_array_equal(results(code, LANES), np.where(is_case, nearest, 999))


def test_a_uniform_search_takes_as_long_for_any_case():
    code = Code(switch("subgroupBroadcastFirst(b[0])", 300), "gfx1030")
    cycles = []
    for selector, expected in ((3, 1), (3 * 299, 299), (3 * 151 + 1, 999)):
        device = code.device()
        inputs = np.full(64, selector, np.uint32)
        assert (device.run(Shader(code.spirv), 0 * LANES, inputs)[0] == expected).all()
        cycles.append(device.cycles)
    assert max(cycles) < 1.5 * min(cycles)


def test_returns_from_a_deep_nest_take_linear_code():
    small, large = (len(Code(growth.generate("nested-selections", size).spirv(), "gfx1030").lines())
                    for size in (1000, 4000))
    assert large < 5 * small
