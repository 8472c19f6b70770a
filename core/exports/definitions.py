"""What each category covers, in a client's words."""

from itertools import islice

from ..analysis.view import LandscapeView
from ..domain.capitals import sentence_case
from ..domain.codes import normalise_code
from ..domain.tree import Node, fold
from ..domain.wording import listed

KEYWORDS_QUOTED = 6


def definitions(view: LandscapeView) -> dict[str, str]:
    """The definition of every category in the view's branch, in the tree's order. Empty if none has one."""
    tree, branch = view.landscape.tree, view.landscape.filters.branch
    nodes = [node for node in (branch, *tree.walk(branch)) if node in tree]
    found = {node: _definition(tree[node]) for node in nodes}
    return found if any(found.values()) else {}


def _definition(node: Node) -> str:
    if note := " ".join(node.note.split()):
        return note
    codes = [word for word in node.keywords if len(word) > 2 and normalise_code(word)]
    phrases = {word: set(fold(word).replace("-", " ").split()) for word in node.keywords if word not in codes}
    # After “solid electrolyte”, neither “electrolyte” nor “solid electrolyte sheet” tells a reader more.
    words = [
        f"“{_uncapitalised(word)}”"
        for at, (word, own) in enumerate(phrases.items())
        if not any(earlier <= own or own <= earlier for earlier in islice(phrases.values(), at))
    ]
    signs = [f"wording such as {listed(words[:KEYWORDS_QUOTED], KEYWORDS_QUOTED, 'or')}"] * bool(words)
    signs += [f"the patent code {listed(codes, KEYWORDS_QUOTED, 'or')}"] * bool(codes)
    return f"Patents with {', or with '.join(signs)}." if signs else ""


def _uncapitalised(keyword: str) -> str:
    """A phrase from a title in capitals. One word in capitals is more likely an abbreviation."""
    return sentence_case(f"OF {keyword}", {}).partition(" ")[2] if " " in keyword and keyword.isupper() else keyword
