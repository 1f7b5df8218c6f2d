"""Feeds modules to each compiler's timer, and states the results in the same units."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .listings import Listing

EXIT_REFUSED = 3
DRIVER_FOLDER = Path("/usr/share/vulkan/icd.d")
#: The targets that RADV can pretend to be, by the names that it gives them.
FAMILIES = {"gfx803": "polaris10", "gfx900": "vega10", "gfx902": "raven", "gfx906": "vega20",
            "gfx1030": "navi21", "gfx1033": "vangogh", "gfx1100": "navi31", "gfx1200": "gfx1200"}
TARGETS = ("gfx900", "gfx1030", "gfx1100", "gfx1200")


class CompileError(Exception):
    """A compiler gave no result."""


class Refused(CompileError):
    """spv2gcn said that the module is invalid or beyond it."""


@dataclass(frozen=True)
class Measurement:
    wave: int
    compile_us: float
    instructions: int  #: 0 for LLVM's, which RADV does not count
    vector_alu: int  #: likewise
    code_bytes: int
    waves_per_simd: float  #: waves of the module's own size
    spills: int  #: VGPRs and SGPRs together
    cycles: int = 0  #: llvm-mca's estimate, where there is one
    listing: Listing = Listing("")
    pass_us: Mapping[str, float] = field(default_factory=dict)
    stage: str = ""  #: only spv2gcn's timer gives it
    limiter: str = ""  #: of the occupancy; likewise


class Timer:
    """A process that answers as measure.h tells. It is kept from one module to the next, because
    starting RADV takes longer than compiling does, and is started again if a module ends it."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        self._command = command
        self._environment = {**os.environ, **environment}
        self._errors = tempfile.TemporaryFile()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: str) -> tuple[Any, Listing]:
        self._errors.seek(0)
        self._errors.truncate()
        process = self._process = self._process or subprocess.Popen(
            self._command, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self._errors)
        assert process.stdin and process.stdout
        try:
            os.write(process.stdin.fileno(), os.fsencode(request + "\n"))
            line = process.stdout.readline()
        except BrokenPipeError:
            line = b""
        if not line.endswith(b"\n"):
            raise self._cause_of_death()
        answer = json.loads(line)
        return answer, Listing(process.stdout.read(answer["listing_bytes"]).decode("latin-1"))

    def stop(self) -> int:
        process, self._process = self._process, None
        if not process:
            return 0
        process.communicate()
        return process.returncode

    def _cause_of_death(self) -> CompileError:
        status = self.stop()
        self._errors.seek(0)
        last_line = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        kind = Refused if status == EXIT_REFUSED else CompileError
        return kind(last_line or f"ended with status {status}")


class Spv2gcn(Timer):
    def __init__(self, build: Path, target: str) -> None:
        super().__init__([build / "time-spv2gcn", target], {})

    def measure(self, module: Path, wave: int) -> Measurement:
        found, listing = self.ask(f"{wave} {module}")
        return Measurement(found["wave"], found["compile_us"], found["instructions"],
                           listing.vector_alu(), found["code_bytes"], found["waves_per_simd"],
                           found["spilled_vgprs"] + found["spilled_sgprs"], listing=listing,
                           pass_us=found["pass_us"], stage=found["stage"],
                           limiter=found["limiter"])


class Radv(Timer):
    """`wave` is a wish: on RDNA, RADV takes wave32 for a workgroup that fits in one."""

    def __init__(self, build: Path, processor: str, wave: int, llvm: bool) -> None:
        super().__init__([build / "time-radv"], radv_environment(processor, wave, llvm))
        self._is_rdna = len(processor) > len("gfx900")

    def measure(self, module: Path) -> Measurement:
        found, listing = self.ask(str(module))
        # On RDNA it counts occupancy in units of wave32.
        units = found["wave"] // 32 if self._is_rdna else 1
        return Measurement(found["wave"], found["compile_us"], found.get("Instructions", 0),
                           found.get("VALU", 0), found["Code size"],
                           found["Subgroups per SIMD"] / units,
                           found["Spilled VGPRs"] + found["Spilled SGPRs"], listing=listing)


def radv_environment(processor: str, wave: int, llvm: bool) -> dict[str, str]:
    drivers = sorted(DRIVER_FOLDER.glob("radeon_icd*.json"))
    if not drivers:
        raise CompileError("Mesa's RADV is not installed; `make setup` installs it")
    return {"VK_ICD_FILENAMES": ":".join(map(str, drivers)),
            "VK_LOADER_LAYERS_DISABLE": "*",
            "NODEVICE_SELECT": "1",
            "MESA_SHADER_CACHE_DISABLE": "true",
            "RADV_FORCE_FAMILY": FAMILIES[processor],
            "RADV_DEBUG": "nocache,nonggc" + (",llvm" if llvm else ""),
            "RADV_PERFTEST": "cswave32,pswave32,gewave32" if wave == 32 else ""}
