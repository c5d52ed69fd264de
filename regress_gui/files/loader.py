"""Open a project, a picture or a data file."""

from collections.abc import Sequence
from pathlib import Path

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.document.digitizing import create_picture_document
from regress_gui.core.document.document import Document, ViewState
from regress_gui.files.images import is_image, read_picture
from regress_gui.files.options import AUTOMATIC, ReadOptions
from regress_gui.files.source import PROJECT_SUFFIX, buffer_if_pipe, is_database, open_source
from regress_gui.i18n.messages import tr
lazy from regress_gui.files.project.project_file import open_project
lazy from regress_gui.files.reader import ReadResult, read_table


def open_document(
    source: Path | bytes,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = ignore_progress,
    early_sums: EarlySums | None = None,
) -> tuple[Document, ViewState, ReadResult | None]:
    """Return the document, its view state, and the ReadResult if `source` is a data file."""
    source = buffer_if_pipe(source)
    with open_source(source) as (file, name):
        is_project = is_database(file) or name.lower().endswith(PROJECT_SUFFIX)

        if is_image(file):
            return (
                create_picture_document(name or tr("Pasted picture"), read_picture(file)),
                ViewState(),
                None,
            )
    if is_project:
        return *open_project(source, progress), None
    read_result = read_table(source, options, progress, early_sums=early_sums)
    return read_result.document, ViewState(), read_result


def read_documents(paths: Sequence[Path], progress: Progress = ignore_progress) -> list[Document]:
    return [
        open_document(
            path, AUTOMATIC, scale_progress(progress, k / len(paths), (k + 1) / len(paths))
        )[0]
        for k, path in enumerate(paths)
    ]
