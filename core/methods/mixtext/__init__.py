"""MixText."""
