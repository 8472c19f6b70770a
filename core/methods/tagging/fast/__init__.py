"""The default tagger."""
