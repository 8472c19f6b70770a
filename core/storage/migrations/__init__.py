"""The format of a project file: one module for each version, and `steps`, which lists and runs them."""
