"""Finding an answer's sources in an index of documents."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from lexmesh.answers.index import DocumentIndex
from lexmesh.answers.passages import IndexedPassage, is_wiki_dump
from lexmesh.check.rows import SourceText
from lexmesh.io.documents.places import PAGE_BREAK
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1.parser_pb2 import Tree

PASSAGES_PER_CLAIM = 4
MAX_WHOLE_FILE_BYTES = 200_000

_RULE = "\n\n---\n\n"  # Between passages, it keeps a pronoun from leaning on one that is not its neighbour.


def find_sources(index: DocumentIndex, answer: Tree, question: Tree | None = None) -> list[SourceText]:
    """Return the documents that best match each sentence of `answer`, each named by its path.

    A text file is given whole, so that its headings count and offsets are the file's. Of any other file, and of
    one that is large or has changed since it was indexed, only the passages that were found are.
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
        article = passage.title if is_wiki_dump(Path(passage.source)) else ""
        by_document.setdefault((passage.source, article), []).append(passage)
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
    path, title = found[0].source, found[0].title
    if text := index.whole_text(Path(path), max_bytes):
        name = path
    elif is_wiki_dump(Path(path)):
        name, text = f"{path}#{title or 'passages'}", _RULE.join(passage.titled for passage in found)
    else:
        name, text = f"{path}#passages", _RULE.join(_placed(found))
    return SourceText(name[-limits.SOURCE_ID_CHARACTERS :], text)


def _placed(passages: Sequence[IndexedPassage]) -> Iterator[str]:
    """Yield each passage under its heading, and after the form feeds that put it on its own page."""
    page = 1
    for passage in sorted(passages, key=lambda passage: (passage.page or 0, PAGE_BREAK in passage.text, passage.title)):
        breaks = PAGE_BREAK * ((passage.page or 0) - page)
        page += len(breaks) + passage.text.count(PAGE_BREAK)
        yield "\n\n".join(filter(None, [breaks, passage.title and f"# {passage.title}", passage.text]))
    if passages[0].page:
        yield PAGE_BREAK
