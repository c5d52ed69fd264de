"""The legend's rows for the max/min lines, which give their slopes."""

from collections.abc import Sequence

from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import count_digits_to_error, format_significant
from regress_gui.present.formatting.units import format_with_unit, get_slope_units
from regress_gui.present.plot.boxes import BoxRow
from regress_gui.present.plot.display import DASH_DOT
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.theme import Theme


def list_extreme_line_rows(scene: Scene, curves: Sequence[Curve], theme: Theme) -> list[BoxRow]:
    """Return a row for each of `curves`: the steepest and shallowest line of the active series.

    The slopes are rounded to the second digit of half their difference.
    """
    series = scene.active_series
    if not curves or (design := series.design) is None or scene.shows_differences:
        return []
    slopes = [curve.compute_estimates(design.origins, design.units)[1] for curve in curves]
    error = abs(slopes[0] / 2 - slopes[1] / 2)
    steepest, shallowest = (
        format_with_unit(
            format_significant(slope, count_digits_to_error(slope, error)),
            get_slope_units(design)[0],
        )
        for slope in slopes
    )
    texts = tr("max slope {slope}", slope=steepest), tr("min slope {slope}", slope=shallowest)
    prefix = f"{series.name}: " if len(scene.series) > 1 else ""
    return [BoxRow(prefix + text, line=(theme.text, 1, DASH_DOT)) for text in texts]
