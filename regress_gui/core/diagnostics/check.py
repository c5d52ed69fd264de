"""The result types of the assumption checks."""

from dataclasses import dataclass
from enum import StrEnum

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.design import validate_model


class CheckKind(StrEnum):
    GROUPS = "groups"
    CURVE = "curve"
    OUTLIER = "outlier"
    LEVERAGE = "leverage"
    HETEROSCEDASTICITY = "spread"
    AUTOCORRELATION = "autocorrelation"
    COLLINEAR = "collinear"
    CHI_SQUARE = "chi_square"
    LACK_OF_FIT = "lack_of_fit"
    STEEPEST = "steepest"
    BREAKPOINT = "breakpoint"
    TIES = "ties"


@dataclass(frozen=True)
class Remedy:
    """A suggested action: switch to `model`, or exclude `rows_to_exclude`."""

    label: str
    model: ModelSpec | None = None
    rows_to_exclude: tuple[int, ...] = ()
    missing_value: float | None = None  # the y of those rows, if it looks like a code

    @staticmethod
    def from_model(label: str, model: ModelSpec, columns: Columns) -> Remedy | None:
        """Return a remedy that switches to `model`, or None if `model` is invalid for `columns`."""
        try:
            get_estimator(model)
            validate_model(columns, model)
        except Refusal:
            return None
        return Remedy(label, model)


@dataclass(frozen=True)
class Check:
    """`rows` are ascending and zero-based; `message` numbers them from 1 and names any `group`."""

    kind: CheckKind
    message: str
    rows: tuple[int, ...] = ()
    remedy: Remedy | None = None
    group: str = ""
