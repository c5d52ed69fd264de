"""Build the content of a report, independently of its file format."""
