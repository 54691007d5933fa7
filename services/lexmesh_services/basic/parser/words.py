"""Marking stop words, cues and operators from a language pack's lists."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from lexmesh_dbs.normalize import fold
from lexmesh_dbs.packs import Pack
from lexmesh_protos.v1 import parser_pb2 as pb

_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "INTJ", "PART", "PRON", "PUNCT", "SCONJ", "SPACE", "SYM"}
_FUNCTION_RELATIONS = {"aux", "aux:pass", "case", "cop", "expl", "mark", "punct"}
# Polarity accounts for these, so fitness must not count them a second time.
_STOP_CUES = {pb.CUE_NEGATION, pb.CUE_MODAL, pb.CUE_ABILITY, pb.CUE_CONDITION}

Class = TypeVar("Class", pb.Cue, pb.Operator)


def _key(entry: str) -> tuple[str, str]:
    word, _, tag = entry.partition("/")
    return fold(word), tag


class Lexicon(Generic[Class]):
    """The words and phrases that a pack lists under each of some classes."""

    def __init__(self, lists: Mapping[Class, str], default: Class) -> None:
        self._default: Class = default
        self._words: dict[tuple[str, str], Class] = {
            _key(entry): kind for kind, entries in lists.items() for entry in entries.split()
        }
        self._phrases: defaultdict[str, list[tuple[list[str], Class]]] = defaultdict(list)  # By their first word.
        for (words, _), kind in self._words.items():
            if " " in words:
                self._phrases[words.split()[0]].append((words.split(), kind))

    def of_word(self, lemma: str, tag: str) -> Class:
        """Return the class that the word is listed under, or the default."""
        key = fold(lemma)
        return self._words.get((key, tag)) or self._words.get((key, ""), self._default)

    def of_phrases(self, forms: Sequence[str]) -> Iterator[tuple[int, Class]]:
        """Yield each token whose class comes from a phrase, with it: "no longer" negates, and "not only" does not."""
        keys = list(map(fold, forms))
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
        lists = pack.words
        self._denials: dict[str, str] = lists.denials
        self._lemmas: dict[tuple[str, str], str] = {_key(entry): lemma for entry, lemma in lists.lemmas.items()}
        self._respelt = {key for key, _ in self._lemmas}
        self._stop = set(map(_key, lists.stop.split()))
        self._content = set(map(_key, lists.content.split()))
        self.cues = Lexicon(_by_class(pack, "cues", "Cue") | {pb.CUE_UNSPECIFIED: lists.plain}, pb.CUE_UNSPECIFIED)
        self.operators = Lexicon(_by_class(pack, "operators", "Operator"), pb.OPERATOR_UNSPECIFIED)

    def lemma(self, form: str, lemma: str, tag: str) -> str:
        """Return the pack's lemma for the word if it lists one, or else the model's `lemma` if that is usable."""
        for key in (fold(form), fold(lemma)):
            if key in self._respelt and (override := self._lemmas.get((key, tag)) or self._lemmas.get((key, ""))):
                return override
        # Some models spell an acronym out, and some give punctuation a lemma of dashes.
        return form if not lemma or tag == "PUNCT" or ("_" in lemma and "_" not in form) else lemma

    def denied_lemma(self, lemma: str, relation: str) -> str | None:
        """Return the lemma that a word such as 没有 ("have not") denies, or None if it only negates its head."""
        return None if relation in _FUNCTION_RELATIONS or relation == "advmod" else self._denials.get(lemma)

    def is_stop(self, lemma: str, tag: str, relation: str, cue: pb.Cue) -> bool:
        """Return True if the word is a stop word, which fitness does not count."""
        key = fold(lemma)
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
