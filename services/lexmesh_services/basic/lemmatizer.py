"""The lemmatizer service."""

from collections.abc import Collection

from lexmesh_core.lookups import Query
from lexmesh_dbs.acronyms import is_acronym
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.store import Entry, Relation
from lexmesh_services.basic.lookup import Lookup
from lexmesh_services.basic.sources import Sources


class Lemmatizer(Lookup):
    """Looks up the lemmas of an inflected form."""

    name = "lemmatizer"

    def lemmas(self, queries: Collection[Query]) -> dict[Query, list[Query]]:
        return {query: [query] for query in queries}

    def find_for_display(self, sources: Sources, queries: list[Query]) -> dict[str, list[Entry]]:
        """Add the lemma of each phrase that no store lists: "run out of" for "ran out of"."""
        found = dict(self.find(sources, queries, ()))
        unlisted = {(term, "") for term, _ in queries if fold(term) not in found}
        for (term, _), lemmas in self._dictionary.phrase_lemmas(unlisted).items():
            key, source = fold(term), "the lemmas of its words"
            found[key] = [Entry(self.name, key, Relation.LEMMA, lemma, 1, pos, source) for lemma, pos in lemmas]
        return found

    def for_display(self, term: str, entries: list[Entry]) -> list[Entry]:
        """Spell a lemma as the term is spelt, where the store has only its letters: "NGO" for "ngo"."""
        return [
            entry._replace(value=term)
            if fold(entry.value) == fold(term) and (is_acronym(term) or "." in entry.value)
            else entry
            for entry in entries
        ]

    def select(self, term: str, pos: str, entries: list[Entry]) -> list[Entry]:
        """Fall back on other parts of speech, since the tag may be wrong, and then on the word itself."""
        if singular := self._dictionary.singular_of_acronym(term):
            return [Entry(self.name, term, Relation.LEMMA, singular, 1, "NOUN", "the case of its ending")]
        unchanged = Entry(self.name, term, Relation.LEMMA, term, 0, source="no resource lists it")
        return super().select(term, pos, entries) or entries or [unchanged]
