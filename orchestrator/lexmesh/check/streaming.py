"""Checking an answer while it is being generated."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from lexmesh.check.calls import CheckClient
from lexmesh.check.results import CheckedAnswer, CheckedClaim
from lexmesh.check.rows import SourcedAnswer
from lexmesh.check.sources import SourceText
from lexmesh_core import limits
from lexmesh_core.errors import InputError
from lexmesh_protos.v1 import check_pb2 as pb

# Each call parses all of the answer so far. To keep the time linear, it must have grown by this share since the last.
MIN_GROWTH = 1 / 16
MAX_LOOKBACK = 5_000  # Characters, for the end of a sentence or an open bracket.

# The end of a sentence or a line, any marks after it, and two whole words of what is next.
_NEXT_BEGUN = re.compile(
    r"""(?: [.!?…:] [^\s\w]{0,9}+ \s | [\n。！？] )
    (?: [^\w\[(【<] | [\[(【<] [^\])】>\n]{0,300}+ [\])】>] | [\d_] ){0,99}+
    (?: [^\W\d_]\S{0,999}+ \s++ \S{1,999}+ \s | [\u3400-\u9fff]{4} )""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"\d[\]】)<]")
_EMPHASIS = re.compile(r"(?<![^\W_])\*++(?=\S)|(?<=\S)\*++(?![^\W_])")
_FENCE = re.compile(r"^[ \t>]*+(?:```|~~~)", re.MULTILINE)
_PAIRS = (("[", "]"), ("(", ")"), ("{", "}"), ("【", "】"), ("<sup", "</sup>"), ("<cite", "</cite>"))


def stream(
    client: CheckClient, chunks: Iterable[str], row: SourcedAnswer, on_end: Callable[[CheckedAnswer], object] | None
) -> Iterator[CheckedClaim]:
    """Yield each claim of the answer that `chunks` spell, once it is complete. `row` has all but that answer."""
    known, said, yielded = (
        dict[bytes, pb.CheckedClaim](),
        defaultdict[str, dict[str, None]](dict),
        dict[int, CheckedClaim](),
    )
    for text, is_open in _prefixes(chunks):
        limits.check_string(text, "answer", limits.ANSWER_CHARACTERS)
        answer = row._replace(answer=text).message()
        answer.growth.CopyFrom(pb.Growth(is_open=is_open, known=known.values()))
        (reply,) = client.call([answer], row.lang)
        if reply.error:
            raise InputError(reply.error)
        known |= {claim.fingerprint: claim for claim in reply.claims}
        for field in ("degraded", "languages", "lacking"):  # A reply has them only for the claims that it judged.
            said[field] |= dict.fromkeys(getattr(reply, field))
            getattr(reply, field)[:] = said[field]
        reply.degraded.sort()
        result = CheckedAnswer.read(reply, row.id, row.sources)
        for claim in result.claims:
            if is_open and _may_be_cleared(claim, row.sources):
                break
            if yielded.get(claim.start) != claim:
                yielded[claim.start] = claim
                yield claim
    if on_end:
        on_end(result)


def _may_be_cleared(claim: CheckedClaim, sources: Iterable[SourceText]) -> bool:
    """Tell whether only its number is wrong, to which a list of references may yet give another meaning."""
    has_names = any(source.title or source.metadata or not source.name.isdecimal() for source in sources)
    return has_names and claim.citation_supported is False and not claim.has_failed and bool(_NUMBER.search(claim.text))


def _prefixes(chunks: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield the text wherever a claim may have become complete, and last all of it, with whether more may follow."""
    if not isinstance(chunks, Iterable):
        raise InputError("The chunks are not iterable. For an asynchronous stream, use AsyncClient.")
    text, searched, sent = "", 0, 0
    for chunk in filter(None, chunks):  # A chat API's first and last have no content.
        if not isinstance(chunk, str):
            raise InputError(f"A chunk is of type {type(chunk).__name__}. Give the text of each, as a string.")
        text += chunk
        if len(text) > limits.ANSWER_CHARACTERS:
            break  # To be refused.
        end = max((begun.end() for begun in _NEXT_BEGUN.finditer(text, searched)), default=0)
        if end > sent * (1 + MIN_GROWTH) and _is_closed(text[:end]):
            yield text[:end], True
            sent = end
        searched = max(searched, end - 1, len(text) - MAX_LOOKBACK)
    yield text, False


def _is_closed(text: str) -> bool:
    """Tell whether `text` ends outside any fence, table, bracket or emphasis, whose close changes how it is read."""
    paragraph = re.split(r"\n\s*\n", text[-MAX_LOOKBACK:].rstrip())[-1]
    is_in_table = "|" in paragraph.rpartition("\n")[2] or text.count("<table") > text.count("</table")
    is_in_marks = len(_EMPHASIS.findall(paragraph)) % 2 or _FENCE.sub("", paragraph).count("`") % 2
    is_in_brackets = any(paragraph.count(opening) > paragraph.count(closing) for opening, closing in _PAIRS)
    return not (len(_FENCE.findall(text)) % 2 or is_in_table or is_in_marks or is_in_brackets)
