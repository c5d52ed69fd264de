"""The document, its model specification, edits and undo history."""
