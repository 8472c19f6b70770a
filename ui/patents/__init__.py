"""Lists of patents, and one patent in full."""
