"""The generated shaders of tests/growth compute what the host says. `make check-growth` sets
FULL_SIZE, and runs them at 100,000 instructions."""

import functools
import os
import subprocess

import numpy as np
import pytest

import growth
from devices import LAVAPIPE, Binding, Shader, Target
from growth.evaluate import evaluate
from growth.module import SOURCE_DWORDS

FULL_SIZE = 100_000
SMALL_SIZE = 500
SHAPES = (*growth.SHAPES, *growth.MIXES)
TARGETS = (Target("gfx900", 64), Target("gfx1030", 32), Target("gfx1100", 64),
           Target("gfx1200", 32))
#: In these, a branch must cross more code than 16 bits can count.
FAR_REACHING = ("branches", "loops", "switch", "variables")
#: Without FULL_SIZE, each shape gets one target.
SMALL_RUNS = [(shape, TARGETS[index % len(TARGETS)]) for index, shape in enumerate(SHAPES)]


def at_full_size(shapes):
    skipped = pytest.param(None, marks=pytest.mark.skip(reason="see make check-growth"))
    return pytest.mark.parametrize("shape", shapes if os.environ.get("FULL_SIZE") else [skipped])


@functools.lru_cache(maxsize=1)
def prepare(shape, size):
    module = growth.generate(shape, size)
    random = np.random.default_rng(1)
    source, before = (random.integers(2**32, size=count, dtype=np.uint32)
                      for count in (SOURCE_DWORDS, module.result_dwords))
    after = evaluate(module, source, before)
    assert np.count_nonzero(after != before) >= 16, "too few invocations get as far as a store"
    return module.spirv(), source, before, after


def run_and_compare(target, shape, size):
    spirv, source, before, after = prepare(shape, size)
    device = target.open()
    results = device.buffer(before)
    device.dispatch(Shader(spirv), [Binding(device.buffer(source), 0), Binding(results, 1)])
    np.testing.assert_array_equal(results.array(np.uint32), after)


@pytest.mark.parametrize(("shape", "target"), SMALL_RUNS, ids=str)
def test_small_shader(shape, target):
    run_and_compare(target, shape, SMALL_SIZE)


@at_full_size(SHAPES)
def test_the_generator_and_the_host_against_other_tools(shape):
    spirv = prepare(shape, 2 * SMALL_SIZE)[0]
    subprocess.run(["spirv-val", "--target-env", "vulkan1.1", "-"], input=spirv, check=True)
    run_and_compare(LAVAPIPE, shape, 2 * SMALL_SIZE)


@pytest.mark.parametrize("target", TARGETS, ids=str)
@at_full_size(SHAPES)
def test_huge_shader(shape, target):
    run_and_compare(target, shape, FULL_SIZE)


@pytest.mark.parametrize("target", TARGETS, ids=str)
@at_full_size(FAR_REACHING)
def test_huge_shader_has_long_branches(shape, target, compiler, tmp_path):
    (tmp_path / "huge.spv").write_bytes(prepare(shape, FULL_SIZE)[0])
    listing = subprocess.run([compiler, *target.compiler_options(), "huge.spv", "--emit", "asm",
                              "-o", "-"], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert "s_setpc_b64" in listing.stdout and "s_swappc_b64" not in listing.stdout
