"""Finding an answer's sources in an index of documents."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from lexmesh.answers.index import DocumentIndex, IndexedPassage
from lexmesh.check.rows import SourceText
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.parser_pb2 import Tree

PASSAGES_PER_CLAIM = 4
MAX_WHOLE_FILE_BYTES = 200_000


def find_sources(index: DocumentIndex, answer: Tree, question: Tree | None = None) -> list[SourceText]:
    """Return the documents that best match each sentence of `answer`, each named by its path.

    A text file is given whole, so that its headings count and offsets are the file's. Of a dump, or a file that is
    large or has changed since it was indexed, only the passages that were found are.
    """
    queries = list(_sentence_words(answer))
    if question:  # A short answer such as "40" says nothing of what it is about.
        asked = list(itertools.chain.from_iterable(_sentence_words(question)))
        queries += [asked + words for words in queries[:1]]
    rankings = [index.search(words, PASSAGES_PER_CLAIM) for words in queries]
    by_rank = itertools.chain.from_iterable(itertools.zip_longest(*rankings))
    # Where no word matches, any passage serves to show that the claims have no support.
    passages = list(dict.fromkeys(filter(None, by_rank))) or index.first_passages(1)
    if not passages:
        raise InputError("The index is empty. Fill it with `lexmesh index PATH`.")
    by_document: dict[tuple[str, str], list[IndexedPassage]] = {}
    for passage in passages:
        by_document.setdefault((passage.source, passage.title), []).append(passage)
    sources, room = [], limits.SOURCES_CHARACTERS
    reserved = sum(len(passage.titled) for passage in passages)  # Whole files must not crowd out what was found.
    for found in itertools.islice(by_document.values(), limits.SOURCES_PER_ANSWER):
        source = _document(index, found, min(room - reserved, MAX_WHOLE_FILE_BYTES))
        room -= len(source.text)
        if room >= 0:
            sources.append(source)
    return sources


def _sentence_words(tree: Tree) -> Iterator[list[str]]:
    for start, end in itertools.pairwise([*tree.sentence_starts, len(tree.tokens)]):
        yield [tree.text[token.start : token.end] for token in tree.tokens[start:end] if not token.stop]


def _document(index: DocumentIndex, found: Sequence[IndexedPassage], max_bytes: int) -> SourceText:
    path, title, _ = found[0]
    if not title and (text := index.whole_text(Path(path), max_bytes)):
        name = path
    else:
        name = f"{path}#{title or 'passages'}"
        # A rule between passages keeps a pronoun from leaning on one that is not its neighbour.
        text = "\n\n---\n\n".join(passage.titled for passage in found)
    return SourceText(name[-limits.SOURCE_ID_CHARACTERS :], text)
