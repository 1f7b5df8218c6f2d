"""Captions a picture, and encodes it as PNG."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The letters that the captions use, as seven rows of five bits, each a digit in base 32.
GLYPHS = {
    " ": "0000000", "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "A": "ehhvhhh", "C": "ehggghe",
    "D": "uhhhhhu", "E": "vgguggv", "F": "vgguggg", "G": "ehgnhhf", "I": "e44444e", "L": "ggggggv",
    "M": "hrllhhh", "N": "hhpljhh", "P": "uhhuggg", "S": "fgge11u", "T": "v444444", "U": "hhhhhhe",
    "V": "hhhhha4", "X": "hha4ahh", ",": "0000448"}
SCALE = 2
CAPTION_HEIGHT = 28
PAPER, INK = 255, 32


def captioned(picture: NDArray[Any], text: str) -> NDArray[Any]:
    rows = np.array([[int(digit, 32) for digit in GLYPHS[letter]] for letter in text.upper()]).T
    bits = (rows[..., None] >> np.arange(5, -1, -1) & 1).reshape(len(rows), -1)
    ink = np.kron(bits, np.ones((SCALE, SCALE)))[..., None]
    strip = np.full((CAPTION_HEIGHT, *picture.shape[1:]), PAPER, np.uint8)
    top, left = (CAPTION_HEIGHT - ink.shape[0]) // 2, (strip.shape[1] - ink.shape[1]) // 2
    strip[top:top + ink.shape[0], left:left + ink.shape[1]] = np.where(ink, INK, PAPER)
    return np.vstack([picture, strip])


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode(picture: NDArray[np.uint8]) -> bytes:
    """`picture` is rows of red, green and blue bytes."""
    height, width, _ = picture.shape
    # PNG's filter 1 holds each pixel as its difference from the one to its left.
    differences = np.diff(picture, axis=1, prepend=np.uint8(0)).reshape(height, -1)
    lines = np.insert(differences, 0, 1, axis=1)
    return b"".join([b"\x89PNG\r\n\x1a\n",
                     chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)),
                     chunk(b"IDAT", zlib.compress(lines.tobytes(), 9)), chunk(b"IEND", b"")])
