"""Runs scripts of Khronos's Vulkan conformance suite, which are kept outside the tree.

CONFORMANCE names the folder that holds `compute/` and `graphics/`. The default is
../shared/conformance.
"""

import os
from pathlib import Path

import pytest

import amber
from amber.shaders import TOO_OLD
from devices import TARGETS
from devices.make import ROOT
from devices.simulated import TOO_MANY_SAMPLES

FOLDER = Path(os.environ.get("CONFORMANCE") or ROOT.parent / "shared/conformance")
PARTS = ("compute", "graphics")
SCRIPTS = sorted(path for part in PARTS for path in (FOLDER / part).rglob("*.amber"))


@pytest.mark.parametrize("part", PARTS)
def test_scripts_are_found(part):
    if not FOLDER.is_dir() and not os.environ.get("CONFORMANCE"):
        pytest.skip(f"no conformance scripts were run: {FOLDER} is absent and CONFORMANCE is unset")
    assert any((FOLDER / part).rglob("*.amber")), f"{FOLDER / part} holds no .amber file"


@pytest.mark.parametrize("path", SCRIPTS,
                         ids=[str(path.relative_to(FOLDER)) for path in SCRIPTS])
def test_script(path):
    outcomes = {target: amber.run_file(path, target) for target in TARGETS}
    for reason in *TOO_OLD.values(), TOO_MANY_SAMPLES:
        if all(outcome.reason == reason for outcome in outcomes.values()):
            pytest.skip(reason)
    failures = [f"{target}: {outcome.reason}" for target, outcome in outcomes.items()
                if outcome.verdict != "PASS"]
    assert not failures, "\n".join(failures)
