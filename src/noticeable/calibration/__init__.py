"""Human scales to recipes, and to profiles from a metric to JND."""
