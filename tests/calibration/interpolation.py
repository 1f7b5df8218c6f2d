"""Probes of a fragment stage's inputs, against Vulkan's formulas for interpolation."""

import numpy

from . import scene
from .pixels import Probe
from .stages import FLOAT4, call

P0 = 2  #: v_interp_mov_f32's name for the provoking vertex
TOLERANCE = 1e-5


def gather(values):
    """Defines %.result from four floats."""
    partial = ["poison", "%.v0", "%.v1", "%.v2", "%.result"]
    return "\n".join(f"{partial[n + 1]} = insertelement {FLOAT4} {partial[n]}, float {value}, "
                     f"i32 {n}" for n, value in enumerate(values))


def smooth(generation, name, channel):
    place = f"i32 {channel}", "i32 0", "i32 %mask"
    if generation < 11:
        return f"""{name}.i = {call("float", "interp.p1", "float %.i", *place)}
            {name} = {call("float", "interp.p2", f"float {name}.i", "float %.j", *place)}"""
    loaded = f"float {name}.p"
    return f"""{name}.p = {call("float", "lds.param.load", *place)}
        {name}.i = {call("float", "interp.inreg.p10", loaded, "float %.i", loaded)}
        {name} = {call("float", "interp.inreg.p2", loaded, "float %.j", f"float {name}.i")}"""


def flat(generation, name, channel):
    place = f"i32 {channel}", "i32 1", "i32 %mask"
    if generation < 11:
        return f"{name} = {call('float', 'interp.mov', f'i32 {P0}', *place)}"
    from_first_lane = call("float", "update.dpp", "float poison", f"float {name}.p", "i32 0",
                           "i32 15", "i32 15", "i1 true")
    return f"""{name}.p = {call("float", "lds.param.load", *place)}
        {name}.first = {from_first_lane}
        {name} = {call("float", "wqm", f"float {name}.first")}"""


def parameter(name, read, generation, barycentrics, wanted):
    channels = [f"%.channel{channel}" for channel in range(4)]
    code = "\n".join([f"%.i = extractelement <2 x float> {barycentrics}, i32 0",
                      f"%.j = extractelement <2 x float> {barycentrics}, i32 1",
                      *(read(generation, each, n) for n, each in enumerate(channels)),
                      gather(channels)])
    return Probe(name, code, FLOAT4, wanted, tolerance=TOLERANCE)


def position():
    """The hardware gives w, where Vulkan's FragCoord has its reciprocal."""
    wanted = numpy.column_stack([
        scene.X + 0.5, scene.Y + 0.5, scene.interpolate(scene.LINEAR, scene.CORNERS[..., 2:3]),
        scene.interpolate(scene.PERSPECTIVE, scene.CORNERS[..., 3:])])
    return Probe("position", gather(["%x", "%y", "%z", "%w"]), FLOAT4, wanted.astype("f4"),
                 tolerance=TOLERANCE)


def probes(target):
    first, second = scene.PARAMETERS
    return [position(), *(
        parameter(name, read, target.generation, barycentrics, wanted)
        for name, read, barycentrics, wanted in (
            ("perspective", smooth, "%perspective", scene.interpolate(scene.PERSPECTIVE, first)),
            ("linear", smooth, "%linear", scene.interpolate(scene.LINEAR, first)),
            ("flat", flat, "%linear", second[scene.TRIANGLE, 0])))]
