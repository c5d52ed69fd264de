"""Icons, examples, report templates and the manual."""
