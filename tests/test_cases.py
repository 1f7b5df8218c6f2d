"""Runs the Amber scripts in cases/, each of which pins one thing that compilers get wrong."""

from pathlib import Path

import pytest

import amber
from amber.runner import OTHER_SUBGROUP_SIZE
from devices import OUTER_GENERATIONS, PAL_COMPUTE

CASES = sorted(Path(__file__).with_name("cases").glob("*.amber"))
COMPUTE_CASES = [path for path in CASES if "PIPELINE graphics" not in path.read_text()]
LAVAPIPE_FAULTS = {
    "nan-infinity-and-precise":
        "lavapipe turns -0.0 + 0.0 into -0.0 in spite of SignedZeroInfNanPreserve",
}


def check(path, target):
    outcome = amber.run_file(path, target)
    if outcome.reason == OTHER_SUBGROUP_SIZE:
        pytest.skip(outcome.reason)
    assert outcome.verdict == "PASS", outcome.reason


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, target):
    if target.is_lavapipe and path.stem in LAVAPIPE_FAULTS:
        pytest.skip(LAVAPIPE_FAULTS[path.stem])
    check(path, target)


@pytest.mark.parametrize("gpu", OUTER_GENERATIONS, ids=str)
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case_on_the_other_generations(path, gpu):
    check(path, gpu)


@pytest.mark.parametrize("gpu", PAL_COMPUTE, ids=str)
@pytest.mark.parametrize("path", COMPUTE_CASES, ids=lambda path: path.stem)
def test_case_with_the_pal_convention(path, gpu):
    check(path, gpu)
