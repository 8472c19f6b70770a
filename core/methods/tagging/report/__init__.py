"""The tagger of Christopher, Lin and Spieckermann."""
