"""Runs SPIR-V compute modules on lavapipe, or through spv2gcn in the simulator.

    device = Target("gfx1030", wave=64).open()
    data = device.buffer(numpy.arange(64, dtype=numpy.uint32))
    device.dispatch(Shader(spirv), [Binding(data, binding=0)])
    data.array(numpy.uint32)
"""

from .compiler import compiler_path
from .interface import Binding, Buffer, Device, DeviceError, Shader, Unsupported
from .target import GENERATIONS, LAVAPIPE, TARGETS, UNOPTIMIZED, Target

__all__ = ["Binding", "Buffer", "Device", "DeviceError", "GENERATIONS", "LAVAPIPE", "Shader",
           "TARGETS", "Target", "UNOPTIMIZED", "Unsupported", "compiler_path"]
