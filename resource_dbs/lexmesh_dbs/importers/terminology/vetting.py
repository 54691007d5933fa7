"""Finding which links of a thesaurus prove something.

In SKOS a `broader` concept may be a kind, a whole or just a topic, and an `altLabel` a synonym or a narrower term that
is filed there. A link counts as a kind or a synonym if the wordnet or the wording of its labels bears it out. One that
neither can judge counts if the file, or for a term of art its concept, has shown no loose use of such links.
"""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lexmesh_dbs.acronyms import abbreviates, is_acronym, is_caseless
from lexmesh_dbs.builders import open_lexicon
from lexmesh_dbs.importers.terminology.concepts import QUALIFIED, Concept, Terminology, singulars_of
from lexmesh_dbs.lexicon import NEAR_KIN, THINGS, Synset
from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.store import Relation

MAX_RANK = 3  # A rare sense would bear nearly anything out: "wheel" is a word for a bicycle.
MIN_STRICT_SHARE = 0.8  # Of a file's links that can be checked, for its others to be trusted.


class Finding(Enum):
    """What can be told of one link."""

    BORNE_OUT = auto()
    NARROWER = auto()  # An alternative label that is a kind of the preferred one.
    UNCONNECTED = auto()  # The wordnet has both terms, and not that link between them.
    REFUTED = auto()
    SIBLING = auto()  # An alternative label that is another thing than the concept's others.
    OPEN = auto()  # The wordnet has one of the terms.
    UNHEARD_OF = auto()  # The wordnet can have no opinion.


class _Label(NamedTuple):
    """A label, with what the wordnet has of it."""

    text: str
    words: tuple[str, ...]  # Folded, and in the singular.
    qualifier: tuple[str, ...]  # The words in brackets after it.
    cores: list[tuple[str, ...]]  # The whole, and then ever less of it around its head.
    senses: list[Synset]  # The usual ones of the whole.
    core_senses: list[Synset]  # Those of its longest core that has any.
    antonyms: set[str]  # Of any of its cores.
    word_senses: dict[str, list[Synset]]  # The usual ones of each of its words, as a noun.

    @property
    def has_complement(self) -> bool:
        """True if a phrase follows its head, as in "places of rest"."""
        return len(self.cores) > 1 and self.cores[1][-1] != self.words[-1]


def vet(terminology: Terminology, pack: Pack) -> None:
    """Sort each unvetted link and each alternative label of `terminology` by what it proves."""
    concepts = {id: each for id, each in terminology.concepts.items() if each.labels and not each.is_obsolete}
    labels = _read_labels({label for concept in concepts.values() for label in concept.labels}, pack)

    names = {
        (id, alternative): _as_alternative(labels[alternative], [labels[label] for label in concept.labels])
        for id, concept in concepts.items()
        for alternative in concept.labels[1:]
    }
    kinds = {
        (id, broader): _as_kind(labels[concept.labels[0]], labels[concepts[broader].labels[0]])
        for id, concept in concepts.items()
        for broader in concept.unvetted
        if broader in concepts
    }
    trusted = _trusted(kinds.values())
    if {*kinds.values()} <= {Finding.OPEN, Finding.UNHEARD_OF}:  # `broader` by itself does not claim a kind.
        trusted.discard(Finding.OPEN)
    for id, concept in terminology.concepts.items():
        for broader in concept.unvetted:
            is_kind = kinds.get((id, broader), Finding.UNHEARD_OF) in trusted
            (concept.broader if is_kind else concept.related).append(broader)
            terminology.left_out["broader concepts that nothing shows to be kinds, but for lookups"] += not is_kind

    trusted = _trusted(names.values()) | {Finding.UNHEARD_OF}
    loose = {
        id for (id, _), finding in names.items() if finding in (Finding.NARROWER, Finding.REFUTED, Finding.SIBLING)
    }
    for (id, alternative), finding in names.items():
        if finding is not Finding.BORNE_OUT and (finding not in trusted or id in loose):
            _set_apart(terminology, concepts[id], alternative, finding)


def _trusted(findings: Iterable[Finding]) -> set[Finding]:
    """Return the findings with which a link holds, given those on all of a file's links of its type."""
    counts = Counter(findings)
    checked = counts.total() - counts[Finding.OPEN] - counts[Finding.UNHEARD_OF]
    if counts[Finding.BORNE_OUT] < MIN_STRICT_SHARE * checked:
        return {Finding.BORNE_OUT}
    return {Finding.BORNE_OUT, Finding.UNHEARD_OF, Finding.OPEN}


def _set_apart(terminology: Terminology, concept: Concept, label: str, finding: Finding) -> None:
    """Make a concept of an alternative label that is no sure synonym."""
    concept.labels.remove(label)
    apart = terminology.concept(f"{concept.id} ({label})")
    apart.labels.append(label)
    if finding not in (Finding.REFUTED, Finding.UNCONNECTED):
        (apart.broader if finding is Finding.NARROWER else apart.covering).append(concept.id)
    apart.related.append(concept.id)  # A lookup of either label shows the other, whatever it proves.
    concept.related.append(apart.id)
    terminology.taken["alternative labels that nothing shows to be synonyms, as terms of their own"] += 1


def _as_alternative(label: _Label, of_concept: Sequence[_Label]) -> Finding:
    """Judge an alternative label against the preferred one or, where that tells nothing, against the others."""
    finding = _as_synonym(label, of_concept[0])
    others = (other for other in of_concept[1:] if other is not label and other.senses and label.senses)
    apart = (Finding.REFUTED, Finding.UNCONNECTED)
    if finding is Finding.UNHEARD_OF and any(_as_synonym(label, other) in apart for other in others):
        return Finding.SIBLING
    return finding


def _as_synonym(label: _Label, preferred: _Label) -> Finding:
    is_respelt = "".join(label.words) == "".join(preferred.words) or sorted(label.words) == sorted(preferred.words)
    is_short = any(
        is_acronym(a.text) and abbreviates(a.text, b.text) for a, b in itertools.permutations((label, preferred))
    )
    is_qualified_alike = label.qualifier and label.qualifier == preferred.qualifier
    if is_respelt or is_short or is_qualified_alike or _ids(label.senses) & _ids(preferred.senses):
        return Finding.BORNE_OUT
    if _lies_under(label.senses, preferred.senses) or _narrows(label, preferred):
        return Finding.NARROWER
    # What follows a preposition may only spell the term out: "relics of antiquity" for "antiquities".
    is_about = _has_words_of(label, preferred) and not label.has_complement
    if (
        is_about
        or _are_opposites(label, preferred)
        or (label.senses and _has_words_of(preferred, label) and not _narrows(preferred, label))
    ):
        return Finding.REFUTED
    if _differ_in_unrelated_nouns(label, preferred):
        return Finding.UNCONNECTED
    if is_acronym(label.text) or is_acronym(preferred.text) or not preferred.senses:
        return Finding.UNHEARD_OF  # No wordnet has every meaning of an acronym.
    if not label.senses:
        return Finding.OPEN
    first, second = label.senses[0], preferred.senses[0]
    if _are_alternatives(first, second):
        return Finding.REFUTED
    # A wordnet knows two things to be two, but keeps apart what is one state or act: heart attack and infarction.
    return Finding.UNHEARD_OF if first.field == second.field and first.field not in THINGS else Finding.UNCONNECTED


def _as_kind(label: _Label, broader: _Label) -> Finding:
    # What lies in a part of a time lies in the whole, as it does in a kind.
    are_times = all(any(sense.field == "noun.time" for sense in each.core_senses) for each in (label, broader))
    is_same = _ids(label.senses) & _ids(broader.senses)
    if are_times or is_same or label.qualifier == broader.words or _lies_under(label.senses, broader.senses):
        return Finding.BORNE_OUT
    if label.senses and broader.senses:
        return Finding.UNCONNECTED
    if _narrows(label, broader) or _lies_under(label.core_senses, broader.senses):
        return Finding.BORNE_OUT
    if _has_words_of(label, broader) or _has_words_of(broader, label):
        return Finding.REFUTED
    return Finding.OPEN if label.senses or broader.senses else Finding.UNHEARD_OF


def _has_words_of(label: _Label, other: _Label) -> bool:
    """Tell whether `other` stands in `label`, as in "bicycle tyre", "toy car" or "cup and saucer"."""
    return label.words != other.words and f" {' '.join(other.words)} " in f" {' '.join(label.words)} "


def _are_opposites(label: _Label, other: _Label) -> bool:
    """Tell whether the head of `label` has its antonym in `other`. A thesaurus files both ends of a scale together."""
    return not label.antonyms.isdisjoint(other.words)


def _differ_in_unrelated_nouns(label: _Label, other: _Label) -> bool:
    """Tell whether two labels are alike but for one noun each, which are not akin: animal cruelty and welfare."""
    if len(label.words) != len(other.words) or len(label.words) < 2:
        return False
    differing = [(a, b) for a, b in zip(label.words, other.words, strict=True) if a != b]
    if len(differing) != 1:
        return False
    first, second = label.word_senses[differing[0][0]], other.word_senses[differing[0][1]]
    return bool(first and second) and not _are_akin(first, second)


def _are_akin(first: Sequence[Synset], second: Sequence[Synset]) -> bool:
    """Tell whether two nouns lie near each other, or one is defined by the other, as a burial is by a grave."""
    near = [{id for sense in each for id in (sense.id, *sense.ancestors[:NEAR_KIN])} for each in (first, second)]
    return not near[0].isdisjoint(near[1]) or any(
        _lies_under(one, other) or any(word in sense.gloss.split() for sense in one for word in other[0].words)
        for one, other in ((first, second), (second, first))
    )


def _narrows(label: _Label, other: _Label) -> bool:
    return other.words in label.cores[1:]


def _ids(senses: Iterable[Synset]) -> set[str]:
    return {sense.id for sense in senses}


def _lies_under(senses: Iterable[Synset], others: Iterable[Synset]) -> bool:
    return not _ids(others).isdisjoint(ancestor for sense in senses for ancestor in sense.ancestors)


def _are_alternatives(first: Synset, second: Synset) -> bool:
    """Tell whether two senses are kinds of one thing, or are things of which one is a part of the other."""
    relations = (Relation.MERONYM, Relation.HOLONYM) if first.field in THINGS else ()
    parts = [word for relation in relations for word in first.links.get(relation, ())]
    return not {*first.ancestors[:NEAR_KIN]}.isdisjoint(second.ancestors[:NEAR_KIN]) or second.words[0] in parts


def _read_labels(texts: Collection[str], pack: Pack) -> dict[str, _Label]:
    spelt = {word for text in texts for word in fold(re.sub("[(),]", " ", text)).split()}
    singulars = singulars_of(spelt, pack, only_plain=False)
    privatives = {fold(word.partition("/")[0]) for word in pack.words.cues.get("privative", "").split()}
    stop_words = set(map(fold, pack.stop_words())) - privatives

    def words(phrase: str) -> tuple[str, ...]:
        folded = fold(phrase.replace(",", " "))
        return tuple(folded) if is_caseless(folded) else tuple(fold(singulars.get(w, w)) for w in folded.split())

    def cores(whole: tuple[str, ...]) -> list[tuple[str, ...]]:
        length = next((at for at in range(1, len(whole)) if whole[at] in stop_words), len(whole))
        if length < len(whole) and re.fullmatch(pack.phrasebook.citations.conjunction, whole[length]):
            return [whole]  # "Places of rest" are places, but a cup and saucer is no cup.
        group = whole[:length]
        shorter = (group[: length - cut] if pack.head_first else group[cut:] for cut in range(length))
        kept = privatives.intersection(group)  # A former teacher is no teacher.
        return list(dict.fromkeys([whole, *(core for core in shorter if kept.issubset(core))]))

    def key_of(text: str, core: tuple[str, ...]) -> str:
        return ("" if is_caseless(fold(text)) else " ").join(core)

    parts = {text: match.groups() if (match := QUALIFIED.fullmatch(text)) else (text, "") for text in texts}
    all_cores = {text: cores(words(bare)) for text, (bare, _) in parts.items()}
    wanted = {key_of(text, core) for text in texts for core in all_cores[text]} | {
        fold(bare) for bare, _ in parts.values()
    }
    wanted.update(word for text in texts for word in all_cores[text][0])
    known = lexicon.senses(wanted) if (lexicon := open_lexicon(pack)) else {}

    def usual(*spellings: str) -> list[Synset]:
        senses = (sense for key in dict.fromkeys(spellings) for sense in known.get(key, ()))
        return [sense.synset for sense in senses if sense.rank <= MAX_RANK and sense.synset.pos == "NOUN"]

    labels = {}
    for text, (bare, qualifier) in parts.items():
        whole = usual(key_of(text, all_cores[text][0]), fold(bare))
        of_core = whole or next(filter(None, (usual(key_of(text, core)) for core in all_cores[text])), [])
        senses = (sense for core in all_cores[text] for sense in known.get(key_of(text, core), ()))
        antonyms = {word for sense in senses for word in sense.links.get(Relation.ANTONYM, ())}
        own = all_cores[text][0]
        of_words = {word: usual(word) for word in own}
        labels[text] = _Label(text, own, words(qualifier), all_cores[text], whole, of_core, antonyms, of_words)
    return labels
