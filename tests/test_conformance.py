"""Runs the compute scripts of Khronos's Vulkan conformance suite, which are kept outside the tree.

CONFORMANCE names the folder that holds `compute/`. The default is ../shared/conformance.
"""

import os
from pathlib import Path

import pytest

import amber
from amber.amberscript import NO_IMAGES
from devices import GENERATIONS
from devices.make import ROOT

FOLDER = Path(os.environ.get("CONFORMANCE") or ROOT.parent / "shared/conformance") / "compute"
SCRIPTS = sorted(FOLDER.rglob("*.amber"))


def test_scripts_are_found():
    if not FOLDER.is_dir() and not os.environ.get("CONFORMANCE"):
        pytest.skip(f"no conformance scripts were run: {FOLDER} is absent and CONFORMANCE is unset")
    assert SCRIPTS, f"{FOLDER} holds no .amber file"


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: str(path.relative_to(FOLDER)))
def test_script(path):
    outcomes = {target: amber.run_file(path, target) for target in GENERATIONS}
    if all(outcome.reason == NO_IMAGES for outcome in outcomes.values()):
        pytest.skip(NO_IMAGES)
    failures = [f"{target}: {outcome.reason}" for target, outcome in outcomes.items()
                if outcome.verdict != "PASS"]
    assert not failures, "\n".join(failures)
