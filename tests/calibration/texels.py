"""Probes of image loads, stores and atomics. Each pixel has a texel of its own, or is outside."""

import functools
import operator

import numpy

from . import formats, scene, textures
from .datatypes import ones, signed
from .formats import Format
from .pixels import IMAGE, Probe
from .sampling import generator
from .stages import FLOAT4, call, vector_type

DIMENSIONS = [textures.LINE, textures.PLANE, textures.VOLUME, textures.LINES, textures.PLANES,
              textures.MULTISAMPLED, textures.MULTISAMPLED_PLANES]
DWORDS = {32: Format("32", "UINT"), 64: Format("32_32", "UINT"), 128: Format("32_32_32_32", "UINT")}
#: The new value, from the old one, the data and the comparand, all signed if the name says so.
ATOMICS = {
    **{name: lambda old, data, _, combine=combine: combine(old, data) for name, combine in {
        "add": operator.add, "sub": operator.sub, "and": operator.and_, "or": operator.or_,
        "xor": operator.xor, "umin": min, "umax": max, "smin": min, "smax": max}.items()},
    "swap": lambda old, data, _: data,
    "cmpswap": lambda old, data, comparand: data if old == comparand else old,
}


class Places:
    """Random texels of one level. Every seventh pixel is just past the end of an axis."""

    def __init__(self, rng, texture, level=0):
        dimension, shape = texture.dimension, texture.levels[level].shape[:-1]
        pixels = numpy.arange(scene.PIXELS)
        chosen = numpy.resize(rng.permutation(numpy.prod(shape)), scene.PIXELS)
        self.index = numpy.unravel_index(chosen, shape)
        layer, z, y, x, sample = self.index
        address = numpy.array([x, y, z][:dimension.axes] + [layer] * dimension.is_arrayed
                              + [sample] * (texture.layout.samples > 1), "u4")
        self.inside = pixels % 7 > 0
        for pixel in pixels[~self.inside]:
            axis = pixel % dimension.axes
            address[axis, pixel] = texture.layout.extent(level)[axis]
        self.columns = list(address)
        self.writes = self.inside & scene.COVERED

    def read(self, texels):
        return texels[self.index] * self.inside[:, None]

    def write(self, texels, rows):
        texels[tuple(axis[self.writes] for axis in self.index)] = rows[self.writes]


def random_texture(rng, dimension, texel_format):
    return textures.Texture(dimension, texel_format, lambda count: rng.integers(
        1 << 32, size=(count, texel_format.size // 4), dtype="u4"))


def image_call(result_type, intrinsic, first, address_dwords, skip=0, tfe=False):
    address = [f"i32 %i{skip + n}" for n in range(address_dwords)]
    return call(result_type, f"image.{intrinsic}", *first, *address, IMAGE, f"i32 {int(tfe)}",
                "i32 0")


def operand_vector(name, first, count, element="float"):
    """Defines `name` from consecutive operands."""
    places = ", ".join(f"i32 {first + n}" for n in range(count))
    return (f"{name}.bits = shufflevector <12 x i32> %operands, <12 x i32> poison,"
            f" <{count} x i32> <{places}>\n"
            f"{name} = bitcast <{count} x i32> {name}.bits to {element}")


def load(dimension, level):
    intrinsic = f"load{'.mip' * bool(level)}.{dimension.name}"
    rng = generator(intrinsic)
    texture = random_texture(rng, dimension, DWORDS[128])
    places = Places(rng, texture, level)
    columns = places.columns + [numpy.full(scene.PIXELS, level, "u4")] * bool(level)
    dmask = int(rng.integers(1, 16))
    channels = [channel for channel in range(4) if dmask >> channel & 1]
    result_type = vector_type(len(channels))
    code = "%.result = " + image_call(result_type, intrinsic, [f"i32 {dmask}"], len(columns))
    return Probe(intrinsic, code, result_type, places.read(texture.levels[level])[:, channels],
                 columns, texture.memory(), texture.describe)


def load_with_status():
    """The status follows the channels that dmask asks for, and is 0 for a resident texel."""
    rng = generator("tfe")
    texture = random_texture(rng, textures.PLANE, DWORDS[128])
    places, pair = Places(rng, texture), "{<2 x float>, i32}"
    code = f"""%.pair = {image_call(pair, "load.2d", ["i32 10"], 2, tfe=True)}
        %.texel = extractvalue {pair} %.pair, 0
        %.status = extractvalue {pair} %.pair, 1
        %.last = bitcast i32 %.status to float
        %.three = shufflevector <2 x float> %.texel, <2 x float> poison, <3 x i32>
                                <i32 0, i32 1, i32 1>
        %.result = insertelement <3 x float> %.three, float %.last, i32 2"""
    wanted = numpy.pad(places.read(texture.levels[0])[:, 1::2], ((0, 0), (0, 1)))
    return Probe("load.2d with tfe", code, "<3 x float>", wanted, places.columns, texture.memory(),
                 texture.describe)


def load_format(texel_format):
    rng = generator(f"load {texel_format}")
    fields = texel_format.random_fields(rng, scene.PIXELS)
    texture = textures.Texture(textures.PLANE, texel_format,
                               lambda count: numpy.zeros((count, texel_format.size), "u1"))
    texture.levels[0][0, 0, scene.Y, scene.X, 0] = texel_format.pack(fields)
    return Probe(f"load.2d of {texel_format}",
                 "%.result = " + image_call(FLOAT4, "load.2d", ["i32 15"], 2), FLOAT4,
                 texel_format.decode(fields), [scene.X.astype("u4"), scene.Y.astype("u4")],
                 texture.memory(), texture.describe)


def store(dimension, texel_format):
    name = f"store.{dimension.name} of {texel_format}"
    rng = generator(name)
    texture = textures.Texture(dimension, texel_format, lambda count: rng.integers(
        256, size=(count, texel_format.size), dtype="u1"))
    places, before = Places(rng, texture), texture.memory()
    values, fields = texel_format.stores(rng, scene.PIXELS)
    places.write(texture.levels[0], texel_format.pack(fields))
    code = operand_vector("%.data", 0, 4, FLOAT4) + "\n" + image_call(
        "void", f"store.{dimension.name}", [f"{FLOAT4} %.data", "i32 15"], len(places.columns), 4)
    return Probe(name, code, operands=[*values.T, *places.columns], memory=before,
                 describe=texture.describe, written=texture.memory())


def atomic_operands(rng, name, old):
    """The data, the comparands and the new values, for a column of old values."""
    width = 8 * old.itemsize
    data = rng.integers(1 << width, size=old.shape, dtype=old.dtype)
    flips = rng.integers(2, size=old.shape) << rng.integers(width - 1, size=old.shape)
    comparands = old ^ flips.astype(old.dtype)
    value = functools.partial(signed, width=width) if name in ("smin", "smax") else int
    new = [[ATOMICS[name](*map(value, row)) & ones(width)]
           for row in numpy.hstack([old, data, comparands]).tolist()]
    return data, comparands, numpy.array(new, old.dtype)


def atomic(name, width, dimension):
    intrinsic = f"atomic.{name}.{dimension.name}"
    rng = generator(f"{intrinsic} {width}")
    texture = random_texture(rng, dimension, DWORDS[width])
    places, before = Places(rng, texture), texture.memory()
    texels, kind, dwords = texture.levels[0].view(f"u{width // 8}"), f"i{width}", width // 32
    old = places.read(texels)
    data, comparands, new = atomic_operands(rng, name, old)
    places.write(texels, new)
    first = [f"{kind} %.data", f"{kind} %.comparand"][:1 + (name == "cmpswap")]
    code = f"""{operand_vector("%.data", 0, dwords, kind)}
        {operand_vector("%.comparand", dwords, dwords, kind)}
        %.result = {image_call(kind, intrinsic, first, len(places.columns), 2 * dwords)}"""
    return Probe(f"{intrinsic} of {width} bits", code, kind, old.view("u4"),
                 [*data.view("u4").T, *comparands.view("u4").T, *places.columns], before,
                 texture.describe, texture.memory())


@functools.cache
def all_probes():
    """Each with its dimension."""
    def rows():
        for dimension in DIMENSIONS:
            for level in range(min(dimension.layout.levels, 2)):
                yield dimension, load(dimension, level)
            yield dimension, store(dimension, DWORDS[128])
        yield textures.PLANE, load_with_status()
        for texel_format in formats.TEXEL_FORMATS:
            if texel_format.size != 12:  # only buffers have those
                yield textures.PLANE, load_format(texel_format)
                yield textures.PLANE, store(textures.PLANE, texel_format)
        everywhere = [dimension for dimension in DIMENSIONS if dimension.axes > 1]
        for number, name in enumerate(ATOMICS):
            for width in (32, 64):
                dimension = everywhere[(number + width) % len(everywhere)]
                yield dimension, atomic(name, width, dimension)

    return list(rows())


def probes(target):
    return [each for dimension, each in all_probes() if dimension.exists_on(target)]
