"""The mesh and the texture of the picture: a tiled tube that is tied in a trefoil knot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from devices import Attribute, texel_format

RINGS, SIDES = 120, 16
TUBE_RADIUS = 0.52
TEXTURE_REPEATS = 15, 2  #: along the tube, and round it
TEXTURE_SIZE = 64
ATTRIBUTES = (Attribute(0, "R32G32B32_SFLOAT"), Attribute(1, "R8G8B8A8_SNORM", 12),
              Attribute(2, "R16G16_SFLOAT", 16))
# Linear red, green and blue, and gloss.
TILES = np.array([(0.85, 0.22, 0.04, 0.9), (0.9, 0.8, 0.6, 0.5)])
GROUT = np.array((0.05, 0.04, 0.04, 0))


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    scaled: NDArray[Any] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def trefoil(turns: NDArray[Any]) -> NDArray[Any]:
    angle = 2 * np.pi * turns
    return np.stack([np.sin(angle) + 2 * np.sin(2 * angle), np.cos(angle) - 2 * np.cos(2 * angle),
                     -np.sin(3 * angle)], axis=-1)


def vertices() -> NDArray[np.uint8]:
    """A row for each vertex, as ATTRIBUTES lays it out. The seams have theirs twice."""
    uv = np.mgrid[:RINGS + 1, :SIDES + 1].reshape(2, -1).T / (RINGS, SIDES)
    center = trefoil(uv[:, 0])
    tangent = unit(trefoil(uv[:, 0] + 1e-5) - center)
    # The knot never runs straight along z, so this frame is smooth and closes up.
    sideways = unit(np.cross(tangent, (0, 0, 1)))
    angle = 2 * np.pi * uv[:, 1:]
    normal = np.cos(angle) * sideways + np.sin(angle) * np.cross(tangent, sideways)
    columns = center + TUBE_RADIUS * normal, np.pad(normal, ((0, 0), (0, 1))), uv * TEXTURE_REPEATS
    return np.hstack([
        np.frombuffer(texel_format(attribute.format).encode(column), np.uint8).reshape(len(uv), -1)
        for attribute, column in zip(ATTRIBUTES, columns)])


def indices() -> list[int]:
    ring = SIDES + 1
    return [i * ring + j + corner for i in range(RINGS) for j in range(SIDES)
            for corner in (0, 1, ring, ring, 1, ring + 1)]


def texture_levels() -> list[NDArray[Any]]:
    """Two by two tiles with grout between them, and each smaller level down to one texel."""
    tile, place = np.divmod(np.mgrid[:TEXTURE_SIZE, :TEXTURE_SIZE], TEXTURE_SIZE // 2)
    is_grout = (place < 3).any(axis=0)[..., None]
    levels = [np.where(is_grout, GROUT, TILES[tile.sum(axis=0) % 2])]
    while (half := len(levels[-1]) // 2):
        levels.append(levels[-1].reshape(half, 2, half, 2, 4).mean(axis=(1, 3)))
    return levels
