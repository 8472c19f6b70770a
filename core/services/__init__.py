"""What a user does, one module each. Pages, commands and the Python API call these."""
