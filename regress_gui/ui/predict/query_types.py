"""The query types: how each is formatted, copied, described and removed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from regress_gui.core.document.document import Queries
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.results import query_cells, query_tables
from regress_gui.present.results.query_cells import CellColumns
from regress_gui.present.results.query_tables import QueryTable


@dataclass(frozen=True, eq=False)
class QueryType:
    """`descriptions` are tooltips, keyed by row name or by column name suffix. `remove_rows` gets
    the queries that are shown and some rows of them, and deletes those from the queries of any fit.

    With a `flag`, a row's note is replaced by an asterisk, which that sentence explains.
    """

    name: str
    build_table: Callable[[Design, QueryResults], QueryTable | None]
    build_cells: Callable[[Design, QueryResults], CellColumns]
    descriptions: Mapping[str, str]
    remove_rows: Callable[[Queries, Collection[int], Queries], Queries] | None = None
    flag: str = ""


def _drop_rows[T](
    items: Sequence[T], visible: Sequence[T], rows: Collection[int], first: int = 0
) -> tuple[T, ...]:
    """Return `items` without those that `visible` has in `rows`, which count from `first`."""
    if items == visible:
        return tuple(item for row, item in enumerate(items, first) if row not in rows)
    removed = {item for row, item in enumerate(visible, first) if row in rows}
    return tuple(item for item in items if item not in removed)


PREDICTIONS = QueryType(
    tr("predictions"),
    query_tables.build_prediction_table,
    query_cells.build_prediction_cells,
    {
        "± SE": query_tables.FITTED_DESCRIPTION,
        tr("{level} confidence", level="").strip(): query_tables.CONFIDENCE_DESCRIPTION,
        tr("{level} prediction", level="").strip(): query_tables.PREDICTION_DESCRIPTION,
        "": tr("The x to predict at."),
    },
    lambda visible, rows, queries: replace(
        queries, predict_at=_drop_rows(queries.predict_at, visible.predict_at, rows)
    ),
    tr("Extrapolated: the data do not reach this x."),
)
UNKNOWNS = QueryType(
    tr("unknowns"),
    query_tables.build_unknown_table,
    query_cells.build_unknown_cells,
    {
        query_tables.SAMPLE: tr("The sample's name, or else its position in the list."),
        "CV (%)": tr("The SD of the readings as a percentage of their mean."),
        tr("Dilution"): tr("The factor that the amount is multiplied by."),
        tr("Readings"): tr("How many readings were averaged."),
        "± SE": tr("The x that gives this y, ± one standard error from the line and the readings."),
        tr("{level} interval", level="").strip(): tr("Where the sample's true x is likely to lie."),
        "": tr("The sample's reading, or the mean of its readings."),
    },
    lambda visible, rows, queries: replace(
        queries, unknowns=_drop_rows(queries.unknowns, visible.unknowns, rows)
    ),
    tr("Out of range, below a limit, or with readings that disagree."),
)
DERIVED = QueryType(
    tr("quantities"),
    query_tables.build_derived_table,
    query_cells.build_derived_cells,
    {
        tr("x-intercept"): tr(
            "Where the line crosses y = 0, with the covariance of m and b allowed for."
        ),
        "± SE": tr("The formula's value, ± one standard error from the full covariance."),
        tr("{level} interval", level="").strip(): tr("Where the true value is likely to lie."),
        "": tr("A formula of the coefficients."),
    },
    lambda visible, rows, queries: replace(
        queries,
        x_intercept=queries.x_intercept and not (visible.x_intercept and 0 in rows),
        formulas=_drop_rows(queries.formulas, visible.formulas, rows, visible.x_intercept),
    ),
    tr("Extrapolated: the data do not reach this x."),
)
EXTREME_LINES = QueryType(
    tr("max/min slope"),
    query_tables.build_extreme_line_table,
    query_cells.build_extreme_line_cells,
    {
        tr("Steepest"): tr("The steepest line that passes through every error bar."),
        tr("Shallowest"): tr("The shallowest line that passes through every error bar."),
        tr("Half the difference"): tr(
            "What school courses quote as the uncertainty of m and of b."
        ),
        "m": tr("The slope."),
        "b": tr("The intercept."),
    },
)
LIMITS = QueryType(
    tr("limits"),
    query_tables.build_limit_table,
    query_cells.build_limit_cells,
    {
        tr("Decision limit"): tr("A result above this amount is unlikely to come from a blank."),
        tr("Detection limit"): tr(
            "The least amount that nearly always reads above the decision limit."
        ),
        tr("Quantification limit"): tr(
            "The least amount that is known to within a third of itself."
        ),
        tr("Critical signal"): tr("The reading that corresponds to the decision limit."),
        tr("Method SD"): tr("The residual SD over the slope: the scatter in units of x."),
        "LOD": tr("The limit of detection, as 3.3 s over the slope."),
        "LOQ": tr("The limit of quantification, as 10 s over the slope."),
    },
)
STANDARDS = QueryType(
    tr("standards"),
    query_tables.build_standard_table,
    query_cells.build_standard_cells,
    {
        tr("Found"): tr("The x that this standard's own reading gives."),
        tr("Error (%)"): tr(
            "How far the x found is from the x given, as a percentage of the latter."
        ),
        "": tr("The standard, as it is in the table."),
    },
)
WEIGHTINGS = QueryType(
    tr("weightings"),
    query_tables.build_weighting_table,
    query_cells.build_weighting_cells,
    {"": tr("The mean error of the standards at this x, in percent.")},
)
AGREEMENT = QueryType(
    tr("agreement"),
    query_tables.build_agreement_table,
    query_cells.build_agreement_cells,
    {
        tr("Bias"): tr("The mean of y − x."),
        tr("Limits of agreement"): tr("Where 95% of the differences are expected to lie."),
    },
)
QUERY_TYPES = (
    PREDICTIONS,
    UNKNOWNS,
    DERIVED,
    EXTREME_LINES,
    LIMITS,
    STANDARDS,
    WEIGHTINGS,
    AGREEMENT,
)
