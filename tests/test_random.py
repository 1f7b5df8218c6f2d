"""A short run of run_random.py, and checks of the generator and the reducer themselves."""

import subprocess
from dataclasses import replace

import pytest

import amber
import run_random
from amber.shaders import run_tool
from devices import LAVAPIPE
from programs import tree
from programs.build import apply, word
from programs.check import ENVIRONMENT, Trial
from programs.generate import generate
from programs.listing import listing
from programs.module import RECONVERGENCE_MODE
from programs.reduce import reduce
from programs.script import amber_script

OUT = tree.Memory("out", tree.U32, tree.Space.STORAGE, 2, contents=(0, 0))
LANE = tree.Builtin("LocalInvocationIndex")


def program_of(*statements):
    return tree.Program((tree.Function("main", statements),), (4, 1, 1))


# This one needs room made for a tuple, under a budget that lies between two occupancies.
RARE_SEEDS = (2002977,)


@pytest.mark.parametrize("seed", [*range(160), *RARE_SEEDS])
def test_compiled_program_agrees_with_the_host(seed):
    failure = run_random.try_seed(seed)
    assert not failure, f"{failure.fault}\nReduce it: tests/run_random.py --seed {seed} -n 1"


@pytest.mark.parametrize("seed", range(3))
def test_lavapipe_agrees_with_the_host(seed):
    assert not run_random.try_seed(seed, LAVAPIPE)


@pytest.mark.parametrize("seed", range(20))
def test_program_is_valid_spirv(seed):
    text = Trial(generate(seed)).assembly.replace(RECONVERGENCE_MODE, "")
    result = subprocess.run(
        ["spirv-val", "--target-env", "vulkan1.2", "--uniform-buffer-standard-layout", "-"],
        input=run_tool(["spirv-as", "--target-env", ENVIRONMENT], text.encode()),
        capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()


def test_seed_decides_the_program():
    assert Trial(generate(5)).assembly == Trial(generate(5)).assembly
    assert Trial(generate(5)).assembly != Trial(generate(6)).assembly


def test_generator_reaches_every_construct():
    programs = [generate(seed) for seed in range(60)]
    nodes = [node for program in programs for node in tree.walk(program)]
    assert set(tree.Statement.__subclasses__()) <= set(map(type, nodes))
    assert {memory.space for program in programs for memory in program.memories} == {*tree.Space}
    operations = {node.operation for node in nodes if isinstance(node, tree.Apply)}
    assert {operation.result for operation in operations} == {
        tree.BOOL, *tree.INTEGERS, *tree.FLOATS}
    assert any(operation.collective for operation in operations)
    assert "DontInline" in {node.control for node in nodes if isinstance(node, tree.Function)}


@pytest.mark.parametrize("statement, reason", [
    (tree.Store(OUT, word(0), apply("UDiv", 1, LANE)), "UDiv"),
    (tree.Store(OUT, LANE, word(1)), "out of range"),
    (tree.Store(OUT, word(0), tree.Variable("stray", tree.U32)), "not in scope"),
    (tree.Store(OUT, word(0), tree.Load(replace(OUT, contents=None), word(0))), "before it is"),
    (tree.Loop(None, (), (), None), "too long"),
    (tree.Jump("break"), "nothing to break"),
    (tree.If(apply("IEqual", LANE, 0),
             (tree.Exchange(tree.Variable("x", tree.U32), OUT, word(0), word(0)),)), "barrier")])
def test_undefined_program_is_refused(statement, reason):
    with pytest.raises(tree.Undefined, match=reason):
        Trial(program_of(statement)).expected(32)


def test_wrong_result_is_noticed_on_lavapipe():
    trial = Trial(program_of(tree.Store(OUT, word(1), LANE)))
    assert trial.fault(LAVAPIPE) is None
    trial.expected(LAVAPIPE.open().subgroup_size)[OUT][2, 1] = 7
    assert "out[1] of invocation 2 is 0x2, expected 0x7" in trial.fault(LAVAPIPE)


def test_reducer_keeps_only_what_the_fault_needs():
    def has_nested_loops(program):
        Trial(program).expected(32)
        return any(isinstance(inner, tree.Loop) for node in tree.walk(program)
                   if isinstance(node, tree.Loop) for inner in tree.walk(node.body))

    start = next(filter(has_nested_loops, map(generate, range(100))))
    result = reduce(start, has_nested_loops)
    assert has_nested_loops(result)
    assert len(listing(result).splitlines()) < 12 < 40 < len(listing(start).splitlines())


def test_saved_script_passes_on_lavapipe():
    far = replace(OUT, name="far", space=tree.Space.ADDRESS)
    push = tree.Memory("push", tree.U32, tree.Space.PUSH, 1, "dispatch", (9,), writable=False)
    value = apply("IMul", tree.Builtin("SubgroupSize"), tree.Load(push, word(0)))
    trial = Trial(program_of(tree.Store(far, word(1), apply("IAdd", value, LANE))))
    wave = LAVAPIPE.open().subgroup_size
    assert amber.run_text(amber_script(trial, wave), LAVAPIPE).verdict == "PASS"
    assert amber.run_text(amber_script(trial, 2 * wave), LAVAPIPE).verdict == "SKIP"
