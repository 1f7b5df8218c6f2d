"""What the scheduler may move, within which budget, and the clauses and waits that result."""

import re

import numpy as np
import pytest

from backend import Code, compute
from devices import Shader

RESOURCES = """
layout(set = 1, binding = 0) uniform sampler2D texture0;
layout(set = 1, binding = 1, r32ui) uniform uimage2D image0;
layout(set = 1, binding = 2, r32ui) uniform uimage2D image1;
layout(set = 1, binding = 3) buffer C { uint c[]; };
layout(buffer_reference) buffer Pointer { uint at[]; };
layout(push_constant) uniform Push { Pointer p; };
shared uint s[64], t[64];
ivec2 xy = ivec2(gl_LocalInvocationIndex, 0);
"""
SAMPLE = "uint(textureLod(texture0, vec2(i), 0).x)"
ACCESSES = "buffer_(?:load|store)|global_|image_|ds_"


def order(body, *options):
    """The kinds of access in the code, in order."""
    module = compute(f"s[i] = i; t[i] = i; barrier(); {body}", RESOURCES, (128,))
    code = Code(module, " ".join(["gfx1030", *options]))
    accesses = code.opcodes(f"s_barrier|{ACCESSES}")
    after = accesses[accesses.index("s_barrier") + 1:]
    return ["_".join(opcode.split("_")[:2]) for opcode in after]


# Each has an access, then a load; the result goes to c[].
@pytest.mark.parametrize("earlier, load, kinds", [
    ("a[i] = i;", "b[i]", ("buffer_store", "buffer_load")),
    ("a[2 * i] = i;", "a[2 * i + 1]", ("buffer_store", "buffer_load")),
    ("a[i] = i;", SAMPLE, ("buffer_store", "image_sample")),
    ("a[i] = i;", "imageLoad(image0, xy).x", ("buffer_store", "image_load")),
    ("s[i ^ 1] = i;", SAMPLE, ("ds_write", "image_sample")),
    (f"x = {SAMPLE};", "s[i ^ 1]", ("image_sample", "ds_read")),
    ("x = imageLoad(image0, xy).x;", "s[i ^ 1]", ("image_load", "ds_read")),
    ("imageStore(image0, xy, uvec4(i));", "imageLoad(image1, xy).x", ("image_store", "image_load")),
    ("imageStore(image0, xy, uvec4(i));", "b[i]", ("image_store", "buffer_load")),
    ("s[i ^ 1] = i;", "t[i ^ 2]", ("ds_write", "ds_read")),
])
def test_a_load_passes_what_it_cannot_alias(earlier, load, kinds):
    body = f"uint x = 0; {earlier} c[i] = x + {load}; barrier(); b[i] = s[i ^ 5];"
    assert order(body, "--disable-pass schedule")[:2] == list(kinds)
    assert order(body)[:2] == list(reversed(kinds))


@pytest.mark.parametrize("earlier, load, kinds", [
    ("a[i] = i;", "a[i ^ 1]", ("buffer_store", "buffer_load")),
    ("p.at[i] = i;", "a[i]", ("global_store", "buffer_load")),
    ("imageStore(image0, xy, uvec4(i));", "imageLoad(image0, xy.yx).x",
     ("image_store", "image_load")),
    ("s[i ^ 1] = i;", "s[i ^ 2]", ("ds_write", "ds_read")),
    ("a[i] = i; memoryBarrierBuffer();", "b[i]", ("buffer_store", "buffer_load")),
    ("imageStore(image0, xy, uvec4(i)); memoryBarrierImage();", "imageLoad(image1, xy).x",
     ("image_store", "image_load")),
])
def test_a_load_stays_behind_what_it_may_alias_or_is_ordered_by(earlier, load, kinds):
    assert order(f"{earlier} c[i] = {load};")[:2] == list(kinds)


def gather(count):
    """Independent loads, each with an address of its own and used as soon as it is read."""
    return compute("uint sum = 0;" + "".join(f"sum = sum * 3 + a[(i * {2 * n + 3}) ^ {n}];"
                                             for n in range(count)) + "b[i] = sum;")


def gathered(count, a):
    i, total = np.arange(64, dtype=np.uint32), np.zeros(64, np.uint32)
    for n in range(count):
        total = total * 3 + a[(i * (2 * n + 3)) ^ n]
    return total


A = np.random.default_rng(1).integers(0, 1 << 32, 1 << 14, dtype=np.uint32)


def test_loads_go_first_and_waits_are_counted():
    code = Code(gather(6), "gfx1030")
    assert code.lines("s_clause 5|buffer_load|s_waitcnt vm")[0] == "s_clause 5"
    assert code.lines("s_waitcnt vm") == [f"s_waitcnt vmcnt({n})" for n in range(5, -1, -1)]


@pytest.mark.parametrize("options", ["gfx900", "gfx1030 --wave 64", "gfx1030 --max-vgprs 8",
                                     "gfx902:xnack+ --max-vgprs 12", "gfx1100"])
def test_scheduling_saves_cycles_but_costs_no_occupancy_and_no_spill(options):
    plain = Code(gather(100), f"{options} --disable-pass schedule")
    scheduled = Code(gather(100), options)
    assert scheduled.info["waves_per_simd"] == plain.info["waves_per_simd"]
    assert scheduled.info["spilled_vgprs"] == 0
    assert cycles(scheduled) < cycles(plain) / 2


def cycles(code):
    device = code.device()
    _, b = device.run(Shader(code.spirv), A, np.zeros(64, np.uint32))
    assert (b == gathered(100, A)).all()
    return device.cycles


@pytest.mark.parametrize("limit, longest", [("", 15), ("4", 4), ("main=3", 3), ("1", 0)])
def test_clause_length(limit, longest):
    code = Code(gather(20), "gfx1030" + (f" --max-memory-clause {limit}" if limit else ""))
    lengths = [int(line.split()[1], 0) + 1 for line in code.lines("s_clause")]
    assert max(lengths, default=0) == longest


def test_a_load_that_needs_a_result_ends_the_clause():
    code = Code(compute("b[i] = a[a[i] + a[i * 3]];"), "gfx1030")
    assert code.opcodes("buffer_load|s_waitcnt vmcnt\\(0")[:4] == \
        ["buffer_load_dword"] * 2 + ["s_waitcnt", "buffer_load_dword"]


def test_under_xnack_a_clause_keeps_its_addresses_or_is_split():
    roomy, off = Code(gather(8), "gfx902:xnack+"), Code(gather(8), "gfx902:xnack-")
    unprotected = Code(gather(8), "gfx902:xnack+ --max-memory-clause 1")
    assert not roomy.lines("s_nop") and not off.lines("s_nop")
    assert roomy.info["vgprs"] > off.info["vgprs"]
    assert unprotected.info["vgprs"] < roomy.info["vgprs"]
    for code in (roomy, unprotected):
        for seed in range(20):
            assert (code.run(A, np.zeros(64, np.uint32), seed=seed)[1] == gathered(8, A)).all()


def test_mir_shows_bundles_flags_and_memory_operands():
    mir = Code(gather(2), "gfx1030").emit("--emit", "mir", "-o", "-")
    member = r"^  \| buffer_load.* ; vmem may-load \(load 4 bytes space=buffer"
    assert len(re.findall(member, mir, re.M)) == 2
