"""One function per user task."""
