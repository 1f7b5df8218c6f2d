"""Runs the code of ACO, Mesa's compiler for AMD GPUs, in the simulator. See docs/drawing.md."""

from .device import ACO_TARGETS, AcoDevice, AcoTarget

__all__ = ["ACO_TARGETS", "AcoDevice", "AcoTarget"]
