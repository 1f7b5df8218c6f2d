"""Fixtures that several test files share."""

import os
from pathlib import Path

import pytest

from cli import Workshop
from devices import LAVAPIPE, TARGETS, UNOPTIMIZED, compiler_path


@pytest.fixture(scope="session")
def compiler():
    """The path of spv2gcn."""
    return compiler_path()


@pytest.fixture(scope="session")
def corpus():
    """The folder of real modules that CORPUS names."""
    folder = os.environ.get("CORPUS")
    if not folder:
        pytest.skip("set CORPUS to the folder of the benchmark corpus")
    if not Path(folder).is_dir():
        pytest.fail(f"CORPUS names {folder}, which is not a folder")
    return Path(folder)


@pytest.fixture(params=(LAVAPIPE, *TARGETS, *UNOPTIMIZED), ids=str)
def target(request):
    """Each target at -O2 and -O0. Lavapipe comes first: a failure there blames the test."""
    return request.param


@pytest.fixture
def device(target):
    return target.open()


@pytest.fixture
def shop(compiler, tmp_path):
    """A folder in which to run spv2gcn."""
    return Workshop(compiler, tmp_path)
