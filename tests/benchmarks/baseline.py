"""The yardstick for an edit: a bare pyqtgraph scatter and line, refitted with polyfit.

Run as `python -m tests.benchmarks.baseline ROWS`. It prints the median milliseconds.
"""

import statistics
import sys

import numpy as np
import pyqtgraph as pg

from tests.benchmarks.session import REPEATS, SIZE, time_frame, wait_until_idle
from tests.benchmarks.shapes import generate_columns


def main(n):
    pg.mkQApp()
    x, y = generate_columns("cloud", n).values()
    plot, scatter = pg.PlotWidget(), pg.ScatterPlotItem()
    plot.addItem(scatter)
    plot.resize(*SIZE)
    plot.show()
    line, bounds = plot.plot(), np.array([x.min(), x.max()])
    wait_until_idle(50)

    def apply_edit(row):
        y[row] += 1
        scatter.setData(x, y)
        line.setData(bounds, np.polyval(np.polyfit(x, y, 1), bounds))
        plot.viewport().update()

    print(
        statistics.median(
            time_frame(apply_edit, row) for row in range(REPEATS if n < 100_000 else 3)
        )
    )


if __name__ == "__main__":
    main(int(sys.argv[1]))
