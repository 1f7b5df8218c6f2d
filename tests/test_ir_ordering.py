"""The passes keep the memory model: nothing crosses an acquire or a release, and a merged access
has the stricter facts of its parts."""

import itertools

import pytest

from passes import PIPELINE, operations, run_passes
from passes.cases import MODULE

START = MODULE + """object space=workgroup size=64 align=16
object space=buffer
object space=image
object space=global
callee0 frame=1
block1:
fence {scope=device acquire release orders_buffers orders_workgroup}
return _
entry
block1:
%1:b32 = lane_id
%2:b32x4 = load 0:b64, _ {space=constant invariant align=16}
%3:b32x8 = load 0:b64, _ {space=constant invariant offset=32 align=16}
"""
PLACES = {
    "global": ("256:b64, _", "space=global align=4"),
    "buffer": ("%2, _", "space=buffer object=2 align=4"),
    "workgroup": ("_, _", "space=workgroup object=1 align=4"),
}
ORDERS = "scope=device orders_buffers orders_workgroup"
FLAG = f"space=global object=4 align=4 atomic {ORDERS}"
TEXEL = "space=image action=fetch operands=coordinates channels=x object=3"
# Each is paired with the operation that it shows as.
ORDERINGS = {
    "acquire fence": ("fence", f"fence {{acquire {ORDERS}}}"),
    "release fence": ("fence", f"fence {{release {ORDERS}}}"),
    "barrier": ("barrier", f"barrier {{acquire release {ORDERS}}}"),
    "acquire load": ("load", f"%9:b32 = load 512:b64, _ {{acquire {FLAG}}}"),
    "release store": ("store", f"store 512:b64, _, 1:b32 {{release {FLAG}}}"),
    "atomic": ("atomic", f"%9:b32 = atomic 512:b64, _, 1:b32, _ {{op=add acquire release {FLAG}}}"),
    "image atomic": ("image_atomic", f"%9:b32 = image_atomic %3, _, %1, 1:b32 "
                                     f"{{op=add atomic acquire release {TEXEL} {ORDERS}}}"),
    "call": ("call", "call _, callee0"),
}
RESULT = "store 1024:b64, _, %8 {space=global align=4 volatile}"
KEEP_SHARED = "%7:b32 = load _, _ {space=workgroup object=1 align=4 volatile}"


def load(name, place, offset, facts=""):
    address, known = PLACES[place]
    return f"%{name}:b32 = load {address} {{{known} offset={offset} {facts}}}"


def store(place, offset, value, facts=""):
    address, known = PLACES[place]
    return f"store {address}, {value} {{{known} offset={offset} {facts}}}"


def compiled(*lines):
    """The lines of the entry point that touch memory other than descriptors."""
    printed = run_passes("\n".join([START, *lines, "return\n"]), PIPELINE).split("\nentry")[-1]
    return [line for line in printed.splitlines()
            if ("{" in line or "call" in line) and "space=constant" not in line]


def pairs(place, facts=("privacy=non_private",) * 2):
    """Two accesses that become one if nothing stands between, and what follows them."""
    product = ["%8:b32 = imul %4, %5", RESULT]
    return {
        "repeated load": (load(4, place, 0, facts[0]), load(5, place, 0, facts[1]), product),
        "neighbouring loads": (load(4, place, 0, facts[0]), load(5, place, 4, facts[1]), product),
        "load of a store": (store(place, 0, "%1", facts[0]), load(5, place, 0, facts[1]),
                            ["%8:b32 = imul %5, %5", RESULT, KEEP_SHARED]),
        "neighbouring stores": (store(place, 0, "%1", facts[0]), store(place, 4, "%1", facts[1]),
                                [KEEP_SHARED]),
        "overwritten store": (store(place, 0, "%1", facts[0]), store(place, 0, "7:b32", facts[1]),
                              [KEEP_SHARED]),
    }


def without_volatile(lines):
    return operations("\n".join(line for line in lines if "volatile" not in line))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("pair", pairs("global"))
def test_accesses_meet_only_if_nothing_orders_them(place, pair):
    first, second, rest = pairs(place)[pair]
    assert len(without_volatile(compiled(first, second, *rest))) == 1
    kinds = ["load" if " = " in access else "store" for access in (first, second)]
    for name, (op, ordering) in ORDERINGS.items():
        found = without_volatile(compiled(first, ordering, second, *rest))
        assert found == [kinds[0], op, kinds[1]], name


@pytest.mark.parametrize("pair", ["neighbouring loads", "neighbouring stores", "overwritten store"])
@pytest.mark.parametrize("lax, strict", [
    ("privacy=private", "privacy=non_private"),
    ("privacy=private", "privacy=untagged"),
    ("privacy=non_private", "privacy=non_private scope=workgroup"),
    ("privacy=non_private scope=workgroup", "privacy=non_private scope=device"),
    ("privacy=private nontemporal", "privacy=private"),
    ("privacy=private dereferenceable", "privacy=private"),
])
def test_merged_access_has_the_stricter_facts(pair, lax, strict):
    for facts in itertools.permutations([lax, strict]):
        first, second, rest = pairs("global", facts)[pair]
        [merged] = [line for line in compiled(first, second, *rest) if "volatile" not in line]
        assert merged.endswith(f"{{space=global {strict} align=4}}")


@pytest.mark.parametrize("pair", pairs("global"))
@pytest.mark.parametrize("fact", ["volatile", "atomic"])
def test_volatile_and_atomic_accesses_stay_whole(pair, fact):
    for facts in itertools.permutations(["", fact]):
        first, second, rest = pairs("buffer", facts)[pair]
        assert sum("space=buffer" in line for line in compiled(first, second, *rest)) == 2


@pytest.mark.parametrize("facts, moved", [
    ("privacy=non_private scope=device", "b32 = load 256:b64, _ {{space=global {} offset=8 "),
    ("privacy=private volatile", "b32x4 = load 256:b64, _ {{space=global {} align=4"),
])
def test_trimmed_load_keeps_its_facts(facts, moved):
    lines = compiled(f"%4:b32x4 = load 256:b64, _ {{space=global align=4 {facts}}}",
                     "%8:b32 = extract %4, 2", RESULT)
    assert moved.format(facts) in lines[0]
