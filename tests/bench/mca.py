"""Asks llvm-mca for the cycles that one wave takes to go once through a listing.

Starting llvm-mca takes longer than judging a shader, so one run takes many, each as a code region.
"""

import re
import subprocess
from collections.abc import Sequence

from .listings import Listing

LLVM_MCA = "llvm-mca-22"


def region(listing: Listing) -> str:
    return "\n".join(["; LLVM-MCA-BEGIN", *listing.instructions(), "; LLVM-MCA-END\n"])


def estimate_cycles(listings: Sequence[Listing], processor: str, wave: int) -> list[int]:
    """The listings are one compiler's. 0 for one that llvm-mca cannot read, found by halving."""
    if not listings:
        return []
    run = subprocess.run(
        [LLVM_MCA, "-mtriple=amdgcn", f"-mcpu={processor}",
         f"-mattr={listings[0].attributes(wave)}", "-iterations=1", "-all-views=false",
         "-summary-view"],
        input="".join(map(region, listings)), capture_output=True, text=True, check=False)
    cycles = [int(count) for count in re.findall(r"^Total Cycles: +(\d+)", run.stdout, re.M)]
    if len(cycles) == len(listings) and not run.returncode and "error:" not in run.stderr:
        return cycles
    if len(listings) == 1:
        return [0]
    half = len(listings) // 2
    return [count for part in (listings[:half], listings[half:])
            for count in estimate_cycles(part, processor, wave)]
