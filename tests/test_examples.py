"""Runs the shaders in examples/ and compares their results with the host's."""

import struct

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from amber.shaders import compile_glsl
from devices import Binding, Kind, Shader
from devices.make import ROOT

OBJECT = np.dtype({"names": ["center", "radius", "first_index", "index_count"],
                   "formats": ["3f4", "f4", "u4", "u4"], "itemsize": 32})
UNTOUCHED = 0xdeadbeef


def example(name):
    return Shader(compile_glsl((ROOT / "examples" / f"{name}.comp").read_text()))


def random_words(shape):
    return np.random.default_rng(1).integers(2**32, size=shape, dtype=np.uint32)


def test_reduction(device):
    values = random_words(3001)
    _, total = device.run(example("reduction"), values, np.zeros(1, np.uint32), groups=(3, 1, 1),
                          push_constants=struct.pack("<I", len(values)))
    assert total[0] == values.sum(dtype=np.uint32)


def test_matrix_multiply(device):
    rows, columns, depth = 19, 35, 41
    rng = np.random.default_rng(2)
    a = rng.uniform(-1, 1, (rows, depth)).astype(np.float32)
    b = rng.uniform(-1, 1, (depth, columns)).astype(np.float32)
    *_, product = device.run(example("matrix_multiply"), a, b,
                             np.full((rows, columns), np.nan, np.float32), groups=(3, 2, 1),
                             push_constants=struct.pack("<3I", rows, columns, depth))
    assert_allclose(product, a.astype(np.float64) @ b, rtol=0, atol=1e-5)


def test_prefix_sum(device):
    values = random_words((3, 300))
    _, sums = device.run(example("prefix_sum"), values, np.zeros_like(values), groups=(3, 1, 1),
                         push_constants=struct.pack("<I", 300))
    assert_array_equal(sums, values.cumsum(axis=1, dtype=np.uint32) - values)


def test_frustum_culling(device):
    planes = np.array([[.8, 0, .6, 0], [-.8, 0, .6, 0], [0, .6, .8, 0], [0, -.6, .8, 0],
                       [0, 0, 1, -1], [0, 0, -1, 50]], np.float32)
    rng = np.random.default_rng(3)
    objects = np.zeros(300, OBJECT)
    objects["center"] = rng.uniform((-40, -40, -10), (40, 40, 60), (300, 3))
    objects["radius"] = rng.uniform(0.5, 4, 300)
    objects["first_index"], objects["index_count"] = random_words((2, 300))
    margins = (objects["center"] @ planes[:, :3].T + planes[:, 3]).min(axis=1) + objects["radius"]
    assert np.abs(margins).min() > 1e-3, "no verdict may hang on rounding"
    visible = np.flatnonzero(margins > 0)

    output = device.buffer(np.array([0] + [UNTOUCHED] * 5 * 300, np.uint32))
    device.dispatch(example("frustum_culling"),
                    [Binding(device.buffer(planes), 0, kind=Kind.UNIFORM_BUFFER),
                     Binding(device.buffer(objects), 1), Binding(output, 2)], (5, 1, 1))

    words = output.array(np.uint32)
    draws, unused = np.split(words[1:].reshape(-1, 5), [len(visible)])
    assert words[0] == len(visible) > 50
    assert sorted(draws.tolist(), key=lambda draw: draw[4]) == [
        [objects["index_count"][i], 1, objects["first_index"][i], 0, i] for i in visible]
    assert (unused == UNTOUCHED).all()
