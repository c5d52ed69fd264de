"""Edits of the labels on the figure.

A label outlives its fit or query in `FigureSpec.labels`, so no other edit needs to know of labels.
Without them it is neither drawn nor saved.
"""

from dataclasses import replace

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.figure import MAX_LABELS, FigureLabel, LabelSubject, SubjectType
from regress_gui.i18n.messages import tr


def list_labels(document: Document) -> list[FigureLabel]:
    """Return the free texts, and the labels whose subject `document` still computes."""
    return [
        label
        for label in document.figure.labels
        if label.subject is None or _has_subject(document, label.subject)
    ]


def _has_subject(document: Document, subject: LabelSubject) -> bool:
    if not all(series.fit_id in document.fit_indices for series in subject.series):
        return False
    fit = document.get_fit(subject.series[0].fit_id)
    match subject.type:
        case SubjectType.FORMULA:
            return subject.formula in fit.queries.formulas
        case SubjectType.X_INTERCEPT:
            return fit.queries.x_intercept
        case SubjectType.PREDICTION:
            return subject.x in fit.queries.predict_at
        case SubjectType.BREAKPOINT:
            return fit.model.has_breakpoint
        case SubjectType.INTERSECTION:
            return True


def add_labels(document: Document, labels: list[FigureLabel]) -> Document:
    """Append `labels`; raise Refusal if the figure would have more than MAX_LABELS."""
    combined = [*list_labels(document), *labels]
    if len(combined) > MAX_LABELS:
        raise Refusal(
            tr(
                "That makes {count:,} labels, and a figure holds at most {max_labels:,}.",
                count=len(combined),
                max_labels=MAX_LABELS,
            )
        )
    return set_labels(document, combined)


def replace_label(document: Document, old: FigureLabel, new: FigureLabel | None) -> Document:
    """Replace the label object `old` with `new`, or remove it if `new` is None."""
    labels = (new if label is old else label for label in document.figure.labels)
    return set_labels(document, [label for label in labels if label is not None])


def set_labels(document: Document, labels: list[FigureLabel]) -> Document:
    """Return `document` itself if it already has `labels`."""
    figure = replace(document.figure, labels=tuple(labels))
    return document if figure == document.figure else replace(document, figure=figure)
