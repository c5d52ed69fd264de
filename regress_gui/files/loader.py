"""Open a project, a picture or a data file."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

lazy import msgspec

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.digitizing import create_picture_document
from regress_gui.core.document.document import Document, ViewState, detach_sources
from regress_gui.core.document.sources import FileSource
from regress_gui.files.images import is_image, read_picture
from regress_gui.files.options import AUTOMATIC, ReadOptions
from regress_gui.files.signatures import KnownFiles, read_signature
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
    path = source.absolute() if isinstance(source, Path) else None
    signature = read_signature(path)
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
    if path is None:
        return detach_sources(read_result.document), ViewState(), read_result
    file_source = replace(
        read_result.document.file_sources[0],
        read_options=frozendict((k, v) for k, v in asdict(options).items() if v not in (None, ())),
        path=path,
        signature=signature,
    )
    return read_result.document.with_source(0, file_source), ViewState(), read_result


def get_read_options(source: FileSource) -> ReadOptions:
    """Return the options that `source` was read with, which a project may have stored."""
    try:
        return msgspec.convert(dict(source.read_options), ReadOptions)
    except msgspec.ValidationError as error:
        raise Refusal(tr("The import options of {file} are invalid.", file=source.name)) from error


def locate_sources(document: Document, directory: Path, known_files: KnownFiles) -> Document:
    """Give each source that has no path that of the file with its name in `directory`."""
    for index, source in document.file_sources.items():
        path = directory / Path(source.name).name
        if source.path is None and (signature := read_signature(path)) is not None:
            known_files.set_signature(path, signature)
            document = document.with_source(index, replace(source, path=path))
    return document


def read_documents(
    paths: Sequence[Path], progress: Progress, known_files: KnownFiles
) -> list[Document]:
    documents = []
    for index, path in enumerate(paths):
        known_files.set_signature(path, read_signature(path))
        file_progress = scale_progress(progress, index / len(paths), (index + 1) / len(paths))
        documents.append(open_document(path, AUTOMATIC, file_progress)[0])
    return documents
