"""Plot colours and markers. The first hues are Okabe and Ito's colour-blind-safe palette."""

import math
from dataclasses import dataclass, replace

_STAR = tuple(
    (radius * math.sin(k * math.pi / 5), -radius * math.cos(k * math.pi / 5))
    for k, radius in enumerate((1.5, 0.7) * 5)
)
Shape = tuple[tuple[float, float], ...]
"""The vertices of a marker of radius 1, with y downwards. An empty tuple is a circle."""

GROUP_SHAPES: tuple[Shape, ...] = (
    (),
    ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    ((0, -1.3), (1.25, 0.9), (-1.25, 0.9)),
    ((0, 1.3), (1.25, -0.9), (-1.25, -0.9)),
    _STAR,
)
MOUSE_SHAPE: Shape = ((0, -1.4), (1.4, 0), (0, 1.4), (-1.4, 0))
"""Of a point that was added or moved by mouse in loaded data."""


@dataclass(frozen=True)
class Theme:
    background: str
    text: str
    muted: str
    grid: str
    line: str
    mouse: str
    warning: str
    selection: str  # of dense data
    density_peak: str  # the colour at the highest density
    groups: tuple[str, ...]  # one for each series that is drawn distinctly
    grey: str  # of every second series, without colour
    receded: str

    @property
    def point(self) -> str:
        return self.groups[0]

    def get_colour(self, group: int) -> str:
        return self.groups[group % len(self.groups)]


def get_marker_shape(group: int) -> Shape:
    return GROUP_SHAPES[group % len(GROUP_SHAPES)]


LIGHT = Theme(
    background="#ffffff",
    text="#1c2530",
    muted="#5f6b7a",
    grid="#eceff3",
    line="#d55e00",
    mouse="#b5367f",
    warning="#a84300",
    selection="#e69f00",
    density_peak="#e2fbe6",
    groups=(
        *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
        *("#56b4e9", "#444444", "#8a4b14", "#6a3fb5", "#9a9a1e"),
    ),
    grey="#8c8c8c",
    receded="#c3cad3",
)
DARK = Theme(
    background="#1b1f24",
    text="#e8ecf1",
    muted="#9aa5b3",
    grid="#2a3038",
    line="#ff8a3d",
    mouse="#f08cc4",
    warning="#ffab70",
    selection="#f0c830",
    density_peak="#f0fff2",
    groups=(
        *("#3f9fdc", "#ff8a3d", "#21c296", "#e596c1", "#f0e442"),
        *("#a5d8f7", "#cccccc", "#b5835a", "#9a7bf0", "#9fb03a"),
    ),
    grey="#8c8c8c",
    receded="#4a5461",
)
MONOCHROME = replace(
    LIGHT,
    text="#000000",
    muted="#555555",
    grid="#eeeeee",
    mouse="#000000",
    receded="#c8c8c8",
    density_peak="#dddddd",
)
