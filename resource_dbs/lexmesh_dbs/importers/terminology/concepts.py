"""A terminology's concepts, and the entries that store them.

Links join concepts and not words. So a label of two concepts does not join them, and the store grows with the file
and not with the number of pairs of synonyms.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from lexmesh_core.limits import TERM_CHARACTERS
from lexmesh_dbs.acronyms import abbreviates, is_acronym
from lexmesh_dbs.builders import built_store, resources_by_service
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Entry, Relation, Store, both_ways

SERVICE = "synonyms"
MIN_PLURAL_SCORE = 0.5  # Below it, a word is more often something else than the plural of a noun.
MIN_LEXICALISED_SCORE = 0.05  # From it on, a plural such as "damages" is also a word of its own.
COVERING_SCORE = 0.6  # Enough to follow the link upwards, and too little to say that it fails downwards.
RELATED_SCORE = 0.3

QUALIFIED = re.compile(r"([^()]+) \((?=[^()]*[a-z]{3})([^()]*+)\)")  # "seals (labels)", but not "iron (III)".
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(slots=True)
class Concept:
    """One meaning, with its labels and its links."""

    id: str
    labels: list[str] = field(default_factory=list)  # The preferred one first, then its exact synonyms.
    broader: list[str] = field(default_factory=list)  # The ids of concepts.
    # The ids of concepts that a thesaurus only calls broader. `vetting` moves each to one of the other lists.
    unvetted: list[str] = field(default_factory=list)
    covering: list[str] = field(default_factory=list)  # Those that are broader or the same, and nothing shows which.
    related: list[str] = field(default_factory=list)  # Those that prove nothing.
    abbreviations: list[str] = field(default_factory=list)
    broad_synonyms: list[str] = field(default_factory=list)
    narrow_synonyms: list[str] = field(default_factory=list)
    pos: str = ""
    ranks: dict[str, int] = field(default_factory=dict)  # Which sense of a label this is, if the file says.
    is_obsolete: bool = False


@dataclass
class Terminology:
    """What a reader found in a file."""

    concepts: dict[str, Concept] = field(default_factory=dict)
    antonyms: list[tuple[str, str, str]] = field(default_factory=list)  # Two words, and the id of the first's concept.
    taken: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # By what it is and why.
    licence: str = ""

    def concept(self, id: str) -> Concept:
        """Return the concept `id`, adding it if it is new."""
        if id not in self.concepts:
            self.concepts[id] = Concept(id)
        return self.concepts[id]

    def summary(self) -> str:
        """Return the counts of what was taken and what was left out, once the entries have been made."""
        parts = {"Taken": +self.taken, "Left out": +self.left_out}
        return "\n".join(
            f"{heading}:" + "".join(f"\n{count:>9,}  {what}" for what, count in counts.items())
            for heading, counts in parts.items()
            if counts
        )


def is_in_language(tag: str, pack: Pack) -> bool:
    """Tell whether a language tag such as "en-GB" names the pack's language."""
    return tag.lower().partition("-")[0] in (pack.base_language, *(["cmn"] if pack.base_language == "zh" else []))


def entries(terminology: Terminology, pack: Pack, title: str) -> Iterator[Entry]:
    """Yield the entries of `terminology`, each citing `title` and a concept's id, and complete its counts."""
    concepts = _usable(terminology)
    terminology.taken["concepts"] = sum(bool(concept.labels) for concept in concepts.values())
    for concept in concepts.values():
        terminology.taken["exact synonyms"] += max(len(concept.labels) - 1, 0)
        terminology.taken["abbreviations"] += len(concept.abbreviations)
        yield from _acronyms(concept, f"{title}: {concept.id}")
        concept.labels += concept.abbreviations
    originals = _add_running_forms(concepts.values(), pack)
    bearers = defaultdict(list)
    for concept in concepts.values():
        for key in set(map(fold, concept.labels)):
            bearers[key, concept.pos].append(concept)
    preferring = {
        (key, pos): [concept.id for concept in shared if len(shared) == 1 or fold(concept.labels[0]) == key]
        for (key, pos), shared in bearers.items()
    }

    for concept in concepts.values():
        key, source = _key(concept.id), f"{title}: {concept.id}"
        for label in concept.labels:
            # Scored as WordNet's senses are. A shared label surely means only the one concept that prefers it.
            rank = concept.ranks.get(label) or (1 if preferring[fold(label), concept.pos] == [concept.id] else 2)
            yield from _label(key, label, round(rank**-0.25, 2), concept.pos, source, originals.get(label, ""))
        if concept.labels:
            yield Entry(SERVICE, key, Relation.PREFERRED, concept.labels[0])
        for id in dict.fromkeys(concept.broader):
            if id in concepts:
                terminology.taken["links to a broader concept"] += 1
                yield Entry(SERVICE, key, Relation.BROADER, _key(id))
            else:
                terminology.left_out["links to a concept that is obsolete or not in the file"] += 1
        for id in concept.covering:
            yield Entry(SERVICE, key, Relation.BROADER, _key(id), COVERING_SCORE)
        for related in (concepts[id] for id in concept.related if id in concepts and concepts[id].labels):
            for label in concept.labels:
                yield Entry(SERVICE, label, Relation.RELATED, related.labels[0], RELATED_SCORE, source=source)
        for labels, is_broad in ((concept.broad_synonyms, True), (concept.narrow_synonyms, False)):
            for label in labels:
                terminology.taken["broad and narrow synonyms"] += 1
                relative = _key(f"{concept.id} {is_broad} {label}")
                yield from _label(relative, label, 1, concept.pos, source)
                narrower, broader = (key, relative) if is_broad else (relative, key)
                yield Entry(SERVICE, narrower, Relation.BROADER, broader)
    for word, opposite, id in terminology.antonyms:
        if _is_term(word) and _is_term(opposite):
            terminology.taken["links to an antonym"] += 1
            yield from both_ways(Entry("antonyms", word, Relation.ANTONYM, opposite, source=f"{title}: {id}"))


def _usable(terminology: Terminology) -> dict[str, Concept]:
    """Return the concepts that are not obsolete, with tidy labels. One with no label still links those around it."""
    usable = {}
    for concept in terminology.concepts.values():
        if concept.is_obsolete:
            terminology.left_out["obsolete concepts"] += 1
            continue
        for labels in (concept.labels, concept.abbreviations, concept.broad_synonyms, concept.narrow_synonyms):
            tidy = dict.fromkeys(" ".join(label.split()) for label in labels)
            labels[:] = filter(_is_term, tidy)
            terminology.left_out["labels that are blank, too long or not text"] += len(tidy) - len(labels)
        terminology.left_out["concepts with no label in this language"] += not concept.labels
        usable[concept.id] = concept
    return usable


def _is_term(label: str) -> bool:
    return len(label) <= TERM_CHARACTERS and bool(fold(label)) and min(label) >= " "


def _key(id: str) -> str:
    """Return the key of a concept. It is a hash, since folding would merge ids that differ in case or punctuation."""
    return f"concept:{hashlib.sha256(id.encode()).hexdigest()[:16]}"


def _label(key: str, label: str, score: float, pos: str, source: str, original: str = "") -> Iterator[Entry]:
    yield Entry(SERVICE, label, Relation.CONCEPT, key, score, pos, source)
    yield Entry(SERVICE, key, Relation.LABEL, label, score, rewrite=original)


def _acronyms(concept: Concept, source: str) -> Iterator[Entry]:
    """Yield the abbreviations of `concept` that the file marks, and the labels that are the initials of another."""
    for short in (*concept.abbreviations, *filter(is_acronym, concept.labels)) if concept.labels else ():
        if short in concept.abbreviations or any(abbreviates(short, label) for label in concept.labels):
            long = next((label for label in concept.labels if not is_acronym(label)), concept.labels[0])
            yield from both_ways(Entry("acronyms", short, Relation.STANDS_FOR, long, source=source))


def _add_running_forms(concepts: Collection[Concept], pack: Pack) -> dict[str, str]:
    """Add labels as a sentence has them, unless another concept has that one: "seal" for "seals (labels)".

    Return the label that each was made from.
    """
    singulars = singulars_of({word for concept in concepts for label in concept.labels for word in _words(label)}, pack)
    written = {fold(label) for concept in concepts for label in concept.labels}
    forms = [(concept, _running_forms(concept, singulars)) for concept in concepts if not concept.pos]
    uses = Counter(key for _, made in forms for key in set(map(fold, made)))
    originals: dict[str, str] = {}
    for concept, made in forms:
        new = {form: label for form, label in made.items() if uses[fold(form)] == 1 and fold(form) not in written}
        concept.labels += new
        originals |= new
    return originals


def _words(label: str) -> Iterable[str]:
    return (fold(word) for word in _WORD.findall(label) if word[1:].islower())


def _running_forms(concept: Concept, singulars: dict[str, str]) -> dict[str, str]:
    def singular(word: re.Match[str]) -> str:
        lemma = singulars.get(fold(word[0])) if word[0][1:].islower() else None
        return word[0][0] + lemma[1:] if lemma else word[0]

    bare = {match[1] if (match := QUALIFIED.fullmatch(label)) else label: label for label in concept.labels}
    return {_WORD.sub(singular, form): label for form, label in bare.items()} | bare


def singulars_of(words: Collection[str], pack: Pack, *, only_plain: bool = True) -> dict[str, str]:
    """Return the singular of each of the folded `words` that is a plural noun and, if `only_plain`, no other noun."""
    nouns, words_of_their_own = defaultdict(list), set()
    for name in resources_by_service(pack).get("lemmatizer", ()):
        for entry in Store(built_store(pack, name)).find("lemmatizer", words):
            if entry.pos in ("NOUN", "") and entry.score >= MIN_PLURAL_SCORE:
                nouns[entry.term].append(entry)
            if entry.pos == "NOUN" and fold(entry.value) == entry.term and entry.score >= MIN_LEXICALISED_SCORE:
                words_of_their_own.add(entry.term)
    best = {word: max(found, key=lambda entry: (entry.score, entry.value != word)) for word, found in nouns.items()}
    return {
        word: entry.value
        for word, entry in best.items()
        if fold(entry.value) != word and not (only_plain and word in words_of_their_own)
    }
