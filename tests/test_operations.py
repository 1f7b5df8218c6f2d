"""Each integer, conversion, atomic and subgroup operation, at each width, on edge values.

Whether an operand is constant, uniform or divergent decides which unit computes the result and
which rewrites apply, so every operation is tried in each form.
"""

import functools
import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from amber.shaders import compile_glsl
from devices import GENERATIONS, LAVAPIPE, Binding, Shader
from programs.arithmetic import ARITHMETIC
from programs.build import apply, below, constant, convert, edge_values, family, guarded, word
from programs.check import Trial
from programs.evaluate import ATOMIC_OPERANDS, COMMUTING_ATOMICS
from programs.listing import text
from programs.subgroups import COLLECTIVES
from programs.tree import (BOOL, FLOATS, INTEGERS, U32, U64, Apply, Atomic, Builtin, Declare,
                           Exchange, Function, If, Load, Memory, Program, Space, Store, Variable)

TARGETS = (*GENERATIONS, *(replace(GENERATIONS[i], optimize=False) for i in (0, 1, 4)))
KINDS = (BOOL, *INTEGERS)
LANE = Builtin("LocalInvocationIndex")
GROUP = Builtin("WorkgroupId.x")
GLOBAL = Builtin("GlobalInvocationId.x")
EDGES = 21
# Where the two indices of the edge values come from, then the workgroups' size and count.
# None stands for each constant in turn.
FORMS = {
    "divergent": (apply("UDiv", GLOBAL, EDGES), below(GLOBAL, EDGES), 63, 7),
    "uniform": (apply("UDiv", GROUP, EDGES), below(GROUP, EDGES), 2, EDGES**2),
    "uniform-divergent": (GROUP, LANE, EDGES, EDGES),
    "divergent-uniform": (LANE, GROUP, EDGES, EDGES),
    "divergent-constant": (LANE, None, EDGES, 1),
    "constant-divergent": (None, LANE, EDGES, 1),
    "uniform-constant": (GROUP, None, 2, EDGES),
    "constant": (None, None, 1, 1)}
# The active lanes of each workgroup. Hardware scans work in rows of 16 and halves of 32.
MASKS = (2**64 - 1, 2**64 - 2, 1, 1 << 63, 0xffff_ffff_0000_0000, 0xaaaa_aaaa_aaaa_aaaa,
         0x0001_0000_0000_8000, 0x7b3c_0000_91e6_04d8)
LANE_CONSTANTS = (0, 1, 2, 3, 5, 7, 8, 15, 16, 17, 31, 32, 33, 63)


def name_of(value):
    return getattr(value, "name", None) or str(value)


def on_targets(cases, lavapipe_cases):
    """Lavapipe checks the host's evaluation. It compiles slowly, so it takes only some cases."""
    return [pytest.param(*case, target, id="-".join([*map(name_of, case), str(target)]))
            for case in cases
            for target in (LAVAPIPE,) * bool(lavapipe_cases(*case)) + TARGETS]


def table(name, kind, values):
    return Memory(name, kind, Space.STORAGE, len(values), "dispatch", tuple(values), False)


def wide(kind):
    return U64 if kind is U64 else U32


def narrowed(value, kind):
    return apply("INotEqual", below(value, 2), 0) if kind is BOOL else convert(value, kind)


@functools.cache
def edges(kind):
    """Above a narrow value lies junk, which a conversion need not clear."""
    values = itertools.cycle((0, 1, 1) if kind is BOOL else edge_values(kind))
    junk = 0xa5c3_96e7 << kind.bits & 0xffff_ffff
    return table(f"edges_{kind.name}", wide(kind),
                 [value | junk for value in itertools.islice(values, EDGES)])


class Results:
    """Builds a program that stores each of many values in a slot of its own."""

    def __init__(self, values):
        self.labels = {}
        self.stores = []
        for kind in U32, U64:
            chosen = [value for value in values if wide(value.type) is kind]
            memory = Memory(f"out_{kind.name}", kind, Space.STORAGE, len(chosen),
                            contents=(0x5a5a5a5a,) * len(chosen))
            self.labels[memory] = chosen
            self.stores += [Store(memory, word(slot), convert(value, kind))
                            for slot, value in enumerate(chosen)]

    def trial(self, statements, size, groups):
        return Trial(Program((Function("main", tuple(statements)),), (size, 1, 1), groups)), self


def check(target, trial, results=None):
    device = target.open()
    expected, actual = trial.expected(device.subgroup_size), trial.run(device)
    assert expected
    faults = []
    for memory, cells in expected.items():
        wrong = actual[memory] != cells
        for slot in np.flatnonzero(wrong.any(axis=0)):
            owner = wrong[:, slot].argmax()
            labels = results and results.labels.get(memory)
            faults.append(f"{text(labels[slot]) if labels else f'{memory.name}[{slot}]'} in "
                          f"{memory.owner} {owner} is {actual[memory][owner, slot]:#x}, "
                          f"expected {cells[owner, slot]:#x}")
    assert not faults, f"{len(faults)} wrong:\n" + "\n".join(faults[:12])


def width_of(operation):
    return next((kind for kind in operation.operands if kind is not BOOL),
                BOOL if operation.operands else operation.result)


class Operands:
    """Loads each operand once. The first has one index, and the others follow from the second."""

    def __init__(self):
        self.declarations = {}

    def get(self, kind, index, position):
        if isinstance(index, int):
            return constant(kind, edges(kind).contents[index * (1, 1, 5, 8)[position] % EDGES])
        key = kind, position
        if key not in self.declarations:
            slot = below(apply("IMul", index, (1, 1, 5, 8)[position]), EDGES)
            self.declarations[key] = Declare(Variable(f"{'abcd'[position]}_{kind.name}", kind),
                                             narrowed(Load(edges(kind), slot), kind))
        return self.declarations[key].variable


def index_pairs(first, second, arity):
    if first is None and second is None:
        return [(i, (i * step + 3) % EDGES) for i in range(EDGES) for step in (2, 10)]
    if first is None or second is None:
        return [(first or i, second or i) for i in range(EDGES if arity > 1 else 0)]
    return [(first, second)]


@functools.cache
def arithmetic_trial(kind, form, left_out):
    first, second, size, groups = FORMS[form]
    operands = Operands()
    results = Results([
        guarded(operation, [operands.get(operand, indices[position > 0], position)
                            for position, operand in enumerate(operation.operands)])
        for operation in ARITHMETIC
        if width_of(operation) is kind and operation.result not in FLOATS
        and operation.name != left_out
        for indices in index_pairs(first, second, len(operation.operands))])
    return results.trial([*operands.declarations.values(), *results.stores], size, groups)


@pytest.mark.parametrize("kind, form, target", on_targets(
    itertools.product(KINDS, FORMS), lambda kind, form: form == "divergent"))
def test_arithmetic(kind, form, target):
    # Lavapipe takes OpSMod for OpSRem, as Vulkan allows without VK_KHR_maintenance8.
    check(target, *arithmetic_trial(kind, form, "SMod" if target.is_lavapipe else None))


def test_host_modulus_has_the_sign_of_the_divisor():
    a, b = np.array([[7, -7, 7, -7, -6], [3, 3, -3, -3, 3]], np.int32).view(np.uint32)
    modulus = apply("SMod", word(0), 1).operation.evaluate(a, b)
    assert modulus.view(np.int32).tolist() == [1, 2, -2, -1, 0]


def lane_values(kind, size):
    """Workgroups take turns at odd values, whose products last, and at edge values."""
    rng = random.Random(kind.bits)
    values = [rng.getrandbits(wide(kind).bits) | (kind is not BOOL) if group % 2 == 0
              else rng.choice(edges(kind).contents)
              for group in range(len(MASKS)) for _ in range(size)]
    return table(f"values_{kind.name}", wide(kind), values)


def collective_values(operation, varying, uniform, wave):
    """`varying` and `uniform` give an operand of each type."""
    if int(operation.name.partition("Cluster")[2] or 0) > wave:
        return
    operands = [(uniform if i == operation.uniform_operand else varying)[kind, i]
                for i, kind in enumerate(operation.operands)]
    yield guarded(operation, operands)
    if len(operands) == 2:
        yield guarded(operation, [operands[0], uniform[U32, 1]])
        limit = 4 if family(operation) == "QuadBroadcast" else wave
        yield from (Apply(operation, (operands[0], word(lane)))
                    for lane in LANE_CONSTANTS if lane < limit and wave > 8)


@functools.cache
def subgroup_trial(kind, form, flow, wave):
    size = 64 if flow == "all-active" else 70
    tables = {(kind, 0): lane_values(kind, size),
              (U32, 1): replace(lane_values(U32, size + 1), name="lanes")}
    declarations, sources = [], {}
    for source, index in ("divergent", GLOBAL), ("uniform", GROUP):
        sources[source] = {key: Variable(f"{source}{key[1]}", key[0]) for key in tables}
        declarations += [Declare(variable, narrowed(Load(tables[key], index), key[0]))
                         for key, variable in sources[source].items()]
    sources["constant"] = {(kind, 0): constant(kind, -3), (U32, 1): sources["divergent"][U32, 1]}
    results = Results([
        value for operation in COLLECTIVES
        if (operation.operands or (operation.result,))[0] is kind
        for value in collective_values(operation, sources[form], sources["uniform"], wave)])
    body = results.stores
    if flow == "masked":
        mask = apply("ShiftRightLogical", Load(table("masks", U64, MASKS), GROUP), below(LANE, 64))
        body = [If(narrowed(mask, BOOL), tuple(body))]
    return results.trial([*declarations, *body], size, len(MASKS))


SUBGROUP_FORMS = (("divergent", "all-active"), ("divergent", "masked"), ("uniform", "all-active"),
                  ("uniform", "masked"), ("constant", "masked"))


@pytest.mark.parametrize("kind, form, flow, target", on_targets(
    [(kind, *forms) for kind in KINDS for forms in SUBGROUP_FORMS],
    lambda kind, form, flow: (kind, form, flow) == (U32, "divergent", "masked")))
def test_subgroup(kind, form, flow, target):
    check(target, *subgroup_trial(kind, form, flow, target.open().subgroup_size))


ATOMIC_CASES = list(itertools.product((U32, U64), (Space.STORAGE, Space.ADDRESS, Space.SHARED),
                                      ("divergent", "uniform")))


@functools.cache
def atomic_trial(kind, space, form):
    """Each invocation has its own cells, so the old values are known too."""
    operands = Operands()
    start = operands.get(kind, LANE if form == "uniform" else GROUP, 0)
    change = operands.get(kind, GROUP if form == "uniform" else LANE, 1)
    # The comparison holds in every other lane.
    rival = apply("IAdd", start, convert(below(apply("IAdd", LANE, GROUP), 2), kind))
    cells = Memory("cells", kind, space, len(ATOMIC_OPERANDS) * 2,
                   contents=None if space is Space.SHARED else (0,) * len(ATOMIC_OPERANDS) * 2)
    statements, values = [], []
    for slot, (name, keeps_old) in enumerate(itertools.product(ATOMIC_OPERANDS, (True, False))):
        old = Variable(f"before_{name}", kind) if keeps_old and name != "Store" else None
        new = Variable(f"after_{name}{slot}", kind)
        arguments = (change, rival)[:ATOMIC_OPERANDS[name]]
        statements += [Store(cells, word(slot), start),
                       Atomic(old, name, cells, word(slot), arguments),
                       Declare(new, Load(cells, word(slot)))]
        values += filter(None, (old, new))
    results = Results(values)
    return results.trial([*operands.declarations.values(), *statements, *results.stores],
                         EDGES, EDGES)


@pytest.mark.parametrize("kind, space, form, target", on_targets(
    ATOMIC_CASES, lambda kind, space, form: (kind, space, form) == ATOMIC_CASES[0]))
def test_atomic(kind, space, form, target):
    check(target, *atomic_trial(kind, space, form))


def counter(name, kind, space, start):
    if space is Space.SHARED:
        return Memory(name, kind, space, 2, "workgroup", (0, 0))
    return Memory(name, kind, space, 2, "dispatch", (start, start))


@functools.cache
def contended_trial(kind, space, form):
    value = Load(lane_values(kind, 70), GLOBAL if form == "divergent" else GROUP)
    atomics, readings = [], []
    for name in COMMUTING_ATOMICS:
        cells = counter(f"counter_{name}", kind, space, 2**kind.bits // 3)
        operands = (value,) * ATOMIC_OPERANDS[name]
        atomics += [Atomic(None, name, cells, slot, operands) for slot in (word(0), below(LANE, 2))]
        if space is Space.SHARED:
            readings.append(Exchange(Variable(f"total_{name}", kind), cells, below(LANE, 2), LANE))
    results = Results([reading.variable for reading in readings])
    some_lanes = apply("INotEqual", below(LANE, 3), 0)
    return results.trial([If(some_lanes, tuple(atomics)), *readings, *results.stores], 70, 3)


@pytest.mark.parametrize("kind, space, form, target", on_targets(
    ATOMIC_CASES, lambda kind, space, form: (kind, space, form) == ATOMIC_CASES[0]))
def test_contended_atomic(kind, space, form, target):
    check(target, *contended_trial(kind, space, form))


@pytest.mark.parametrize("kind, space, form, target", on_targets(
    ATOMIC_CASES, lambda kind, space, form: kind is U32))
def test_contended_atomics_return_the_values_of_some_order(kind, space, form, target):
    """A compiler may make one atomic serve a subgroup, and must then share out the result."""
    amount = apply("IAdd", convert(LANE if form == "divergent" else GROUP, kind), 1)
    total, last = Variable("total", kind), Variable("last", kind)
    cells = counter("cells", kind, space, 0)
    results = Results([total, last, amount])
    trial, _ = results.trial([If(apply("INotEqual", below(LANE, 3), 0), (
        Atomic(total, "IAdd", cells, word(0), (amount,)),
        Atomic(last, "Exchange", cells, word(1), (amount,)), *results.stores))], 150, 1)

    rows = trial.run(target.open())[results.stores[0].memory][np.arange(150) % 3 != 0]
    totals, lasts, amounts = rows[rows[:, 0].argsort()].T
    assert totals.tolist() == (amounts.cumsum() - amounts).tolist()
    unseen = [0, *amounts.tolist()]
    for value in lasts.tolist():
        assert value in unseen
        unseen.remove(value)
    assert unseen != [0], "the first exchange must have seen the initial value"


INVOCATION_IDS = """#version 450
layout(local_size_x = 5, local_size_y = 3, local_size_z = 6) in;
layout(binding = 0) buffer Ids { uvec4 ids[][4]; };
void main() {
    uvec3 group = gl_WorkGroupID - uvec3(7, 0, 300);
    uint row = ((group.z * 3 + group.y) * 2 + group.x) * 90 + gl_LocalInvocationIndex;
    ids[row] = uvec4[](gl_LocalInvocationID.xyzx, gl_WorkGroupID.xyzx, gl_GlobalInvocationID.xyzx,
                       gl_NumWorkGroups.xyzx);
}
"""


def test_invocation_ids_in_three_dimensions_from_a_base(device):
    size, groups, base = (5, 3, 6), (2, 3, 2), (7, 0, 300)
    ids = device.buffer(bytes(12 * 90 * 64))
    device.dispatch(Shader(compile_glsl(INVOCATION_IDS)), [Binding(ids, 0)], groups, base=base)
    places = np.array(list(np.ndindex(*groups[::-1], *size[::-1])))[:, ::-1]
    local, group = places[:, :3], places[:, 3:] + base
    expected = np.stack(np.broadcast_arrays(local, group, group * size + local, groups), axis=1)
    np.testing.assert_array_equal(ids.array(np.uint32).reshape(-1, 4, 4)[..., :3], expected)
