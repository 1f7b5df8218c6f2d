"""What the passes make of a callee's effects: each use of them where it must happen, and where it
must not."""

import re

import pytest

from passes import PIPELINE, operations, run_passes
from passes.cases import MODULE

OBJECTS = """object space=global
object space=global
object space=workgroup size=4 align=4
object space=private size=4 align=4
object space=private size=4 align=4 frame=1
object space=global may_alias
object space=global may_alias
"""
PLACES = {
    "table": "256:b64, _{} {{space=global object=1 align=4 dereferenceable",
    "other": "512:b64, _{} {{space=global object=2 align=4",
    "shared": "_, _{} {{space=workgroup object=3 align=4",
    "variable": "_, _{} {{space=private object=4 align=4",
    "own": "_, _{} {{space=private object=5 align=4 dereferenceable",
    "aliased": "768:b64, _{} {{space=global object=6 align=4",
    "its alias": "896:b64, _{} {{space=global object=7 align=4",
    "anywhere": "1024:b64, _{} {{space=global align=4",
}


def load(name, place, facts=""):
    return f"%{name}:b32 = load {PLACES[place].format('')} {facts}}}\n"


def store(place, value="9:b32"):
    return f"store {PLACES[place].format(', ' + value)}}}\n"


SQUARE = "%2:b32 = imul %1, %1\n"
FENCE = "fence {scope=device acquire orders_buffers}\n"
BODIES = {
    "const": SQUARE,
    "const with a variable": store("own", "%1") + load(2, "own"),
    "const that loops": "jump block2\nblock2: hint=dont_unroll\n%2:b32 = phi %1, %3\n"
                        "%4:bool = ult %2, 9:b32\nbranch %4, block4, block3\nblock3:\n"
                        "%3:b32 = imul %2, %2\njump block2\nblock4:\n",
    "convergent": "%2:b32 = reduce %1, iadd, 32\n",
    "pure": load(2, "table"),
    "pure and convergent": load(3, "table") + "%2:b32 = reduce %3, iadd, 32\n",
    "pure that may fault": load(2, "other"),
    "coherent": load(2, "table", "privacy=non_private scope=device"),
    "volatile": load(2, "table", "volatile"),
    "fence": FENCE + SQUARE,
    **{f"reads {place}": load(2, place) for place in PLACES},
    **{f"writes {place}": store(place, "%1") + SQUARE for place in PLACES},
}


def compiled(callee, entry, passes=PIPELINE):
    return run_passes(f"{MODULE}{OBJECTS}callee0 name=\"f\" frame=1 parameters=1 results=1\n"
                      f"block1:\n%1:b32 = parameter 0\n{BODIES[callee]}return %2\n"
                      f"entry\nblock1:\n%1:b32 = lane_id\n{entry}return\n", passes)


def call(name, argument="%1"):
    return f"%{name}0:b32 = call {argument}, callee0\n%{name}:b32 = extract %{name}0, 0\n"


def use(a, b):
    return f"%8:b32 = imul {a}, {b}\n" + store("other", "%8")


@pytest.mark.parametrize("callee, effects", [
    ("const", "Const"),
    ("const with a variable", "Const"),
    ("const that loops", "Const may_fault"),
    ("convergent", "Const convergent"),
    ("pure", "Pure reads=global"),
    ("coherent", "Pure reads=global sees_others"),
    ("volatile", "reads=global synchronizes"),
    ("fence", "synchronizes"),
    ("writes variable", "writes=private may_fault"),
])
def test_effects_are_derived_and_printed(callee, effects):
    assert re.search(r"^callee0 .* ; (.*)", compiled(callee, "", []), re.M)[1] == effects


@pytest.mark.parametrize("callee, between, calls", [
    ("const", store("anywhere") + FENCE, 1),
    ("const with a variable", "", 1),
    ("convergent", "", 1),
    ("pure", "", 1),
    ("pure", store("other") + store("shared") + load(9, "table"), 1),
    ("pure", store("table"), 2),
    ("pure", store("anywhere"), 2),
    ("pure", FENCE, 2),
    ("reads anywhere", store("table"), 2),
    ("reads anywhere", store("shared"), 1),
    ("reads aliased", store("its alias"), 2),
    ("reads variable", store("variable"), 2),
    ("reads variable", FENCE, 1),
    ("reads shared", "barrier {scope=workgroup}\n", 2),
    ("coherent", "", 2),
    ("volatile", "", 2),
    ("writes table", "", 2),
])
def test_repeated_call(callee, between, calls):
    printed = compiled(callee, call(2) + between + call(3) + use("%2", "%3"))
    assert operations(printed).count("call") == calls


@pytest.mark.parametrize("callee", ["const", "pure"])
def test_calls_with_other_arguments_stay_apart(callee):
    printed = compiled(callee, call(2) + call(3, "7:b32") + use("%2", "%3"))
    assert operations(printed).count("call") == 2


@pytest.mark.parametrize("callee, calls", [
    ("const", 1), ("pure", 1), ("convergent", 2), ("pure and convergent", 2),
])
def test_call_repeated_by_fewer_lanes(callee, calls):
    entry = (call(2) + "%4:bool = ult %1, 9:b32\nbranch %4, block2, block3\nblock2:\n"
             + call(3) + use("%2", "%3") + "jump block3\nblock3:\n")
    assert operations(compiled(callee, entry)).count("call") == calls


@pytest.mark.parametrize("callee, place, in_loop, hoisted", [
    ("const", "body", store("anywhere"), True),
    ("pure", "body", "", True),
    ("pure", "body", store("table"), False),
    ("pure", "header", FENCE, False),
    ("pure that may fault", "body", "", False),
    ("reads shared", "body", "", False),
    ("reads shared", "header", "", True),
    ("const that loops", "body", "", False),
    ("const that loops", "header", "", True),
    ("convergent", "header", "", False),
    ("coherent", "header", "", False),
    ("writes table", "header", "", False),
])
def test_call_in_a_loop(callee, place, in_loop, hoisted):
    entry = ("jump block2\nblock2:\n%3:b32 = phi 0:b32, %5\n" + call(2) * (place == "header")
             + "%4:bool = ult %3, %1\nbranch %4, block3, block4\nblock3:\n"
             + call(2) * (place == "body") + in_loop + use("%2", "%3")
             + "%5:b32 = iadd %3, 1:b32\njump block2\nblock4:\n")
    ops = operations(compiled(callee, entry))
    assert (ops.index("call") < ops.index("loop")) == hoisted


@pytest.mark.parametrize("callee, stays", [
    ("const", False), ("const with a variable", False), ("convergent", False), ("pure", False),
    ("volatile", True), ("fence", True), ("writes table", True), ("writes variable", True),
])
def test_unused_call(callee, stays):
    printed = compiled(callee, call(2))
    assert ("call" in operations(printed)) == stays == ("callee0 " in printed)


@pytest.mark.parametrize("place, callee, loads", [
    ("table", "const", 1),
    ("table", "reads table", 1),
    ("table", "writes other", 1),
    ("table", "writes shared", 1),
    ("shared", "writes anywhere", 1),
    ("variable", "writes anywhere", 0),
    ("table", "writes table", 2),
    ("table", "writes anywhere", 2),
    ("anywhere", "writes table", 2),
    ("aliased", "writes its alias", 2),
    ("variable", "writes variable", 2),
    ("table", "fence", 2),
])
def test_load_across_a_call(place, callee, loads):
    entry = load(2, place) + call(4) + load(3, place) + use("%2", "%3") + store("anywhere", "%4")
    assert operations(compiled(callee, entry)).count("load") == loads


@pytest.mark.parametrize("callee, size", [("const", 0), ("reads variable", 4)])
def test_variable_stays_in_memory_only_for_a_callee(callee, size):
    printed = compiled(callee, store("variable", "%1") + call(2) + use("%2", "%2"))
    assert operations(printed).count("store") == 1 + bool(size)
    assert ("object space=private size=4 align=4 ; 4" in printed) == bool(size)


@pytest.mark.parametrize("callee, stays", [
    ("const with a variable", False), ("writes variable", True), ("writes shared", True),
])
def test_callee_keeps_only_the_stores_that_outlive_it(callee, stays):
    printed = compiled(callee, call(2) + use("%2", "%2"))
    assert ("store" in printed.split("\nentry")[0]) == stays


def test_calls_follow_their_callee_when_others_go():
    def callee(index, body):
        return f'callee{index} name="f{index}" frame={index + 1}\nblock1:\n{body}return _\n'

    printed = run_passes(MODULE + OBJECTS + callee(0, store("own") + store("table"))
                         + callee(1, store("other")) + callee(2, "call _, callee0\n")
                         + callee(3, "call _, callee1\n") + "entry\n"
                         + "block1:\ncall _, callee3\nreturn\n", ["dead-code"])
    assert re.findall(r'^callee\d name="(\w+)"', printed, re.M) == ["f1", "f3"]
    assert re.findall(r"call _, (\w+)", printed) == ["callee0", "callee1"]
    assert "object space=private align=4 frame=1" in printed


def test_callee_keeps_in_memory_a_variable_that_it_lends():
    printed = run_passes(MODULE + OBJECTS + "callee0 frame=2 results=1\nblock1:\n" + load(1, "own")
                         + "return %1\ncallee1 frame=1\nblock1:\n" + store("own") + call(2, "_")
                         + use("%2", "%2") + "return _\nentry\nblock1:\ncall _, callee1\nreturn\n",
                         PIPELINE)
    assert "store _, _, 9:b32 {space=private" in printed
    assert "object space=private size=4 align=4 frame=1" in printed
