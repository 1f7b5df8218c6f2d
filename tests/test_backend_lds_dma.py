"""When a load goes straight to LDS, and what then waits for it."""

import numpy as np
import pytest

from amber.shaders import compile_glsl
from backend import Code, compute
from devices import Shader
from devices.make import ROOT

TILES = "shared uint tile[512], other[512];"
A = np.arange(1000, 1512, dtype=np.uint32)


def transfers(code):
    return [line for line in code.lines("buffer_load|global_load") if " lds" in line]


def through_tile(fill, size):
    """b becomes a copy of the tile, which starts as zeros."""
    lanes = int(np.prod(size))
    each = f"for (uint k = i; k < 512; k += {lanes})"
    return compute(f"{each} tile[k] = 0; barrier(); uvec3 id = gl_LocalInvocationID; {fill}"
                   f"barrier(); {each} b[k] = tile[k];", TILES, size)


# The fill; the workgroup's size; whether it becomes a transfer; the pairs of tile and source index.
CASES = [
    ("tile[i] = a[i];", (64,), True, lambda i: (i, i)),
    ("tile[i] = a[2 * i + 7];", (200,), True, lambda i: (i, 2 * i + 7)),
    ("tile[i + 100] = a[i];", (256,), True, lambda i: (i + 100, i)),
    ("tile[id.y * 16 + id.x] = a[i];", (16, 12), True, lambda i: (i, i)),
    ("tile[i] = a[i];", (5, 6, 7), True, lambda i: (i, i)),
    ("tile[i + a[0] % 9] = a[i];", (128,), True, lambda i: (i + 1, i)),
    ("if (i % 3 == 1) tile[i] = a[i];", (192,), True, lambda i: (i[1::3], i[1::3])),
    ("if (i >= 8) tile[i - 8] = a[i];", (128,), False, lambda i: (i[8:] - 8, i[8:])),
    ("if (i >= 8) tile[i - a[0] % 9] = a[i];", (128,), False, lambda i: (i[8:] - 1, i[8:])),
    ("tile[2 * i] = a[i];", (128,), False, lambda i: (2 * i, i)),
    ("tile[i ^ 1] = a[i];", (128,), False, lambda i: (i ^ 1, i)),
    ("tile[id.y * 17 + id.x] = a[i];", (16, 12), False, lambda i: (i // 16 * 17 + i % 16, i)),
    ("uint x = a[i]; tile[i] = x; b[i] = x;", (128,), False, lambda i: (i, i)),
    ("uint x = a[i]; a[i] = 0; tile[i] = x;", (128,), False, lambda i: (i, i)),
]


@pytest.mark.parametrize("options", ["gfx900", "gfx902:xnack+", "gfx1030 --lds-dma",
                                     "gfx1030 --lds-dma --wave 64"])
@pytest.mark.parametrize("fill, size, direct, places", CASES, ids=[case[0] for case in CASES])
def test_only_a_proven_mapping_becomes_a_transfer(fill, size, direct, places, options):
    code = Code(through_tile(fill, size), options)
    assert len(transfers(code)) == direct
    to, source = places(np.arange(np.prod(size)))
    expected = np.zeros(512, np.uint32)
    expected[to] = A[source]
    assert (code.run(A, np.zeros(512, np.uint32))[1] == expected).all()


@pytest.mark.parametrize("options", ["gfx900 --no-lds-dma", "gfx1030", "gfx1100 --lds-dma"])
def test_the_plain_pair_stays(options):
    assert not transfers(Code(through_tile("tile[i] = a[i];", (128,)), options))


def test_an_address_needs_the_option():
    module = compute("tile[i] = p.at[i]; barrier(); b[i] = tile[i ^ 64];",
                     TILES + "layout(buffer_reference) buffer P { uint at[]; };"
                     "layout(push_constant) uniform Push { P p; };", (128,))
    assert not transfers(Code(module, "gfx900"))
    code = Code(module, "gfx900 --lds-dma")
    device = code.device()
    address = device.buffer(A).address.to_bytes(8, "little")
    _, b = device.run(Shader(module), A, np.zeros(128, np.uint32), push_constants=address)
    assert len(transfers(code)) == 1 and (b == A[np.arange(128) ^ 64]).all()


def after_transfer(body, size):
    code = Code(compute(f"other[i] = i; barrier(); tile[i] = a[i]; {body}", TILES, (size,)),
                "gfx1030 --lds-dma --disable-pass schedule")
    lines = code.lines("buffer_load|ds_|s_barrier|s_waitcnt.*vmcnt")
    return ["wait" if "vmcnt" in line else line.split()[0]
            for line in lines[lines.index(transfers(code)[0]) + 1:]]


def test_only_an_access_that_may_alias_waits():
    assert after_transfer("b[i] = other[i ^ 1] + tile[i ^ 2];", 32) == \
        ["ds_read_b32", "wait", "ds_read_b32"]


def test_a_workgroup_release_waits():
    assert after_transfer("barrier(); b[i] = tile[i ^ 64];", 128)[:2] == ["wait", "s_barrier"]


def test_the_matrix_multiply_uses_it():
    module = compile_glsl((ROOT / "examples" / "matrix_multiply.comp").read_text())
    assert len(transfers(Code(module, "gfx900"))) == 2
