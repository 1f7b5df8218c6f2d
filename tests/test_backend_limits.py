"""Code at the edges of the machine: far branches, and more values than there are registers."""

import numpy as np
import pytest

from backend import Code, compute, not_inlined

GENERATIONS = ["gfx900", "gfx1030", "gfx1100 --wave 64"]
LANES = np.arange(64, dtype=np.uint32)


@pytest.mark.parametrize("options", GENERATIONS)
def test_branches_beyond_16_bits(options):
    steps = 12000
    functions = "uint f0(uint x) { return (x * 0x12345679 ^ 0x7654321) + 0x1234567; }" + "".join(
        f"uint f{n + 1}(uint x) {{ return {f'f{n}(' * 10}x{')' * 10}; }}" for n in range(3))
    body = "x = f3(x);" * (steps // 1000)
    code = Code(compute(f"uint x = i; for (uint k = 0; k < a[0]; k++) if (i % 3 != k) {{ {body} }}"
                        "b[i] = x;", functions), options)
    assert code.lines("s_setpc")
    expected = LANES.copy()
    for k in range(2):
        x = expected.copy()
        for _ in range(steps):
            x = (x * np.uint32(0x12345679) ^ np.uint32(0x7654321)) + np.uint32(0x1234567)
        expected = np.where(LANES % 3 != k, x, expected)
    assert (code.run(np.array([2], np.uint32), LANES)[1] == expected).all()


def rotation(count, index):
    """A loop that shifts `count` values along by one, so that its phis form one long cycle."""
    names = [f"v{n}" for n in range(count)]
    return compute("".join(f"uint {name} = source[{index} + {n}];" for n, name in enumerate(names))
                   + "for (uint k = 0; k < source[3]; k++) { uint first = v0;"
                   + "".join(f"{to} = {source};" for to, source in zip(names, names[1:]))
                   + f"{names[-1]} = first; }}"
                   + "".join(f"b[64 * {n} + i] = {name};" for n, name in enumerate(names)),
                   "layout(binding = 2) readonly buffer S { uint source[]; };")


@pytest.mark.parametrize("options", GENERATIONS)
@pytest.mark.parametrize("count, index, limit, spilled", [
    (150, "0", 256, "spilled_sgprs"), (40, "i", 16, "spilled_vgprs"),
    (1100, "i", 16, "spilled_vgprs")],
    ids=["scalar", "vector", "beyond the offset field"])
def test_a_cycle_of_spilled_phis(options, count, index, limit, spilled):
    code = Code(rotation(count, index), f"{options} --max-vgprs {limit}")
    assert code.info[spilled] and code.info["vgprs"] <= limit
    source = np.arange(2048, dtype=np.uint32)
    _, b, _ = code.run(LANES, np.zeros((count, 64), np.uint32), source)
    assert (b == (np.arange(count)[:, None] + 3) % count + (LANES if index == "i" else 0)).all()


@pytest.mark.parametrize("options", GENERATIONS)
def test_a_call_with_many_arguments_fits_a_small_budget(options):
    """Registers that carry arguments cannot be spilled, nor can those of a reduction."""
    function = """#extension GL_ARB_gpu_shader_int64 : require
        #extension GL_EXT_shader_subgroup_extended_types_int64 : require
        uint f(mat4 m) {
            uint64_t one = uint64_t(m[0][0] + m[1][1] + m[2][2] - m[3][3]) / 2;
            return uint(subgroupExclusiveMul(one)) + gl_LocalInvocationIndex;
        }"""
    module = not_inlined(compute("b[i] = f(mat4(a[i]));", function, (4, 4, 4)))
    code = Code(module, f"{options} --max-vgprs 24")
    assert code.lines("s_swappc")
    assert (code.run(np.ones(64, np.uint32), LANES)[1] == LANES + 1).all()
