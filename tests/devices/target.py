"""Which device to run on, and with which compiler options."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from .compiler import listing_command
from .interface import Device, Shader
from .lavapipe import LavapipeDevice
from .simulated import SimulatedDevice


@dataclass(frozen=True)
class Target:
    name: str  #: "lavapipe", or what `spv2gcn -t` takes
    wave: int | None = None  #: None leaves the choice to the compiler
    optimize: bool = True
    max_vgprs: int | None = None
    seed: int = 0  #: decides the simulator's garbage and the order of its waves
    pal: bool = False  #: gives compute shaders the convention of the graphics stages

    @property
    def is_lavapipe(self) -> bool:
        return self.name == "lavapipe"

    def compiler_options(self) -> tuple[str, ...]:
        """These are also the options that select this target in run_amber.py."""
        return ("-t", self.name,
                *(("--wave", str(self.wave)) if self.wave else ()),
                *(() if self.optimize else ("-O0",)),
                *(("--max-vgprs", str(self.max_vgprs)) if self.max_vgprs else ()),
                *(("--abi", "pal") if self.pal else ()))

    def open(self) -> Device:
        if self.is_lavapipe:
            return LavapipeDevice()
        default_wave = 64 if self.name.startswith(("gfx8", "gfx9")) else 32
        return SimulatedDevice(self.compiler_options(), self.wave or default_wave, self.seed)

    def keep(self, shader: Shader, path: Path) -> str:
        """Saves a module that failed, and returns a line that tells how to look into it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(shader.spirv)
        if self.is_lavapipe:
            return f"spirv-dis {path}"
        return listing_command(shader, self.compiler_options(), path)

    def __str__(self) -> str:
        parts = [self.name, self.wave and f"wave{self.wave}", not self.optimize and "O0",
                 self.max_vgprs and f"{self.max_vgprs}vgprs", self.pal and "pal"]
        return "-".join(str(part) for part in parts if part)


LAVAPIPE = Target("lavapipe")
ALL_TARGETS = bool(os.environ.get("ALL_TARGETS"))
#: To keep `make check` short, only some tests run on these, unless ALL_TARGETS is set.
OUTER_GENERATIONS = (Target("gfx803", 64), Target("gfx1150", 32), Target("gfx1200", 32))
OUTER_TARGETS = (*OUTER_GENERATIONS, Target("gfx1150", 64), Target("gfx1200", 64))
#: One processor of each generation, in each wave size that it has.
GENERATIONS = (Target("gfx900", 64), Target("gfx1030", 32), Target("gfx1030", 64),
               Target("gfx1100", 32), Target("gfx1100", 64),
               *(OUTER_TARGETS if ALL_TARGETS else ()))
TARGETS = (*GENERATIONS, Target("gfx902:xnack+", 64))
UNOPTIMIZED = tuple(replace(target, optimize=False) for target in TARGETS)
PAL_COMPUTE = tuple(replace(target, pal=True) for target in GENERATIONS)
