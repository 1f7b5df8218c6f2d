"""A simulator of AMDGPU machine code that is stricter than the hardware. See docs/simulator.md.

    device = sim.Device()
    out = device.allocate(256, "out")
    kernel = sim.Kernel(Path("kernel.elf").read_bytes())
    stats = device.dispatch(kernel, struct.pack("<Q", out.address), (1, 1, 1), (64, 1, 1))
    out.read()

A broken rule raises `SimError`, whose `kind` names the rule and whose text gives the place.
"""

from .device import Buffer, Device, Statistics
from .kernel import Descriptor, Kernel
from .library import SimError, mnemonics

__all__ = ["Buffer", "Descriptor", "Device", "Kernel", "SimError", "Statistics", "mnemonics"]
