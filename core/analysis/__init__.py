"""Counts, trends, competitors, findings, similarity, clusters, and what to label next."""
