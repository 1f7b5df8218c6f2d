"""Runs single passes of the middle end on IR text."""

import re
import subprocess

from devices.make import program

PIPELINE = ["unroll-loops", "promote-private", "dead-code", "share-values", "simplify",
            "lower-division", "uniform-descriptors", "merge-narrow", "dead-code", "reassociate",
            "tidy-blocks", "hoist-invariants", "merge-arguments", "merge-accesses", "finalize",
            "check-final-form"]


def run_passes(text: str, passes: list[str]) -> str:
    result = subprocess.run([program("run-passes"), *passes], input=text, capture_output=True,
                            text=True, check=False, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout


def operations(printed: str) -> list[str]:
    """The entry point's operations in order, with `loop` where a loop starts."""
    pattern = r"^    (?:\S+ = )?(\w+)|(loop) header"
    return [op or loop for op, loop in re.findall(pattern, printed.split("\nentry")[-1], re.M)]
