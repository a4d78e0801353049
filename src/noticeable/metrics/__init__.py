"""Two images to a number."""
