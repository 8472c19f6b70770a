"""Patents from their Google Patents pages: a parser, a polite client and a page cache."""
