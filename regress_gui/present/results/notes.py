"""The notes beside the tables of query results."""

from collections.abc import Iterable
from dataclasses import replace

from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import join_text
from regress_gui.present.results.covariance import describe_covariance
from regress_gui.present.results.tables import EMPTY_TABLE, ResultTable, ValueCell


def group_messages(labelled: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return each distinct message, prefixed by its rows unless it applies to all."""
    labels_by_message: dict[str, list[str]] = {}
    for label, message in labelled:
        labels_by_message.setdefault(message, []).append(label)
    return tuple(
        message
        if len(labels_by_message) == 1
        else f"{'; '.join(labels[:5])}{'…' if len(labels) > 5 else ''}: {message}"
        for message, labels in labels_by_message.items()
        if message
    )


def describe_errors(
    design: Design, query_results: QueryResults, *, has_blank_error: bool = True
) -> tuple[str, ...]:
    """Return a note that names the errors, unless they are classical."""
    fit = query_results.fit
    if fit is not None and not has_blank_error and design.fixed_point is None:
        fit = replace(fit, blank_std_error=None)
    clause = fit and describe_covariance(design, fit)
    return (f"{clause}.",) if clause else ()


def create_note_cell(flags: str, message: str) -> ValueCell:
    """Show a row's `flags`. An export also has its `message`, which is shown beside the table."""
    return ValueCell(flags, (join_text("; ", filter(None, (flags, message))),))


def build_reason_table(title: str, query_results: QueryResults, query: str) -> ResultTable | None:
    """Say why `query`, a field of `Queries`, has no result; return None if it is not requested."""
    reason = query_results.unanswered.get(query)
    return None if reason is None else ResultTable(title, EMPTY_TABLE, (reason,))
