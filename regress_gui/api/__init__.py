"""The fit from Python, and the result that `regress-fit --json` prints."""

from regress_gui.api.fitting import fit, fit_many
from regress_gui.api.result import Result
from regress_gui.api.results import Results
from regress_gui.core.data.refusal import Refusal
lazy from regress_gui.api.digitizing import digitize
lazy from regress_gui.api.files import fit_file

__all__ = ["Refusal", "Result", "Results", "digitize", "fit", "fit_file", "fit_many"]
