"""Lists of patents, reading one, and the Patents page."""

from .tables import clicked_row, patent_list, patent_table
from .wording import category_names, codes_of, facts_of, patent_heading, patent_text

__all__ = [
    "category_names",
    "clicked_row",
    "codes_of",
    "facts_of",
    "patent_heading",
    "patent_list",
    "patent_table",
    "patent_text",
]
