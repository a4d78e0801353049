"""Results as one self-contained page, plots and exports."""
