"""Fit a line to data, exactly: `regress_gui.fit(x, y)`."""

lazy from regress_gui.api import Refusal, Result, Results, digitize, fit, fit_file, fit_many

__all__ = ["Refusal", "Result", "Results", "digitize", "fit", "fit_file", "fit_many"]
