"""The result types of the assumption checks."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.validation import validate_model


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
    """A suggested action: set the fields `changes` of the model, or exclude `rows_to_exclude`."""

    label: str
    changes: frozendict[str, Any] = frozendict()
    rows_to_exclude: tuple[int, ...] = ()
    missing_value: float | None = None  # the y of those rows, if it looks like a code

    @staticmethod
    def from_changes(
        label: str, model: ResolvedModel, columns: Columns, **changes: Any
    ) -> Remedy | None:
        """Return a remedy that makes `changes`, or None if they would make `model` invalid."""
        try:
            get_estimator(changed := replace(model, **changes))
            validate_model(columns, changed)
        except Refusal:
            return None
        return Remedy(label, frozendict(changes))


@dataclass(frozen=True)
class Check:
    """`rows` are ascending and zero-based; `message` numbers them from 1 and names any `group`."""

    kind: CheckKind
    message: str
    rows: tuple[int, ...] = ()
    remedy: Remedy | None = None
    group: str = ""
