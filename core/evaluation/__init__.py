"""Splits, measured and estimated scores, audits, comparisons and experiments."""
