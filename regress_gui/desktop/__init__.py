"""Add the window to the user's applications, with its icon and the `.regress` association."""
