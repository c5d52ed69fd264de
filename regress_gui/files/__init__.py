"""Read and write data files and projects.

`loader` opens any file. Data pass through `reader` (or `paste`) in this order: `layout` finds the
table, `formats` yields batches of cell text, and `inference` decides the column types and roles,
using `parsing` for numbers and dates. `project` stores documents. Every write is `atomic`.
"""
