"""Builds a shader stage from LLVM IR, and launches it by the registers that llc writes.

Those are the register counts, float modes, wave size, LDS size and a fragment stage's inputs. The
rest is the loader's business, and is added to them.
"""

import struct

import numpy

import sim
from sim import draw
from sim.draw.registers import place_registers
from sim.draw.shader import SHF_EXECINSTR, SHT_NOTE, read_pipeline, read_sections

from . import llvm
from .targets import Outcome

FLOAT4 = "<4 x float>"


def call(result_type, intrinsic, *arguments):
    """LLVM declares an intrinsic, and completes its name, from the types at the call."""
    return f"call {result_type} @llvm.amdgcn.{intrinsic}({', '.join(arguments)})"


def vector_type(count, element="float"):
    return element if count == 1 else f"<{count} x {element}>"


def export(target_number, values, done=False, valid_mask=False):
    operands = [f"float {value}" for value in [*values, *["poison"] * (4 - len(values))]]
    return call("void", "exp", f"i32 {target_number}", f"i32 {(1 << len(values)) - 1}", *operands,
                f"i1 {int(done)}", f"i1 {int(valid_mask)}")


def names(vector):
    return [f"{vector}{channel}" for channel in range(4)]


def split(vector):
    """Defines the `names` of a vector of four floats."""
    return "\n".join(f"{name} = extractelement {FLOAT4} {vector}, i32 {channel}"
                     for channel, name in enumerate(names(vector)))


def load(target, elf):
    """llc names gfx12's registers by their earlier offsets, which `draw.load` refuses."""
    if target.generation < 12:
        return draw.load(elf)
    sections = read_sections(elf)
    [code] = [data for _, flags, data in sections if flags & SHF_EXECINSTR]
    pipeline = read_pipeline(b"".join(data for kind, _, data in sections if kind == SHT_NOTE))
    [stage] = pipeline[".hardware_stages"]
    return draw.Shader(target.processor, stage[1:], code,
                       place_registers(target.generation, pipeline[".registers"]))


def build(target, source, registers, user_data=(), varyings=()):
    shader = load(target, llvm.compile_shader(target, source))
    assert shader.wave_size == target.wave, f"llc's registers launch wave{shader.wave_size}"
    shader.llvm22_rules = True
    layout = shader.layout
    for offset, bits in [*registers.items(), *enumerate(user_data, layout.user_data),
                         (layout.rsrc1 + 1, len(user_data) << 1)]:
        shader.registers[offset] |= bits
    shader.varyings = list(varyings)
    return shader


def buffer_descriptor(address, stride, count, last_dword):
    return struct.pack("<QII", address | stride << 48, count, last_dword)


def difference(what, bits, wanted, tolerance=0.0):
    """Describes the first wrong element. `bits` is read as the type of `wanted`."""
    got = numpy.ascontiguousarray(bits).view(wanted.dtype).reshape(wanted.shape)
    with numpy.errstate(invalid="ignore"):
        right = (numpy.isclose(got, wanted, rtol=2**-23, atol=tolerance, equal_nan=True)
                 if wanted.dtype.kind == "f" else got == wanted)
    if right.all():
        return ""
    place = tuple(map(int, numpy.argwhere(~right)[0]))
    return f"{what} {list(place)} is {got[place]}, not {wanted[place]}"


def contents(buffer):
    return numpy.frombuffer(buffer.read(), numpy.uint8)


def outcome(name, experiment, *arguments):
    """`experiment` takes a fresh device first, and returns its differences and the opcodes run."""
    try:
        differences, opcodes = experiment(sim.Device(), *arguments)
    except sim.SimError as error:
        return Outcome(name, str(error))
    return Outcome(name, "; ".join(filter(None, differences)), opcodes)
