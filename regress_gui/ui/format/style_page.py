"""The page of styles: the built-in ones, and the user's own in QSettings."""

import re

import msgspec
from PySide6.QtCore import QSettings

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.figure import STYLES, FigureStyle
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.files.project.settings_keys import decode_settings, encode_settings
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.series_styles import get_style_label
from regress_gui.report.settings import FigureSettings
from regress_gui.ui.format.page import FormatPage
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton

_KEY = "figure/styles"


class StylePage(FormatPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.add_choice(
            tr("Style"),
            self._list_styles,
            lambda: self.figure.style,
            lambda style: self.set_figure(style=style),
        )
        self.add_checkbox(
            tr("Black and white"),
            lambda: self.figure.style.is_monochrome,
            lambda value: self.set_style(is_monochrome=value),
        )
        self.add_text(
            tr("Export size"),
            tr("Width × height in mm"),
            lambda: localize_number("{:g} × {:g} mm".format(*self.figure.style.size)),
            self._set_size,
        )
        self.add_text(tr("Save as"), tr("The name of a new style"), str, self._save_style)
        link = LinkButton(tr("Delete this style"), on_clicked=self._delete_style)
        self.add_field(
            tr("Delete"), link, lambda: link.setVisible(self.figure.style in _load_styles())
        )

    def _list_styles(self) -> list[tuple[str, FigureStyle]]:
        styles, current = [*STYLES, *_load_styles()], self.figure.style
        options = [(get_style_label(style), style) for style in styles]
        if current not in styles:
            options.append((tr("{current}, changed", current=get_style_label(current)), current))
        return options

    def _set_size(self, text: str) -> None:
        sides = [parse_entry(side) for side in re.split("[×x*]", text.removesuffix("mm"))]
        match sides:
            case [float() as width, float() as height]:
                FigureSettings(width, height).validate_size()
                self.set_style(size=(width, height))
            case _:
                raise Refusal(tr("Give a width and a height, such as 85 × 65."))

    def _save_style(self, name: str) -> None:
        if name.casefold() in {style.name.casefold() for style in STYLES}:
            raise Refusal(tr("“{name}” is a built-in style. Choose another name.", name=name))
        if name:
            self.set_style(name=name)
            _save_styles(
                [*(style for style in _load_styles() if style.name != name), self.figure.style]
            )

    def _delete_style(self) -> None:
        _save_styles([style for style in _load_styles() if style != self.figure.style])
        self.refresh_fields()


def _load_styles() -> list[FigureStyle]:
    try:
        records = msgspec.json.decode(str(QSettings().value(_KEY, "[]")), type=list[object])
        styles = [decode_settings(record, FigureStyle) for record in records]
    except msgspec.MsgspecError:
        return []
    return [style for style in styles if style.is_valid]


def _save_styles(styles: list[FigureStyle]) -> None:
    QSettings().setValue(_KEY, msgspec.json.encode(encode_settings(tuple(styles))).decode())
