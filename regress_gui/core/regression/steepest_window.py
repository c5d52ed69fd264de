"""Find the range of consecutive x values over which y changes fastest."""

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.i18n.messages import tr


def read_level_means(
    table: Table, model: ResolvedModel, progress: Progress
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray] | None:
    """Return each distinct x, in range or not, with its u, mean v and weight; None for no rows."""
    if not len(table) or not len(
        used := read_used_observations(table, model.without_range(), progress)
    ):
        return None
    x, first_rows, level_indices = np.unique(used.x[0], return_index=True, return_inverse=True)
    row_weights = np.ones(len(used)) if used.weights is None else used.weights
    weights = np.asarray(np.bincount(level_indices, row_weights), np.float64)
    v = np.bincount(level_indices, row_weights * used.v) / weights
    return x, used.u[0][first_rows], v, weights


def find_steepest_window(
    table: Table, model: ResolvedModel, size: int, progress: Progress
) -> tuple[float, float] | None:
    """Return the range of the `size` distinct x values with the largest |slope|.

    Return None if no row is usable, and raise Refusal if there are fewer than `size` x values.
    """
    if (levels := read_level_means(table, model, progress)) is None:
        return None
    x, u, v, weights = levels
    if len(x) < size:
        raise Refusal(
            tr(
                "The steepest window needs {size:,} x values, and there are {count:,}.",
                size=size,
                count=len(x),
            )
        )
    slopes, step = [], max(4 * size, 1_024)
    with np.errstate(all="ignore"):
        # Running sums lose digits with distance, so each chunk has its own origin.
        for start in range(0, len(x) - size + 1, step):
            chunk = slice(start, start + step + size - 1)
            w, du, dv = weights[chunk], u[chunk] - u[start], v[chunk] - v[start]
            totals = np.cumulative_sum(
                [w, w * du, w * dv, w * du * du, w * du * dv], axis=1, include_initial=True
            )
            sum_w, sum_u, sum_v, sum_uu, sum_uv = totals[:, size:] - totals[:, :-size]
            slopes.append((sum_w * sum_uv - sum_u * sum_v) / (sum_w * sum_uu - sum_u * sum_u))
    first = int(np.nan_to_num(np.abs(np.concatenate(slopes)), posinf=0).argmax())
    return float(x[first]), float(x[first + size - 1])
