"""From answers to JND scales."""
