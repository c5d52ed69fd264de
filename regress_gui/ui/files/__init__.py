"""Opening, saving and autosave."""
