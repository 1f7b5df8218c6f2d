"""Holds the results of one scene against lavapipe's, with as many more runs as that takes."""

import copy
import itertools
from typing import NamedTuple

import numpy as np

from devices import Device

from .outputs import Outputs
from .reference import run_reference
from .reflect import Module
from .running import run
from .scene import Scene
from .tolerance import Bound, nudged_scenes

#: Of the values written, the least share that must be defined.
LEAST_DEFINED = 0.5
OWN_NUDGES = 2
Bounds = dict[str, Bound]


class Tally(NamedTuple):
    values: int = 0  #: written and defined
    widened: int = 0  #: of those, how many needed a bound from nudged runs
    excused: int = 0  #: and how many differ, but are too unstable for any bound
    difference: str = ""


def difference(bounds: Bounds, outputs: Outputs) -> str:
    for name, bound in bounds.items():
        wrong = np.argwhere(bound.wrong(outputs[name]))
        if len(wrong):
            first = tuple(wrong[0])
            return (f"{name} at {wrong[0].tolist()} is {outputs[name].values[first]:.9g}, "
                    f"not {bound.expected.values[first]:.9g} ({len(wrong)} wrong)")
    return ""


class Comparison:
    def __init__(self, module: Module, scene: Scene) -> None:
        self._module, self._scene = module, scene
        self._bounds = {name: Bound(output)
                        for name, output in run_reference(module, scene).items()}
        self._nudged = nudged_scenes(module, scene)

    def emptiness(self) -> str:
        """Why matching lavapipe's result would show nothing."""
        written = sum(bound.expected.changed.sum() for bound in self._bounds.values())
        if not written:
            return "it writes nothing, or discards every pixel"
        if self._defined() < LEAST_DEFINED * written:
            return "most of its outputs are undefined or NaN"
        return ""

    def is_constant(self) -> bool:
        return all(bound.is_constant() for bound in self._bounds.values())

    def judge(self, device: Device, outputs: Outputs) -> Tally:
        self._widen(outputs)
        bounds = self._own_bounds(device, outputs)
        beyond, excused = (
            sum(int(test(bound, outputs[name]).sum()) for name, bound in bounds.items())
            for test in (Bound.beyond_rounding, Bound.excused))
        return Tally(self._defined(), beyond - excused, excused, difference(bounds, outputs))

    def _defined(self) -> int:
        return sum(int((bound.expected.changed & bound.defined).sum())
                   for bound in self._bounds.values())

    def _widen(self, outputs: Outputs) -> None:
        """Runs lavapipe again, only for as long as there is a difference to explain."""
        while difference(self._bounds, outputs) and (nudged := next(self._nudged, None)):
            for name, output in run_reference(self._module, nudged).items():
                self._bounds[name].widen(output)
        if difference(self._bounds, outputs):
            for name, output in run_reference(self._module, self._scene, filler=1).items():
                self._bounds[name].forget(output)

    def _own_bounds(self, device: Device, outputs: Outputs) -> Bounds:
        """A copy, since what one target's nudged runs show excuses no other."""
        if not difference(self._bounds, outputs):
            return self._bounds
        bounds = copy.deepcopy(self._bounds)
        for nudged in itertools.islice(nudged_scenes(self._module, self._scene), OWN_NUDGES):
            for name, output in run(device, self._module.binary, self._module, nudged).items():
                bounds[name].reach(outputs[name], output)
        return bounds
