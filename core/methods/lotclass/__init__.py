"""LOTClass."""
