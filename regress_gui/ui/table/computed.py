"""The table's columns that come from the fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.diagnostics.residuals import Influence, compute_influence
from regress_gui.core.regression.observations import Observations
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.scene import Scene


@dataclass(frozen=True)
class ComputedColumn:
    name: str
    description: str
    compute: Callable[[Scene, Observations], FloatArray]


def _from_influence(
    select_measure: Callable[[Influence], FloatArray],
) -> Callable[[Scene, Observations], FloatArray]:
    def compute_values(scene: Scene, observations: Observations) -> FloatArray:
        return (
            np.full(len(observations), np.nan)
            if scene.fit is None
            else select_measure(compute_influence(observations, scene.fit))
        )

    return compute_values


RESIDUAL = ComputedColumn(
    tr("Residual"),
    tr("y minus its fitted value, on the scale of the fit."),
    Scene.compute_residuals,
)
INFLUENCE = (
    ComputedColumn(
        tr("Leverage"),
        tr("From 0 to 1: how strongly this row's x lets it pull the fit."),
        _from_influence(lambda measures: measures.leverage),
    ),
    ComputedColumn(
        tr("Studentized"),
        tr("The residual in units of its own standard error, judged without this row."),
        _from_influence(lambda measures: measures.studentized),
    ),
    ComputedColumn(
        tr("Cook's D"),
        tr("How far the whole fit would move without this row; 1 is a lot."),
        _from_influence(lambda measures: measures.cooks_distance),
    ),
)
