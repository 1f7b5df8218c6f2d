"""The two triangles that fragment stages are run on, rasterized after the Vulkan specification.

They share quads and leave pixels out, so waves hold both primitives and have helper lanes. No pixel
centre is on an edge. Arrays have a row for each pixel, row by row.
"""

import numpy

from sim import draw
from sim.draw.snippets import geometry

from . import vertices

SIZE = 8
PIXELS = SIZE * SIZE
Y, X = numpy.divmod(numpy.arange(PIXELS), SIZE)
#: By triangle and corner: x and y in pixels, the depth, and the clip coordinate w.
CORNERS = numpy.array([[(0, 0, 0.25, 1), (0.25, 7.5, 0.5, 2), (7.25, 0, 0.75, 4)],
                       [(8, 8, 0.5, 2), (7.75, 0.5, 0.125, 0.5), (0.25, 8, 0.875, 1)]])
W = CORNERS[..., 3]
#: By parameter, triangle, corner and channel.
PARAMETERS = numpy.random.default_rng(0).uniform(-1, 1, (2, 2, 3, 4)).astype("f4")


def barycentrics(corners):
    """Of each pixel's centre, inside the triangle or not."""
    return numpy.linalg.solve(numpy.vstack([corners[:, :2].T, numpy.ones(3)]),
                              numpy.vstack([X + 0.5, Y + 0.5, numpy.ones(PIXELS)])).T


_WEIGHTS = numpy.array([barycentrics(corners) for corners in CORNERS])
_INSIDE = (_WEIGHTS > 0).all(axis=2)
COVERED = _INSIDE.any(axis=0)
TRIANGLE = _INSIDE.argmax(axis=0)
LINEAR = _WEIGHTS[TRIANGLE, numpy.arange(PIXELS)]
PERSPECTIVE = LINEAR / W[TRIANGLE] / (LINEAR / W[TRIANGLE]).sum(axis=1, keepdims=True)


def interpolate(weights, values):
    """`values` is by triangle, corner and channel."""
    return numpy.einsum("pc,pcv->pv", weights, values[TRIANGLE]).astype("f4")


def render(device, target, fragment, seed, **attachments):
    clip = (CORNERS * (2 / SIZE, 2 / SIZE, 1, 0) + (-1, -1, 0, 1)) * W[..., None]
    writes_depth = "depth" in attachments
    return draw.render(
        device, vertices.stage(target, vertices.kinds(target)[0]), fragment,
        geometry(device, clip.reshape(-1, 4), *PARAMETERS.reshape(2, -1, 4)),
        draw.Framebuffer(SIZE, SIZE, **attachments),
        draw.State(depth_compare=draw.Compare.ALWAYS, depth_write=writes_depth),
        record=True, seed=seed)
