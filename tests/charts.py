"""Simulated pictures of graphs, with their true points."""

import numpy as np
from matplotlib.figure import Figure
from PIL import Image


def draw_chart(
    path, marker="o", size=7, colour="C0", *, is_hollow=False, quality=85, angle=0, seed=0
):
    """Write a chart with a grid, a line, text and a second series.

    Return the arguments of `digitize`, and the points of the first series and of the second.
    """
    random = np.random.default_rng(seed)
    x = np.arange(1, 21) * 0.95 + random.uniform(-0.1, 0.1, 20)
    y, other = 1 + 0.3 * x + random.normal(0, 0.5, 20), 11 - 0.1 * x + random.normal(0, 0.2, 20)
    figure = Figure((6.4, 4.8), 110)
    axes = figure.add_subplot(
        xlim=(0, 20), ylim=(0, 12), title="Dose of 0 to 20 good goods", xlabel="Dose (mol)"
    )
    axes.grid()
    axes.plot([0, 20], [1, 7], color=colour, linewidth=1.2)
    axes.plot(
        x,
        y,
        marker,
        markersize=size,
        color=colour,
        markerfacecolor="white" if is_hollow else colour,
    )
    axes.plot(x, other, "s", markersize=6, color="C1")
    figure.savefig(path.with_suffix(".png"))
    image = Image.open(path.with_suffix(".png")).convert("RGB")
    image.rotate(angle, Image.Resampling.BICUBIC, fillcolor="white").save(
        path, **{"quality": quality} if path.suffix == ".jpg" else {}
    )

    def to_pixels(x, y):
        column, row = axes.transData.transform(np.column_stack([x, y])).T
        centre = complex(image.width, image.height) / 2
        z = (column + 1j * (image.height - row) - centre) * np.exp(-1j * np.radians(angle)) + centre
        return np.column_stack([z.real, z.imag])

    ends = np.column_stack([to_pixels([0, 20, 0, 0], [0, 0, 0, 12]), [0, 20, 0, 12]])
    arguments = {"x_axis": ends[:2], "y_axis": ends[2:], "marker": to_pixels(x, y)[3].round()}
    return arguments, np.column_stack([x, y]), np.column_stack([x, other])
