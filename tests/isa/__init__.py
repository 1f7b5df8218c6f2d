"""Checks of isa/ against LLVM, and the means to drive it alone."""

from .roundtrip import check_roundtrip
from .tool import mnemonics

__all__ = ["check_roundtrip", "mnemonics"]
