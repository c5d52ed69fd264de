"""The bar above a picture: a prompt, the values of the calibration, and Find similar."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.digitizing import (
    add_markers,
    get_picture_columns,
    get_picture_points,
    set_calibration,
    start_series,
)
from regress_gui.core.document.document import Document
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.picture import MARK_COUNT, AxisCalibration
from regress_gui.files.images import decode_image
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.picture.magnifier import Magnifier
from regress_gui.ui.picture.overlay import MARK_NAMES, PictureOverlay
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.point_edits import append_point, get_move_restriction
from regress_gui.ui.widgets.fields import EntryField, create_checkbox
from regress_gui.ui.widgets.labels import ElidedLabel, LinkButton
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row
lazy from regress_gui.core.images.markers import SearchBox, find_marker, find_similar_markers

_PROMPTS = (
    tr("Click a known point on the x axis, and type its value."),
    tr("Click a second point on the x axis, far from the first."),
    tr("Click a known point on the y axis, and type its value."),
    tr("Click a second point on the y axis, far from the first."),
)


class PictureBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._workspace = canvas, canvas.workspace
        self.overlay = PictureOverlay(canvas, self._focus_value)
        self.prompt = ElidedLabel()
        self.values = [
            EntryField(tr("Value of {name}", name=name), name, partial(self._enter_value, index))
            for index, name in enumerate(MARK_NAMES)
        ]
        self.log_boxes = [
            create_checkbox(text, self._set_log_axes) for text in (tr("Log x"), tr("Log y"))
        ]
        self.find_link = LinkButton(tr("Find similar"), on_clicked=lambda: self._find_similar(None))
        self.box_link = LinkButton(
            tr("In a box"),
            on_clicked=self._await_box,
            tooltip=tr("Find similar markers within a box that you drag."),
        )
        self.series_link = LinkButton(
            tr("New series"),
            on_clicked=self._await_series,
            tooltip=tr("Start another line, with the next marker that you click."),
        )
        self.magnifier = Magnifier(self.overlay)
        (x1, x2, y1, y2), (log_x, log_y) = map(Stretch, self.values), self.log_boxes
        links = self.find_link, self.box_link, self.series_link
        create_column(
            controls := QWidget(),
            self.prompt,
            create_row(None, x1, x2, log_x, y1, y2, log_y),
            create_row(None, *links, Stretch(), spacing=16),
            Stretch(),
        )
        create_row(self, Stretch(controls), self.magnifier, margins=(20, 0, 22, 0), spacing=12)
        self._calibration: AxisCalibration | None = None
        self._workspace.changed.connect(self._refresh_fields)
        QTimer.singleShot(0, self, self._refresh_fields)  # once it has a parent

    def _refresh_fields(self) -> None:
        document = self._workspace.document
        self.overlay.on_box = self.overlay.on_marker = None  # as the prompt no longer asks for them
        self.setVisible(document.picture is not None)
        if (picture := document.picture) is None:
            return
        if picture.calibration != self._calibration:
            self._calibration = picture.calibration
            self._canvas.zoom_to_fit()
        draft = picture.draft
        for field, value in zip(self.values, draft.values, strict=True):
            field.set_value("" if value is None else format_local_cell(value))
        for box, is_log in zip(self.log_boxes, (draft.log_x, draft.log_y), strict=True):
            box.setChecked(is_log)
        for link in (self.find_link, self.box_link, self.series_link):
            link.setVisible(
                picture.is_calibrated
                and bool(len(document.table))
                and None not in get_picture_columns(document)
            )
        missing = [
            name
            for name, value in zip(MARK_NAMES, draft.values[: len(draft.marks)], strict=False)
            if value is None
        ]
        if missing or len(draft.marks) < MARK_COUNT:
            self.prompt.setText(
                tr("Type the value of {missing}, and press Enter.", missing=missing[0])
                if missing
                else _PROMPTS[len(draft.marks)]
            )
        else:
            self.prompt.setText(tr("Click a marker to add it. Drag a cross to correct the axes."))

    def _focus_value(self, index: int) -> None:
        if not self.values[index].text():
            self.values[index].setFocus()

    def _enter_value(self, index: int, text: str) -> None:
        if isinstance(value := parse_entry(text), str):
            self._workspace.error_reported.emit(
                tr("“{text}” is not a number. Nothing was changed.", text=text)
            )
            self._refresh_fields()
        elif (picture := self._workspace.document.picture) is not None:
            self._change_draft(
                values=(*picture.draft.values[:index], value, *picture.draft.values[index + 1 :])
            )

    def _set_log_axes(self) -> None:
        self._change_draft(log_x=self.log_boxes[0].isChecked(), log_y=self.log_boxes[1].isChecked())

    def _change_draft(self, **changes: Any) -> None:
        if (picture := self._workspace.document.picture) is not None:
            self._workspace.apply_edit(
                tr("Calibrate"),
                lambda document: set_calibration(document, replace(picture.draft, **changes)),
            )
            self._refresh_fields()

    def _await_box(self) -> None:
        self.overlay.on_box, self.overlay.on_marker = self._find_similar, None
        self.prompt.setText(tr("Drag a box around the markers."))

    def _await_series(self) -> None:
        if reason := get_move_restriction(self._workspace):
            self._workspace.status_message.emit(reason)
        else:
            self.overlay.on_box, self.overlay.on_marker = None, self._start_series
            self.prompt.setText(tr("Click the first marker of the new series."))

    def _start_series(self, x: float, y: float) -> None:
        """Add the point `x`, `y` as a new group, and make that the one that clicks add to."""
        workspace, fit_id = self._workspace, self._workspace.active_fit.id
        series_ids = []

        def add_first_point(document: Document) -> Document:
            document, group = start_series(document, fit_id)
            series_ids.append(SeriesId(fit_id, group))
            return append_point(document, series_ids[0], x, y)

        workspace.apply_edit(
            tr("New series"),
            add_first_point,
            on_finished=lambda: workspace.select_series(series_ids[0]),
        )

    def _find_similar(self, box: SearchBox | None) -> None:
        """Add the markers like that of the selected point, or else of the last one."""
        workspace = self._workspace
        row = (
            int(workspace.selection[0])
            if len(workspace.selection)
            else len(workspace.document.table) - 1
        )

        def add_similar(document: Document) -> Document:
            assert document.picture is not None
            values = get_picture_points(document, np.array([row]))
            pixel_x, pixel_y = np.nan_to_num(
                document.picture.calibration.to_pixels(values)[:, 0], nan=-1
            ).tolist()
            image = decode_image(document.picture.data)
            if (marker := find_marker(image, (pixel_x, pixel_y))) is None:
                raise Refusal(
                    tr(
                        "There is no marker under the point in row {row}. Click one "
                        "that stands alone.",
                        row=row + 1,
                    )
                )
            return add_markers(
                document, fit_id, find_similar_markers(image, marker, box), marker.radius
            )

        row_count, fit_id = len(workspace.document.table), workspace.active_fit.id
        workspace.apply_edit(
            tr("Find similar"),
            add_similar,
            copied_rows=sys.maxsize,
            on_finished=lambda: workspace.status_message.emit(
                tr_plural(
                    "Added {count:,} point.",
                    "Added {count:,} points.",
                    len(workspace.document.table) - row_count,
                )
            ),
        )
