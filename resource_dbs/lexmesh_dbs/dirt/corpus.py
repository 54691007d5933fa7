"""Reading a corpus as a stream of paragraphs."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from lexmesh_core.errors import InputError
from lexmesh_core.progress import bar, say
from lexmesh_dbs.packs import Pack

PASSAGE_CHARACTERS = 10_000
TEXT_SUFFIXES = (".txt", ".md")  # What is read of a folder.
_HIDDEN = (".", "~$")  # The second marks the lock that Word keeps beside an open file.


def corpus_files(sources: Sequence[Path]) -> list[Path]:
    """Return the files of `sources`, each once, or raise `InputError` if one cannot be mined.

    All text is read through first, so that a bad file cannot end hours of parsing.
    """
    files = list({file.resolve(): file for source in sources for file in text_files(source)}.values())
    if not files:
        raise InputError("There is nothing to mine. Name a text file or a folder.")
    for path in files:
        if not is_dump(path) and not is_text(path):
            raise InputError(f"{path} is not plain UTF-8 text. Unpack it, or save it as UTF-8 text.")
    return files


def passages(files: Sequence[Path], pack: Pack) -> Iterator[str]:
    """Yield the paragraphs that hold a word, with a progress bar."""
    for passage in _read(files, pack):
        if any(map(str.isalpha, passage)):
            yield passage


def text_files(source: Path, *, required: bool = True, suffixes: Sequence[str] = TEXT_SUFFIXES) -> list[Path]:
    """Return `source` if it is a file, or else the files below it that have one of `suffixes` and are not hidden.

    With `required`, raise `InputError` if there are none.
    """
    if source.is_file():
        return [source]
    if required and not source.is_dir():
        raise InputError(f"There is no file or folder {source}. Check the path. A pipe cannot be read.")
    visible = [
        path
        for path in sorted(source.rglob("*"))
        if path.is_file() and not any(part.startswith(_HIDDEN) for part in path.relative_to(source).parts)
    ]
    texts = [path for path in visible if path.suffix.lower() in suffixes]
    endings = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
    if required and not texts:
        raise InputError(f"{source} holds no {endings} file. Name the files themselves.")
    if skipped := len(visible) - len(texts):
        say(f"Files left out of a folder, as they do not end in {endings}: {skipped:,}")
    return texts


def is_dump(path: Path) -> bool:
    """Return True if `path` is named like a MediaWiki dump, or a part such as "pages-articles1.xml-p1p41242.bz2"."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    return any(suffix.startswith(".xml") for suffix in suffixes) and suffixes[-1] not in TEXT_SUFFIXES


def is_text(path: Path) -> bool:
    """Return True if the whole file is UTF-8 and holds no NUL character."""
    try:
        return not any("\0" in paragraph for paragraph in paragraphs(path))
    except UnicodeDecodeError:
        return False


def _read(files: Sequence[Path], pack: Pack) -> Iterator[str]:
    from lexmesh_dbs.wikipedia.dump import article_texts

    for dump in filter(is_dump, files):
        for paragraph in (line for article in article_texts(dump, pack) for line in article.splitlines()):
            yield from (paragraph[at : at + PASSAGE_CHARACTERS] for at in range(0, len(paragraph), PASSAGE_CHARACTERS))
    texts = [path for path in files if not is_dump(path)]
    with bar("Parsing", total=sum(path.stat().st_size for path in texts)) as progress:
        for paragraph in (paragraph for path in texts for paragraph in paragraphs(path)):
            progress.update(len(paragraph.encode()))
            yield paragraph


def paragraphs(path: Path) -> Iterator[str]:
    """Yield the text between blank lines. A paragraph that is too long is cut, at the end of a line if it has any."""
    passage = ""
    with path.open(encoding="utf-8-sig") as file:
        for line in iter(partial(file.readline, PASSAGE_CHARACTERS), ""):
            passage += line
            if line.isspace() or len(passage) >= PASSAGE_CHARACTERS:
                yield passage
                passage = ""
    yield passage
