"""Runs any module with generated inputs on lavapipe and in the simulator. See docs/sweep.md."""

from .check import SWEEP_TARGETS, Status, Verdict, check

__all__ = ["SWEEP_TARGETS", "Status", "Verdict", "check"]
