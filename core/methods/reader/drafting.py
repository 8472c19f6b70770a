"""A first tree from the reader, given a line on the subject and a sample of the patents."""

from dataclasses import replace

from ...domain.labels import shuffle_key
from ...domain.patents import distinct
from ...domain.tree import SEPARATOR, Tree, names_off_topic, split_path
from ...domain.wording import shortened
from ...features.corpus import Corpus
from .messages import Malformed, Prompt, as_data, json_in, list_schema, object_schema, one_line, text_schema
from .prompts import DATA_NOT_INSTRUCTIONS, excerpt

_TEXT_LENGTH = 200
_MOST_CATEGORIES, _MOST_LEVELS, _MOST_KEYWORDS, _LONGEST_NAME, _LONGEST_NOTE = 60, 4, 12, 80, 400
_LIKELY_REPLY, _LONGEST_REPLY = 1800, 4000

_TASK = f"""You are a patent analyst who drafts the technology tree for a landscape, from a sample of its patents.
Make 3 to 7 branches, each with 2 to 6 categories. Divide by one principle at each level, so that a patent has one \
clear place. Cover the sample, leave out what lies outside the subject, and make no category called Other. Write in \
English.

{DATA_NOT_INSTRUCTIONS}

Reply with one JSON object whose key "categories" is a list. Each entry has these keys:
- "category": the branch's short name and the category's, as "Branch{SEPARATOR}Category"
- "keywords": a list of 4 to 8 words or short phrases that its patents use and others do not
- "scope": one sentence on what belongs in it, and what does not"""
_ENTRY = object_schema(
    category=text_schema(2 * _LONGEST_NAME),
    keywords=list_schema(text_schema(_LONGEST_NAME), _MOST_KEYWORDS),
    scope=text_schema(_LONGEST_NOTE),
)
_SCHEMA = object_schema(categories=list_schema(_ENTRY, _MOST_CATEGORIES))


def draft_prompt(corpus: Corpus, subject: str, families: int) -> Prompt:
    """The request, with the same random families each time."""
    sample = sorted(corpus.patents, key=lambda patent: shuffle_key(patent.id, 0))[:families]
    lines = [as_data(excerpt(patent, _TEXT_LENGTH)) for patent in sample]
    request = "\n".join(["The sample:", *lines, "", f"Draft the tree. The landscape is about: {as_data(subject)}"])
    return Prompt((("system", _TASK), ("user", request)), _SCHEMA, _LIKELY_REPLY, _LONGEST_REPLY)


def read_draft(reply: str) -> Tree:
    """The tree in a reply."""
    value = json_in(reply)
    entries = value.get("categories") if isinstance(value, dict) else value
    described = {}
    for entry in entries[:_MOST_CATEGORIES] if isinstance(entries, list) else ():
        names = split_path(one_line(entry.get("category"))) if isinstance(entry, dict) else ()
        if names and not names_off_topic(names[:1]):
            described[tuple(shortened(name, _LONGEST_NAME) for name in names[:_MOST_LEVELS])] = entry
    tree = Tree.from_paths(described)
    if len(tree.leaves()) < 2:
        raise Malformed("the reply held no tree")
    by_node = {tree.find(path): entry for path, entry in described.items()}
    nodes = []
    for node in tree.nodes:
        entry = by_node.get(node.id, {})
        note = shortened(one_line(entry.get("scope")), _LONGEST_NOTE)
        nodes.append(replace(node, keywords=_keywords(entry.get("keywords")), note=note))
    return replace(tree, nodes=tuple(nodes))


def _keywords(written: object) -> tuple[str, ...]:
    words = (
        word for text in (written if isinstance(written, list) else [written]) for word in one_line(text).split(";")
    )
    return distinct(word for word in map(str.strip, words) if 0 < len(word) <= _LONGEST_NAME)[:_MOST_KEYWORDS]
