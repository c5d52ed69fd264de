"""Translate messages, and write and read numbers as the user's locale does."""
