"""Compares the pictures that lavapipe and ACO's code draw with a module."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from devices import LAVAPIPE, DeviceError, Target, Unsupported

from .scene import BACKGROUND, Scene

SEEDS = 8
NUDGE = 1 + 2**-20
LEAST_PIXELS = 50
#: Of a value, or of 1 if that is more. Texture filters have 8 bits of fraction.
VERTEX_TOLERANCE, FRAGMENT_TOLERANCE = 1e-3, 1e-2
BLANK = (float(BACKGROUND), float(np.uint32(BACKGROUND).view(np.float32)))


class Verdict(NamedTuple):
    word: str  #: "same", "differs" or "skipped"
    reason: str = ""


class Reference(NamedTuple):
    seed: int
    picture: NDArray[np.float64]
    judged: NDArray[np.bool_]  #: for each value
    tolerance: float


def inner_pixels(ids: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Those whose neighbours show the same triangle. Where a clipped edge falls is not exact."""
    windows = sliding_window_view(np.pad(ids, 1, "edge"), (3, 3))
    return np.asarray((windows == ids[:, :, None, None]).all(axis=(2, 3)))


def agree(found: NDArray[np.float64], expected: NDArray[np.float64],
          tolerance: float) -> NDArray[np.bool_]:
    with np.errstate(invalid="ignore"):
        return np.asarray(abs(found - expected) <= tolerance * np.maximum(abs(expected), 1))


def draw_reference(spirv: bytes) -> Reference:
    """With the first inputs that show enough, and that lavapipe itself draws stably.

    Values that are not finite may be undefined, so their pixels are not judged.
    """
    for seed in range(SEEDS):
        scene = Scene(LAVAPIPE.open(), spirv, seed)
        picture = scene.draw()
        tolerance = VERTEX_TOLERANCE if scene.is_vertex else FRAGMENT_TOLERANCE
        judged = np.isfinite(picture).all(axis=3, keepdims=True) & np.ones(4, bool)
        if scene.is_vertex:
            judged &= inner_pixels(picture[0, :, :, 0])[:, :, None]
        shown = (judged & ~np.isin(picture, BLANK)).any(axis=3).all(axis=0).sum()
        if shown >= LEAST_PIXELS and agree(Scene(LAVAPIPE.open(), spirv, seed, NUDGE).draw(),
                                           picture, tolerance)[judged].all():
            return Reference(seed, picture, judged, tolerance)
    raise Unsupported("random inputs draw too little, or their last bits decide the picture")


def unwritten_channels(spirv: bytes, reference: Reference, target: Target,
                       picture: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Those that the module leaves undefined: 0 on lavapipe, and garbage in the simulator."""
    zero = np.isin(reference.picture, (0, *BLANK)).all(axis=(1, 2), keepdims=True)
    if not zero.any():
        return np.asarray(zero)
    other = Scene(replace(target, seed=target.seed + 1).open(), spirv, reference.seed).draw()
    return np.asarray(zero & (other != picture).any(axis=(1, 2), keepdims=True))


def judge(spirv: bytes, reference: Reference, target: Target) -> Verdict:
    try:
        picture = Scene(target.open(), spirv, reference.seed).draw()
        judged = reference.judged & ~unwritten_channels(spirv, reference, target, picture)
    except Unsupported as reason:
        return Verdict("skipped", str(reason))
    except DeviceError as error:
        return Verdict("differs", str(error))
    expected, found = reference.picture[judged], picture[judged]
    wrong = ~agree(found, expected, reference.tolerance)
    if not wrong.any():
        return Verdict("same")
    return Verdict("differs", f"{wrong.sum()} of {wrong.size} values; the first is "
                              f"{found[wrong][0]:.6g} for {expected[wrong][0]:.6g}")


def compare(spirv: bytes, targets: Sequence[Target]) -> list[Verdict]:
    try:
        reference = draw_reference(spirv)
    except Unsupported as reason:
        return [Verdict("skipped", str(reason))] * len(targets)
    return [judge(spirv, reference, target) for target in targets]
