"""Errors, atomic writes, fetching, and tasks on threads, processes and clusters."""
