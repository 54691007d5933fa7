"""Keeping the count of a part from the whole: 12 people in Lyon and 30 in Nice are not 12 people in France."""

from collections import defaultdict

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import ExpansionJob
from lexmesh_services.nlp.tree import Quantity


def drop_shares(job: ExpansionJob) -> None:
    """Drop the links to a term of which a sentence counts several parts, if the claim has one part's count."""
    text, index, hypothesis, links = job.text, job.index, job.hypothesis, job.expansions
    if not text or not index:
        return
    claimed = set(filter(None, map(_count, hypothesis.quantity_at.values())))
    shares: defaultdict[tuple[int, int], dict[int, float | None]] = defaultdict(dict)  # By term and sentence.
    for link in filter(_widens, links) if claimed else ():
        for sentence, spans in index.places(fold(link.fact.term)).items():
            for span in spans:
                before = map(text.quantity_at.get, range(span.start - 1, text.sentences[sentence][0] - 1, -1))
                if share := next((each for each in before if each and _count(each)), None):
                    shares[link.end, sentence][share.tokens.start] = _count(share)
    wholes = {term for (term, _), counts in shares.items() if len(counts) > 1 and claimed & set(counts.values())}
    job.expansions = [link for link in links if not (_widens(link) and link.end in wholes)]


def _widens(link: Expansion) -> bool:
    return link.inverse and link.fact.relation in (Relation.IN, Relation.HYPERNYM)


def _count(quantity: Quantity) -> float | None:
    """Return the number of an exact count. A bound such as "at least 12" may hold of the whole too."""
    reading = quantity.readings[0]
    return reading.low if reading.dimension == "count" and reading.low == reading.high else None
