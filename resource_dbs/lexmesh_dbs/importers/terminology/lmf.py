"""Reading a wordnet in WN-LMF, the XML format of the Global WordNet Association."""

from collections import Counter

from lexmesh_core.errors import InputError
from lexmesh_dbs.importers.terminology.concepts import Terminology, is_in_language
from lexmesh_dbs.importers.terminology.xml_events import StartTag, start_tags
from lexmesh_dbs.packs import Pack
from lexmesh_dbs.tables import Input

_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
_UPWARD, _DOWNWARD = ("hypernym", "instance_hypernym"), ("hyponym", "instance_hyponym")


def read(file: Input, pack: Pack) -> Terminology:
    """Return the synsets of the lexicons in the pack's language. Those that they require or extend are not fetched."""
    reader = _Reader(pack)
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
    return reader.finish()


class _Reader:
    """Gathers synsets from start tags, each of which belongs to the last lexicon, entry, sense or synset before it."""

    def __init__(self, pack: Pack) -> None:
        self._pack, self._terminology = pack, Terminology()
        self._is_wanted = False
        self._entry = self._owner = ""
        self._lemmas: dict[str, tuple[str, str]] = {}  # Each entry's written form and part of speech.
        self._senses: dict[str, tuple[str, str]] = {}  # Each sense's entry and synset.
        self._sense_counts: Counter[str] = Counter()
        self._broader: list[tuple[str, str]] = []
        self._antonyms: list[tuple[str, str]] = []

    def read(self, tag: StartTag) -> None:
        name, attributes, terminology = tag.name, tag.attributes, self._terminology
        if name in ("Lexicon", "LexiconExtension"):
            self._is_wanted = is_in_language(attributes["language"], self._pack)
            terminology.left_out["lexicons in other languages"] += not self._is_wanted
            terminology.licence = terminology.licence or (attributes.get("license", "") if self._is_wanted else "")
        elif not self._is_wanted:
            return
        elif name in ("LexicalEntry", "ExternalLexicalEntry"):
            self._entry = attributes["id"]
        elif name == "Lemma":
            self._lemmas[self._entry] = attributes["writtenForm"], _TAGS.get(attributes["partOfSpeech"], "")
        elif name in ("Sense", "ExternalSense", "Synset", "ExternalSynset"):
            self._owner = attributes["id"]
            if name == "Sense":
                self._add_sense(attributes["synset"], attributes.get("n", ""))
            elif name == "Synset":
                terminology.concept(self._owner)
        elif name in ("SenseRelation", "SynsetRelation"):
            relation, target = attributes["relType"], attributes["target"]
            if name == "SynsetRelation" and relation in (*_UPWARD, *_DOWNWARD):
                self._broader.append((self._owner, target) if relation in _UPWARD else (target, self._owner))
            elif name == "SenseRelation" and relation == "antonym":
                self._antonyms.append((self._owner, target))
            else:
                terminology.left_out["other links, such as meronyms, which make no kind"] += 1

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
        for narrower, broader in self._broader:
            if narrower in terminology.concepts:
                terminology.concepts[narrower].broader.append(broader)
        for sense, opposite in self._antonyms:
            if sense in self._senses and opposite in self._senses:
                (entry, synset), (opposite_entry, _) = self._senses[sense], self._senses[opposite]
                terminology.antonyms.append((self._lemmas[entry][0], self._lemmas[opposite_entry][0], synset))
        return terminology
