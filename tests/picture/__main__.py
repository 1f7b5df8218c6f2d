"""Draws the examples' frame in the simulator and on lavapipe, and saves the two side by side."""

import argparse
from pathlib import Path

import numpy as np

from devices import LAVAPIPE, Target

from . import png
from .frame import draw_frame

SIZE = 320
GAP = 8


def main() -> None:
    parser = argparse.ArgumentParser(prog="picture", description=__doc__)
    parser.add_argument("output", type=Path, metavar="FILE.png")
    output = parser.parse_args().output
    ours, reference = (draw_frame(target.open(), SIZE) for target in (Target("gfx1100"), LAVAPIPE))
    left = png.captioned(ours, "spv2gcn, simulated gfx1100")
    right = png.captioned(reference, "lavapipe")
    gap = np.full((len(left), GAP, 3), png.PAPER, np.uint8)
    output.write_bytes(png.encode(np.hstack([left, gap, right])))
    difference = np.abs(ours.astype(int) - reference).max(axis=-1)
    print(f"{output}: {(difference <= 2).mean():.1%} of the pixels agree within 2 of 255 steps; "
          f"the greatest difference is {difference.max()}")


if __name__ == "__main__":
    main()
