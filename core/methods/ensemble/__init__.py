"""The ensemble."""
