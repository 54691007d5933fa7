"""Choosing what a judge reads for each claim. Every segment of every source is ranked, and none is ruled out."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lexmesh_core.contracts import Caller
from lexmesh_core.deadlines import check_deadline
from lexmesh_core.limits import HYPOTHESIS_CHARACTERS
from lexmesh_protos.v1.entailment_pb2 import Statement
from lexmesh_protos.v1.parser_pb2 import BLOCK_HEADING
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.selection.index import SegmentIndex
from lexmesh_services.judges.selection.meaning import MEANING, Meanings
from lexmesh_services.judges.selection.queries import Queries
from lexmesh_services.judges.selection.ranking import best_places
from lexmesh_services.nlp.document import Excerpt, Place

PASSAGE_TOKENS = 230  # A model's time grows faster than this, and 400 were no more accurate.


class Passage(NamedTuple):
    """What is to be read for one claim."""

    excerpt: Excerpt
    nearest: int | None = None  # If it was searched for by meaning, where the nearest sentence starts.
    strays: Collection[Place] = ()  # The segments that may be in another language, and that its parser would misread.


class _Search(NamedTuple):
    segments: SegmentIndex
    claim: str
    sources: tuple[int, ...]  # The only ones to look in, if any are named.

    @property
    def has_choice(self) -> bool:
        return bool(self.claim) and len(self.segments.among(self.sources)) > 1

    @property
    def needs_ranking(self) -> bool:
        return bool(self.claim and self.segments.tokens[self.segments.among(self.sources)].sum() > PASSAGE_TOKENS)


def select(
    mesh: Caller, options: Options, claims: Sequence[tuple[SegmentIndex, Statement]], *, has_model: bool
) -> tuple[list[Passage], list[str]]:
    """Return the passage of each statement among its sources, and what the search had to do without."""
    searches = [
        _Search(
            index, " ".join([*each.given, each.topic, each.text]).strip()[-HYPOTHESIS_CHARACTERS:], tuple(each.sources)
        )
        for index, each in claims
    ]
    long = [search for search in dict.fromkeys(searches) if search.needs_ranking]
    queries = Queries(mesh, options, [(search.segments, search.claim) for search in long])
    # Embedding a text costs more than all the rest, and adds little where one segment has most of the claim's words.
    unfound = [each for each in long if not queries.is_found(each.segments, each.claim)]
    # Across languages many words have no link, so it takes meaning to tell which sentence of a short text is evidence.
    unfound += (each for each in searches if options.text_languages and each.has_choice and not each.needs_ranking)
    has_meaning = has_model and MEANING not in options.without
    meanings = Meanings(mesh, options, ((each.segments, each.claim) for each in unfound if has_meaning))

    def passage(search: _Search) -> Passage:
        check_deadline()
        index, claim, sources = search
        ranked, similarities = list(index.among(sources)), meanings.similarities(index, claim)
        if search.needs_ranking:
            matches = queries.matches(index, claim)
            ranked = best_places(index, index.among(sources), matches, similarities, PASSAGE_TOKENS)
        statements = (each for each in ranked if similarities[each] and index.segments[each].kind != BLOCK_HEADING)
        nearest = max(statements, key=similarities.__getitem__, default=None)
        places = [index.places[number] for number in ranked]
        excerpt = Excerpt(index.documents, [*places, *index.labels_for(claim, places)])
        return Passage(excerpt, None if nearest is None else excerpt.starts[index.places[nearest]])

    return list(map(passage, searches)), [*queries.degraded, *meanings.degraded]
