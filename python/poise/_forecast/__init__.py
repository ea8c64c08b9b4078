"""Combining forecasts: their tables, the saved state and the result."""
