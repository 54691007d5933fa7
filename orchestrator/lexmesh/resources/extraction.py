"""What mining takes from a parsed text: its paths, the forms of its verbs, and the acronyms that it defines."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lexmesh_dbs.acronyms import abbreviates
from lexmesh_dbs.dirt.counts import PARTICIPLE, PAST, Triple, VerbForm
from lexmesh_dbs.packs.schema import PathWording
from lexmesh_services.nlp.paths import DependencyPath, other_arguments, paths_from, predicate_name
from lexmesh_services.nlp.tree import IN_ROW, INDIRECT_OBJECT, IS, OBJECT, POSSESSOR, Tree


class Extraction(NamedTuple):
    """The findings in a batch of trees, in the order of the arguments of `Counts.add`."""

    triples: list[Triple]
    forms: list[VerbForm]
    acronyms: list[tuple[str, str]]  # With their meanings.


def extract(trees: Sequence[Tree], wording: PathWording) -> Extraction:
    """Return the dependency paths, the verbs and the acronym definitions in `trees`."""
    return Extraction(
        [triple for tree in trees for triple in _triples(tree, wording)],
        [form for tree in trees for form in _verb_forms(tree)],
        [definition for tree in trees for definition in _acronyms(tree)],
    )


def _triples(tree: Tree, wording: PathWording) -> Iterator[Triple]:
    sentences = [zlib.crc32(tree.quote(sentence).encode()) for sentence in tree.sentences]
    for path in (path for predicate in tree.nodes for path in paths_from(tree, predicate)):
        pattern = path.pattern
        if pattern.right == POSSESSOR and wording.possessive:
            pattern = pattern._replace(right=wording.possessive)
        if pattern.right not in (POSSESSOR, INDIRECT_OBJECT, IN_ROW) and _is_whole(tree, path):
            yield Triple(
                pattern,
                tree.words[path.left].key,
                tree.words[path.right].key,
                sentences[tree.sentence_of(path.predicate)],
                _filler_phrase(tree, path.left, wording),
                _filler_phrase(tree, path.right, wording),
                _head_phrase(tree, path),
            )


def _is_whole(tree: Tree, path: DependencyPath) -> bool:
    """Tell whether the path alone says what its clause says.

    "X has Y" must not learn from "X has no Y", nor "X loses to Y" from "X loses money to Y".
    """
    word = tree.words[path.predicate]
    parts = f"{path.pattern.predicate} {path.pattern.via}".split()
    is_word = bool(path.pattern.predicate) and all(part.isalpha() and not _is_a_letter(part) for part in parts)
    has_complement = other_arguments(tree, path, OBJECT) or tree.dependents(path.predicate, "xcomp", "ccomp")
    is_predicate = word.pos in ("VERB", "NOUN", "ADJ") or tree.words[path.predicate].relation == "compound"
    return is_word and is_predicate and not (word.negated or has_complement)


def _filler_phrase(tree: Tree, filler: int, wording: PathWording) -> str:
    word = tree.words[filler]
    if word.pos == "PRON" or not word.form.isalpha() or filler in tree.quantity_at or _is_a_letter(word.form):
        return ""
    return (
        word.form if tree.is_name(filler) else wording.noun.format(noun=word.form if word.lexicalised else word.lemma)
    )


def _is_a_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


def _head_phrase(tree: Tree, path: DependencyPath) -> str:
    """Return the path's noun or adjective with its article. A plural, which X may not agree with, gives nothing."""
    head = path.predicate if path.pattern.left == IS else path.via
    if head is None or (path.via is None and tree.words[head].plural):
        return ""
    return tree.wording(sorted([*tree.dependents(head, "det"), head])).lower()


def _verb_forms(tree: Tree) -> Iterator[VerbForm]:
    for node in tree.nodes:
        if (word := tree.words[node]).pos == "VERB":
            form = " ".join(tree.words[token].form for token in (node, *tree.dependents(node, "compound:prt")[:1]))
            tense = PARTICIPLE if word.participle else PAST if word.past else ""
            yield VerbForm(predicate_name(tree, node), tense, form.lower())


def _acronyms(tree: Tree) -> Iterator[tuple[str, str]]:
    """Yield each plausible acronym with its meaning.

    Letters also fit by chance: across a comma, or from the "of" in "Office of Program Performance (OPP)".
    """
    for acronym, meaning in tree.definitions:
        is_one_name = acronym[0].isalnum() and meaning[0].isalnum() and not {*acronym, *meaning} & {*",;|，；"}
        if is_one_name and (acronym + meaning).isprintable() and abbreviates(acronym, meaning):
            first = meaning.split()[0]
            if not any(word.stop and word.form == first for word in tree.words):
                yield acronym, meaning
