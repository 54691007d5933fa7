"""Linking the terms of a hypothesis to the words of another language, through the synsets that they share."""

from collections.abc import Iterator, Sequence

from lexmesh_core.contracts import SYNONYMS
from lexmesh_core.lookups import Lookups, Query
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.expansion import ExpansionJob

MAX_SENSES = 8  # Of one term. Rarer ones mostly link it to words that it does not mean.
_OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")  # The tags that a wordnet has.


def translate(jobs: Sequence[ExpansionJob], lookups: Lookups, language: str) -> None:
    """Add to every job the translations into `language` that its text has or, if it has no text, all of them."""
    queries = {term: (term.text, term.pos * (term.pos in _OPEN_CLASSES)) for job in jobs for term in job.terms}
    senses = lookups.senses(queries.values())
    words = lookups.words_of((sense.id for each in senses.values() for sense in each[:MAX_SENSES]), language)

    def translations(query: Query) -> Iterator[Fact]:
        seen = set()
        for sense in senses.get(query, ())[:MAX_SENSES]:
            values, source = words.get(sense.id, ((), ""))
            for value in (value for value in values if fold(value) not in seen):
                seen.add(fold(value))
                yield Fact(term=query[0], relation=Relation.TRANSLATION, value=value, score=sense.score, source=source)

    for job in jobs:
        for term in job.terms:
            for fact in translations(queries[term]):
                if job.index is None or job.index.places(fold(fact.value)):
                    job.add(term.tokens, fact, SYNONYMS)
