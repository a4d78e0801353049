"""Which question to ask, and simulated observers."""
