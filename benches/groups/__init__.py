"""One module for each group of measurements. Each has a `measure` that yields tables."""
