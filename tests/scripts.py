"""Run an exported script in this process, which saves importing its libraries each time."""

import runpy
import warnings

import matplotlib
import matplotlib.pyplot as plt


def execute_script(path, *, draw=False):
    """Return the global names of the script at `path`. With `draw`, also render its figure."""
    matplotlib.use("agg")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*non-interactive")
        names = runpy.run_path(str(path))
    if draw:
        names["figure"].canvas.draw()
    plt.close("all")
    return names
