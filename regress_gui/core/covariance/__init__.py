"""Standard errors that allow for autocorrelation, non-constant variance and shared errors."""
