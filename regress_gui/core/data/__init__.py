"""Tables: immutable blocks, columns, diffs, sort orders and formulas."""
