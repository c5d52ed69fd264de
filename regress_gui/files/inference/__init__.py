"""Infer column types and roles, and detect summary rows."""
