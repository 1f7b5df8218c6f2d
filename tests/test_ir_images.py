"""Where image instructions let other accesses pass, and where they move themselves."""

import pytest

from passes import PIPELINE, operations, run_passes
from passes.cases import MODULE

START = MODULE + """object space=buffer
object space=buffer may_alias
object space=image
object space=image may_alias
object space=workgroup size=4 align=4
block1:
%1:b32 = lane_id
%2:b32x4 = load 0:b64, _ {space=constant invariant dereferenceable align=16}
%3:b32x8 = load 0:b64, _ {space=constant invariant dereferenceable offset=32 align=16}
"""
TEXEL = "space=image action=fetch operands=coordinates channels=x"
SAMPLE = "space=image action=sample channels=x invariant dereferenceable"
USE = "%8:b32 = imul %4, %5\nstore 256:b64, _, %8 {space=global align=4}\n"


def operations_after_passes(text):
    return operations(run_passes(START + text + "return\n", PIPELINE))


@pytest.mark.parametrize("load, image, passes", [
    ("%2, _ {space=buffer object=1", "object=3", True),
    ("%2, _ {space=buffer object=1", "object=4", True),
    ("%2, _ {space=buffer object=2", "object=3", True),
    ("%2, _ {space=buffer object=2", "object=4", False),
    ("%2, _ {space=buffer object=1", "", False),
    ("512:b64, _ {space=global", "object=3", False),
    ("_, _ {space=workgroup object=5", "", True),
])
def test_load_passes_a_texel_store_that_cannot_alias(load, image, passes):
    ops = operations_after_passes(f"%4:b32 = load {load} align=4}}\n"
                                  f"image_store %3, _, %1, %1 {{{TEXEL} {image}}}\n"
                                  f"%5:b32 = load {load} align=4}}\n" + USE)
    assert ("load" not in ops[ops.index("image_store"):]) == passes


@pytest.mark.parametrize("facts, address, loads", [
    ("invariant", "%1", 1), ("invariant", "7:b32", 2), ("", "%1", 2),
])
def test_repeated_image_load(facts, address, loads):
    ops = operations_after_passes(f"%4:b32 = image_load %3, _, %1 {{{TEXEL} {facts}}}\n"
                                  f"image_store %3, _, %1, %1 {{{TEXEL}}}\n"
                                  f"%5:b32 = image_load %3, _, {address} {{{TEXEL} {facts}}}\n"
                                  + USE)
    assert ops.count("image_load") == loads


@pytest.mark.parametrize("facts, stays", [("", False), ("volatile", True), ("atomic", True)])
def test_unused_image_load(facts, stays):
    ops = operations_after_passes(f"%4:b32 = image_load %3, _, %1 {{{TEXEL} {facts}}}\n")
    assert ("image_load" in ops) == stays


@pytest.mark.parametrize("load, in_header, hoisted", [
    (f"_, %1 {{{TEXEL} invariant dereferenceable}}", False, True),
    (f"_, %1 {{{TEXEL} invariant}}", True, True),
    (f"_, %1 {{{TEXEL} invariant}}", False, False),
    (f"_, %1 {{{TEXEL} dereferenceable}}", True, False),
    (f"_, %5 {{{TEXEL} invariant dereferenceable}}", True, False),
    (f"%2, %9 {{{SAMPLE} operands=coordinates+lod}}", False, True),
    (f"%2, %1 {{{SAMPLE} operands=coordinates}}", True, False),
])
def test_image_load_in_a_loop(load, in_header, hoisted):
    load = f"%9:b32x2 = vector %1, 0:b32\n%4:b32 = image_load %3, {load}\n"
    ops = operations_after_passes(
        "jump block2\nblock2:\n%5:b32 = phi 0:b32, %7\n" + load * in_header
        + "%6:bool = ult %5, %1\nbranch %6, block3, block4\nblock3:\n" + load * (not in_header)
        + USE + "%7:b32 = iadd %5, 1:b32\njump block2\nblock4:\n")
    assert (ops.index("image_load") < ops.index("loop")) == hoisted


def test_five_components_leave_an_unrolled_loop():
    ops = operations_after_passes(
        "jump block2\nblock2:\n%5:b32 = phi 0:b32, %7\n"
        f"%9:b32x5 = image_load %3, _, %5 {{{TEXEL} channels=x+y+z+w sparse}}\n"
        "%6:bool = ult %5, 2:b32\nbranch %6, block3, block4\nblock3:\n"
        "%7:b32 = iadd %5, 1:b32\njump block2\nblock4:\n%4:b32 = extract %9, 4\n" + USE)
    assert "loop" not in ops
    assert ops.count("image_load") == 1
