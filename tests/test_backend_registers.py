"""How many registers a shader gets: lives across blocks, scheduling for occupancy, and packing."""

import numpy as np
import pytest

from backend import Code, compute

LANES = np.arange(64, dtype=np.uint32)
A = np.random.default_rng(2).integers(0, 1 << 32, 1 << 12, dtype=np.uint32)
FULL_OCCUPANCY = {"gfx900": 10, "gfx1030 --wave 64": 16}


def result(code):
    return code.run(A, np.zeros(64, np.uint32))[1]


def fold(values):
    total = np.zeros(64, np.uint32)
    for value in values:
        total = total * 3 ^ value
    return total


def test_what_only_the_else_side_needs_is_free_however_long_the_other_is():
    depth = 60
    body = "".join(f"x = x * x + {n}; if (a[i + {n}] > 0x8000000) {{" for n in range(depth))
    code = Code(compute(f"uint x = i; {body}{'}' * depth} b[i] = x;"), "gfx1030 -O0")
    assert code.info["vgprs"] < 12
    x, inside = LANES, np.ones(64, bool)
    for n in range(depth):
        x = np.where(inside, x * x + n, x)
        inside &= A[LANES + n] > 0x8000000
    assert (result(code) == x).all()


def test_lives_too_many_and_long_to_follow_are_kept_whole():
    """The values are read in a loop that the end of the search for holes cuts in two."""
    values, branches = 100, 300
    code = Code(compute(
        "".join(f"uint v{n} = a[i + {n}];" for n in range(values))
        + "uint x = 0; for (uint k = 0; k < 2 + a[0] % 2; k++) {"
        + "".join(f"x = x * 3 ^ v{n};" for n in range(values))
        + "".join(f"if (x > {n}u << 20) x += a[x % 64];" for n in range(branches))
        + "} b[i] = x;"), "gfx1030 -O0")
    x = np.zeros(64, np.uint32)
    for _ in range(2 + A[0] % 2):
        for n in range(values):
            x = x * 3 ^ A[LANES + n]
        for n in range(branches):
            x = np.where(x > n << 20, x + A[x % 64], x)
    assert (result(code) == x).all()


@pytest.mark.parametrize("options", FULL_OCCUPANCY)
def test_values_sink_to_their_uses_when_that_wins_a_wave(options):
    count = 60
    module = compute("uint x = a[i];" + "".join(f"uint v{n} = x * (x ^ {n});" for n in range(count))
                     + "uint sum = 0;" + "".join(f"sum = sum * 3 ^ v{n};" for n in range(count))
                     + "b[i] = sum;")
    code = Code(module, options)
    assert Code(module, f"{options} --disable-pass schedule").info["vgprs"] >= count
    assert code.info["waves_per_simd"] == FULL_OCCUPANCY[options]
    assert (result(code) == fold(A[:64] * (A[:64] ^ n) for n in range(count))).all()
    assert not Code(module, f"{options} --max-vgprs 8").info["spilled_vgprs"]


def test_a_load_does_not_sink_past_a_store_to_its_place():
    count = 40
    code = Code(compute("".join(f"uint v{n} = a[i + {128 * n} & 4095];" for n in range(count))
                        + "a[i + 128 * 20] = 0; uint sum = 0;"
                        + "".join(f"sum = sum * 3 ^ v{n};" for n in range(count))
                        + "b[i] = sum;"), "gfx900")
    assert (result(code) == fold(A[LANES + 128 * n & 4095] for n in range(count))).all()


def test_cheap_invariants_are_made_again_when_that_wins_a_wave():
    count = 20
    module = compute("".join(f"float f{n} = float(u[{n}]);" for n in range(count + 3))
                     + "float x = float(i); for (uint k = 0; k < 2 + a[0] % 2; k++) {"
                     + "".join(f"x = abs(x - f{n});" for n in range(count + 3))
                     + "} b[i] = uint(x);",
                     "layout(binding = 2) readonly buffer U { uint u[]; };")
    code = Code(module, "gfx900")
    assert Code(module, "gfx900 --disable-pass schedule").info["waves_per_simd"] == 9
    assert code.info["waves_per_simd"] == 10
    u, x = A[:64] % 50, LANES.astype(int)
    for n in list(range(count + 3)) * int(2 + A[0] % 2):
        x = abs(x - int(u[n]))
    assert (code.run(A, np.zeros(64, np.uint32), u)[1] == x).all()


@pytest.mark.parametrize("options", FULL_OCCUPANCY)
def test_scattered_values_make_way_for_a_tuple(options):
    """One dword of each load lives to the end, so no four free VGPRs would stay together."""
    count = 14
    loads = "".join(f"uvec4 v{n} = quads[i + {64 * n}]; sum = sum * 3 ^ v{n}.x ^ v{n}.z ^ v{n}.w;"
                    "quads[1000].x = 0;" for n in range(count))
    ends = "".join(f"sum = sum * 3 ^ v{n}.y;" for n in range(count))
    code = Code(compute(f"uint sum = 0; {loads} {ends} b[i] = sum;",
                        "layout(binding = 2) volatile buffer Q { uvec4 quads[]; };"), options)
    assert code.info["waves_per_simd"] == FULL_OCCUPANCY[options]
    x, y, z, w = A[:count * 256].reshape(count, 64, 4).transpose(2, 0, 1)
    assert (code.run(A, np.zeros(64, np.uint32), A)[1] == fold([*(x ^ z ^ w), *y])).all()
