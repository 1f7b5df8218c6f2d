"""Probes of indexed buffers: formatted by the descriptor, typed by the instruction, and plain.

Each pixel has an element of its own. The descriptor leaves out the last few.
"""

import functools

import numpy

from . import formats, scene, texels
from .pixels import BUFFER, Probe
from .sampling import generator
from .stages import buffer_descriptor, call, vector_type

RECORDS = 56
INDICES = generator("indices").permutation(scene.PIXELS).astype("u4")
INSIDE = INDICES < RECORDS
#: What a vertex buffer's descriptor names; typed and plain accesses must ignore it.
PLAIN = formats.Format("32_32_32_32", "UINT")


def in_memory(rows):
    """The bytes of a row for each pixel."""
    return rows[INDICES.argsort()].tobytes()


def after_stores(before, rows):
    return in_memory(numpy.where((INSIDE & scene.COVERED)[:, None], rows, before))


def describe(texel_format, stride):
    """gfx803 counts bytes."""
    return lambda target, address: buffer_descriptor(
        address, stride, RECORDS * (stride if target.generation == 8 else 1),
        formats.buffer_dword(target, texel_format))


def load_probe(name, intrinsic, arguments, wanted, rows, texel_format, offset=0):
    result_type = vector_type(wanted.shape[1])
    code = "%.result = " + call(result_type, f"struct.{intrinsic}", BUFFER, "i32 %i0", *arguments)
    return Probe(name, code, result_type, wanted,
                 [INDICES, numpy.full(scene.PIXELS, offset, "u4")], in_memory(rows),
                 describe(texel_format, rows[0].nbytes))


@functools.cache
def texels_of(texel_format, is_gfx8):
    """Their bytes, and their values. One that is out of range reads as if its bits were 0.

    Mesa and LLPC have it that gfx803 reads a two-bit alpha as unsigned.
    """
    fields = texel_format.random_fields(generator(f"buffer {texel_format}"), scene.PIXELS)
    values = texel_format.decode(fields * INSIDE[:, None])
    if is_gfx8 and texel_format.layout == "2_10_10_10":
        unsigned = texel_format._replace(number="U" + texel_format.number[1:])
        values[:, 3] = unsigned.decode(fields * INSIDE[:, None])[:, 3]
    return texel_format.pack(fields), values


def formatted_load(target, texel_format, count):
    rows, values = texels_of(texel_format, target.generation == 8)
    return load_probe(f"buffer.load.format of {count} from {texel_format}", "buffer.load.format",
                      ["i32 0", "i32 0", "i32 0"], values[:, :count], rows, texel_format)


def typed_load(target, texel_format):
    """An attribute at byte 16 of a vertex."""
    rows, values = texels_of(texel_format, target.generation == 8)
    code = formats.buffer_codes(target)[texel_format]
    return load_probe(f"tbuffer.load of {texel_format}", "tbuffer.load",
                      ["i32 16", "i32 0", f"i32 {code}", "i32 0"],
                      values[:, :len(texel_format.widths)],
                      numpy.pad(rows, ((0, 0), (16, 16 - texel_format.size))), PLAIN)


def plain_load(count):
    """With an offset in a VGPR as well as the index."""
    rows = generator("plain").integers(1 << 32, size=(scene.PIXELS, 7), dtype="u4")
    return load_probe(f"buffer.load of {count}", "buffer.load", ["i32 %i1", "i32 0", "i32 0"],
                      rows[:, 2:2 + count] * INSIDE[:, None], rows, PLAIN, offset=8)


def formatted_store(texel_format):
    name = f"buffer.store.format of {texel_format}"
    rng, count = generator(name), len(texel_format.widths)
    before = rng.integers(256, size=(scene.PIXELS, texel_format.size), dtype="u1")
    values, fields = texel_format.stores(rng, scene.PIXELS)
    code = texels.operand_vector("%.data", 1, count, vector_type(count)) + "\n" + call(
        "void", "struct.buffer.store.format", f"{vector_type(count)} %.data", BUFFER, "i32 %i0",
        "i32 0", "i32 0", "i32 0")
    return Probe(name, code, operands=[INDICES, *values.T], memory=in_memory(before),
                 describe=describe(texel_format, texel_format.size),
                 written=after_stores(before, texel_format.pack(fields)))


def atomic(name):
    rng = generator(f"buffer.atomic.{name}")
    old = rng.integers(1 << 32, size=(scene.PIXELS, 1), dtype="u4")
    data, comparands, new = texels.atomic_operands(rng, name, old)
    code = "%.result = " + call(
        "i32", f"struct.buffer.atomic.{name}", "i32 %i1", *["i32 %i2"] * (name == "cmpswap"),
        BUFFER, "i32 %i0", "i32 0", "i32 0", "i32 0")
    return Probe(f"buffer.atomic.{name}", code, "i32", old * INSIDE[:, None],
                 [INDICES, *data.T, *comparands.T], in_memory(old),
                 describe(texels.DWORDS[32], 4), after_stores(old, new))


@functools.cache
def common_probes():
    return [*map(formatted_store, formats.TEXEL_FORMATS), *map(plain_load, (1, 2, 3, 4)),
            *map(atomic, ("add", "smin", "cmpswap"))]


def probes(target):
    partial = formats.Format("8_8_8_8", "SNORM")
    return [*common_probes(), *(formatted_load(target, partial, count) for count in (1, 2, 3)),
            *(formatted_load(target, each, 4) for each in formats.FORMATS),
            *(typed_load(target, each) for each in formats.FORMATS)]
