"""The derivation of the fit with the user's numbers, for the window and for reports."""
