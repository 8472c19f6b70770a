"""Patent figures sorted into concepts."""
