"""The schedule after allocation, and dual issue."""

import numpy as np
import pytest

from backend import Code, compute
from devices import Shader

WITHOUT = " --disable-pass interleave"
VALUES = np.arange(256, dtype=np.uint32) % 7
ROUNDS = 6


def chains():
    """Four chains that start from loads, and are written one after another."""
    body = "".join(f"uint x{n} = a[i + {64 * n}];" for n in range(4))
    for n in range(4):
        body += f"x{n} = (x{n} ^ {n + 1}) * x{n};" * ROUNDS
    return compute(body + "".join(f"b[i + {64 * n}] = x{n};" for n in range(4)))


def run(code):
    device = code.device()
    return device.run(Shader(code.spirv), VALUES, VALUES)[1], device.cycles


@pytest.mark.parametrize("target", ["gfx1030", "gfx1100"])
def test_independent_chains_take_turns(target):
    expected = VALUES
    for _ in range(ROUNDS):
        expected = (expected ^ np.repeat(np.arange(1, 5, dtype=np.uint32), 64)) * expected
    (result, cycles), (_, more) = run(Code(chains(), target)), run(Code(chains(), target + WITHOUT))
    assert (result == expected).all() and cycles < more


def test_work_that_needs_no_load_comes_before_the_wait_for_it():
    module = compute("uint x = a[i] ^ 5; uint y = bitfieldReverse(i); b[i] = x - y;")
    assert Code(module, "gfx900").opcodes("s_waitcnt vm|v_bfrev")[0] == "v_bfrev_b32_e32"
    assert Code(module, "gfx900" + WITHOUT).opcodes("s_waitcnt vm|v_bfrev")[0] == "s_waitcnt"


FLOATS = compute("vec4 x = vec4(a[i], a[i + 64], a[i + 128], a[i + 192]), y = x.wzyx - 1;"
                 "x = max(x * y, 3) + y; y = min(y - x, 9) * x.yzwx;"
                 "for (int n = 0; n < 4; n++) b[i + 64 * n] = uint(int(x[n] - y[n]));")


@pytest.mark.parametrize("target", ["gfx1100", "gfx1200"])
def test_pairs_issue_together_in_wave32_alone(target):
    x = VALUES.reshape(4, 64).astype(np.int64)
    y = x[::-1] - 1
    x = np.maximum(x * y, 3) + y
    expected = x - np.minimum(y - x, 9) * np.roll(x, -1, axis=0)
    narrow, wide = Code(FLOATS, f"{target} --wave 32"), Code(FLOATS, f"{target} --wave 64")
    assert len(narrow.lines("v_dual")) > 2 and not wide.lines("v_dual")
    assert (run(narrow)[0].view(np.int32) == expected.ravel()).all()
