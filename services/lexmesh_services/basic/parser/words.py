"""Marking stop words, cues and operators from a language pack's lists."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from lexmesh_dbs.normalize import fold, marked_key
from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1 import parser_pb2 as pb

_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "INTJ", "PART", "PRON", "PUNCT", "SCONJ", "SPACE", "SYM"}
_FUNCTION_RELATIONS = {"aux", "aux:pass", "case", "cop", "expl", "mark", "punct"}
# Polarity accounts for these, so fitness must not count them a second time.
_STOP_CUES = {pb.CUE_NEGATION, pb.CUE_MODAL, pb.CUE_ABILITY, pb.CUE_CONDITION}

Class = TypeVar("Class", pb.Cue, pb.Operator)


def _spelling(word: str, letters: str) -> str:
    """Return `word` without case or marks, except those of the language's own `letters`: "schön" is not "schon"."""
    return (letters and marked_key(word, letters)) or fold(word)


def _key(entry: str, letters: str) -> tuple[str, str]:
    word, _, tag = entry.partition("/")
    return _spelling(word, letters), tag


class Lexicon(Generic[Class]):
    """The words and phrases that a pack lists under each of some classes."""

    def __init__(self, lists: Mapping[Class, str], default: Class, letters: str) -> None:
        self._letters = letters
        self._default: Class = default
        self._words: dict[tuple[str, str], Class] = {
            _key(entry, letters): kind for kind, entries in lists.items() for entry in entries.split()
        }
        self._phrases: defaultdict[str, list[tuple[list[str], Class]]] = defaultdict(list)  # By their first word.
        for (words, _), kind in self._words.items():
            if " " in words:
                self._phrases[words.split()[0]].append((words.split(), kind))

    def of_word(self, lemma: str, tag: str) -> Class:
        """Return the class that the word is listed under, or the default."""
        key = _spelling(lemma, self._letters)
        return self._words.get((key, tag)) or self._words.get((key, ""), self._default)

    def of_phrases(self, forms: Sequence[str]) -> Iterator[tuple[int, Class]]:
        """Yield each token whose class comes from a phrase, with it: "no longer" negates, and "not only" does not."""
        keys = [_spelling(form, self._letters) for form in forms]
        for start, key in enumerate(keys):
            for phrase, kind in self._phrases.get(key, ()):
                if keys[start : start + len(phrase)] == phrase:
                    yield from ((token, kind) for token in range(start, start + len(phrase)))


def _by_class(pack: Pack, table: str, enum: str) -> dict[Any, str]:
    """Return the lists of a table in words.toml, by the values of that enum in parser.proto."""
    values, lists = dict(getattr(pb, enum).items()), getattr(pack.words, table)
    for name in lists:
        if f"{enum}_{name}".upper() not in values:
            raise pack.error("words", f"{table}.{name}", f"parser.proto has no such {enum}")
    return {values[f"{enum}_{name}".upper()]: entries for name, entries in lists.items()}


class WordClasses:
    """One language's closed word classes."""

    def __init__(self, pack: Pack) -> None:
        lists, letters = pack.words, pack.letters
        self._letters = letters
        self._denials: dict[str, str] = lists.denials
        self._lemmas: dict[tuple[str, str], str] = {
            _key(entry, letters): lemma for entry, lemma in lists.lemmas.items()
        }
        self._respelt = {key for key, _ in self._lemmas}
        self._stop = {_key(entry, letters) for entry in lists.stop.split()}
        self._content = {_key(entry, letters) for entry in lists.content.split()}
        self.after_negation = set(lists.after_negation.split())
        self.restrictions = {tuple(pair.split(":")) for pair in lists.restrictions.split()}
        cues = _by_class(pack, "cues", "Cue") | {pb.CUE_UNSPECIFIED: lists.plain}
        self.cues = Lexicon(cues, pb.CUE_UNSPECIFIED, letters)
        self.operators = Lexicon(_by_class(pack, "operators", "Operator"), pb.OPERATOR_UNSPECIFIED, letters)

    def lemma(self, form: str, lemma: str, tag: str) -> str:
        """Return the pack's lemma for the word if it lists one, or else the model's `lemma` if that is usable."""
        if " " in lemma and " " not in form:  # "Della" is "di il", and "venderlo" is "vender él".
            lemma = lemma.partition(" ")[0]
        for key in (_spelling(form, self._letters), _spelling(lemma, self._letters)):
            if key in self._respelt and (override := self._lemmas.get((key, tag)) or self._lemmas.get((key, ""))):
                return override
        # Some models spell an acronym out, and some give punctuation a lemma of dashes.
        return form if not lemma or tag == "PUNCT" or ("_" in lemma and "_" not in form) else lemma

    def denied_lemma(self, lemma: str, relation: str) -> str | None:
        """Return the lemma that a word such as 没有 ("have not") denies, or None if it only negates its head."""
        return None if relation in _FUNCTION_RELATIONS or relation == "advmod" else self._denials.get(lemma)

    def is_stop(self, lemma: str, tag: str, relation: str, cue: pb.Cue) -> bool:
        """Return True if the word is a stop word, which fitness does not count."""
        key = _spelling(lemma, self._letters)
        if (key, "") in self._content or (key, tag) in self._content:
            return False
        return (
            tag in _FUNCTION_TAGS
            or relation in _FUNCTION_RELATIONS
            or cue in _STOP_CUES
            or (key, "") in self._stop
            or (key, tag) in self._stop
            or not any(map(str.isalnum, key))
        )
