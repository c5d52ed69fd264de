"""Presentation logic shared by the window and the reports: formatting, text, axes and rasters."""
