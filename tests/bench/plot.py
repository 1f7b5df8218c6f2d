"""Draws each module's compile speed and instructions against ACO's, a panel for each target."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .comparison import Comparison
from .goals import INSTRUCTIONS_GOAL, SPEED_GOAL

COLOURS = {"vertex": "#0072b2", "fragment": "#e69f00", "compute": "#b5179e"}
PANEL_WIDTH, PANEL_HEIGHT = 360, 230
LEFT, TOP, GAP_ACROSS, GAP_DOWN = 70, 56, 50, 56
PANELS_ACROSS = 2
SPEED_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
SIZE_TICKS = (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.25, 1.5, 2, 3, 5, 10)


class Axis(NamedTuple):
    """Logarithmic."""

    low: float
    high: float
    length: int

    @classmethod
    def around(cls, values: Sequence[float], length: int) -> "Axis":
        return cls(min(values) / 1.1, max(values) * 1.1, length)

    def place(self, value: float) -> float:
        return round(self.length * math.log(value / self.low, self.high / self.low), 1)

    def ticks(self, candidates: Sequence[float]) -> list[float]:
        return [tick for tick in candidates if self.low <= tick <= self.high]


def label(x: float, y: float, text: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{text}</text>'


def panel(comparison: Comparison, across: Axis, up: Axis) -> Iterator[str]:
    def height(ratio: float) -> float:
        return round(PANEL_HEIGHT - up.place(ratio), 1)

    yield label(0, -7, comparison.target, 'font-weight="bold"')
    for tick in across.ticks(SPEED_TICKS):
        yield f'<path d="M{across.place(tick)} 0V{PANEL_HEIGHT}" stroke="#e4e4e4"/>'
        yield label(across.place(tick), PANEL_HEIGHT + 16, f"{tick:g}x")
    for tick in up.ticks(SIZE_TICKS):
        yield f'<path d="M0 {height(tick)}H{PANEL_WIDTH}" stroke="#e4e4e4"/>'
        yield label(-5, height(tick) + 4, f"{tick:g}x", 'text-anchor="end"')
    for stage, colour in COLOURS.items():
        dots = "".join(f"M{across.place(row.speed):g} {height(row.ratio('instructions')):g}h0"
                       for row in comparison.rows if row.ours.stage == stage)
        yield (f'<path d="{dots}" stroke="{colour}" stroke-width="3.5" stroke-linecap="round" '
               'opacity=".7"/>')
    yield (f'<path d="M{across.place(SPEED_GOAL)} {PANEL_HEIGHT}V{height(INSTRUCTIONS_GOAL)}'
           f'H{PANEL_WIDTH}" fill="none" stroke="#222" stroke-dasharray="5 4"/>')
    yield f'<rect width="{PANEL_WIDTH}" height="{PANEL_HEIGHT}" fill="none" stroke="#888"/>'


def legend() -> Iterator[str]:
    for index, (stage, colour) in enumerate(COLOURS.items()):
        yield f'<circle cx="{LEFT + 4 + 85 * index}" cy="16" r="4" fill="{colour}"/>'
        yield label(LEFT + 13 + 85 * index, 20, stage, "")
    yield f'<path d="M{LEFT + 255} 16h23" stroke="#222" stroke-dasharray="5 4"/>'
    yield label(LEFT + 284, 20, "goals for the means", "")


def draw(comparisons: Sequence[Comparison]) -> str:
    rows = [row for comparison in comparisons for row in comparison.rows]
    across = Axis.around([SPEED_GOAL, *(row.speed for row in rows)], PANEL_WIDTH)
    up = Axis.around([1, *(row.ratio("instructions") for row in rows)], PANEL_HEIGHT)
    width = LEFT + min(len(comparisons), PANELS_ACROSS) * (PANEL_WIDTH + GAP_ACROSS)
    height = TOP + math.ceil(len(comparisons) / PANELS_ACROSS) * (PANEL_HEIGHT + GAP_DOWN)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="12" fill="#222">',
             f'<rect width="{width}" height="{height}" fill="#fff"/>', *legend(),
             label(width / 2, height - 14, "compile speed over ACO's (right is better)"),
             label(-height / 2, 20, "instructions over ACO's (lower is better)",
                   'text-anchor="middle" transform="rotate(-90)"')]
    for index, comparison in enumerate(comparisons):
        line, column = divmod(index, PANELS_ACROSS)
        x, y = LEFT + column * (PANEL_WIDTH + GAP_ACROSS), TOP + line * (PANEL_HEIGHT + GAP_DOWN)
        parts += [f'<g transform="translate({x} {y})">', *panel(comparison, across, up), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
