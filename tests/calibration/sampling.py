"""Probes of the instructions that take a sampler, against `filtering`.

A form is an intrinsic's suffixes: c compares, b biases, d has derivatives, l has a level, lz has
level 0, cl clamps the level and o has offsets.
"""

import functools
import itertools
import zlib

import numpy

from sim.images import LINEAR, NEAREST

from . import filtering, scene, textures
from .filtering import Lookup, Sampler
from .formats import Format
from .pixels import IMAGE, SAMPLER, Probe
from .stages import FLOAT4, call, vector_type

SAMPLE_FORMS = [" ".join(parts).split() for parts in itertools.product(
    ("", "c"), ("", "cl", "b", "b cl", "d", "d cl", "l", "lz"), ("", "o"))]
GATHER_FORMS = [" ".join(parts).split() for parts in itertools.product(("lz", "c lz"), ("", "o"))]
OTHER_DIMENSIONS = [textures.VOLUME, textures.LINE, textures.PLANES, textures.LINES]
TOLERANCE = 1e-4
#: Coordinates are odd multiples of this: exact in floats, and never on a texel's edge.
STEP = 2.0**-13


def generator(name):
    return numpy.random.default_rng(zlib.crc32(name.encode()))


def random_texture(rng, dimension, is_depth=False):
    """Depths are eighths, as their references are, so that some are equal."""
    if is_depth:
        return textures.Texture(dimension, Format("32", "FLOAT"),
                                lambda count: (rng.integers(9, size=count) / 8).astype("f4"))
    return textures.Texture(dimension, Format("32_32_32_32", "FLOAT"),
                            lambda count: rng.random((count, 4), "f4"))


def random_sampler(rng):
    filters = rng.choice([NEAREST, LINEAR, LINEAR], 3).tolist()
    return Sampler(*filters, rng.choice(list(filtering.WRAPS), 3).tolist(),
                   compare=int(rng.choice(list(filtering.COMPARISONS))),
                   border=int(rng.integers(3)), min_lod=rng.choice([0, 0, 0.375]),
                   max_lod=rng.choice([15, 15, 2.25]), bias=rng.choice([0, 0.25, -0.75]))


def random_gradients(rng, count, axes):
    """From a quarter of a texel to the coarsest level."""
    shape = count, 2, axes
    sizes = 2 ** rng.integers(4, 11, (count, 1, 1)) * rng.uniform(0.5, 1, shape)
    return numpy.rint(sizes) * rng.choice([-2, 2], shape) * STEP


class Operands:
    """Random ones for a form. A quad's points are affine, so any way to differentiate agrees."""

    def __init__(self, rng, form, dimension):
        self.form, self.dimension = form, dimension
        count, axes = scene.PIXELS, dimension.axes
        quad = scene.Y // 2 * scene.SIZE + scene.X // 2
        implicit = random_gradients(rng, count, axes)[quad]
        origins = (2 * rng.integers(-2000, 6000, (count, axes)) + 1)[quad] * STEP
        self.points = (origins + implicit[:, 0] * (scene.X % 2)[:, None]
                       + implicit[:, 1] * (scene.Y % 2)[:, None])
        self.gradients = random_gradients(rng, count, axes) if "d" in form else implicit
        self.layers = rng.integers(-1, 5, count) * dimension.is_arrayed
        self.offsets = rng.integers(-8, 8, (count, 3)) * ("o" in form)
        self.references = rng.integers(9, size=count) / 8
        self.biases = rng.uniform(-2, 2, count).astype("f4") * ("b" in form)
        self.lods = rng.uniform(-1, 4, count).astype("f4") * ("l" in form)
        self.clamps = rng.uniform(-1, 2, count).astype("f4") * ("cl" in form)

    def columns(self):
        """In the order of the intrinsic's arguments."""
        packed_offsets = (self.offsets & 63) @ [1, 1 << 8, 1 << 16]
        floats = [
            *[self.biases] * ("b" in self.form), *[self.references] * ("c" in self.form),
            *list(self.gradients.reshape(scene.PIXELS, -1).T) * ("d" in self.form),
            *self.points.T, *[self.layers] * self.dimension.is_arrayed,
            *[self.lods] * ("l" in self.form), *[self.clamps] * ("cl" in self.form)]
        return ([packed_offsets.astype("u4")] * ("o" in self.form)
                + [column.astype("f4") for column in floats])

    def lookup(self, pixel):
        return Lookup(self.points[pixel].tolist(), self.layers[pixel], self.offsets[pixel].tolist(),
                      self.references[pixel] if "c" in self.form else None)

    def biased_lod(self, texture, sampler, pixel):
        base = (self.lods[pixel] if {"l", "lz"} & set(self.form)
                else filtering.base_lod(texture, self.gradients[pixel]))
        return float(base) + float(self.biases[pixel]) + sampler.bias


def sampler_call(intrinsic, result_type, dmask, arguments):
    return "%.result = " + call(result_type, f"image.{intrinsic}", f"i32 {dmask}", *arguments,
                                IMAGE, SAMPLER, "i1 false", "i32 0", "i32 0")


def probe(name, code, texture, sampler, columns, reference):
    wanted = numpy.array([reference(pixel) for pixel in range(scene.PIXELS)], "f4")
    return Probe(name, code, vector_type(wanted.shape[1]), wanted, columns, texture.memory(),
                 lambda target, base: texture.describe(target, base) + sampler.descriptor(target),
                 tolerance=TOLERANCE)


def form_probe(intrinsic, dmask, count, texture, sampler, operands, reference):
    columns = operands.columns()
    arguments = [f"float %f{n}" if column.dtype.kind == "f" else f"i32 %i{n}"
                 for n, column in enumerate(columns)]
    return probe(f"{intrinsic} with {sampler}",
                 sampler_call(intrinsic, vector_type(count), dmask, arguments),
                 texture, sampler, columns, reference)


def sample(form, dimension):
    intrinsic = ".".join(["sample", *form, dimension.name])
    rng = generator(intrinsic)
    texture, sampler = random_texture(rng, dimension, "c" in form), random_sampler(rng)
    operands = Operands(rng, form, dimension)
    dmask = 1 if "c" in form else int(rng.integers(1, 16))
    channels = [channel for channel in range(4) if dmask >> channel & 1]

    def reference(pixel):
        lod = filtering.clamp_lod(sampler, operands.biased_lod(texture, sampler, pixel),
                                  float(operands.clamps[pixel]))
        return filtering.sample(texture, sampler, operands.lookup(pixel), lod)[channels]

    return form_probe(intrinsic, dmask, len(channels), texture, sampler, operands, reference)


def gather(form, dimension):
    intrinsic = ".".join(["gather4", *form, dimension.name])
    rng = generator(intrinsic)
    texture, sampler = random_texture(rng, dimension, "c" in form), random_sampler(rng)
    operands = Operands(rng, form, dimension)
    channel = 0 if "c" in form else int(rng.integers(4))
    return form_probe(
        intrinsic, 1 << channel, 4, texture, sampler, operands,
        lambda pixel: filtering.gather(texture, sampler, operands.lookup(pixel), channel))


def query_lod(dimension):
    intrinsic = f"getlod.{dimension.name}"
    rng = generator(intrinsic)
    texture, sampler = random_texture(rng, dimension), Sampler(min_lod=0.375, bias=0.25)
    operands = Operands(rng, [], dimension)

    def reference(pixel):
        lod = operands.biased_lod(texture, sampler, pixel)
        return min(filtering.clamp_lod(sampler, lod), texture.layout.levels - 1), lod

    return form_probe(intrinsic, 3, 2, texture, sampler, operands, reference)


def cube():
    """The hardware takes a face's coordinates from 1 to 2, and the face plus 8 times the layer."""
    rng = generator("cube")
    texture, sampler = random_texture(rng, textures.CUBES), Sampler(NEAREST, NEAREST)
    directions = rng.uniform(-2, 2, (3, scene.PIXELS)).astype("f4")
    layers = rng.integers(2, size=scene.PIXELS)
    lods = rng.uniform(0, 2, scene.PIXELS).astype("f4")
    direction = "float %f0", "float %f1", "float %f2"
    code = "\n".join([
        *(f"%.{part} = {call('float', f'cube{part}', *direction)}"
          for part in ("id", "sc", "tc", "ma")),
        "%.major = call float @llvm.fabs(float %.ma)",
        *(f"%.{axis}.centred = fdiv float %.{axis}c, %.major\n"
          f"%.{axis} = fadd float %.{axis}.centred, 1.5" for axis in "st"),
        "%.face = call float @llvm.fma(float %f3, float 8.0, float %.id)",
        sampler_call("sample.l.cube", FLOAT4, 15,
                     ["float %.s", "float %.t", "float %.face", "float %f4"])])

    def reference(pixel):
        face, point = filtering.cube_face(*directions[:, pixel].tolist())
        return filtering.sample(texture, sampler, Lookup(point, 6 * layers[pixel] + face),
                                float(lods[pixel]))

    return probe("sample.l.cube", code, texture, sampler,
                 [*directions, layers.astype("f4"), lods], reference)


@functools.cache
def all_probes():
    """Each with its dimension. Every form is tried on a plane and on one other."""
    def rows():
        for number, form in enumerate(SAMPLE_FORMS):
            other = OTHER_DIMENSIONS[(number + number // 4) % len(OTHER_DIMENSIONS)]
            is_legal = other is not textures.VOLUME or "c" not in form
            for dimension in (textures.PLANE, other if is_legal else textures.PLANES):
                yield dimension, sample(form, dimension)
        for form, dimension in itertools.product(GATHER_FORMS, (textures.PLANE, textures.PLANES)):
            yield dimension, gather(form, dimension)
        for dimension in (textures.LINE, textures.PLANE, textures.VOLUME):
            yield dimension, query_lod(dimension)
        yield textures.CUBES, cube()

    return list(rows())


def probes(target):
    return [each for dimension, each in all_probes() if dimension.exists_on(target)]
