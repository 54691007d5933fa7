"""Keeping a link only as far as the text has its term in the link's sense: no operating room for a playhouse."""

from collections.abc import Iterable, Sequence

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import token_set_ratio

from lexmesh_core.contracts import ACRONYMS, SYNONYMS
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Relation
from lexmesh_protos.v1.lookup_pb2 import READING_GUESSED, READING_OTHER, Fact, Usage
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import NAMING, ExpansionJob, ends_of
from lexmesh_services.nlp.tree import NOUNS

AMBIGUOUS_SCORE = 0.3  # Of one meaning of an acronym that has several. The two are alike, and prove nothing.
GUESSED_SCORE = 0.8  # Of a lab's sense of a term that may have another. A model is told it, and is not overruled.
MIN_SAME_MEANING = 88  # In percent of letters, for "Organisation" and "Organization".
RIVAL_SHARE = 0.85  # Of a meaning's score, for another to compete with it.
CONTEXT_TOKENS = 40  # On each side of a term.


def choose_senses(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Drop each imported link of a term that the text has in another sense, and weaken those whose sense is a guess."""
    links = [(job, link) for job in jobs for link in _open_links(job) if _is_of_a_labs_sense(link)]
    known = lookups.ask(SYNONYMS, ((ends_of(link)[0], "") for _, link in links))
    usages = [
        (link, usage) for job, link in links if (usage := _usage(job, link, known.get((ends_of(link)[0], ""), ())))
    ]
    dropped = set()
    for (link, _), reading in zip(usages, lookups.readings([usage for _, usage in usages]), strict=False):
        if reading == READING_OTHER:
            dropped.add(id(link))
        elif reading == READING_GUESSED:
            link.fact.score = min(link.fact.score, GUESSED_SCORE)
    for job in jobs:
        job.expansions = [link for link in job.expansions if id(link) not in dropped]


def weaken_ambiguous_acronyms(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Weaken each link that takes a text's acronym for one of several meanings that are equally likely."""
    links = [link for job in jobs for link in _open_links(job) if _is_of_one_meaning(link)]
    known = lookups.ask(ACRONYMS, ((ends_of(link)[0], "") for link in links))
    for link in links:
        acronym, claimed = ends_of(link)
        if _has_a_rival("" if link.inverse else claimed, known.get((acronym, ""), ())):
            link.fact.score = min(link.fact.score, AMBIGUOUS_SCORE)


def is_acronym_guess(fact: Fact) -> bool:
    """Tell whether `fact` links an acronym to what is only one of its meanings."""
    return fact.score <= AMBIGUOUS_SCORE and (is_acronym(fact.value) or is_acronym(fact.term))


def _open_links(job: ExpansionJob) -> list[Expansion]:
    """Return the links to those terms of the text that the pair does not define."""
    return [link for link in job.expansions if job.text and ends_of(link)[0] not in job.definitions]


def _is_of_a_labs_sense(link: Expansion) -> bool:
    fact = link.fact
    return fact.imported and (_is_another_word(fact) or (fact.relation == Relation.HYPERNYM and link.inverse))


def _is_another_word(fact: Fact) -> bool:
    """Tell whether `fact` gives a synonym. Another spelling, such as "theater", holds in every sense and shows none."""
    return fact.relation in NAMING and OSA.distance(fold(fact.term), fold(fact.value)) > 1


def _usage(job: ExpansionJob, link: Expansion, facts: Iterable[Fact]) -> Usage | None:
    """Return the text's term as it is used, if that is as a noun or a verb. `facts` are all those about it."""
    (stated, claimed), text = ends_of(link), job.text
    if not text or not (places := job.likeliest_places(stated)):
        return None
    place = places[0]
    word, sentence = text.words[head := text.head_of(place)], text.sentences[text.sentence_of(place.start)]
    is_verb = len(place) == 1 and word.pos == "VERB" and bool(text.dependents(head, "nsubj", "nsubj:pass", "obj"))
    if not (is_verb or word.pos in NOUNS or is_acronym(stated)):
        return None
    of_concept = [fact for fact in facts if fact.imported and _concept(fact) == _concept(link.fact)]
    synonyms = {fact.value for fact in of_concept if _is_another_word(fact)}
    is_renaming = link.fact.relation in NAMING
    return Usage(
        term=stated,
        sentence=text.wording(token for token in sentence if abs(token - head) <= CONTEXT_TOKENS),
        is_verb=is_verb,
        synonyms=sorted(synonyms | {claimed} if is_renaming else synonyms),
        hypernym="" if is_renaming else next(iter(link.fact.via), claimed),
    )


def _concept(fact: Fact) -> str:
    """Return the table, or the concept of a terminology, from which `fact` starts."""
    return fact.source.partition(" + ")[0]


def _is_of_one_meaning(link: Expansion) -> bool:
    """Tell whether `link` holds of only one meaning of a text's acronym, and no terminology has scored it for that."""
    fact, (stated, claimed) = link.fact, ends_of(link)
    if link.inverse:
        return is_acronym(stated) and not fact.imported
    is_of_a_concept = fact.imported and link.service == SYNONYMS.name
    return is_acronym(stated) and not is_acronym(claimed) and fact.relation in NAMING and not is_of_a_concept


def _has_a_rival(meaning: str, facts: Iterable[Fact]) -> bool:
    """Tell whether an acronym has another meaning that is as likely as `meaning` or, without one, as its likeliest.

    `facts` are about the acronym, the best first. A lab's own meanings go before a dictionary's.
    """
    meanings = [fact for fact in facts if fact.relation == Relation.STANDS_FOR]
    meanings = [fact for fact in meanings if fact.imported] or meanings
    same = [
        fact
        for fact in meanings
        if token_set_ratio(fold(fact.value), fold(meaning or meanings[0].value)) >= MIN_SAME_MEANING
    ]
    best = max((fact.score for fact in same), default=0)
    return any(fact.score >= RIVAL_SHARE * best for fact in meanings if fact not in same)
