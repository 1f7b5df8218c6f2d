"""Brings the programs that the tests run up to date."""

import fcntl
import functools
import os
import subprocess
from pathlib import Path

from .interface import DeviceError

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def make(goal: str, makefile: str = "Makefile") -> Path:
    """Runs make under a lock, because parallel test processes all arrive here at once."""
    BUILD.mkdir(exist_ok=True)
    with open(BUILD / f"{Path(goal).name}.lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = subprocess.run(["make", "-s", "-f", makefile, goal], cwd=ROOT, check=False,
                                capture_output=True, text=True)
    if result.returncode:
        raise DeviceError(f"cannot build {goal}:\n{result.stderr.strip()}")
    return ROOT / goal


@functools.cache
def program(name: str) -> Path:
    """From the folder that TEST_PROGRAMS_DIR names, as it is; else from build/, up to date."""
    folder = os.environ.get("TEST_PROGRAMS_DIR")
    return Path(folder, name).resolve() if folder else make(f"build/{name}")
