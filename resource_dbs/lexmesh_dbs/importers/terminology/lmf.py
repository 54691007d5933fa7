"""Reading a wordnet in WN-LMF, the XML format of the Global WordNet Association."""

import itertools
from collections import Counter

from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.terminology.concepts import Terminology, is_in_language
from lexmesh_dbs.importers.terminology.xml_events import StartTag, start_tags
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.tables import Input

_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_UPWARD, _DOWNWARD = ("hypernym", "instance_hypernym"), ("hyponym", "instance_hyponym")
MIN_CONFIDENCE = 0.5  # Below it, the file itself takes something to be more likely wrong than right.


def read(file: Input, pack: Pack) -> Terminology:
    """Return the synsets of the lexicons in the pack's language. Those that they require or extend are not fetched."""
    reader = _Parser(pack)
    for number, tag in enumerate(start_tags(file)):
        if not number and tag.name != "LexicalResource":
            raise InputError(
                f"{file.name}, line {tag.line}: WN-LMF starts with <LexicalResource>, and this has <{tag.name}>. "
                "Check the file and the kind."
            )
        try:
            reader.read(tag)
        except KeyError as error:
            raise InputError(f"{file.name}, line {tag.line}: <{tag.name}> has no {error.args[0]}. Add it.") from None
        except ValueError:
            raise InputError(
                f"{file.name}, line {tag.line}: the confidenceScore is no number. Give one from 0 to 1."
            ) from None
    return reader.finish()


class _Parser:
    """Gathers synsets from start tags, each of which belongs to the last lexicon, entry, sense or synset before it."""

    def __init__(self, pack: Pack) -> None:
        self._pack, self._terminology = pack, Terminology()
        self._is_wanted = False
        self._entry = self._owner = ""
        self._usual_confidence = self._entry_confidence = 1.0  # An element inherits its lexicon's or its entry's.
        self._doubted: set[str] = set()  # The ids of senses and synsets.
        self._lemmas: dict[str, tuple[str, str]] = {}  # Each entry's written form and part of speech.
        self._senses: dict[str, tuple[str, str]] = {}  # Each sense's entry and synset.
        self._sense_counts: Counter[str] = Counter()
        self._broader: list[tuple[str, str]] = []
        self._antonyms: list[tuple[str, str]] = []  # Of senses, or of synsets.

    def read(self, tag: StartTag) -> None:
        name, attributes, terminology = tag.name, tag.attributes, self._terminology
        if name in ("Lexicon", "LexiconExtension"):
            self._is_wanted = is_in_language(attributes["language"], self._pack)
            terminology.left_out["lexicons in other languages"] += not self._is_wanted
            terminology.licence = terminology.licence or (attributes.get("license", "") if self._is_wanted else "")
            self._usual_confidence = _confidence(tag, 1.0)
        elif not self._is_wanted:
            return
        elif name in ("LexicalEntry", "ExternalLexicalEntry"):
            self._entry, self._entry_confidence = attributes["id"], _confidence(tag, self._usual_confidence)
        elif name == "Lemma":
            self._lemmas[self._entry] = attributes["writtenForm"], _TAGS.get(attributes["partOfSpeech"], "")
        elif name in ("Sense", "ExternalSense", "Synset", "ExternalSynset"):
            self._owner = attributes["id"]
            if self._is_doubted(tag, self._entry_confidence if "Sense" in name else self._usual_confidence):
                self._doubted.add(self._owner)
            elif name == "Sense":
                self._add_sense(attributes["synset"], attributes.get("n", ""))
            elif name == "Synset":
                terminology.concept(self._owner)
        elif name in ("SenseRelation", "SynsetRelation") and not self._is_doubted(tag, self._usual_confidence):
            relation, target = attributes["relType"], attributes["target"]
            if name == "SynsetRelation" and relation in (*_UPWARD, *_DOWNWARD):
                self._broader.append((self._owner, target) if relation in _UPWARD else (target, self._owner))
            elif relation == "antonym":
                self._antonyms.append((self._owner, target))
            else:
                terminology.left_out["other links, such as meronyms, which make no kind"] += 1

    def _is_doubted(self, tag: StartTag, inherited: float) -> bool:
        is_doubted = _confidence(tag, inherited) < MIN_CONFIDENCE
        self._terminology.left_out[f"senses, synsets and links with a confidence under {MIN_CONFIDENCE}"] += is_doubted
        return is_doubted

    def _add_sense(self, synset: str, number: str) -> None:
        if self._entry not in self._lemmas:
            self._terminology.left_out["senses of a word that is not in the file"] += 1
            return
        self._senses[self._owner] = self._entry, synset
        self._sense_counts[self._entry] += 1
        concept = self._terminology.concept(synset)
        word, concept.pos = self._lemmas[self._entry]
        concept.labels.append(word)
        concept.ranks[word] = int(number) if number.isdecimal() else self._sense_counts[self._entry]

    def finish(self) -> Terminology:
        """Join what the tags have named by id, and return the terminology."""
        terminology = self._terminology
        for id in self._doubted:
            terminology.concepts.pop(id, None)
        for narrower, broader in self._broader:
            if narrower in terminology.concepts:
                terminology.concepts[narrower].broader.append(broader)
        for first, second in self._antonyms:
            for (word, synset), (opposite, _) in itertools.product(self._words(first), self._words(second)):
                terminology.antonyms.append((word, opposite, synset))
        return terminology

    def _words(self, id: str) -> list[tuple[str, str]]:
        """Return the word of a sense or the words of a synset, each with the id of its synset."""
        entry, synset = self._senses.get(id, ("", id))
        if (concept := self._terminology.concepts.get(synset)) is None:
            return []
        return [(word, synset) for word in ([self._lemmas[entry][0]] if entry else concept.labels)]


def _confidence(tag: StartTag, inherited: float) -> float:
    return float(tag.attributes.get("confidenceScore", inherited))
