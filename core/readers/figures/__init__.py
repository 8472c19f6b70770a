"""Patent figures and their captions."""
