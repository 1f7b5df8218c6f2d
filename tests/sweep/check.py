"""The verdict on one module."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from devices import DeviceError, Target, Unsupported
from devices.simulated import SimulatedDevice

from .comparison import Comparison, Tally
from .doubts import doubtful_levels, obstacle
from .reference import Crashed, restart
from .reflect import Module
from .running import run
from .scene import Scene, generate, without_levels

SWEEP_TARGETS = (Target("gfx900"), Target("gfx1030"), Target("gfx1100"))
#: How many telling scenes a module is compared in, and how many are tried to find them.
SCENES, MOST_SCENES = 2, 4
MOST_EXCUSED = 0.1
#: The simulator's reports of an index or address that is out of range.
STRAYS = ("simulator: global-bounds", "simulator: scratch-bounds")


class Status(enum.Enum):
    COMPARED = "compared"
    NOT_COMPARED = "not compared"
    DIFFERS = "differs"


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str = ""  #: for a compared module, what was left out of the comparison
    tally: Tally = Tally()  #: of the target that came closest to differing, in each scene
    constant: bool = False  #: every invocation wrote the same
    cycles: dict[Target, int] = field(default_factory=dict)


def strays(module: Module, scene: Scene, target: Target) -> bool:
    try:
        run(target.open(), module.binary, module, scene)
    except DeviceError as error:
        return str(error).startswith(STRAYS)
    return False


def stopped(module: Module, scene: Scene, target: Target, error: DeviceError) -> Verdict:
    """The inputs are blamed only if every generation strays with them, even unoptimized."""
    if str(error).startswith(STRAYS) and all(
            strays(module, scene, replace(each, optimize=False)) for each in SWEEP_TARGETS):
        return Verdict(Status.NOT_COMPARED, "with these inputs it goes out of bounds")
    return Verdict(Status.DIFFERS, f"{target}: {error}")


def compare(module: Module, scene: Scene, targets: Sequence[Target]) -> Verdict:
    comparison, tallies, cycles = Comparison(module, scene), [], {}
    for target in () if comparison.emptiness() else targets:
        device = target.open()
        assert isinstance(device, SimulatedDevice)
        try:
            outputs = run(device, module.binary, module, scene)
            cycles[target] = device.cycles
            tallies.append(comparison.judge(device, outputs))
        except DeviceError as error:
            return stopped(module, scene, target, error)
        if tallies[-1].difference:
            return Verdict(Status.DIFFERS, f"{target}: {tallies[-1].difference}", tallies[-1])
    if reason := comparison.emptiness():
        return Verdict(Status.NOT_COMPARED, reason)
    worst = max(tallies, key=lambda tally: (tally.excused, tally.widened))
    if worst.excused > MOST_EXCUSED * worst.values:
        return Verdict(Status.NOT_COMPARED, "its outputs swing with the rounding of its inputs")
    return Verdict(Status.COMPARED, "", worst, comparison.is_constant(), cycles)


def attempt(module: Module, scene: Scene, targets: Sequence[Target]) -> Verdict:
    try:
        verdict = compare(module, scene, targets)
        if verdict.tally.difference and (doubt := doubtful_levels(module)):
            verdict = compare(module, without_levels(scene), targets)
            return replace(verdict, reason=verdict.reason or f"with one mip level, since {doubt}")
        return verdict
    except Crashed as error:
        return Verdict(Status.NOT_COMPARED, str(error))
    finally:
        # Nothing checks such an address, so a store may have landed in lavapipe's own memory.
        if "ConvertUToPtr" in module.ops:
            restart()


def combine(verdicts: list[Verdict]) -> Verdict:
    compared = [verdict for verdict in verdicts if verdict.status is Status.COMPARED]
    if not compared:
        return verdicts[0]
    tallies = [verdict.tally for verdict in compared]
    return Verdict(
        Status.COMPARED, max(verdict.reason for verdict in compared),
        Tally(sum(each.values for each in tallies), sum(each.widened for each in tallies),
              sum(each.excused for each in tallies)),
        all(verdict.constant for verdict in compared),
        {target: sum(each.cycles[target] for each in compared) for target in compared[0].cycles})


def check(binary: bytes, targets: Sequence[Target] = SWEEP_TARGETS, seed: int = 0) -> Verdict:
    """Tries more scenes while they show little. A difference in any of them is final."""
    module = Module(binary)
    if reason := obstacle(module):
        return Verdict(Status.NOT_COMPARED, reason)
    verdicts: list[Verdict] = []
    for number in range(MOST_SCENES):
        try:
            verdict = attempt(module, generate(module, seed, number), targets)
        except Unsupported as error:
            return Verdict(Status.NOT_COMPARED, str(error))
        if verdict.status is Status.DIFFERS:
            return verdict
        verdicts.append(verdict)
        if sum(each.status is Status.COMPARED and not each.constant for each in verdicts) == SCENES:
            break
    return combine(verdicts)
