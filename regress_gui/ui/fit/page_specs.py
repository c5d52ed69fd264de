"""The tabs of the results pane, and when each has something to show."""

from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.document.document import Queries
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.i18n.messages import tr
from regress_gui.present.results.tables import build_anova_table, build_coefficient_table
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.state.workspace import Workspace
lazy from regress_gui.ui.fit.overview import OverviewPage
lazy from regress_gui.ui.fit.series_view import SeriesPage
lazy from regress_gui.ui.fit.table_pages import ComparisonPage, FitTablePage, QueryPage

MANY_ROWS = 100


@dataclass(frozen=True, eq=False)
class PageSpec:
    """`count_rows` estimates the page's height from the settings, never from the data, so that an
    edit of the data moves nothing. It is 0 if the page does not apply.

    A page comes to the front when what `get_queries` selects changes. Unless it `opens_pane`, it
    only accompanies other pages.
    """

    title: str
    create_page: Callable[[Workspace, QueryMonitor, str], ResultPage]
    count_rows: Callable[[Workspace], int]
    get_queries: Callable[[Queries], object] = lambda _: None
    opens_pane: Callable[[Workspace], bool] = lambda _: True


def _count_series_rows(workspace: Workspace) -> int:
    has_series = workspace.model.group_column is not None or len(workspace.document.fits) > 1
    return MANY_ROWS if has_series else 0


def _count_quantity_rows(queries: Queries) -> int:
    derived_count = len(queries.formulas) + queries.x_intercept
    if not queries.extreme_lines:
        return derived_count
    return MANY_ROWS if derived_count else 3


def _count_terms(workspace: Workspace) -> int:
    model = workspace.model
    return MANY_ROWS if model.has_breakpoint or len(model.x) > 1 else model.term_count + 1


def _create_query_spec(
    title: str,
    topic: str,
    get_queries: Callable[[Queries], object],
    count_rows: Callable[[Queries], int],
) -> PageSpec:
    return PageSpec(
        title,
        lambda workspace, monitor, title: QueryPage(workspace, monitor, title, topic),
        lambda workspace: count_rows(workspace.active_fit.queries),
        get_queries,
    )


SAMPLES = _create_query_spec(
    tr("Samples"), "samples", lambda q: q.unknowns, lambda q: MANY_ROWS if q.unknowns else 0
)
PREDICTIONS = _create_query_spec(
    tr("Predictions"), "predictions", lambda q: q.predict_at, lambda q: len(q.predict_at)
)
QUANTITIES = _create_query_spec(
    tr("Quantities"),
    "quantities",
    lambda q: (q.formulas, q.x_intercept, q.extreme_lines),
    _count_quantity_rows,
)
PAGES = (
    PageSpec(tr("Results"), lambda workspace, *_: SeriesPage(workspace), _count_series_rows),
    SAMPLES,
    _create_query_spec(
        tr("Standards"),
        "standards",
        lambda q: (q.limits, q.compare_weights),
        lambda q: MANY_ROWS if q.limits or q.compare_weights else 0,
    ),
    _create_query_spec(
        tr("Agreement"),
        "agreement",
        lambda q: q.agreement,
        lambda q: MANY_ROWS if q.agreement else 0,
    ),
    PREDICTIONS,
    QUANTITIES,
    PageSpec(
        tr("Comparisons"),
        lambda workspace, _, title: ComparisonPage(workspace, title),
        _count_series_rows,
    ),
    PageSpec(
        tr("Coefficients"),
        lambda workspace, _, title: FitTablePage(
            workspace, title, "coefficients", build_coefficient_table
        ),
        _count_terms,
        opens_pane=lambda workspace: not workspace.model.is_line,
    ),
    PageSpec(
        "ANOVA",
        lambda workspace, _, title: FitTablePage(
            workspace, title, "anova", lambda _, fit: build_anova_table(fit)
        ),
        lambda workspace: _count_terms(workspace) if workspace.model.method == LEAST_SQUARES else 0,
        opens_pane=lambda _: False,
    ),
    PageSpec(tr("Overview"), lambda workspace, *_: OverviewPage(workspace), _count_series_rows),
)
"""In the order of their tabs. A document opens on the first that applies."""
