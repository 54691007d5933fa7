"""Noun groups and dependency paths, which several of the methods compare."""

from collections.abc import Iterable

from lexmesh_services.nlp.tree import NOUNS, Tree

WITHIN_A_GROUP = frozenset({"compound", "flat", "flat:name", "compound:nn", "amod", "nummod", "name"})
MAX_PATH_LENGTH = 30  # In edges. It keeps the work small in a sentence that never ends.


def head_nouns(tree: Tree, tokens: Iterable[int]) -> list[int]:
    """Return the content nouns among `tokens` that head a noun group."""
    words = tree.words
    return [
        t for t in tokens if words[t].pos in NOUNS and not words[t].stop and words[t].relation not in WITHIN_A_GROUP
    ]


def group(tree: Tree, head: int) -> list[int]:
    """Return the tokens of a noun with its compounds, adjectives and numbers."""
    tokens = [head]
    for token in tokens:
        tokens += tree.dependents(token, *WITHIN_A_GROUP)
    return sorted(tokens)


def ancestry(tree: Tree, token: int) -> list[int]:
    """Return the token, its head and so on up to the root of its sentence."""
    chain = [token]
    while len(chain) < MAX_PATH_LENGTH and (head := tree.words[chain[-1]].head) != chain[-1]:
        chain.append(head)
    return chain


def path_between(tree: Tree, first: int, second: int) -> tuple[list[int], int | None, list[int]]:
    """Return the path up from `first`, the lowest common ancestor, and the path up from `second`.

    Tokens of two sentences have no common ancestor, which is then None.
    """
    left, right = ancestry(tree, first), ancestry(tree, second)
    root = next((token for token in left if token in right), None)
    return (left, None, right) if root is None else (left[: left.index(root)], root, right[: right.index(root)])
