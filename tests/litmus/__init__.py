"""Small racing programs whose allowed outcomes the Vulkan memory model decides."""

from .programs import LITMUS, Litmus
from .running import Program, without

__all__ = ["LITMUS", "Litmus", "Program", "without"]
