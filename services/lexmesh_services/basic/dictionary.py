"""Looking words up as a dictionary does: by their lemmas, and sense by sense."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from lexmesh_core.lookups import Query
from lexmesh_dbs.acronyms import is_acronym, is_written_as
from lexmesh_dbs.builders import open_lexicon
from lexmesh_dbs.lexicon import Lexicon, WordSense
from lexmesh_dbs.normalize import fold, marked_key
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation
from lexmesh_dbs.store_set import StoreSet
from lexmesh_protos.v1.lookup_pb2 import Facts, Sense
from lexmesh_services.basic.sources import find_in, withdrawal_of

FORM_SHARE = 0.25  # Of a lemma's uses, for one inflected form: "building" is the noun before it is "build".
RARE_NAME_SCORE = 0.3  # Of any meaning of a name but its first.


class Dictionary:
    """The lemmas and the senses of one language. Each is opened when it is first asked for."""

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    @cached_property
    def lexicon(self) -> Lexicon | None:
        return open_lexicon(self._pack)

    @cached_property
    def _lemmatizer(self) -> StoreSet:
        return StoreSet(self._pack, "lemmatizer", False)

    def lemmas(self, queries: Collection[Query]) -> dict[Query, list[Query]]:
        """Return each query itself, and then the lemmas that it is a form of.

        A verb that the lexicon lacks with its preposition is also looked up without: "run out" for "ran out of".
        """
        lemmas = self._inflected(queries)
        governing = {query: verb for query in queries if (verb := self._without_preposition(query))}
        if governing and self.lexicon:
            whole = self.lexicon.senses({fold(lemma) for query in governing for lemma, _ in lemmas[query]})
            of_verbs = self._inflected(governing.values())
            for query, verb in governing.items():
                if all(fold(lemma) not in whole for lemma, _ in lemmas[query]):
                    lemmas[query] += of_verbs[verb]
        return lemmas

    def phrase_lemmas(self, queries: Collection[Query]) -> dict[Query, list[Query]]:
        """Return the lemmas of those `queries` that are inflected forms of a phrase that the lexicon has."""
        inflected = self._inflected([query for query in queries if " " in fold(query[0])])
        senses = self.senses(self.lemmas(inflected)) if inflected else {}

        def is_known(query: Query, lemma: str, pos: str) -> bool:
            starts = (sense for sense in senses.get(query, ()) if f"{lemma} ".startswith(f"{fold(sense.lemma)} "))
            return any(_fits(sense.synset.pos, pos) for sense in starts)

        return {query: [each for each in lemmas[1:] if is_known(query, *each)] for query, lemmas in inflected.items()}

    def singular_of_acronym(self, term: str) -> str:
        """Return "NGO" for "NGOs", and "" for a term that is not an acronym with a plural ending in lower case."""
        stems = (stem for stem, _ in self._singulars(term) if is_acronym(stem) and stem[-1].isupper())
        return "" if term.islower() else next(stems, "")

    def _without_preposition(self, query: Query) -> Query | None:
        verb, _, last = query[0].strip().rpartition(" ")
        return (verb, "VERB") if verb and _fits("VERB", query[1]) and last.lower() in self._stop_words else None

    @cached_property
    def _stop_words(self) -> Collection[str]:
        return self._pack.stop_words()

    def _inflected(self, queries: Collection[Query]) -> dict[Query, list[Query]]:
        """Return each query itself, and then the lemmas that it is a form of. A phrase inflects at one of its ends."""
        words = {term: fold(term).split() for term, _ in queries}
        ends = {word for phrase in words.values() for word in (*phrase[:1], *phrase[-1:], " ".join(phrase))}
        entries = find_in(self._lemmatizer.built_in, "lemmatizer", ends)

        def analyses(term: str) -> Iterator[Query]:
            phrase = words[term]
            for start, stop in dict.fromkeys([(0, len(phrase)), (len(phrase) - 1, len(phrase)), (0, 1)]):
                form = " ".join(phrase[start:stop])
                spelt = (e for e in entries.get(form, ()) if len(phrase) > 1 or e.is_spelt(term, self._pack.letters))
                known = [(entry.value, entry.pos) for entry in spelt]
                for lemma, tag in known or self._singulars(form):
                    if fold(lemma) != form:
                        yield " ".join([*phrase[:start], lemma, *phrase[stop:]]), tag

        return {
            (term, pos): [
                (term, pos),
                *dict.fromkeys((lemma, tag or pos) for lemma, tag in analyses(term) if _fits(tag, pos)),
            ]
            for term, pos in queries
        }

    def _singulars(self, form: str) -> list[Query]:
        """Return the nouns of which `form` would be the regular plural. An import may have what no wordnet has."""
        stems = (form[:-1], form[:-2], f"{form[:-3]}y")
        return [(stem, "NOUN") for stem in stems if stem and form in self._pack.inflections.forms(stem, "NOUN")]

    def senses(self, lemmas: Mapping[Query, Sequence[Query]]) -> dict[Query, list[WordSense]]:
        """Return the senses that each query has through its `lemmas`, the commonest first."""
        if not self.lexicon:
            return {}
        known = self.lexicon.senses({fold(lemma) for each in lemmas.values() for lemma, _ in each})
        return {query: _ranked(query[0], each, known, self._pack.letters) for query, each in lemmas.items()}

    def senses_by_id(self, ids: Collection[str]) -> dict[str, list[WordSense]]:
        """Return each of the synsets `ids` as the sense of no word, so that all its words are its synonyms."""
        synsets = self.lexicon.synsets(ids) if ids and self.lexicon else {}
        return {id: [WordSense("", 1, 0, {}, synset)] for id, synset in synsets.items()}


dictionary_of = cache(Dictionary)


def _fits(tag: str, wanted: str) -> bool:
    return not tag or wanted in ("", tag) or (wanted, tag) == ("PROPN", "NOUN")


def _ranked(term: str, lemmas: Sequence[Query], known: Mapping[str, list[WordSense]], letters: str) -> list[WordSense]:
    def order(sense: WordSense) -> tuple[bool, bool, float, int]:
        share = 1 if fold(sense.lemma) == key else FORM_SHARE
        if sense.synset.field == "noun.substance":  # It is seldom counted: "glasses" are not first of all glass.
            share *= share
        is_name_unasked = sense.lemma[:1].isupper() and term.islower()
        is_other_case = term.isupper() and not sense.lemma.isupper()
        return is_name_unasked, is_other_case, -(sense.uses + 1) * share, sense.rank

    key = fold(term)
    senses = [
        sense
        for lemma, pos in lemmas
        for sense in _spelt(lemma, known.get(fold(lemma), []), letters)
        if _fits(sense.synset.pos, pos) and (sense.lemma.islower() or _has_the_capitals(term, sense.lemma))
    ]
    by_synset: dict[str, WordSense] = {}
    for sense in sorted(senses, key=order):
        by_synset.setdefault(sense.synset.id, sense)
    return list(by_synset.values())


def _has_the_capitals(term: str, lemma: str) -> bool:
    """Tell whether `term` may be `lemma`. A plural keeps an acronym's capitals: "its" is not IT, nor "MPs" MPS."""
    if fold(term) == fold(lemma):
        return not (is_acronym(term) and lemma.isupper() and term[:-1].isupper() and term[-1].islower())
    return not fold(term).startswith(fold(lemma)) or is_written_as(lemma, term[: len(lemma)])


def _spelt(lemma: str, senses: list[WordSense], letters: str) -> list[WordSense]:
    """Keep "fată" from "față". A word that is typed without diacritics may be either, but for the `letters`."""
    if letters or not lemma.isascii():
        senses = [sense for sense in senses if marked_key(sense.lemma, letters) == marked_key(lemma, letters)]
    if lemma.isascii():
        return senses
    return [sense for sense in senses if sense.lemma.casefold() == lemma.casefold()] or senses


def is_name(sense: WordSense) -> bool:
    return sense.synset.pos == "NOUN" and all(word != word.lower() for word in (sense.lemma, *sense.synset.words[:1]))


def add_sense(result: Facts, sense: WordSense, relations: Mapping[str, str], entries: Iterable[Entry]) -> Sense:
    """Add `sense` to `result`, with the links of those `relations`, renamed by it, that none of `entries` withdraws."""
    lemma, rank, _, own_links, synset = sense
    stem = lemma.removesuffix("e")  # A synset's examples are spread over its words.
    message = result.senses.add(
        id=synset.id,
        lemma=lemma,
        pos=synset.pos,
        gloss=synset.gloss,
        example=max(synset.examples, key=lambda example: stem in example, default=""),
        score=RARE_NAME_SCORE if rank > 1 and is_name(sense) else round(rank**-0.25, 2),
    )
    synonyms = sorted(synset.words, key=lambda word: lemma in word.split())  # "Regular army" says little of "army".
    links = {**synset.links, **own_links, Relation.SYNONYM: synonyms}
    zeros, add_link = [entry for entry in entries if not entry.score], message.links.add
    for stored, relation in relations.items():
        if values := links.get(stored):
            if lemma in values and stored != Relation.DERIVATION:  # The verb "buy" does derive the noun.
                values = [value for value in values if value != lemma]
            if zeros:
                values = [value for value in values if not withdrawal_of(zeros, relation, value)]
            if values:
                add_link(relation=relation, values=values)
    return message
