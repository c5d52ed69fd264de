"""The tables of all query results, in the order of a report."""

from collections.abc import Callable

from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.present.results.agreement_table import build_agreement_table
from regress_gui.present.results.calibration_tables import (
    build_limit_table,
    build_sample_table,
    build_standard_table,
    build_weighting_table,
)
from regress_gui.present.results.derived_tables import build_derived_table, build_extreme_line_table
from regress_gui.present.results.prediction_table import build_prediction_table
from regress_gui.present.results.tables import ResultTable

type TableBuilder = Callable[[Design, QueryResults], ResultTable | None]

TABLE_BUILDERS: dict[str, tuple[TableBuilder, ...]] = {
    "quantities": (build_derived_table, build_extreme_line_table),
    "predictions": (build_prediction_table,),
    "samples": (build_sample_table,),
    "standards": (build_limit_table, build_standard_table, build_weighting_table),
    "agreement": (build_agreement_table,),
}
"""By topic. The window has a tab for each."""


def build_query_tables(
    design: Design, query_results: QueryResults, topic: str | None = None
) -> list[ResultTable]:
    """Build a table for each requested query of `topic`, by default of all topics.

    For a group, pass `query_results.groups[name]`.
    """
    return [
        table
        for name, builders in TABLE_BUILDERS.items()
        if topic in (None, name)
        for build_table in builders
        if (table := build_table(design, query_results)) is not None
    ]
