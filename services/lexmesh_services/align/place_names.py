"""Places whose name ends in another's, and that do not lie in it: New York and York, South Sudan and Sudan."""

from collections.abc import Iterator, Sequence

from lexmesh_core.contracts import BACKGROUND
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_services.align.expansion import MIN_LINK_SCORE, ExpansionJob
from lexmesh_services.nlp.terms import Term


def mark_other_places(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Add a `has_word` expansion where one side names a known place, and the other has only the end of its name.

    A name that no resource has, such as "Southern Portugal", is taken for a part of the shorter one.
    """
    found = [(job, *nested) for job in jobs for nested in _nested_names(job)]
    facts_by_query = lookups.ask(BACKGROUND, (long.query for _, long, _, _ in found))
    for job, long, short, is_in_text in found:
        facts = [fact for fact in facts_by_query.get(long.query, ()) if fact.score >= MIN_LINK_SCORE]
        place = next((fact for fact in facts if fact.relation == Relation.IN), None)
        if place and all(fold(fact.value) != fold(short.text) for fact in facts):
            fact = Fact(term=long.text, relation=Relation.HAS_WORD, value=short.text, score=1, source=place.source)
            job.add((short if is_in_text else long).tokens, fact, BACKGROUND, inverse=is_in_text)


def _nested_names(job: ExpansionJob) -> Iterator[tuple[Term, Term, bool]]:
    """Yield each name of one side with a name of the other that it ends in, and whether the longer is the text's."""
    stated, claimed = ({fold(t.text): t for t in terms if t.is_name} for terms in (job.text_terms, job.terms))
    for longer, shorter, is_in_text in ((stated, claimed, True), (claimed, stated, False)):
        tree = job.hypothesis if is_in_text else job.text
        for key in (key for key in longer if key not in shorter):
            words = key.split()
            ends = (" ".join(words[start:]) for start in range(1, len(words)))
            for short in (shorter[end] for end in ends if end in shorter):
                if tree and not (short.tokens.start and tree.is_name(short.tokens.start - 1)):  # It is a whole name.
                    yield longer[key], short, is_in_text
