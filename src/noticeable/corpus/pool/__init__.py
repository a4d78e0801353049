"""Drawing a study from a pool of encodes that is too large to hold in memory."""
