"""Detect the encoding, separator, header and extent of a table."""
