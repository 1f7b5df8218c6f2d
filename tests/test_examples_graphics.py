"""The graphics shaders of examples/ draw what they draw on lavapipe."""

import functools
import json

import numpy as np
import pytest

from devices import LAVAPIPE, simulated
from devices.compiler import compile_shader
from devices.make import ROOT
from picture.frame import BACKDROP, draw_filter, draw_mesh, model_matrix
from scenes import GPUS

SIZE = 64

on_each_target = pytest.mark.parametrize("gpu", GPUS, ids=str)


@functools.cache
def reference():
    device = LAVAPIPE.open()
    radiance, depth = draw_mesh(device, SIZE)
    return radiance, depth, draw_filter(device, radiance, depth)


@on_each_target
def test_mesh(gpu):
    """Drivers estimate the level of detail differently, so the colours are only close."""
    radiance, depth = (image.values() for image in draw_mesh(gpu.open(), SIZE))
    wanted_radiance, wanted_depth = (image.values() for image in reference()[:2])
    drawn = wanted_depth[..., 0] < 1
    assert 0.25 < drawn.mean() < 0.5
    # The rasterizers may round a corner to different 256ths of a pixel.
    same_surface = np.abs(depth - wanted_depth)[..., 0] < 1e-3
    assert same_surface.mean() > 0.998
    error = np.abs(radiance - wanted_radiance)[drawn & same_surface]
    assert error.mean() < 0.005 and np.quantile(error, 0.99) < 0.05
    assert np.allclose(radiance[~drawn & same_surface], BACKDROP, atol=1e-3)


@on_each_target
def test_filter(gpu):
    *inputs, expected = reference()
    device = gpu.open()
    actual = draw_filter(device, *(device.image(image.shape, image.read()) for image in inputs))
    assert np.abs(actual.astype(int) - expected).max() <= 1
    assert expected.min() < 40 and expected.max() > 200, "there is ink, and there are highlights"


def test_the_pipeline_file_is_the_state_that_is_drawn_with(monkeypatch):
    state = json.loads((ROOT / "examples/mesh.json").read_text())
    agreed = []

    def compile_both_ways(shader, options, pipeline):
        # The device leaves the size of the push constants to each module.
        ranges = [{"size": len(model_matrix())}]
        compiled = compile_shader(shader, options, {**pipeline, "pushConstantRanges": ranges})
        agreed.append(compiled.elf == compile_shader(shader, options, state).elf)
        return compiled

    monkeypatch.setattr(simulated, "compile_shader", compile_both_ways)
    draw_mesh(GPUS[0].open(), 8)
    assert agreed == [True, True]
