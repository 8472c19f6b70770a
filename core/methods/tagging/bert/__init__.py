"""The BERT tagger."""
