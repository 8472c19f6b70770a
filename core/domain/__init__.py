"""Patents, numbers, codes, families, owners, trees, labels, runs and errors. No I/O."""
