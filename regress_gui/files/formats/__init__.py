"""Readers and writers of delimited text and workbooks."""
