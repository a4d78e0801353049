"""Human scales against metric scores: correlations and verdicts."""
