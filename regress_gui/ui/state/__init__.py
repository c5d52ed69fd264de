"""The state that all views share, and background jobs."""
