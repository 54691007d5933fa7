"""Noun groups and dependency paths, which several of the methods compare."""

from collections.abc import Iterable

from lexmesh_services.nlp.tree import NOUNS, Tree

WITHIN_A_GROUP = frozenset({"compound", "flat", "flat:name", "compound:nn", "amod", "nummod", "name"})
MAX_PATH_LENGTH = 30  # In edges. It keeps the work small in a sentence that never ends.


def head_nouns(tree: Tree, tokens: Iterable[int]) -> list[int]:
    words = tree.words
    return [
        t for t in tokens if words[t].pos in NOUNS and not words[t].stop and words[t].relation not in WITHIN_A_GROUP
    ]


def group(tree: Tree, head: int) -> list[int]:
    """A noun with its compounds, adjectives and numbers."""
    tokens = [head]
    for token in tokens:
        tokens += tree.dependents(token, *WITHIN_A_GROUP)
    return sorted(tokens)


def ancestry(tree: Tree, token: int) -> list[int]:
    """The token, its head and so on up to the root of its sentence."""
    chain = [token]
    while len(chain) < MAX_PATH_LENGTH and (head := tree.words[chain[-1]].head) != chain[-1]:
        chain.append(head)
    return chain


def fork(tree: Tree, one: int, other: int) -> tuple[list[int], int | None, list[int]]:
    """The way up from each token, and their lowest common ancestor between them. Two sentences have none."""
    left, right = ancestry(tree, one), ancestry(tree, other)
    root = next((token for token in left if token in right), None)
    return (left, None, right) if root is None else (left[: left.index(root)], root, right[: right.index(root)])
