"""Every table that is read or written."""
