"""Dropping the links that belong to another word with the same lookup key: "fată" has none of "față"'s.

Stores keep a term without its diacritics, so that text typed without them finds it. They do keep the spelling of
values, and so the link in the other direction tells which word was meant.
"""

import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from lexmesh_core.contracts import SYNONYMS
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1.lookup_pb2 import Fact
from lexmesh_protos.v1.transformation_pb2 import Expansion
from lexmesh_services.align.expansion import ExpansionJob
from lexmesh_services.nlp.spelling import marked
from lexmesh_services.nlp.tree import Tree

Spellings = Mapping[str, Collection[str]]  # By key.


def drop_homographs(jobs: Sequence[ExpansionJob], lookups: Lookups) -> None:
    """Drop each link of which the resource spells an end otherwise than the pair does."""
    spelt = [(job, _marked_spellings(job.text), _marked_spellings(job.hypothesis)) for job in jobs if job.text]
    spelt = [(job, text, hypothesis) for job, text, hypothesis in spelt if text or hypothesis]
    reverse = lookups.ask(SYNONYMS, ((link.fact.value, "") for job, _, _ in spelt for link in job.expansions))
    for job, text, hypothesis in spelt:
        job.expansions = [
            link
            for link in job.expansions
            if not _is_of_a_homograph(link, text, hypothesis, reverse.get((link.fact.value, ""), ()))
        ]


def _marked_spellings(tree: Tree) -> Spellings:
    """Return the spellings of the words that `tree` only ever writes with diacritics."""
    spellings: dict[str, set[str]] = {}
    for word in tree.words if tree.has_diacritics else ():
        spellings.setdefault(word.key, set()).update((marked(word.lemma), marked(word.form)))
    return {key: found for key, found in spellings.items() if all(map(_has_marks, found))}


def _is_of_a_homograph(expansion: Expansion, text: Spellings, hypothesis: Spellings, reverse: Sequence[Fact]) -> bool:
    """Tell whether the resource spells either end of a link otherwise. `reverse` has the facts about its value."""
    term, value = expansion.fact.term, expansion.fact.value
    of_term, of_value = (text, hypothesis) if expansion.inverse else (hypothesis, text)
    listed_terms = (fact.value for fact in reverse if fold(fact.value) == fold(term))
    return _differ(of_term.get(fold(term), ()), listed_terms) or _differ(of_value.get(fold(value), ()), [value])


def _differ(written: Collection[str], listed: Iterable[str]) -> bool:
    spellings = set(map(marked, listed))
    return bool(written and spellings) and all(map(_has_marks, spellings)) and spellings.isdisjoint(written)


def _has_marks(spelling: str) -> bool:
    return any(map(unicodedata.combining, spelling))
