"""Parse the text of one cell as a number, date or time."""
