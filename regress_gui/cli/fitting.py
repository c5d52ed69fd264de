"""Read the files of a command, apply its template and options, and fit them."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from regress_gui.cli.document_options import apply_arguments
from regress_gui.cli.terminal import show_progress
from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.analysis.snapshot import Snapshot, analyze_document
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.inference.queries import require_answers
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.files.loader import get_template_options, open_document
from regress_gui.files.options import ONE_COLUMN_NOTE, ReadOptions
from regress_gui.i18n.messages import tr
from regress_gui.report.content.command import SEPARATOR_NAMES
from regress_gui.report.settings import DocumentOrigin
lazy from regress_gui.core.document.replacement import replace_data
lazy from regress_gui.files.project.project_file import open_project
lazy from regress_gui.files.reader import ReadResult

STANDARD_INPUT = "-"


class FittedFiles(NamedTuple):
    snapshot: Snapshot
    origin: DocumentOrigin
    active_series: SeriesId


class FileFitter:
    def __init__(self, arguments: Namespace) -> None:
        self._arguments, self._options = arguments, _build_read_options(arguments)
        self.template: Document | None = None
        self._template_view = ViewState()
        if arguments.template:
            self.template, self._template_view = open_project(Path(arguments.template))
            self._options = get_template_options(self.template, self._options)

    def fit_files(self, names: list[str]) -> FittedFiles:
        """Fit one file, or several as the groups of one table."""
        arguments, cache = self._arguments, AnalysisCache()
        # A samples file does not affect the sums, and may be a pipe, which can be read only once.
        configure = partial(
            apply_arguments, arguments=Namespace(**vars(arguments) | {"samples": None})
        )
        early_sums = None if arguments.combine or self.template else EarlySums(cache, configure)
        (origin, view, result), *others = (self._read_file(name, early_sums) for name in names)
        document, ambiguous_columns = origin.document, result.ambiguous_columns if result else ()
        if self.template is not None:
            document, view = replace_data(self.template, document), self._template_view
            ambiguous_columns = ()
        document = apply_arguments(document, arguments, view.active_fit, ambiguous_columns)
        if result and ONE_COLUMN_NOTE in result.notes and len(document.table.columns) == 2:
            raise Refusal(
                tr(
                    "The data have only one column, and a fit needs one each for x and y. "
                    "If they have more, give the --separator."
                )
            )
        if arguments.combine:
            if arguments.leave_out or arguments.group:
                raise Refusal(
                    tr("--combine groups the rows by file, so it takes no --group or --leave-out.")
                )
            document = combine_documents(document, [other.document for other, _, _ in others])
        with show_progress("fitting") as progress:
            snapshot = analyze_document(document, None, progress, cache)
        active = snapshot.require_fitted(SeriesId(document.get_fit(view.active_fit).id))
        require_answers(
            snapshot, compare_weights=arguments.compare_weights, agreement=arguments.agreement
        )
        return FittedFiles(snapshot, origin, SeriesId(active.spec.id))

    def _read_file(
        self, name: str, early_sums: EarlySums | None
    ) -> tuple[DocumentOrigin, ViewState, ReadResult | None]:
        """Return the document of `name`, its view, and how it was read if it is a data file."""
        path = None if name == STANDARD_INPUT else Path(name)
        if path is None and sys.stdin is None:
            raise Refusal(tr("Standard input is closed."))
        source = sys.stdin.buffer.read() if path is None else path
        with show_progress(tr("reading {name}", name=Path(name).name)) as progress:
            document, view, result = open_document(source, self._options, progress, early_sums)
        return (
            DocumentOrigin(path, document, self._options, is_project=result is None),
            view,
            result,
        )


def _build_read_options(arguments: Namespace) -> ReadOptions:
    separators = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {r"\t": "\t"}
    return ReadOptions(
        separators.get(arguments.separator, arguments.separator),
        arguments.decimal,
        arguments.encoding,
        arguments.header_row,
        arguments.date_order,
        arguments.sheet,
        arguments.time_format,
        arguments.transpose,
        arguments.row_names,
        tuple(arguments.missing),
        arguments.skip_columns,
        arguments.skip_summaries,
        arguments.skip_codes,
        arguments.skip_hidden,
    )
