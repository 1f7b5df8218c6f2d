"""Runs each compiler's timer on one module, and states the results in the same units."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 120
EXIT_UNSUPPORTED = 3
DRIVER_FOLDER = Path("/usr/share/vulkan/icd.d")
#: The targets that RADV can pretend to be, by the names that it gives them.
FAMILIES = {"gfx803": "polaris10", "gfx900": "vega10", "gfx902": "raven", "gfx906": "vega20",
            "gfx1030": "navi21", "gfx1033": "vangogh", "gfx1100": "navi31", "gfx1200": "gfx1200"}


class CompileError(Exception):
    """A compiler gave no result."""


class Unsupported(CompileError):
    """spv2gcn said that the module is beyond it."""


@dataclass(frozen=True)
class Measurement:
    wave: int
    compile_us: float
    instructions: int | None  #: RADV does not count LLVM's
    code_bytes: int
    waves_per_simd: float  #: waves of the module's own size
    spills: int  #: VGPRs and SGPRs together
    pass_us: Mapping[str, float] = field(default_factory=dict)
    stage: str = ""  #: only spv2gcn's timer gives it


def run_timer(command: Sequence[str | Path], environment: Mapping[str, str]) -> Any:
    try:
        result = subprocess.run(command, env={**os.environ, **environment}, capture_output=True,
                                text=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise CompileError("timed out") from None
    if result.returncode == EXIT_UNSUPPORTED:
        raise Unsupported
    if result.returncode:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise CompileError(last_line or f"ended with status {result.returncode}")
    return json.loads(result.stdout)


@dataclass(frozen=True)
class Compilers:
    build: Path
    target: str

    @property
    def processor(self) -> str:
        return self.target.partition(":")[0]

    def spv2gcn(self, module: Path, wave: int) -> Measurement:
        found = run_timer([self.build / "time-spv2gcn", self.target, str(wave), module], {})
        return Measurement(found["wave"], found["compile_us"], found["instructions"],
                           found["code_bytes"], found["waves_per_simd"],
                           found["spilled_vgprs"] + found["spilled_sgprs"], found["pass_us"],
                           found["stage"])

    def radv(self, module: Path, wave: int, llvm: bool) -> Measurement:
        """`wave` is a wish: on RDNA, RADV takes wave32 for a workgroup that fits in one."""
        found = run_timer([self.build / "time-radv", module], self.radv_environment(wave, llvm))
        # On RDNA it counts occupancy in units of wave32.
        units = 1 if self.processor.startswith("gfx9") else found["wave"] // 32
        return Measurement(found["wave"], found["compile_us"], found.get("Instructions"),
                           found["Code size"], found["Subgroups per SIMD"] / units,
                           found["Spilled VGPRs"] + found["Spilled SGPRs"])

    def radv_environment(self, wave: int, llvm: bool) -> dict[str, str]:
        drivers = sorted(DRIVER_FOLDER.glob("radeon_icd*.json"))
        if not drivers:
            raise CompileError("Mesa's RADV is not installed; `make setup` installs it")
        return {"VK_ICD_FILENAMES": ":".join(map(str, drivers)),
                "VK_LOADER_LAYERS_DISABLE": "*",
                "NODEVICE_SELECT": "1",
                "MESA_SHADER_CACHE_DISABLE": "true",
                "RADV_FORCE_FAMILY": FAMILIES[self.processor],
                "RADV_DEBUG": "nocache,nonggc" + (",llvm" if llvm else ""),
                "RADV_PERFTEST": "cswave32,pswave32,gewave32" if wave == 32 else ""}
