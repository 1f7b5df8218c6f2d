"""Runs Amber scripts, the format of Khronos's shader tests, on a device.

Both dialects are read: AmberScript, which starts with `#!amber`, and the older VkScript.
"""

from .runner import Outcome, run_file, run_text

__all__ = ["Outcome", "run_file", "run_text"]
