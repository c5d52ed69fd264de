"""Rows and columns of widgets, each declared in one call."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout, QFormLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget


class Stretch(NamedTuple):
    """An item that takes spare space: `widget` in proportion to `factor`, or else a blank."""

    widget: QWidget | None = None
    factor: int = 1


type _Item = QWidget | QLayout | Stretch
type _Margins = tuple[int, int, int, int] | None


def create_column(
    parent: QWidget | None,
    *items: _Item,
    margins: _Margins = (0, 0, 0, 0),
    spacing: int | None = None,
) -> QVBoxLayout:
    """Lay out `items` in `parent`. None for `margins` or `spacing` keeps that of the style."""
    return _fill_layout(QVBoxLayout(), parent, items, margins, spacing)


def create_row(
    parent: QWidget | None,
    *items: _Item,
    margins: _Margins = (0, 0, 0, 0),
    spacing: int | None = None,
) -> QHBoxLayout:
    """Like `create_column`, from left to right."""
    return _fill_layout(QHBoxLayout(), parent, items, margins, spacing)


def add_form_rows(form: QFormLayout, *rows: tuple[str, QWidget | QLayout]) -> None:
    """Append each label and field of `rows` to `form`."""
    for label, field in rows:
        form.addRow(label, field)


def set_rows_visible(form: QFormLayout, visibility: Mapping[QWidget, bool]) -> None:
    for field, is_visible in visibility.items():
        form.setRowVisible(field, is_visible)


def _fill_layout[T: QBoxLayout](
    layout: T,
    parent: QWidget | None,
    items: tuple[_Item, ...],
    margins: _Margins,
    spacing: int | None,
) -> T:
    if parent is not None:
        parent.setLayout(layout)
    if margins is not None:
        layout.setContentsMargins(*margins)
    if spacing is not None:
        layout.setSpacing(spacing)
    for item in items:
        if isinstance(item, QWidget):
            layout.addWidget(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        elif item.widget is None:
            layout.addStretch()
        else:
            layout.addWidget(item.widget, item.factor)
    return layout
