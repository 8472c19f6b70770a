"""Slides, workbook and offline page."""
