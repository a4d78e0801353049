"""The JPEG AIC-3 model: exponential rate–distortion curves, seen plain and through a boosting quadratic."""
