"""Snapshots: a document with its fit."""
