"""Errors, atomic writes and parallel tasks."""
