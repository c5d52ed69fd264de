"""`fit_file`: fit a file as `regress-fit` does."""

from os import PathLike
from pathlib import Path

from regress_gui.api.result import Result
from regress_gui.api.results import Results, create_file_result
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.replacement import replace_data
from regress_gui.files.loader import get_template_options, open_document
from regress_gui.files.project.project_file import open_project


def fit_file(
    path: str | PathLike[str], template: str | PathLike[str] | None = None
) -> Result | Results:
    """Fit the data file or project at `path`. Raises Refusal if no fit is possible.

    `template` is a project, whose fits, formulas and queries are applied to the columns of the
    same names. Several fits give Results. `to_dict()` gives what `regress-fit --json` prints.
    """
    if template is None:
        document = open_document(Path(path))[0]
    else:
        document = open_project(Path(template))[0]
        incoming = open_document(Path(path), get_template_options(document))[0]
        document = replace_data(document, incoming)
    return create_file_result(analyze_document(document))
