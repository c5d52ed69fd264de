"""Getting results out of the window: the export dialog and the Copy actions."""
