"""The machines that are calibrated, and what one calibration reports."""

from typing import NamedTuple

from devices.target import ALL_TARGETS

GENERATIONS = {"gfx803": 8, "gfx900": 9, "gfx906": 9, "gfx1030": 10, "gfx1100": 11, "gfx1150": 11,
               "gfx1200": 12}


class Target(NamedTuple):
    processor: str
    wave: int
    features: str = ""  #: as in a target id, such as ":xnack+"

    @property
    def generation(self):
        return GENERATIONS[self.processor]

    @property
    def id(self):
        return self.processor + self.features

    def __str__(self):
        return f"{self.id}-wave{self.wave}"


class Outcome(NamedTuple):
    name: str
    fault: str  #: empty if the results were right and the simulator made no report
    opcodes: frozenset = frozenset()  #: executed


TARGETS = [
    Target("gfx803", 64),
    Target("gfx900", 64, ":xnack-"),
    Target("gfx900", 64, ":xnack+"),
    Target("gfx906", 64, ":sramecc-:xnack-"),  # for v_fmac_f32, v_fma_mix and the dot products
    Target("gfx1030", 32),
    Target("gfx1030", 64),
    Target("gfx1100", 32),
    Target("gfx1100", 64),
    Target("gfx1150", 32),
    Target("gfx1200", 32),
    *[Target("gfx1150", 64), Target("gfx1200", 64)] * ALL_TARGETS,  # `make check-targets`
]
