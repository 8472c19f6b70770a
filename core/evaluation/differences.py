"""How two runs' set-ups differ, in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import inspect

from ..domain.labels import Label
from ..domain.runs import Run, RunSummary, Setup
from ..domain.tree import OFF_TOPIC, ROOT, Node, Tree, fold
from ..domain.wording import counted, listed
from ..methods.table import method_named
from ..storage.model_folders import encoder_in_words
from ..storage.past_labels import same_facet

_MODES = {"flat": "all categories at once", "tree": "level by level"}


def setup_differences(before: Run, after: Run) -> list[str]:
    """One sentence for each thing that was changed between two runs."""
    return [
        *teaching_differences(before.setup, after.setup),
        *_method_differences(before.summary, after.summary),
        *_data_differences(before.setup, after.setup),
    ]


def teaching_differences(old: Setup, new: Setup) -> list[str]:
    """The changes to what a model learns from: the tree, the examples and the AI reader's answers."""
    return [*tree_differences(old.tree, new.tree), *example_differences(old, new), *_reader_differences(old, new)]


def tree_differences(old: Tree, new: Tree) -> list[str]:
    """Facets that were added, deleted, renamed or converted, and then the changes to the categories."""
    if old.faceted != new.faceted and not set(old.children()).isdisjoint(new.children()):
        turned = "branches into facets" if new.faceted else "facets into branches"
        return [f"Turned the {turned}.", *_category_differences(old, new)]
    pairs = [(same_facet(facet, old), facet) for facet in new.facets.values()]
    deleted = [facet for facet in old.facets.values() if not same_facet(facet, new)]
    sentences = [f"Deleted the facet “{facet.facet_name}”." for facet in deleted if old.faceted]
    for was, now in pairs:
        name = f"“{now.facet_name}”" if new.faceted else "The tree"
        if was is None:
            sentences += [f"Added the facet {name}."] * new.faceted
            continue
        if old.faceted and new.faceted and was.facet_name != now.facet_name:
            sentences.append(f"Renamed the facet “{was.facet_name}” to {name}.")
        elif old.faceted != new.faceted:
            sentences.append(f"Made {name} a facet." if new.faceted else f"Made the facet “{was.facet_name}” the tree.")
        if was.takes_several != now.takes_several:
            sentences.append(
                f"{name} now takes {'several categories' if now.takes_several else 'one category'} a family."
            )
    if [was and was.facet_id for was, _ in pairs] == list(old.facets) == list(new.facets):
        changes = _category_differences(old, new)  # as a whole, so that a move between facets reads as one
    else:
        changes = [sentence for was, now in pairs if was for sentence in _category_differences(was, now)]
    return list(dict.fromkeys([*sentences, *changes]))


def _category_differences(old: Tree, new: Tree) -> list[str]:
    """Merges, splits, additions, deletions, moves, names, keywords and notes."""
    sources, parts = _by_heir(old, new), _by_heir(new, old)
    sentences = [f"Merged {old.quoted(nodes)} into “{new.name(heir)}”." for heir, nodes in _several(sources)]
    for heir, nodes in _several(parts):
        whole, names = f"“{old.name(heir)}”", new.quoted(nodes)
        sentences.append(f"Took {names} out of {whole}." if heir == OFF_TOPIC else f"Divided {whole} into {names}.")
    kept = {nodes[0]: heir for heir, nodes in parts.items() if len(nodes) == 1}
    kept |= {heir: nodes[0] for heir, nodes in sources.items() if len(nodes) == 1}
    old_matched = {*parts, *(node for nodes in sources.values() for node in nodes), ROOT}
    new_matched = {*sources, *(node for nodes in parts.values() for node in nodes), ROOT}

    for parent, nodes in _unmatched(new, new_matched).items():
        split = parent in kept and not old.children(kept[parent]) and len(nodes) > 1
        place = "" if parent == ROOT else f" under “{new.name(parent)}”"
        names = new.quoted(nodes)
        sentences.append(f"Split “{new.name(parent)}” into {names}." if split else f"Added {names}{place}.")
    sentences += [f"Deleted {old.quoted(nodes)}." for nodes in _unmatched(old, old_matched).values()]
    for node, former in kept.items():
        sentences += _node_differences(old, old[former], new, new[node]) if node in new else ()
    for heir, formers in sources.items():
        sentences += _keyword_differences(old, formers, new, [heir])
    for heir, nodes in parts.items():
        sentences += _keyword_differences(old, [heir], new, nodes) if heir not in new else ()
    return list(dict.fromkeys(sentences))


def example_differences(old: Setup, new: Setup) -> list[str]:
    """Examples added, removed and put in other categories, other than by an edit of the tree."""
    then, now = ({label.patent_id: label for label in s.labelled("example").values()} for s in (old, new))
    pairs = [(was, facet) for facet in new.tree.facets.values() if (was := same_facet(facet, old.tree))]
    changed = sum(
        any(_relabelled(was, then[id_].in_facet(was), facet, now[id_].in_facet(facet)) for was, facet in pairs)
        for id_ in then.keys() & now.keys()
        if then[id_] != now[id_]
    )
    counts = {"Added": len(now.keys() - then.keys()), "Removed": len(then.keys() - now.keys()), "Relabelled": changed}
    return [f"{verb} {counted(count, 'example')}." for verb, count in counts.items() if count]


def _relabelled(old: Tree, was: Label | None, new: Tree, now: Label | None) -> bool:
    if was is None or now is None:
        return was is None and now is not None
    if not old.takes_several or not new.takes_several:
        return new.place_of(was.node) not in (now.node, None) and old.place_of(now.node) != was.node
    kept = {node for node in was.nodes if new.place_of(node)}
    same = [(a, b) for a in kept for b in now.nodes if new.place_of(a) == b or old.place_of(b) == a]
    at_parent = {step for node in was.nodes if node not in kept for step in old.lineage(node)}
    return {a for a, _ in same} != kept or not {b for _, b in same} >= set(now.nodes) - at_parent


def _by_heir(tree: Tree, other: Tree) -> dict[str, list[str]]:
    """A tree's nodes, by the node that stands for them in the other."""
    nodes = defaultdict(list)
    for node in (*tree.walk(), OFF_TOPIC):
        if heir := other.place_of(node):
            nodes[heir].append(node)
    return dict(nodes)


def _several(nodes_by_heir: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    return [
        (heir, [node for node in nodes if node != OFF_TOPIC]) for heir, nodes in nodes_by_heir.items() if len(nodes) > 1
    ]


def _unmatched(tree: Tree, matched: set[str]) -> dict[str, list[str]]:
    """The highest nodes that the other tree lacks, by their parent."""
    found = {parent: [node for node in tree.children(parent) if node not in matched] for parent in tree.parents()}
    return {parent: nodes for parent, nodes in found.items() if nodes and parent in matched}


def _node_differences(old: Tree, was: Node, new: Tree, now: Node) -> Iterator[str]:
    if was.name != now.name and now.id not in new.facets:
        yield f"Renamed “{was.name}” to “{now.name}”."
    if now.parent not in (was.parent, new.place_of(was.parent)) and old.place_of(now.parent) != was.parent:
        yield f"Moved “{now.name}” " + ("to the top." if now.parent == ROOT else f"under “{new.name(now.parent)}”.")
    if was.note != now.note:
        yield f"Changed the scope note of “{now.name}”."


def _keyword_differences(old: Tree, formers: Sequence[str], new: Tree, nodes: Sequence[str]) -> Iterator[str]:
    def keywords(tree: Tree, owners: Sequence[str]) -> dict[str, str]:
        lists = (tree[node].keywords if node in tree else tree.off_topic_keywords for node in owners)
        return {fold(word): word for words in lists for word in words}

    if OFF_TOPIC in formers:  # it takes a deleted category's labels, but not its keywords
        formers = nodes = [OFF_TOPIC]
    then, now = keywords(old, formers), keywords(new, nodes)
    changes = {"added": [now[w] for w in now if w not in then], "removed": [then[w] for w in then if w not in now]}
    if phrases := [f"{verb} {listed(words)}" for verb, words in changes.items() if words]:
        yield f"Keywords of {new.quoted(nodes)}: {'; '.join(phrases)}."


def _reader_differences(old: Setup, new: Setup) -> Iterator[str]:
    then, now = ({answer.patent_id: answer for answer in setup.answered.values()} for setup in (old, new))
    if then.keys() != now.keys():
        yield f"The AI reader has answered for {counted(len(now), 'family')} instead of {len(then):,}."
    elif old.tree == new.tree and then != now:
        yield "The AI reader has answered again for some families."


def _method_differences(old: RunSummary, new: RunSummary) -> Iterator[str]:
    then, now = old.recipe, new.recipe
    choices = {
        "Method": (method_named(then.method).label, method_named(now.method).label),
        "Effort": (then.preset.capitalize(), now.preset.capitalize()),
        "Sorting": (_MODES[then.mode], _MODES[now.mode]),
        "Models": tuple(f"kept from Run {run.extends}" if run.extends else "newly trained" for run in (old, new)),
        "Random seed": (then.seed, now.seed),
        "Patent Grove version": (old.versions.get("patentgrove"), new.versions.get("patentgrove")),
    }
    if (then.method, then.preset) == (now.method, now.preset):
        titles = _setting_titles(now.method)
        choices |= {titles.get(key, key): (old.settings.get(key), value) for key, value in new.settings.items()}
    for title, (was, is_now) in choices.items():
        if was != is_now:
            former, latter = _in_words(was), _in_words(is_now)
            yield f"{title}: another {latter}." if former == latter else f"{title}: {latter} instead of {former}."


def _setting_titles(method: str) -> dict[str, str]:
    settings = inspect.type_info(type(method_named(method).settings()))
    assert isinstance(settings, inspect.DataclassType)
    described = {field.name: field.type for field in settings.fields if isinstance(field.type, inspect.Metadata)}
    return {name: (kind.extra_json_schema or {}).get("title", name) for name, kind in described.items()}


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (listed(value) if isinstance(value, list | tuple) else encoder_in_words(str(value))) or "none"


def _data_differences(old: Setup, new: Setup) -> Iterator[str]:
    then, now = old.patent_ids, new.patent_ids
    if then != now:
        yield f"{counted(len(now), 'patent')} instead of {len(then):,}."
    elif set(map(frozenset, old.families)) != set(map(frozenset, new.families)):
        yield f"Grouped the patents into {len(new.families):,} families instead of {len(old.families):,}."
    elif old.patents_revision != new.patents_revision:
        yield "Filled in or updated details of some patents."
    if old.owner_merges != new.owner_merges:
        yield "Changed how owners' names are merged."
    if old.withheld_codes != new.withheld_codes:
        yield "Changed which CPC codes are withheld."
