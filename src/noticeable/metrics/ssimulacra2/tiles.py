"""How a plane is cut up: into bands of `ROWS` rows, and each band into tiles of `STRIP` columns.

A tile is contiguous and small, so that all the work on it stays in the first-level cache.
"""

from noticeable.metrics.vector import LANES

ROWS = 32
# At least two registers wide: one recursion down a column alone would leave the processor waiting.
STRIP = max(16, 2 * LANES)
TILE = ROWS * STRIP

# The blur reaches this far ahead, so a band's blurred rows are those that start LAG above it.
LAG = 4
# A stored tile starts with room for those rows of the band above.
LEAD = LAG * STRIP
STORED_TILE = LEAD + TILE

LINE = 16
"""The floats in a cache line."""
