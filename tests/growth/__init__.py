"""Generated shaders of any size, which show how time and memory grow; see docs/growth.md."""

from .mixes import MIXES
from .module import Module
from .shapes import SHAPES
from .writer import Writer

__all__ = ["MIXES", "SHAPES", "generate"]


def generate(shape: str, size: int) -> Module:
    """A shader of about `size` SPIR-V instructions; always the same one."""
    writer = Writer(size)
    (SHAPES | MIXES)[shape](writer)
    return writer
