"""Instant, the default method."""
