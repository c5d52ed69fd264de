"""The assumption checks and the Diagnose tab."""
