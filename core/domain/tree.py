"""The technology tree and its facets: nodes with stable ids, any depth, and names that may repeat across branches."""

import difflib
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from .errors import InputError
from .wording import listed

ROOT = "root"
OFF_TOPIC = "off-topic"
OFF_TOPIC_NAME = "Off-topic"
NONE = "none"  # the family belongs in the project, but in no category of one facet
BESIDE_THE_TREE = {OFF_TOPIC: OFF_TOPIC_NAME, NONE: "None of these"}
NOT_SORTED = "Not sorted"  # the category shown for a family that is left at `ROOT`
SEPARATOR = " > "
MAX_DEPTH = 12
MAX_NODES = 2_000
_TYPO_SIMILARITY = 0.85

CategoryPath = tuple[str, ...]

# A “>” belongs to a name inside brackets, and directly before a number: “Voltage >5 kV”, but “Radio > 5G”.
_NAME = re.compile(r"(?:\([^()]*\)|(?<!\S)>(?=[\d=])|[^>])+")
_BEFORE_QUANTITY = re.compile(
    r"(?<![-=>\s])\s*>\s*(?=\d[\d.,]*\s*(?:[%‰°℃]|[nµμmckMGT]?(?:[AgKlmNstTVW]|Ah|bar|eV|Hz|Pa|ppm|rpm|Wh)\b))"
)


@dataclass(frozen=True)
class Node:
    """A category. Its id survives renaming and moving."""

    id: str
    name: str
    parent: str = ROOT
    keywords: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Tree:
    """An immutable tree. `ROOT` stands above its top nodes, and `OFF_TOPIC` and `NONE` beside them.

    A project's facets are kept as one tree, so that an id or a path names one category in the whole project.
    """

    nodes: tuple[Node, ...] = ()
    off_topic_keywords: tuple[str, ...] = ()
    # The node that took over each merged one, so that runs from before a merge can be compared with later ones.
    heirs: dict[str, str] = field(default_factory=dict, compare=False)
    # Whether each top node is a facet. If not, the tree is its own only facet, with the id `ROOT`.
    faceted: bool = False
    several: frozenset[str] = frozenset()  # the facets in which a family may have any number of categories

    def __post_init__(self) -> None:
        if len(self.nodes) > MAX_NODES:
            raise InputError(f"The tree has {len(self.nodes):,} categories; the limit is {MAX_NODES:,}.")

    @classmethod
    def from_paths(cls, paths: Iterable[CategoryPath]) -> "Tree":
        """The smallest tree that holds these paths. Spellings that differ only in case are one node."""
        return cls().with_paths(paths)

    def with_paths(self, paths: Iterable[CategoryPath]) -> "Tree":
        """This tree, plus whatever nodes the paths need."""
        nodes = dict(self._by_id)
        known = {(node.parent, fold(node.name)): node.id for node in self.nodes}
        for path in dict.fromkeys(paths):
            if len(path) > MAX_DEPTH:
                raise InputError(f"“{path[0]}” goes {len(path)} levels deep; the limit is {MAX_DEPTH}.")
            parent = ROOT
            for name in () if names_off_topic(path) else path:
                key = parent, fold(name)
                if key not in known:
                    known[key] = _unused_id(key, nodes, self.heirs)
                    nodes[known[key]] = Node(known[key], name, parent)
                parent = known[key]
        return replace(self, nodes=tuple(nodes.values()))

    @cached_property
    def facets(self) -> "dict[str, Tree]":
        """Each facet as a tree of its own, by its id, in the user's order."""
        return {top: Facet.of(self, top) for top in self.children()} if self.faceted else {ROOT: self}

    @property
    def whole(self) -> "Tree":
        """The project's tree, of which this may be one facet."""
        return self

    @property
    def facet_id(self) -> str:
        """This tree's key in `whole.facets`."""
        return ROOT

    @property
    def facet_name(self) -> str:
        """The name of this facet. Empty where the project has no others."""
        return self.whole.path(self.facet_id)

    @property
    def takes_several(self) -> bool:
        """Whether this is a facet in which a family may have any number of categories."""
        return ROOT in self.several

    @property
    def takes_sets(self) -> bool:
        """Whether one category is not a family's whole answer, because there are facets or it may have several."""
        return self.whole.faceted or self.takes_several

    @property
    def sole_category(self) -> str | None:
        """The only category, if a family's whole answer is either that or Off-topic."""
        return self.nodes[0].id if len(self.nodes) == 1 and not self.takes_sets else None

    def facet_of(self, node_id: str) -> "Tree":
        """The facet that a node is, or lies in."""
        return self.facets[self.lineage(node_id)[0] if self.faceted else ROOT]

    def cover(self, leaves: Container[str], node_id: str = ROOT) -> tuple[str, ...]:
        """The fewest nodes under which lie these leaves and no others."""
        return tuple(
            node
            for child in self.children(node_id)
            for node in ((child,) if all(leaf in leaves for leaf in self.leaves(child)) else self.cover(leaves, child))
        )

    def unused_id(self, parent: str, name: str) -> str:
        """An id for a new node."""
        return _unused_id((parent, fold(name)), self._by_id, self.heirs)

    def place_of(self, node_id: str) -> str | None:
        """Where a node of this or an earlier tree is now: itself, the node that it was merged into, or nowhere."""
        return node_id if node_id in self or node_id in BESIDE_THE_TREE else self.heirs.get(node_id)

    def __contains__(self, node_id: str) -> bool:
        return node_id in self._by_id

    def __getitem__(self, node_id: str) -> Node:
        return self._by_id[node_id]

    def children(self, node_id: str = ROOT) -> tuple[str, ...]:
        """The ids directly under a node."""
        return self._children.get(node_id, ())

    def walk(self, node_id: str = ROOT) -> list[str]:
        """The ids under a node, in outline order."""
        return [below for child in self.children(node_id) for below in (child, *self.walk(child))]

    def leaves(self, node_id: str = ROOT) -> list[str]:
        """The leaves at or under a node."""
        return [n for n in (node_id, *self.walk(node_id)) if n != ROOT and not self.children(n)]

    def parents(self) -> list[str]:
        """`ROOT` and every node that has children, each before its descendants."""
        return [ROOT, *(node_id for node_id in self.walk() if self.children(node_id))]

    def distinct_name(self, node_id: str) -> str:
        """A node's name, preceded by as many parents' names as make it unique."""
        names = self.names(node_id) or (self.name(node_id),)
        endings = (names[-length:] for length in range(1, len(names)))
        unique = (end for end in endings if len(self._by_path_ending[tuple(map(fold, end))]) == 1)
        return SEPARATOR.join(next(unique, names))

    def quoted(self, node_ids: Iterable[str], most: int = 5) -> str:
        """Some nodes' names for a sentence: `“A”, “B” and “C”`."""
        return listed([f"“{self.distinct_name(node_id)}”" for node_id in node_ids], most)

    def lineage(self, node_id: str) -> tuple[str, ...]:
        """The ids from the top of the tree down to a node, itself included."""
        if node_id == ROOT:
            return ()
        return (node_id,) if node_id in BESIDE_THE_TREE else (*self.lineage(self[node_id].parent), node_id)

    def deepest(self, nodes: Sequence[str]) -> tuple[str, ...]:
        """Some nodes, without any that lies above another."""
        above = {step for node in nodes for step in self.lineage(node)[:-1]}
        return tuple(node for node in nodes if node not in above)

    def branch_towards(self, parent: str, node_id: str) -> str | None:
        """The child of `parent` that a node lies at or under, if any."""
        lineage = (ROOT, *self.lineage(node_id))
        return lineage[lineage.index(parent) + 1] if parent in lineage[:-1] else None

    def totals(self, places: Iterable[str | tuple[str, ...]]) -> Counter[str]:
        """How many distinct families lie at or under each node, given each one's node or nodes.

        `ROOT` counts only those inside the tree.
        """
        totals: Counter[str] = Counter()
        for place, count in Counter(places).items():
            nodes = (place,) if isinstance(place, str) else place
            totals.update(dict.fromkeys((step for node in nodes for step in self.lineage(node)), count))
            totals[ROOT] += count if any(node in self for node in nodes) else 0
        return totals

    def name(self, node_id: str) -> str:
        """A node's own name."""
        if node_id == ROOT:
            return "Whole landscape"
        return BESIDE_THE_TREE.get(node_id) or self[node_id].name

    def path(self, node_id: str) -> str:
        """A node as it is written in tables, such as `Fission > Fuel`. Empty for `ROOT`."""
        return SEPARATOR.join(self.names(node_id))

    def own_keywords(self, node_id: str) -> tuple[str, ...]:
        """The keywords that were given to a node itself."""
        return self.off_topic_keywords if node_id == OFF_TOPIC else self[node_id].keywords

    def keywords(self, node_id: str) -> tuple[str, ...]:
        """A node's keywords followed by those it inherits from its descendants."""
        return tuple(dict.fromkeys(word for n in (node_id, *self.walk(node_id)) for word in self.own_keywords(n)))

    def matches(self, path: CategoryPath) -> list[str]:
        """The node that a full path names, or else every node whose path ends that way."""
        if names_off_topic(path):
            return [OFF_TOPIC]
        endings = self._by_path_ending.get(tuple(map(fold, path)), [])
        return [node_id for node_id in endings if len(self.lineage(node_id)) == len(path)] or endings

    def names(self, node_id: str) -> CategoryPath:
        """A node's whole path."""
        return tuple(map(self.name, self.lineage(node_id)))

    def node_at(self, path: CategoryPath) -> str | None:
        """The node whose whole path this is. The same name in another branch is another category."""
        return next((node for node in self.matches(path) if len(self.lineage(node)) == len(path)), None)

    def find(self, path: CategoryPath) -> str:
        """The one node that a path, or the end of one, names."""
        matches = self.matches(path)
        if len(matches) == 1:
            return matches[0]
        written = SEPARATOR.join(path)
        if not matches:
            spellings = {SEPARATOR.join(ending): ids[0] for ending, ids in self._by_path_ending.items()}
            close = difflib.get_close_matches(fold(written), spellings, n=1, cutoff=_TYPO_SIMILARITY)
            hint = f" Did you mean “{self.path(spellings[close[0]])}”?" if close else ""
            raise InputError(f"“{written}” is not in the tree.{hint}")
        raise InputError(f"“{written}” could be {' or '.join(map(self.path, matches))}. Write the whole path.")

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def _children(self) -> dict[str, tuple[str, ...]]:
        children = defaultdict(list)
        for node in self.nodes:
            children[node.parent].append(node.id)
        return {parent: tuple(ids) for parent, ids in children.items()}

    @cached_property
    def _by_path_ending(self) -> dict[CategoryPath, list[str]]:
        endings = defaultdict(list)
        for node in self.nodes:
            names = tuple(map(fold, self.names(node.id)))
            for start in range(len(names)):
                endings[names[start:]].append(node.id)
        return dict(endings)


@dataclass(frozen=True)
class Facet(Tree):
    """One top branch of a faceted tree, as a tree of its own with the same node ids. It is never stored."""

    source: Tree = field(default_factory=Tree, compare=False, repr=False)
    top: str = ROOT

    @classmethod
    def of(cls, whole: Tree, top: str) -> "Facet":
        """The facet whose node is `top`."""
        under = whole.walk(top)
        nodes = tuple(replace(whole[id_], parent=ROOT) if whole[id_].parent == top else whole[id_] for id_ in under)
        heirs = {former: heir for former, heir in whole.heirs.items() if heir == OFF_TOPIC or heir in under}
        several = frozenset([ROOT] if top in whole.several else [])
        return cls(nodes, whole.off_topic_keywords, heirs, several=several, source=whole, top=top)

    @property
    def whole(self) -> Tree:
        """The project's tree."""
        return self.source

    @property
    def facet_id(self) -> str:
        """The id of this facet's node in `whole`."""
        return self.top


def fold(name: str) -> str:
    """A name in lower case and with single spaces, for comparing."""
    return " ".join(name.casefold().split())


def split_path(text: str) -> CategoryPath:
    """The names in a written path such as `Fission > Fuel`."""
    return tuple(name for part in _NAME.findall(text) if (name := " ".join(part.split())))


def with_comparisons(name: str) -> str:
    """`Voltage > 5 kV` as `Voltage >5 kV`, for text that is known to be one name. In a path it means two levels."""
    return _BEFORE_QUANTITY.sub(" >", name)


def names_off_topic(path: Sequence[str]) -> bool:
    """Whether a written category means the off-topic outcome."""
    return len(path) == 1 and "".join(filter(str.isalpha, path[0].casefold())) == "offtopic"


def _unused_id(key: tuple[str, str], taken: Container[str], retired: Container[str]) -> str:
    # Derived from the place in the tree, so that reading the same file twice gives the same ids.
    node_id = repr(key)
    while (node_id := hashlib.sha256(node_id.encode()).hexdigest()[:8]) in taken or node_id in retired:
        pass
    return node_id
