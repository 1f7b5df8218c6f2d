"""The IR's text form and its verifier. Each refusal is one change to a valid function."""

import re
from pathlib import Path

import pytest

from ir import Refusal, ir_tool

VALID = (Path(__file__).parent / "ir" / "everything.ir").read_text(encoding="ascii")
FRAGMENT = (Path(__file__).parent / "ir" / "fragment.ir").read_text(encoding="ascii")


def changed(old, new, text=VALID):
    assert text.count(old) == 1
    return text.replace(old, new)


@pytest.mark.parametrize("text", [VALID, FRAGMENT], ids=["compute", "fragment"])
def test_valid_text_verifies_and_prints_unchanged(text):
    assert ir_tool("verify", text=text) == text


def test_names_and_comments_do_not_matter():
    text = re.sub(r"%(\d+)", lambda name: f"%{100 - int(name[1])}", VALID)
    assert ir_tool("print", text=re.sub(r" ; .*", "", text)) == VALID


def test_text_cut_short_is_refused():
    for length in range(0, VALID.rindex("return"), 23):
        with pytest.raises(Refusal):
            ir_tool("verify", text=VALID[:length])


@pytest.mark.parametrize("old, new, message", [
    ("= pack64", "= pack65", "line 13: expected an operation"),
    ("%4:b64", "%4:b65", "expected a type"),
    ("%4:b64", "%3:b64", "not yet defined"),
    ("pack64 %2, %3", "pack64 %2", "expected ,"),
    ("pack64 %2, %3", "pack64 %2, %3, %3", "expected the end of the line"),
    ("pack64 %2, %3", "pack64 %2, %99", "%99 is not defined"),
    ("pack64 %2, %3", "pack64 %2, %99999999", "a smaller number"),
    ("space=global", "space=far", "a known word"),
    ("offset=-8 align=8", "align=256", "a smaller number"),
    ("phi undef:b32, %11", "phi %11", "an argument for each predecessor"),
    ("jump block5", "jump block9", "block9 is not defined"),
    ("block4: ", "block7: ", "numbered in order"),
    ("%13:b32x2", "%13:b32x5", "at most four"),
    ('"fetch"', '"fetch', "a closing quote"),
    ("\\c3", "\\z", "two hexadecimal digits"),
])
def test_parser_refuses(old, new, message):
    with pytest.raises(Refusal, match=message):
        ir_tool("print", text=changed(old, new))


@pytest.mark.parametrize("old, new, rule", [
    ("pack64 %2, %3", "pack64 %2, _", "number of arguments"),
    ("ieq %2, 7:b32", "ieq %2, 7:b64", r"instruction 2 of block3 \(ieq\).*the operation's types"),
    ("ieq %2, 7:b32", "ieq 1:b16, 7:b16", "arguments have the operation's types"),
    ("%4:b64", "%4:b32", "the result has the operation's type"),
    ("ieq %2, 7:b32", "ieq %2, 0x100000000:b32", "a constant fits"),
    ("ieq %2, 7:b32", "ieq %1, 7:b32", "only extracts and accesses"),
    ("%2:b32 ", "%2:b32x2 ", "only loads, calls and lists"),
    ("vector %12, %6", "vector %12, _", "number of arguments"),
    ("extract %1, 1", "extract %1, 2", "a component of a wide load"),
    ("extract %1, 1", "trunc %2", "trunc narrows"),
    ("extract %1, 1", "fconvert %2", "to or from b32"),
    ("%3:b32 = extract %1, 1", "%3:b64 = ballot 1:bool", "the result has"),
    ("local_id 0", "local_id 3", "an axis"),
    ("umax, 4", "umax, 3", "a cluster"),
    ("umax, 4", "isub, 4", "commutes"),
    ("extract %1, 0", "not %3", "dominates its uses"),
    ("extract %1, 0", "not %2", "dominates its uses"),
    ("vector %12, %6", "vector %12, %9", "dominates its uses"),
    ("phi undef:b32, %11", "phi %11, %11", "dominates its uses"),
    ("branch %8", "branch %10", "dominates its uses"),
    ("phi undef:b32", "phi undef:b64", "a phi's arguments have its type"),
    ("    %7:b32", "    %20:b32 = lane_id\n    %7:b32", "phis come first"),
    ("branch %10", "branch %2", "a condition is a bool"),
    ("block4, block5", "block4, block4", "two different successors"),
    ("jump block5", "return", "the only one without a successor"),
    ("branch %10, block4, block5", "jump block5", "one reaches every other block"),
    ("jump block2\n\nblock2", "branch 1:bool, block2, block6\nblock2", "only plain jumps"),
    ("jump block2\n\nblock6", "branch %8, block2, block6\nblock6", "only plain jumps"),
    ("load %4, _", "load _, _", "the base fits the space"),
    ("atomic %5", "atomic %1", "the base fits the space"),
    ("store %4, _", "store %4, %6", "a global access has none"),
    ("offset=-8 align=8", "align=3", "an alignment"),
    ("object=1", "object=3", "object exists"),
    ("object=1", "object=2", "an object of its space"),
    ("nontemporal", "invariant", "nothing writes"),
    ("space=global", "space=constant", "nothing writes"),
    ("%1:b32x2", "%1:b32x17", "a size that the hardware has"),
    ("%1:b32x2", "%1:b16x2", "a size that the hardware has"),
    ("op=compare_exchange", "op=add", "only a compare-exchange"),
    ("op=compare_exchange", "", "only atomics have"),
    ("op=compare_exchange", "op=fadd", "the target has the float atomic"),
    ("= fadd", "= pk_fadd", "the target has packed math"),
    ("pack64 %2, %3", "clock 3", "the target has the clock"),
    ("release atomic", "release", "marked atomic"),
    ("barrier {", "barrier {space=buffer ", "have no space"),
])
def test_verifier_refuses(old, new, rule):
    with pytest.raises(Refusal, match=f"after parsing, .*{rule}"):
        ir_tool("verify", text=changed(old, new))


@pytest.mark.parametrize("old, new, complaint", [
    ("%5, callee0", "%5, callee1", "an earlier callee"),
    ("callee0 name", "callee1 name", "numbered in order"),
    ("%12, 1.x", "%12, 46.x", "a smaller number"),
    ("x+y integer", "x+q", "a known word"),
    ("stage=fragment", "stage=compute", "entry point of its stage"),
    ("parameter 1", "draw_value view_index", "in f breaks .* entry point of its stage"),
    ("draw_value view_index", "attribute 0", "entry point of its stage"),
    ("linear_centroid_i", "vertex_index", "entry point of its stage"),
    ("linear_centroid_i", "front_facing", "has its type"),
    ("1.y, 2", "1.y, 3", "slot and vertex exist"),
    ("%12, 1.x", "%12, 45.y", "has its type"),
    ("%13, 45.x", "%12, 1.x", "written once"),
    ("45.x\n", "45.x\njump block2\nblock2:\n", "in the exit block"),
    ("parameter 1", "parameter 2", "a parameter exists"),
    ("call %5", "call %3", "its callee's parameters"),
    ("%6:b32 ", "%6:b32x2 ", "its callee's parameters and results"),
    ("extract %6, 0", "not %6", "only extracts and accesses"),
    ("return %1", "return _", "its function's results"),
    ("return %1", "return", "a callee returns"),
    ("45.x\n    return", "45.x\n    return _", "a return ends a callee"),
    ("%10:b32x3", "%10:b32x4", "a concat has the components"),
    ("concat %5, %7", "concat %9, %7", "a concat has the components"),
    ("%9, _, %7, %5", "%9, _, %7, %9", "a list is"),
    ("image_load %8, %9", "image_load %9, %9", "a descriptor is"),
    ("image_load %8, %9", "image_load %8, _", "has a sampler"),
    ("bias+coordinates", "coordinates", "the address has"),
    ("bias+coordinates", "sample_index+coordinates", "the operands fit"),
    ("bias+coordinates", "bias+lod+coordinates", "one operand gives"),
    ("x+w sparse", "x+w", "the result has the components"),
    ("action=sample", "action=gather", "a gather one"),
    ("action=sample", "", "facts are in range"),
    ("space=image action=sample", "space=buffer action=sample", "and no others"),
    ("x+y integer", "x", "the data has"),
    ("x+y integer", "x+y invariant", "not invariant"),
    ("op=compare_exchange", "op=add", "the data has"),
])
def test_images_stages_and_calls_are_checked(old, new, complaint):
    with pytest.raises(Refusal, match=complaint):
        ir_tool("verify", text=changed(old, new, FRAGMENT))


@pytest.mark.parametrize("ends, rule", [
    ("2 4, 3, 4, 5, 3,", "entered only at its header"),
    ("2, 3, 4 5, 2, 6 7, 3,", "loops nest"),
    ("2, 3 4, 2, 2,", "only a latch goes back"),
    ("2 3, 3, 4 5, 3,", "the block before it and its latch"),
])
def test_verifier_refuses_loop(ends, rule):
    """`ends` lists each block's successors."""
    forms = ["return", "jump block{}", "branch undef:bool, block{}, block{}"]
    blocks = [f"block{index}:\n" + forms[len(end.split())].format(*end.split())
              for index, end in enumerate(ends.split(","), 1)]
    with pytest.raises(Refusal, match=rule):
        ir_tool("verify", text="\n".join(["module", *blocks]))


TABLE = """module size_x=1 size_y=1 size_z=1 wave=32
object space=constant size=8 align=16
    0x00000001 0x00000002
object space=constant size=4 align=16
    0x00000003
block1:
    %1:b64 = table_address 1
    %2:b32 = load %1, _ {space=constant invariant object=1 align=4}
    return
"""


@pytest.mark.parametrize("old, new, message", [
    ("table_address 1", "table_address 0", "names a table"),
    ("table_address 1", "table_address 2", "has that table's address"),
    ("size=8", "size=6", "a table of whole dwords"),
    (" 0x00000002", "", "a number")])
def test_a_faulty_table_is_refused(old, new, message):
    ir_tool("verify", text=TABLE)
    with pytest.raises(Refusal, match=message):
        ir_tool("verify", text=changed(old, new, TABLE))
