"""From files and web pages to patents, trees, labels and figures."""
